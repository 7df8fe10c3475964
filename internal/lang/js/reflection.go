package js

import (
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// The models here are those of JavaScript's Object, Map and util.

func assignObject(m *interp.Machine, c *interp.Call) value.Value {
	target := c.Arg(0)
	if o := target.Object(); o == nil && target.Cell() != nil {
		return m.CallUnknown(c)
	} else if o == nil || o.Shape == value.ChoiceShape {
		c.This = m.NewObject(value.RecordShape).Value()
	} else {
		c.This, c.Args = target, c.Args[1:]
	}
	return builtin.UpdateRecord(m, c)
}

func createObject(m *interp.Machine, c *interp.Call) value.Value {
	return m.EachChoice(c.Arg(0), func(prototype value.Value) value.Value {
		o := m.NewObject(value.RecordShape)
		o.Parent, o.Open = prototype.Object(), prototype.IsUnknown()
		if len(c.Args) > 1 {
			c.Args[0] = o.Value()
			defineProperties(m, c)
		}
		return o.Value()
	})
}

// isInstance answers instanceof for the package's own constructors. Code that was lowered to ES5 steers by it.
func isInstance(m *interp.Machine, v, constructor value.Value) (answer value.Value, known bool) {
	const maxPrototypes = 32
	maker := constructor.Object()
	if maker == nil || maker.Shape != value.FunctionShape || maker.Find("@@hasInstance") >= 0 || v.Has(catalog.Uncertain) {
		return value.Unknown, false
	}
	o, prototype := v.Object(), m.PrototypeOf(maker)
	if o == nil {
		return value.Bool(false), !v.IsUnknown()
	}
	for range maxPrototypes {
		switch {
		case o.Parent == prototype:
			return value.Bool(true), true
		case o.Open || o.Shape != value.RecordShape && o.Shape != value.InstanceShape && o.Shape != value.PromiseShape:
			return value.Unknown, false
		case o.Parent == nil:
			return value.Bool(false), true
		}
		o = o.Parent
	}
	return value.Unknown, false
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
	if described == nil {
		return
	} else if o == nil {
		v, _ := described.Get("value")
		m.SetIndex(nil, target, key, v)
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
	case o.Shape != value.ChoiceShape:
		if hasGetter {
			m.SetField(o, name, m.Accessor(o, name, getter, false))
		}
		if setter, hasSetter := described.Get("set"); hasSetter {
			m.SetField(o, name, m.Accessor(o, name, setter, true))
		}
	}
}

func getPrototype(m *interp.Machine, c *interp.Call) value.Value {
	if o := c.Arg(0).Object(); o != nil && o.Parent != nil {
		return o.Parent.Value()
	} else if o != nil && o.Shape == value.FunctionShape { // Function.prototype is a function too
		return m.Bound(value.String("call"), value.Unknown)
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
