package builtin

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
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
		return m.Join(importMatching(m, c, name), m.Fresh(name.Carried().Without(catalog.Traced)).In(value.Library))
	}
	imported := m.ImportModule(c.Node, name.Text())
	if outermost, _, dotted := strings.Cut(name.Text(), "."); dotted && c.API.Options.Has(catalog.Outermost) && c.Option(3, "fromlist").IsNullish() {
		imported = m.ImportModule(c.Node, outermost)
	}
	return imported.With(name.Taint.Only(catalog.Decoded | catalog.Scrambled))
}

// importMatching imports each of the package's modules that a name with holes could stand for.
func importMatching(m *interp.Machine, c *interp.Call, name value.Value) value.Value {
	imported := value.Unknown
	prefix, _, rest, found := value.CutHole(name.Text())
	for more := found; more; {
		var after string
		if _, _, after, more = value.CutHole(rest); more {
			rest = after
		}
	}
	if found && m.Trigger != report.API {
		for _, candidate := range m.Unit.Dialect.Modules.Candidates(m, prefix, rest) {
			m.Maybe(func() { imported = m.Join(imported, m.ImportModule(c.Node, candidate)) })
		}
	}
	return imported
}
