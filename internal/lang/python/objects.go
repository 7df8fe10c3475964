package python

import (
	"math/big"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// objects calls the methods that Python calls without the source naming them.
type objects struct{ interp.PlainObjects }

// callSpecial calls a method of an instance's class, if it has one of that name.
func callSpecial(m *interp.Machine, n *ir.Node, v value.Value, name string, args ...value.Value) (value.Value, bool) {
	method, found := value.Inherited(v.As(value.InstanceShape), name)
	if !found || method.As(value.FunctionShape) == nil {
		return value.Unknown, false
	}
	return m.CallOn(n, method, v, args...), true
}

// specialAttribute returns what Python keeps about a function, class or module.
func specialAttribute(m *interp.Machine, v value.Value, name string) (value.Value, bool) {
	o := v.Object()
	switch {
	case name == "__dict__":
		return v, true
	case name == "__builtins__" || name == "__self__" && o.Shape == value.APIShape:
		return m.Globals().Value(), true
	case name == "__class__" && o.Shape == value.InstanceShape && o.Parent != nil:
		return o.Parent.Value(), true
	case o.Shape == value.APIShape && name == "__name__":
		return value.String(o.API.LastName()), true
	case o.Shape == value.APIShape && name == "__file__":
		return m.Concat(m.Named("site-packages"), value.String("/"+o.API.Name+"/__init__.py")), true
	case interp.ClosureOf(o) == nil:
	case name == "__name__":
		return value.String(interp.ClosureOf(o).Node.Text), true
	case name == "__globals__":
		return interp.ClosureOf(o).Scope.Module.Object.Value(), true
	case name == "__doc__":
		if body := interp.ClosureOf(o).Node.Kids[0].Kids; len(body) > 0 && body[0].Op == ir.String {
			return value.String(body[0].Text), true
		}
	}
	return value.Unknown, false
}

// Literal keeps a literal that is too long for a number as its bytes, which
// is what packers use one for.
func (objects) Literal(m *interp.Machine, literal string) value.Value {
	const longestDecimal = 20_000 // decimal conversion takes quadratic time
	if len(literal) > longestDecimal && !strings.HasPrefix(literal, "0x") {
		return value.Unknown
	}
	n, ok := new(big.Int).SetString(strings.TrimRight(literal, "lL"), 0)
	if !ok {
		return value.Unknown
	}
	return m.NewHandle(m.Unit.Dialect.API("<integer>"), value.Bytes(string(n.Bytes())), nil).Value()
}

// Member implements interp.ObjectModel.
func (objects) Member(m *interp.Machine, v value.Value, name string) (value.Value, bool) {
	if strings.HasPrefix(name, "__") {
		if special, found := specialAttribute(m, v, name); found {
			return special, true
		}
	}
	if v.As(value.APIShape) != nil {
		if imported := m.Unit.Dialect.API(name); imported != nil { // as in shutil.os
			return m.APIValue(nil, imported), true
		}
	}
	return value.Unknown, false
}

// queueSpecial is callSpecial for a method that runs afterwards, such as __del__.
func queueSpecial(m *interp.Machine, n *ir.Node, v value.Value, name string) {
	if method, found := value.Inherited(v.As(value.InstanceShape), name); found && method.As(value.FunctionShape) != nil {
		m.QueueOn(n, method, v, value.Unknown)
	}
}

// callFirstSpecial calls the first of those methods that an instance has.
func callFirstSpecial(m *interp.Machine, n *ir.Node, v value.Value, names ...string) (value.Value, bool) {
	for _, name := range names {
		if result, found := callSpecial(m, n, v, name); found {
			return result, true
		}
	}
	return value.Unknown, false
}

// Enter implements interp.ObjectModel.
func (objects) Enter(m *interp.Machine, n *ir.Node, v value.Value) value.Value {
	queueSpecial(m, n, v, "__exit__")
	queueSpecial(m, n, v, "__aexit__")
	if entered, found := callFirstSpecial(m, n, v, "__enter__", "__aenter__"); found {
		return m.Await(n, entered)
	}
	if interp.IsGenerator(v) {
		m.Finish(v)
		return m.Item(v, 0)
	}
	return v
}

// Text implements interp.ObjectModel.
func (objects) Text(m *interp.Machine, o *value.Object) (value.Value, bool) {
	if o.Shape != value.InstanceShape || m.Nesting >= interp.MaxNesting {
		return builtin.ListText(m, o)
	}
	text, found := callSpecial(m, nil, o.Value(), "__str__")
	if !found || text.Object() != nil {
		return value.Unknown, false
	}
	return m.ToText(text), true
}

// presenters are the methods through which printing, copying and serialising read an object.
var presenters = strings.Fields("__str__ __repr__ __format__ __bytes__ __fspath__ __iter__ __getstate__ __reduce__ __json__")

// Reveal implements interp.ObjectModel.
func (objects) Reveal(m *interp.Machine, o *value.Object) (taint *effect.Taint) {
	for _, name := range presenters {
		if method, found := value.Inherited(o, name); found && method.As(value.FunctionShape) != nil && o.Shape == value.InstanceShape {
			taint = taint.Union(m.CallBack(nil, method, o.Value(), value.Unknown))
		}
	}
	return taint
}

// Item implements interp.ObjectModel.
func (objects) Item(m *interp.Machine, n *ir.Node, v, key value.Value) (value.Value, bool) {
	if item, found := callSpecial(m, n, v, "__getitem__", key); found {
		return item, true
	}
	o := v.Object()
	if i, isPosition := key.Int(); isPosition && i >= 0 && i < len(o.Items) {
		return o.Items[i], true
	}
	if name, known := m.KeyName(key); !known || o.Find(name) < 0 {
		if supplied, found := callSpecial(m, n, v, "__missing__", key); found {
			return supplied, true
		}
		if o.Cell != nil && o.Cell.Absorbed != nil {
			return m.Fresh(o.Cell.Absorbed).In(o.Cell), true
		}
	}
	return value.Unknown, false
}

// StoreItem implements interp.ObjectModel.
func (objects) StoreItem(m *interp.Machine, n *ir.Node, v, key, item value.Value) bool {
	if _, found := callSpecial(m, n, v, "__setitem__", key, item); !found && v.Object().HasUnknownBase() {
		m.Absorb(n, v, item.Carried())
	}
	return false // the method most likely stores it, in ways that may not be followed
}

// Missing implements interp.ObjectModel.
func (objects) Missing(m *interp.Machine, n *ir.Node, v value.Value, name string) (value.Value, bool) {
	if strings.HasPrefix(name, "__") {
		return value.Unknown, false
	}
	if module := v.As(value.ModuleShape); module != nil {
		if supply, found := module.Get("__getattr__"); found {
			return m.CallOn(n, supply, value.Unknown, value.String(name)), true
		}
	}
	for _, hook := range []string{"__getattr__", "__getattribute__"} {
		if supplied, found := callSpecial(m, n, v, hook, value.String(name)); found {
			return supplied, supplied.IsSpecific() || supplied.Carried().Traced() != 0
		}
	}
	return value.Unknown, false
}

// Describe implements interp.ObjectModel.
func (objects) Describe(m *interp.Machine, n *ir.Node, member, receiver value.Value) (value.Value, bool) {
	if receiver.As(value.InstanceShape) == nil {
		return callSpecial(m, n, member, "__get__", value.Null, receiver)
	}
	return callSpecial(m, n, member, "__get__", receiver, receiver.Object().Parent.Value())
}

// Store implements interp.ObjectModel.
func (objects) Store(m *interp.Machine, n *ir.Node, o *value.Object, name string, v value.Value) bool {
	if o.Shape != value.InstanceShape || n == nil {
		return false
	}
	if descriptor, _ := value.Inherited(o, name); descriptor.As(value.InstanceShape) != nil {
		if _, found := callSpecial(m, n, descriptor, "__set__", o.Value(), v); found {
			return true
		}
	}
	if v.IsSpecific() || v.Carried().Traced() != 0 {
		callSpecial(m, n, o.Value(), "__setattr__", value.String(name), v)
	}
	return false
}

// Iterable implements interp.ObjectModel.
func (objects) Iterable(m *interp.Machine, n *ir.Node, v value.Value) (value.Value, bool) {
	iterator, found := callFirstSpecial(m, n, v, "__iter__", "__aiter__")
	if found && iterator.As(value.InstanceShape) == nil {
		return iterator, true
	} else if !found {
		iterator = v
	}
	var item value.Value
	m.Catching(func() {
		if item, found = callFirstSpecial(m, n, iterator, "__next__", "__anext__", "next"); !found {
			item, found = callSpecial(m, n, iterator, "__getitem__", value.Unknown)
		}
	})
	if found {
		return m.OpenList(m.Await(n, item)), true
	}
	return m.ListOf(v.Object().Items...), v.As(value.InstanceShape) != nil && len(v.Object().Items) > 0
}

// Promised implements interp.ObjectModel.
func (objects) Promised(m *interp.Machine, n *ir.Node, v value.Value) value.Value {
	steps, found := callSpecial(m, n, v, "__await__")
	if !found {
		return v
	}
	if interp.IsGenerator(steps) {
		return interp.Returned(steps)
	}
	return steps
}
