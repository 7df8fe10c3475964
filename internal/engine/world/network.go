package world

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// addressFor completes an address with the server that the call's options name,
// or else the one that the receiver was set up for.
func addressFor(m *interp.Machine, c *interp.Call, target value.Value) value.Value {
	address := AddressOf(m, target)
	if last := c.Arg(max(len(c.Args)-1, 0)).As(value.RecordShape); last != nil && target.IsText() && c.API.Target.Has(catalog.Choice{Position: 0}) && m.HostOf(address) == "" {
		// A bare host there is as likely to be data as an option.
		if server, found := optionIn(last.Slots, "option.server"); found && strings.Contains(server.Text(), "://") {
			return below(m, server, address)
		}
	}
	client := c.This.As(value.HandleShape)
	if client == nil || !client.HasRest || client.Rest.Same(target) || m.HostOf(address) != "" {
		return address
	}
	base := AddressOf(m, client.Rest)
	if !address.IsText() && !address.IsUnknown() {
		return base
	}
	return below(m, base, address)
}

// AddressOf turns the ways of naming a peer into text: a request, a pair of
// host and port, or a record of options.
func AddressOf(m *interp.Machine, v value.Value) value.Value {
	for range value.MaxWrappers {
		o := v.Object()
		switch {
		case o == nil:
			return v
		case o.Shape == value.HandleShape:
			v = o.Rest
		case o.Shape == value.ChoiceShape:
			v = slices.MaxFunc(o.Items, func(a, b value.Value) int { return len(a.Text()) - len(b.Text()) }).With(v.Taint)
		case o.IsSequence() && (len(o.Items) == 1 || len(o.Items) > 1 && strings.Contains(o.Items[0].Text(), ".") && strings.Contains(o.Items[0].Text(), ":")):
			v = o.Items[0].With(v.Taint) // a list of servers
		case o.IsSequence() && len(o.Items) >= 2:
			return m.Concat(m.Concat(o.Items[0], value.String(":")), o.Items[1]).With(v.Taint)
		default:
			return addressInOptions(m, o)
		}
	}
	return value.Unknown
}

// optionIn returns the first of a class of options that is given. Case is
// ignored, as libraries differ in it: baseURL, baseUrl.
func optionIn(options []value.Slot, class string) (value.Value, bool) {
	for _, name := range catalog.ClassNamed(class).Equals {
		for i := range options {
			if strings.EqualFold(options[i].Name, name) && !options[i].Value.IsNullish() {
				return options[i].Value, true
			}
		}
	}
	return value.Unknown, false
}

func addressInOptions(m *interp.Machine, options *value.Object) value.Value {
	address, found := optionIn(options.Slots, "option.server")
	if whole, given := optionIn(options.Slots, "option.address"); !found || given && strings.Contains(whole.Text(), "://") {
		if handle := whole.As(value.HandleShape); handle != nil {
			return handle.Rest
		}
		if path, _ := optionIn(options.Slots, "option.path"); !given && strings.HasPrefix(path.Text(), "/") {
			return path
		}
		return whole
	}
	if port, found := options.Get("port"); found && port.IsConstant() && !port.IsNullish() {
		address = m.Concat(m.Concat(address, value.String(":")), port)
	}
	if path, found := optionIn(options.Slots, "option.path"); found {
		return below(m, address, path)
	}
	return address
}

// below returns the address of a path on a server.
func below(m *interp.Machine, server, path value.Value) value.Value {
	if !strings.HasPrefix(path.Text(), "/") && !strings.HasSuffix(server.Text(), "/") {
		server = m.Concat(server, value.String("/"))
	}
	return m.Concat(server, path)
}

// send reports a request or connection, and returns what comes back.
func send(m *interp.Machine, c *interp.Call, address value.Value) value.Value {
	data := payloadOf(m, c)
	// An address that was itself fetched is as good as the one that it came from.
	if origin := address.Taint.Origin(catalog.Network); origin != nil && address.IsUnknown() && origin.From.Text != "" && !strings.Contains(origin.From.Text, "→") {
		address = m.Concat(value.String(origin.From.Text+" → "), address).With(origin.From.Taint.Only(catalog.Decoded | catalog.Scrambled))
	}
	if c.API.Data == nil {
		data = data.With(c.This.Carried().Without(catalog.Network | catalog.Socket)).With(c.More.Carried())
		for _, arg := range c.Args {
			data = data.With(m.DeepTaint(arg))
		}
		for _, keyword := range c.Keywords {
			if !catalog.ClassNamed("option.local").Equals.Has(strings.ToLower(keyword.Name)) {
				data = data.With(m.DeepTaint(keyword.Value)).With(attachment(m, c, keyword.Value))
			}
		}
	}
	var traits []effect.Trait
	if isAnswerUnused(m, c) {
		traits = append(traits, effect.AnswerUnused)
	}
	if isUpload(c) {
		traits = append(traits, effect.Uploads)
	}
	if data = data.With(address.Taint); data.Has(catalog.EnvSecret) && len(secretsRead(m)) > 1 {
		traits = append(traits, effect.SeveralKeys)
	}
	m.EachChoice(address, func(one value.Value) value.Value {
		if sendsOwnKey(m, data, one) {
			m.Emit(c, c.API.Effect, one, data, append(traits, effect.OwnKey)...)
		} else if !hostState(m).guessing {
			m.Emit(c, c.API.Effect, one, data, traits...)
		}
		return value.Unknown
	})
	if c.API.Traits.Has("dns") {
		return m.Fresh(address.Taint.Only(catalog.Host))
	}
	// Who is asking counts as a part of the address, since the answer may depend on it.
	return receive(m, c, address.With(data.Taint.Only(catalog.EnvAll|catalog.HostName|catalog.HostUser)), 0)
}

// sendsOwnKey reports whether the only secrets in a request are those of the service that gets it.
// A label keeps one witness, so any other secret that this run has read may be in it too.
func sendsOwnKey(m *interp.Machine, data, address value.Value) bool {
	secret := data.Taint.Origin(catalog.EnvSecret)
	if secret == nil {
		return false
	}
	service := m.HostOf(address)
	return isNamedAfter(secret.What, service) && !slices.ContainsFunc(secretsRead(m), func(name string) bool { return !isNamedAfter(name, service) })
}

// isNamedAfter reports whether a variable starts with the name of a domain, as $VENDOR_KEY does for api.vendor.example.
// A key that many users have is worth the price of a look-alike domain, so it does not count.
func isNamedAfter(variable, host string) bool {
	parts := strings.Split(host, ".")
	return len(parts) > 1 && strings.HasPrefix(strings.ToLower(variable), "$"+parts[len(parts)-2]+"_") &&
		!catalog.ClassNamed("text.coveted").Holds(catalog.NewText(variable))
}

// isUpload reports whether a request is given anything that is not known, beside its address.
func isUpload(c *interp.Call) bool {
	isData := func(v value.Value) bool { return !v.IsConstant() && !interp.IsCallback(v) }
	args := c.Args
	if c.API.Target.Has(catalog.Choice{Position: 0}) && len(args) > 0 {
		args = args[1:]
	}
	return c.API.Saves == nil && slices.ContainsFunc(args, isData) || slices.ContainsFunc(c.Keywords, func(option value.Slot) bool {
		return isData(option.Value) && !catalog.ClassNamed("option.local").Equals.Has(strings.ToLower(option.Name))
	})
}

// isAnswerUnused reports whether the answer to a request is thrown away.
func isAnswerUnused(m *interp.Machine, c *interp.Call) bool {
	if file := m.Pick(c, c.API.Saves); !file.IsNullish() && file.Text() != "/dev/null" && file.Text() != "-" {
		return false
	}
	return m.Frame.Discards(c.Node) && c.API.Target.Has(catalog.Choice{Position: 0}) && !slices.ContainsFunc(c.Args, interp.IsCallback)
}

// attachment reads the file that an option such as curl's -d @path names.
func attachment(m *interp.Machine, c *interp.Call, option value.Value) *effect.Taint {
	before, path, found := strings.Cut(option.Text(), "@")
	if !found || before != "" && !strings.HasSuffix(before, "=") || c.API != m.Programs.Root().Member(c.API.Name) {
		return nil
	}
	if path == "-" {
		return nil // standard input, which is among the keywords
	}
	return ReadFile(m, c, m.Retext(path)).Taint
}

// receive returns data from a peer.
func receive(m *interp.Machine, c *interp.Call, address value.Value, labels catalog.Labels) value.Value {
	labels |= catalog.Network
	what := "the network"
	if class := catalog.Classify("service.", catalog.NewText(m.Shown(address))); class != nil {
		labels, what = labels|class.Labels, class.Noun
	}
	received := m.Origin(c.Node, labels, what, address)
	if hostState(m).guessing {
		received = received.Weakened(catalog.Traced)
	}
	return m.Fresh(received)
}

// joinURL is urlunparse and urlunsplit.
func joinURL(m *interp.Machine, c *interp.Call) value.Value {
	parts := m.ItemsOf(c.Node, c.Arg(0)).Known
	if len(parts) < 3 {
		return m.CallUnknown(c)
	}
	return builtin.ConcatAll(m, slices.Insert(slices.Clone(parts), 1, value.String("://")))
}
