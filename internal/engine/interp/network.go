package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// addressFor completes an address with the one that the receiver was set up for.
func (m *machine) addressFor(c *call, target value) value {
	address := m.addressOf(target)
	client := c.this.as(handleShape)
	if client == nil || !client.hasRest || client.rest.same(target) || m.hostOf(address) != "" {
		return address
	}
	base := m.addressOf(client.rest)
	if !address.isText() && !address.isUnknown() {
		return base
	}
	if !strings.HasPrefix(address.text(), "/") {
		base = m.concat(base, str("/"))
	}
	return m.concat(base, address)
}

func (m *machine) hostOf(address value) string {
	if !address.isText() {
		return ""
	}
	return catalog.NewText(m.shown(address)).Host
}

// addressOf turns the ways of naming a peer into text: a request, a pair of
// host and port, or a record of options.
func (m *machine) addressOf(v value) value {
	for range maxOwnerDepth {
		o := v.object()
		switch {
		case o == nil:
			return v
		case o.shape == handleShape:
			v = o.rest
		case o.shape == choiceShape:
			v = slices.MaxFunc(o.items, func(a, b value) int { return len(a.text()) - len(b.text()) }).with(v.taint)
		case o.isSequence() && len(o.items) >= 2:
			return m.concat(m.concat(o.items[0], str(":")), o.items[1]).with(v.taint)
		default:
			return m.addressInOptions(o)
		}
	}
	return unknown
}

func (m *machine) addressInOptions(options *object) value {
	first := func(names ...string) (value, bool) {
		for _, name := range names {
			if v, ok := options.get(name); ok && !v.isNullish() {
				return v, true
			}
		}
		return unknown, false
	}
	address, found := first("baseURL", "hostname", "host")
	if !found {
		address, _ = first("url", "uri", "href")
		if handle := address.as(handleShape); handle != nil {
			return handle.rest
		}
		return address
	}
	if port, found := first("port"); found && port.isConstant() {
		address = m.concat(m.concat(address, str(":")), port)
	}
	if path, found := first("path", "url"); found {
		if !strings.HasPrefix(path.text(), "/") {
			address = m.concat(address, str("/"))
		}
		address = m.concat(address, path)
	}
	return address
}

// send reports a request or connection, and returns what comes back.
func (m *machine) send(c *call, address value) value {
	data := m.data(c)
	// An address that was itself fetched is as good as the one that it came from.
	if origin := address.taint.Origin(catalog.Network); origin != nil && address.isUnknown() && origin.From.Text != "" && !strings.Contains(origin.From.Text, "→") {
		address = m.concat(str(origin.From.Text+" → "), address).with(origin.From.Taint.only(catalog.Decoded | catalog.Scrambled))
	}
	if c.api.Data == nil {
		data = data.with(c.this.carried().without(catalog.Network | catalog.Socket)).with(c.more.carried())
		for _, arg := range c.args {
			data = data.with(m.deepTaint(arg))
		}
		for _, keyword := range c.keywords {
			if !catalog.ClassNamed("option.local").Equals.Has(strings.ToLower(keyword.name)) {
				data = data.with(m.deepTaint(keyword.value)).with(m.attachment(c, keyword.value))
			}
		}
	}
	var traits []Trait
	if m.isUnheard(c) {
		traits = append(traits, Unheard)
	}
	m.eachChoice(address, func(one value) value {
		m.emit(c, c.api.Effect, one, data.with(address.taint), traits...)
		return unknown
	})
	if c.api.Traits.Has("dns") {
		return m.fresh(address.taint.only(catalog.Host))
	}
	return m.receive(c, address, 0)
}

// isUnheard reports whether the answer to a request is thrown away.
func (m *machine) isUnheard(c *call) bool {
	return m.frame.discards(c.node) && c.api.Target.Has(catalog.Choice{Position: 0}) && !slices.ContainsFunc(c.args, isCallback)
}

// discards reports whether a call is a statement of its own, but for an await or
// a catch, or is returned to one that is.
func (f *frame) discards(call *ir.Node) bool {
	n := f.statement
	if n != nil && n.Op == ir.Return {
		return n.Kids[0] == call && f.caller != nil && f.caller.discards(f.call.node)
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
func (m *machine) attachment(c *call, option value) *Taint {
	before, path, found := strings.Cut(option.text(), "@")
	if !found || before != "" && !strings.HasSuffix(before, "=") || c.api != catalog.Program(c.api.Name) {
		return nil
	}
	if path == "-" {
		return nil // standard input, which is among the keywords
	}
	return m.readFile(c, m.retext(path)).taint
}

// receive returns data from a peer.
func (m *machine) receive(c *call, address value, labels catalog.Labels) value {
	labels |= catalog.Network
	what := "the network"
	if class := catalog.Classify("service.", catalog.NewText(m.shown(address))); class != nil {
		labels, what = labels|class.Labels, class.Noun
	}
	return m.fresh(m.origin(c.node, labels, what, address))
}

// joinURL is urlunparse and urlunsplit.
func joinURL(m *machine, c *call) value {
	parts := m.itemsOf(c.node, c.arg(0)).known
	if len(parts) < 3 {
		return m.callUnknown(c)
	}
	return m.concatAll(slices.Insert(slices.Clone(parts), 1, str("://")))
}

// ifAddressed takes post("https://…") for a request, whatever library it is of.
func ifAddressed(m *machine, c *call) value {
	if target := m.pick(c, c.api.Target); strings.HasPrefix(target.text(), "http") && m.hostOf(target) != "" {
		return m.behave(c, target)
	}
	return m.callUnknown(c)
}
