package python

import (
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// operatorNames are those of the special methods, without their underscores or an r or i in front.
var operatorNames = map[ir.Operator]string{
	ir.Add: "add", ir.Subtract: "sub", ir.Multiply: "mul", ir.Divide: "truediv", ir.FloorDivide: "floordiv", ir.Modulo: "mod",
	ir.Power: "pow", ir.MatrixMultiply: "matmul", ir.ShiftLeft: "lshift", ir.ShiftRight: "rshift",
	ir.BitAnd: "and", ir.BitOr: "or", ir.BitXor: "xor", ir.Negate: "neg", ir.Plus: "pos", ir.BitNot: "invert",
	ir.Equal: "eq", ir.NotEqual: "ne", ir.Less: "lt", ir.LessOrEqual: "le", ir.Greater: "gt", ir.GreaterOrEqual: "ge",
}

// Operate implements interp.ObjectModel.
func (objects) Operate(m *interp.Machine, n *ir.Node, operator ir.Operator, a, b value.Value) (value.Value, bool) {
	if a.As(value.InstanceShape) == nil && b.As(value.InstanceShape) == nil {
		return builtin.SequenceOperation(m, n, operator, a, b)
	}
	if operator == ir.In || operator == ir.NotIn {
		answer, found := callSpecial(m, n, b, "__contains__", a)
		return value.Value{Taint: answer.Taint.Only(value.ConditionLabels)}, found
	}
	name := operatorNames[operator]
	if v, found := callSpecial(m, n, a, "__"+name+"__", b); found {
		return v, true
	}
	if operator < ir.Equal {
		name = "r" + name
	}
	if v, found := callSpecial(m, n, b, "__"+name+"__", a); found {
		return v, true
	}
	return builtin.SequenceOperation(m, n, operator, a, b)
}

// Update implements interp.ObjectModel.
func (objects) Update(m *interp.Machine, n *ir.Node, old, operand value.Value) (value.Value, bool) {
	switch o := old.Object(); {
	case o.IsSequence() && (n.Operator == ir.Add || n.Operator == ir.BitOr):
		m.NoteStore(o, operand.Carried())
		m.Extend(n, o, operand)
	case o.Shape == value.RecordShape && n.Operator == ir.BitOr:
		m.NoteStore(o, operand.Carried())
		m.CopyFields(o, operand)
	default:
		return callSpecial(m, n, old, "__i"+operatorNames[n.Operator]+"__", operand)
	}
	return old, true
}

// special is a built-in function that first asks its argument, as len asks __len__.
func special(name string, otherwise interp.Builtin) interp.Builtin {
	return func(m *interp.Machine, c *interp.Call) value.Value {
		if result, found := callSpecial(m, c.Node, c.Arg(0), name, c.Args[min(1, len(c.Args)):]...); found {
			return result
		}
		return otherwise(m, c)
	}
}
