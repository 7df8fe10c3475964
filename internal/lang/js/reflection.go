package js

import (
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/internal/engine/world"
)

// The models here are those of JavaScript's Object, Map and util.

func assignObject(m *interp.Machine, c *interp.Call) value.Value {
	target := c.Arg(0)
	if o := target.Object(); o == nil || o.Shape == value.ChoiceShape {
		c.This = m.NewObject(value.RecordShape).Value()
	} else {
		c.This, c.Args = target, c.Args[1:]
	}
	return builtin.UpdateRecord(m, c)
}

func createObject(m *interp.Machine, c *interp.Call) value.Value {
	o := m.NewObject(value.RecordShape)
	o.Parent = c.Arg(0).Object()
	o.Open = c.Arg(0).IsUnknown()
	return o.Value()
}

func defineProperty(m *interp.Machine, c *interp.Call) value.Value {
	applyDescriptor(m, c.Node, c.Arg(0), c.Arg(1), c.Arg(2))
	return c.Arg(0)
}

func defineProperties(m *interp.Machine, c *interp.Call) value.Value {
	if descriptors := c.Arg(1).As(value.RecordShape); descriptors != nil {
		for _, field := range descriptors.Slots {
			applyDescriptor(m, c.Node, c.Arg(0), value.String(field.Name), field.Value)
		}
	}
	return c.Arg(0)
}

func applyDescriptor(m *interp.Machine, n *ir.Node, target, key, descriptor value.Value) {
	o, described := target.Object(), descriptor.Object()
	if o == nil || described == nil {
		return
	}
	name, known := m.KeyName(key)
	v, hasValue := described.Get("value")
	getter, hasGetter := described.Get("get")
	switch {
	case !known:
		m.SetIndex(nil, target, key, v)
	case hasValue:
		m.SetMember(&ir.Node{Span: n.Span}, target, name, v)
	case hasGetter && o.Shape != value.ChoiceShape:
		m.SetField(o, name, m.Accessor(o, name, getter, false))
	}
}

func getPrototype(_ *interp.Machine, c *interp.Call) value.Value {
	if o := c.Arg(0).Object(); o != nil && o.Parent != nil {
		return o.Parent.Value()
	}
	return value.Null
}

// setPrototype is Object.setPrototypeOf and, with the trait of-instances, util.inherits.
func setPrototype(m *interp.Machine, c *interp.Call) value.Value {
	o, parent := c.Arg(0).Object(), c.Arg(1).Object()
	switch {
	case o == nil || parent == nil || o == parent || o.Shape == value.APIShape:
	case !c.API.Options.Has(catalog.OfInstances):
		o.Parent = parent
	case o.Shape == value.FunctionShape && (parent.Shape == value.FunctionShape || parent.Shape == value.ClassShape):
		m.PrototypeOf(o).Parent = m.PrototypeOf(parent)
	}
	return c.Arg(0)
}

// newMap keeps a Map's entries apart from its methods, in a record of their own.
func newMap(m *interp.Machine, c *interp.Call) value.Value {
	entries := m.NewObject(value.RecordShape)
	m.CopyFields(entries, c.Arg(0))
	handle := m.NewHandle(c.API.Result, value.Undefined, nil)
	m.SetField(handle, world.ContentField, entries.Value())
	return handle.Value()
}

// onMap runs a method on the entries of a Map.
func onMap(method interp.Builtin) interp.Builtin {
	return func(m *interp.Machine, c *interp.Call) value.Value {
		if o := c.This.Object(); o != nil {
			if entries, ok := o.Get(world.ContentField); ok && entries.As(value.RecordShape) != nil {
				c.This = entries
				return method(m, c)
			}
		}
		return m.CallUnknown(c)
	}
}
