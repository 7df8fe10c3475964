package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func (m *Machine) evalUnary(n *ir.Node) value.Value {
	v := m.Eval(n.Kids[0])
	switch n.Operator {
	case ir.Await:
		return m.Await(n, v)
	case ir.Expose:
		m.Scope.exposed = v.Object()
		return value.Unknown
	case ir.Enter:
		return m.Unit.Dialect.Objects.Enter(m, n, v)
	case ir.Void:
		return value.Undefined
	case ir.Delete:
		return value.Unknown
	case ir.Not:
		if holds, known := m.Truth(v); known {
			return value.Bool(!holds).With(v.Taint.Only(value.ConditionLabels))
		}
		return value.Value{Taint: v.Taint.Only(value.ConditionLabels)}
	case ir.TypeOf:
		return m.Unit.Dialect.Objects.TypeName(v).With(v.Taint.Only(catalog.Uncertain))
	}
	if v.As(value.InstanceShape) != nil {
		if result, done := m.Unit.Dialect.Objects.Operate(m, n, n.Operator, v, value.Undefined); done {
			return result
		}
	}
	operand, known := m.ToNumber(v)
	switch {
	case !known:
		return v.Derived()
	case n.Operator == ir.Negate:
		operand = -operand
	case n.Operator == ir.BitNot && m.Unit.Dialect.Coerces:
		operand = float64(^value.ToInt32(operand))
	case n.Operator == ir.BitNot:
		operand = -operand - 1
	}
	n.Fold(operand)
	return value.Number(operand).With(v.Taint)
}

func (m *Machine) evalBinary(n *ir.Node) value.Value {
	const deepNesting = MaxNesting / 10
	if n.Kids[0].Op != ir.Binary || m.Nesting < deepNesting {
		v := m.binary(n, n.Operator, m.Eval(n.Kids[0]), m.Eval(n.Kids[1]))
		if v.Kind == value.NumberKind { // obfuscators spell each number of a decoder's loops as a sum
			n.Fold(v.Number())
		}
		return v
	}
	// a+b+c+… can be a million long, and leans left: walk it without recursion.
	var chain []*ir.Node
	for ; n.Op == ir.Binary; n = n.Kids[0] {
		chain = append(chain, n)
	}
	v := m.Eval(n)
	for _, link := range slices.Backward(chain) {
		v = m.binary(link, link.Operator, v, m.Eval(link.Kids[1]))
	}
	return v
}

func (m *Machine) binary(n *ir.Node, operator ir.Operator, a, b value.Value) value.Value {
	d := m.Unit.Dialect
	switch {
	case operator >= ir.Equal:
		if operator == ir.InstanceOf || a.As(value.InstanceShape) != nil || b.As(value.InstanceShape) != nil {
			if v, done := d.Objects.Operate(m, n, operator, a, b); done {
				return v
			}
		}
		return m.Compare(operator, a, b)
	case a.Kind == value.NumberKind && b.Kind == value.NumberKind:
		return d.Arithmetic(operator, a.Number(), b.Number()).With(a.Taint).With(b.Taint)
	case a.As(value.ChoiceShape) != nil:
		return m.EachChoice(a, func(one value.Value) value.Value { return m.binary(n, operator, one, b) })
	}
	if v, done := d.Objects.Operate(m, n, operator, a, b); done {
		return v
	}
	x, knownX := m.ToNumber(a)
	y, knownY := m.ToNumber(b)
	if knownX && knownY {
		return d.Arithmetic(operator, x, y).With(a.Taint).With(b.Taint)
	}
	if operator == ir.Add && (a.Identity() != 0 || b.Identity() != 0) && a.IsUnknown() && b.IsUnknown() {
		// Most likely a folder and a name; the same two give the same path.
		return value.Identified(value.PartOf(a.Identity()*31+b.Identity(), "+")).With(a.Taint).With(b.Taint)
	}
	return value.Value{Taint: a.Carried().Union(b.Carried())}
}

// ToNumber converts as the language's arithmetic would.
func (m *Machine) ToNumber(v value.Value) (float64, bool) {
	if v.IsNumeric() {
		return v.Number(), true
	}
	return m.Unit.Dialect.Objects.Number(m, v)
}
