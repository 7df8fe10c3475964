package js

import (
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

func keepShape(list, like value.Value) value.Value {
	list.Object().Shape = like.Object().Shape
	return list
}

func spliceList(m *interp.Machine, c *interp.Call) value.Value {
	list := c.This.Object()
	at, known := c.Arg(0).Int()
	count, limited := c.Arg(1).Int()
	if !known || !limited && len(c.Args) > 1 {
		m.StoreUnknown(list, value.Value{Taint: c.ArgumentTaint()})
		return m.OpenList(m.AnyMember(c.This, value.Unknown))
	} else if !limited {
		count = len(list.Items)
	}
	return m.ListOf(builtin.Splice(m, list, at, count, c.Args[min(2, len(c.Args)):])...)
}

func concatLists(m *interp.Machine, c *interp.Call) value.Value {
	return flattened(m, c, m.NewList(append([]value.Value{c.This}, c.Args...)).Value())
}

func flattened(m *interp.Machine, c *interp.Call, lists value.Value) value.Value {
	flat, outer := m.NewObject(value.ListShape), lists.Object()
	for _, item := range outer.Items {
		if item.Object().IsSequence() || item.IsUnknown() || item.As(value.ChoiceShape) != nil && !item.Object().Items[0].IsText() {
			m.Extend(c.Node, flat, item)
		} else {
			m.Push(flat, item)
		}
	}
	if outer.HasRest {
		m.StoreUnknown(flat, outer.Rest.Derived())
	}
	return flat.Value()
}

// arrayFrom is Array.from, with its optional function.
func arrayFrom(m *interp.Machine, c *interp.Call) value.Value {
	if !c.Arg(1).Object().IsCallable() {
		return builtin.ListFrom(m, c, c.Arg(0))
	}
	return builtin.MapItems(m, c, c.Args[0], func(item, position value.Value) (value.Value, bool) {
		return m.CallOn(c.Node, c.Args[1], value.Unknown, item, position), true
	})
}

func newArray(m *interp.Machine, c *interp.Call) value.Value {
	if len(c.Args) == 1 && !c.Args[0].IsSpecific() && c.API.LastName() != "of" {
		return m.OpenList(c.Args[0].Derived())
	}
	return m.ListOf(c.Args...)
}

// sortReceiver leaves the order as it is, but shows the items to the function that compares them.
func sortReceiver(m *interp.Machine, c *interp.Call) value.Value {
	if interp.IsCallback(c.Arg(0)) {
		m.CallBack(c.Node, c.Args[0], value.Unknown, m.Lumped(m.ItemsOf(c.Node, c.This), 0).Rest)
	}
	return c.This
}
