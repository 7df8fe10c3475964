package js

import (
	"strconv"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// symbolMark starts the text that stands for a symbol, as in @@iterator.
const symbolMark = "@@"

// newSymbol is Symbol(), which differs each time, and Symbol.for(name).
func newSymbol(m *interp.Machine, c *interp.Call) value.Value {
	if c.API.LastName() == "for" {
		return value.String(symbolMark + "for " + c.Arg(0).Text())
	}
	return value.String(symbolMark + strconv.FormatUint(m.Fresh(nil).Identity(), 10))
}

// ownMethod returns a method that the package's code has given an object.
func ownMethod(v value.Value, name string) (value.Value, bool) {
	o := v.Object()
	if o == nil || o.Shape != value.RecordShape && o.Shape != value.InstanceShape {
		return value.Unknown, false
	}
	method, found := o.Get(name)
	if !found {
		method, _ = value.Inherited(o, name)
	}
	return method, interp.IsCallback(method)
}

func callOwn(m *interp.Machine, n *ir.Node, v value.Value, name string, args ...value.Value) (value.Value, bool) {
	method, found := ownMethod(v, name)
	if !found || m.Nesting >= interp.MaxNesting {
		return value.Unknown, false
	}
	return m.CallOn(n, method, v, args...), true
}

// Reveal implements interp.ObjectModel.
func (objects) Reveal(m *interp.Machine, o *value.Object) (taint *effect.Taint) {
	const maxGetters = 16
	if _, target := trapOf(o, "get"); target.IsSpecific() {
		return m.DeepTaint(target)
	}
	for _, name := range []string{"toJSON", "toString", "valueOf", "@@toPrimitive", "@@iterator", "@@for nodejs.util.inspect.custom"} {
		if presented, found := callOwn(m, nil, o.Value(), name, value.Unknown); found {
			taint = taint.Union(m.DeepTaint(presented))
		}
	}
	for _, field := range o.Slots[:min(len(o.Slots), maxGetters)] {
		if accessor := field.Value.As(value.AccessorShape); accessor != nil {
			taint = taint.Union(m.DeepTaint(m.CallOn(nil, accessor.Items[0], o.Value())))
		}
	}
	return taint
}

// Iterable implements interp.ObjectModel.
func (objects) Iterable(m *interp.Machine, n *ir.Node, v value.Value) (value.Value, bool) {
	if entries := entriesOfMap(v); entries.IsSpecific() {
		return builtin.PairList(m, entries), true
	}
	if _, target := trapOf(v.Object(), "get"); target.IsSpecific() {
		return target, true
	}
	iterator, found := callOwn(m, n, v, "@@iterator")
	if !found {
		iterator, found = callOwn(m, n, v, "@@asyncIterator")
	}
	if step, steps := callOwn(m, n, iterator, "next"); steps {
		return m.OpenList(m.Member(n, m.Await(n, step), "value").OrUnknown()), true
	}
	if o := v.Object(); !found && o.Shape == value.RecordShape && o.Find("length") >= 0 { // an object like an array
		if length, known := m.Member(n, v, "length").Int(); known && length <= interp.MaxDoubtfulItems {
			items := make([]value.Value, max(length, 0))
			for i := range items {
				items[i] = m.Index(n, v, value.Int(i))
			}
			return m.NewList(items).Value(), true
		}
	}
	return iterator, found && !iterator.Same(v)
}

// Promised implements interp.ObjectModel.
func (objects) Promised(m *interp.Machine, n *ir.Node, v value.Value) value.Value {
	if _, thenable := ownMethod(v, "then"); !thenable {
		return v
	}
	promise := m.NewPromise().Value()
	resolve, reject := settlers(m, promise)
	callOwn(m, n, v, "then", resolve, reject)
	return promise
}

// Enter is a using declaration.
func (objects) Enter(m *interp.Machine, n *ir.Node, v value.Value) value.Value {
	for _, name := range []string{"@@dispose", "@@asyncDispose"} {
		if dispose, found := ownMethod(v, name); found {
			m.QueueOn(n, dispose, v, value.Unknown)
		}
	}
	return v
}

// Item implements interp.ObjectModel.
func (objects) Item(m *interp.Machine, n *ir.Node, v, key value.Value) (value.Value, bool) {
	if trap, target := trapOf(v.Object(), "get"); trap.IsSpecific() {
		return m.CallOn(n, trap, value.Unknown, target, key, v), true
	}
	return value.Unknown, false
}

// Missing serves proxies, and the object in which compilers wrap a module: that has the module as its default.
func (objects) Missing(m *interp.Machine, n *ir.Node, v value.Value, name string) (value.Value, bool) {
	o := v.Object()
	if o.Shape == value.RecordShape {
		if wrapped, _ := o.Get("default"); wrapped.As(value.APIShape) != nil && wrapped.Object().API.Member(name) != nil {
			return m.Member(n, wrapped, name), true
		}
	}
	switch trap, target := trapOf(o, "get"); {
	case target.Kind == value.UndefinedKind:
		return value.Unknown, false
	case name == "__call__":
		return m.Bound(m.APIObject(m.Unit.Dialect.API("<proxy>").Member("call")).Value(), v), true
	case trap.IsSpecific():
		return m.CallOn(n, trap, value.Unknown, target, value.String(name), v), true
	default:
		return m.Member(n, target, name), true
	}
}

const proxyField = "<proxy>"

// newProxy returns the target itself if no trap could change a flow.
func newProxy(m *interp.Machine, c *interp.Call) value.Value {
	proxy := m.NewObject(value.InstanceShape)
	m.SetField(proxy, proxyField, m.ListOf(c.Arg(0), c.Arg(1)))
	for _, name := range []string{"get", "set", "apply", "construct"} {
		if trap, _ := trapOf(proxy, name); trap.IsSpecific() {
			return proxy.Value()
		}
	}
	return c.Arg(0)
}

// trapOf returns a proxy's trap, if it has one of that name, and its target. That is undefined for any other object.
func trapOf(o *value.Object, name string) (trap, target value.Value) {
	if o.Shape != value.InstanceShape || len(o.Slots) == 0 || o.Slots[0].Name != proxyField {
		return value.Unknown, value.Undefined
	}
	parts := o.Slots[0].Value.Object()
	if parts == nil || len(parts.Items) < 2 {
		return value.Unknown, value.Undefined
	}
	if method, found := ownMethod(parts.Items[1], name); found {
		trap = method
	}
	return trap, parts.Items[0].OrUnknown()
}

// callProxy is a call of a proxy, with or without new.
func callProxy(m *interp.Machine, c *interp.Call) value.Value {
	if c.This.Object() == nil {
		return m.CallUnknown(c)
	}
	arguments := m.ListOf(c.Args...)
	trap, target := trapOf(c.This.Object(), "apply")
	if construct, _ := trapOf(c.This.Object(), "construct"); construct.IsSpecific() && c.Node != nil && c.Node.Has(ir.New) {
		return m.CallOn(c.Node, construct, value.Unknown, target, arguments, c.This)
	} else if trap.IsSpecific() {
		return m.CallOn(c.Node, trap, value.Unknown, target, value.Undefined, arguments)
	}
	return m.CallWith(c, target)
}

// cursor is the field in which the iterator of an array keeps its place.
const cursor = symbolMark + "cursor"

// iterate gives a short array an iterator that is exact, as lowered spreads and loops need.
func iterate(m *interp.Machine, c *interp.Call) value.Value {
	list := c.This.As(value.ListShape)
	if list == nil || list.Open || list.Definition != nil || list.Find(cursor) >= 0 || len(list.Items) > interp.MaxDoubtfulItems {
		return c.This
	}
	iterator := m.Slice(c.This, value.Null, value.Null, value.Null)
	if o := iterator.Object(); o != nil {
		m.SetField(o, cursor, value.Number(0))
	}
	return iterator
}

// placeOf returns where the iterator of an array stands, if that is sure.
func placeOf(iterator value.Value) (place int, known bool) {
	if list := iterator.As(value.ListShape); list != nil && !list.Open {
		if at, has := list.Get(cursor); has && !at.Has(catalog.Uncertain) {
			return at.Int()
		}
	}
	return 0, false
}

// advance is a generator's next, and with no argument an array iterator's.
func advance(m *interp.Machine, c *interp.Call) value.Value {
	step := m.NewObject(value.RecordShape)
	var item, done value.Value
	if interp.IsGenerator(c.This) {
		item, done = m.Advance(c.This, c.Arg(0))
	} else if place, known := placeOf(c.This); known {
		item, done = m.Item(c.This, place), value.Bool(place >= len(c.This.Object().Items))
		m.SetField(c.This.Object(), cursor, value.Number(float64(place+1)))
	} else {
		item = m.Lumped(m.ItemsOf(c.Node, c.This), 0).Rest
	}
	m.SetField(step, "value", item)
	m.SetField(step, "done", done)
	return step.Value()
}

func throwInto(m *interp.Machine, c *interp.Call) value.Value {
	m.ThrowInto(c.This, c.Arg(0))
	m.Throw(c.Arg(0))
	return m.Opaque(nil)
}
