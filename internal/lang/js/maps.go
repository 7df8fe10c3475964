package js

import (
	"strconv"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/internal/engine/world"
)

// newMap keeps a Map's entries apart from its methods, in a record of their own.
func newMap(m *interp.Machine, c *interp.Call) value.Value {
	entries := m.NewObject(value.RecordShape)
	if source := c.Arg(0); entriesOfMap(source).IsSpecific() {
		m.CopyFields(entries, entriesOfMap(source))
	} else {
		m.CopyFields(entries, source)
	}
	handle := m.NewHandle(c.API.Result, value.Undefined, nil)
	m.SetField(handle, world.ContentField, entries.Value())
	return handle.Value()
}

// entriesOfMap returns that record, or an unknown for anything but a Map.
func entriesOfMap(v value.Value) value.Value {
	if handle := v.As(value.HandleShape); handle != nil && handle.API.Name == "<map>" {
		if entries, _ := handle.Get(world.ContentField); entries.As(value.RecordShape) != nil {
			return entries
		}
	}
	return value.Unknown
}

// onMap runs a method on the entries of a Map. An object as a key stands for itself.
func onMap(method interp.Builtin) interp.Builtin {
	return func(m *interp.Machine, c *interp.Call) value.Value {
		whole, entries := c.This, entriesOfMap(c.This)
		if !entries.IsSpecific() {
			return m.CallMutator(c)
		}
		if key := c.Arg(0).Object(); key != nil && key.Shape != value.ChoiceShape && c.API.Args != nil {
			c.Args[0] = value.String(symbolMark + "object " + strconv.Itoa(int(key.Serial)))
		}
		c.This = entries
		m.NoteRead(entries.Object())
		if result := method(m, c); !result.Same(entries) {
			return result
		}
		return whole
	}
}

func eachOfMap(m *interp.Machine, c *interp.Call) value.Value {
	builtin.MapItems(m, c, builtin.PairList(m, c.This), func(pair, _ value.Value) (value.Value, bool) {
		return m.CallOn(c.Node, c.Arg(0), value.Unknown, m.Index(c.Node, pair, value.Int(1)), m.Index(c.Node, pair, value.Int(0))), false
	})
	return value.Undefined
}

// fromEntries is Object.fromEntries.
func fromEntries(m *interp.Machine, c *interp.Call) value.Value {
	record := m.NewObject(value.RecordShape)
	m.CopyFields(record, builtin.ListFrom(m, c, c.Arg(0)))
	return record.Value()
}
