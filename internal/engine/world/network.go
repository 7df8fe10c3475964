package world

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// addressFor completes an address with the one that the receiver was set up for.
func addressFor(m *interp.Machine, c *interp.Call, target value.Value) value.Value {
	address := AddressOf(m, target)
	client := c.This.As(value.HandleShape)
	if client == nil || !client.HasRest || client.Rest.Same(target) || m.HostOf(address) != "" {
		return address
	}
	base := AddressOf(m, client.Rest)
	if !address.IsText() && !address.IsUnknown() {
		return base
	}
	if !strings.HasPrefix(address.Text(), "/") {
		base = m.Concat(base, value.String("/"))
	}
	return m.Concat(base, address)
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
		case o.IsSequence() && len(o.Items) >= 2:
			return m.Concat(m.Concat(o.Items[0], value.String(":")), o.Items[1]).With(v.Taint)
		default:
			return addressInOptions(m, o)
		}
	}
	return value.Unknown
}

func addressInOptions(m *interp.Machine, options *value.Object) value.Value {
	first := func(names ...string) (value.Value, bool) {
		for _, name := range names {
			if v, ok := options.Get(name); ok && !v.IsNullish() {
				return v, true
			}
		}
		return value.Unknown, false
	}
	address, found := first("baseURL", "hostname", "host")
	if !found {
		address, _ = first("url", "uri", "href")
		if handle := address.As(value.HandleShape); handle != nil {
			return handle.Rest
		}
		return address
	}
	if port, found := first("port"); found && port.IsConstant() {
		address = m.Concat(m.Concat(address, value.String(":")), port)
	}
	if path, found := first("path", "url"); found {
		if !strings.HasPrefix(path.Text(), "/") {
			address = m.Concat(address, value.String("/"))
		}
		address = m.Concat(address, path)
	}
	return address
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
	m.EachChoice(address, func(one value.Value) value.Value {
		m.Emit(c, c.API.Effect, one, data.With(address.Taint), traits...)
		return value.Unknown
	})
	if c.API.Traits.Has("dns") {
		return m.Fresh(address.Taint.Only(catalog.Host))
	}
	return receive(m, c, address, 0)
}

// isAnswerUnused reports whether the answer to a request is thrown away.
func isAnswerUnused(m *interp.Machine, c *interp.Call) bool {
	return discards(m.Frame, c.Node) && c.API.Target.Has(catalog.Choice{Position: 0}) && !slices.ContainsFunc(c.Args, interp.IsCallback)
}

// discards reports whether a call is a statement of its own, but for an await or
// a catch, or is returned to one that is.
func discards(f *interp.Frame, call *ir.Node) bool {
	n := f.Statement
	if n != nil && n.Op == ir.Return {
		return n.Kids[0] == call && f.Caller != nil && discards(f.Caller, f.Call.Node)
	}
	for n != nil && n != call {
		switch {
		case n.Op == ir.Unary, n.Op == ir.Member && n.Text == "catch", n.Op == ir.Call:
			n = n.Kids[0]
		default:
			return false
		}
	}
	return n != nil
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
	return m.Fresh(m.Origin(c.Node, labels, what, address))
}

// joinURL is urlunparse and urlunsplit.
func joinURL(m *interp.Machine, c *interp.Call) value.Value {
	parts := m.ItemsOf(c.Node, c.Arg(0)).Known
	if len(parts) < 3 {
		return m.CallUnknown(c)
	}
	return builtin.ConcatAll(m, slices.Insert(slices.Clone(parts), 1, value.String("://")))
}

// ifAddressed takes post("https://…") for a request, whatever library it is of.
func ifAddressed(m *interp.Machine, c *interp.Call) value.Value {
	if target := m.Pick(c, c.API.Target); strings.HasPrefix(target.Text(), "http") && m.HostOf(target) != "" {
		return behave(m, c, target)
	}
	return m.CallUnknown(c)
}
