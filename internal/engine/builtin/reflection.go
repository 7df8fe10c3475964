package builtin

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

func getAttribute(m *interp.Machine, c *interp.Call) value.Value {
	return m.EachChoice(c.Option(1, "name"), func(key value.Value) value.Value {
		if !key.IsKnownText() {
			return m.AnyMember(c.Arg(0), key)
		}
		found := m.ComputedMember(c.Node, c.Arg(0), key, key.Text())
		if len(c.Args) > 2 && found.IsUnknown() {
			return m.Join(found, c.Args[2])
		}
		return found
	})
}

func setAttribute(m *interp.Machine, c *interp.Call) value.Value {
	if c.Arg(1).IsKnownText() {
		m.SetMember(c.Node, c.Arg(0), c.Args[1].Text(), c.Arg(2))
	} else {
		m.SetIndex(nil, c.Arg(0), c.Arg(1), c.Arg(2))
	}
	return value.Null
}

// ImportNamed is __import__, import_module, require and their kin.
func ImportNamed(m *interp.Machine, c *interp.Call) value.Value {
	name := c.Option(0, "name")
	if !name.IsKnownText() {
		m.Doubts++
		return m.Fresh(name.Carried().Without(catalog.Traced))
	}
	imported := m.ImportModule(c.Node, name.Text())
	if outermost, _, dotted := strings.Cut(name.Text(), "."); dotted && c.API.Options.Has(catalog.Outermost) && c.Option(3, "fromlist").IsNullish() {
		imported = m.ImportModule(c.Node, outermost)
	}
	return imported.With(name.Taint.Only(catalog.Decoded | catalog.Scrambled))
}
