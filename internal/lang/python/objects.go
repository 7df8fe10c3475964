package python

import (
	"math/big"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// objects calls the methods that Python calls without the source naming them.
type objects struct{ interp.PlainObjects }

var operatorMethods = map[ir.Operator]string{
	ir.Add: "__add__", ir.Subtract: "__sub__", ir.Multiply: "__mul__", ir.Divide: "__truediv__", ir.FloorDivide: "__floordiv__",
	ir.Modulo: "__mod__", ir.Power: "__pow__", ir.MatrixMultiply: "__matmul__", ir.ShiftLeft: "__lshift__",
	ir.ShiftRight: "__rshift__", ir.BitAnd: "__and__", ir.BitOr: "__or__", ir.BitXor: "__xor__",
}

// callSpecial calls a method of an instance's class, if it has one of that name.
func callSpecial(m *interp.Machine, n *ir.Node, v value.Value, name string, args ...value.Value) (value.Value, bool) {
	method, found := value.Inherited(v.As(value.InstanceShape), name)
	if !found || method.As(value.FunctionShape) == nil {
		return value.Unknown, false
	}
	return m.CallOn(n, method, v, args...), true
}

// queueSpecial is callSpecial for a method that runs afterwards, such as __del__.
func queueSpecial(m *interp.Machine, n *ir.Node, v value.Value, name string) {
	if method, found := value.Inherited(v.As(value.InstanceShape), name); found && method.As(value.FunctionShape) != nil && !interp.ClosureOf(method.Object()).Called {
		m.Queue(n, m.Bound(method, v), nil)
	}
}

// Defined runs what the definition of a class sets off in its bases and metaclass.
func (objects) Defined(m *interp.Machine, n *ir.Node, class *value.Object, keywords []value.Slot) {
	if hook, found := value.Inherited(class, "__init_subclass__"); found {
		m.CallWithUnknowns(n, hook, nil)
	}
	metaclass, _ := (&interp.Call{Keywords: keywords}).Keyword("metaclass")
	if meta := metaclass.As(value.ClassShape); meta != nil {
		for _, name := range []string{"__prepare__", "__new__", "__init__"} {
			if hook, found := meta.Get(name); found {
				m.CallWithUnknowns(n, hook, nil)
			}
		}
	}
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

// Enter implements interp.ObjectModel.
func (objects) Enter(m *interp.Machine, n *ir.Node, v value.Value) value.Value {
	queueSpecial(m, n, v, "__exit__")
	for _, name := range []string{"__enter__", "__aenter__"} {
		if entered, found := callSpecial(m, n, v, name); found {
			return entered
		}
	}
	if generator := v.As(value.ListShape); generator != nil && len(generator.Items) > 0 {
		return generator.Items[0]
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

// Operate implements interp.ObjectModel.
func (objects) Operate(m *interp.Machine, n *ir.Node, operator ir.Operator, a, b value.Value) (value.Value, bool) {
	if a.As(value.InstanceShape) != nil {
		if v, found := callSpecial(m, n, a, operatorMethods[operator], b); found {
			return v, true
		}
	}
	return builtin.SequenceOperation(m, n, operator, a, b)
}

// Item implements interp.ObjectModel.
func (objects) Item(m *interp.Machine, n *ir.Node, v, key value.Value) (value.Value, bool) {
	return callSpecial(m, n, v, "__getitem__", key)
}

// Constructed implements interp.ObjectModel.
func (objects) Constructed(m *interp.Machine, n *ir.Node, instance value.Value) {
	callSpecial(m, n, instance, "__post_init__")
	queueSpecial(m, n, instance, "__new__")
	queueSpecial(m, n, instance, "__del__")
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
