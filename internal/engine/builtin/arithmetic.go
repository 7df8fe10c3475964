package builtin

import (
	"math"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// FloatArithmetic has doubles, and 32 bits for bit operations.
func FloatArithmetic(operator ir.Operator, x, y float64) value.Value {
	switch operator {
	case ir.Add:
		return value.Number(x + y)
	case ir.Subtract:
		return value.Number(x - y)
	case ir.Multiply:
		return value.Number(x * y)
	case ir.Divide:
		return value.Number(x / y)
	case ir.Modulo:
		if a, b := int64(x), int64(y); float64(a) == x && float64(b) == y && b > 0 {
			return value.Number(float64(a % b))
		}
		return value.Number(math.Mod(x, y))
	case ir.Power:
		return value.Number(math.Pow(x, y))
	case ir.ShiftLeft:
		return value.Number(float64(value.ToInt32(x) << (value.ToInt32(y) & 31)))
	case ir.ShiftRight:
		return value.Number(float64(value.ToInt32(x) >> (value.ToInt32(y) & 31)))
	case ir.ShiftRightUnsigned:
		return value.Number(float64(uint32(value.ToInt32(x)) >> (value.ToInt32(y) & 31)))
	case ir.BitAnd:
		return value.Number(float64(value.ToInt32(x) & value.ToInt32(y)))
	case ir.BitOr:
		return value.Number(float64(value.ToInt32(x) | value.ToInt32(y)))
	case ir.BitXor:
		return value.Number(float64(value.ToInt32(x) ^ value.ToInt32(y)))
	}
	return value.Unknown
}

// IntegerArithmetic has whole numbers of any size. A result too large to hold exactly is unknown.
func IntegerArithmetic(operator ir.Operator, x, y float64) value.Value {
	var result float64
	switch operator {
	case ir.FloorDivide:
		result = math.Floor(x / y)
	case ir.Modulo:
		if result = FloatArithmetic(operator, x, y).Number(); result != 0 && result < 0 != (y < 0) {
			result += y
		}
	case ir.ShiftLeft:
		result = math.Ldexp(x, int(min(y, 64)))
	case ir.ShiftRight:
		result = math.Floor(math.Ldexp(x, -int(min(y, 64))))
	case ir.BitAnd:
		result = float64(int64(x) & int64(y))
	case ir.BitOr:
		result = float64(int64(x) | int64(y))
	case ir.BitXor:
		result = float64(int64(x) ^ int64(y))
	case ir.MatrixMultiply:
		return value.Unknown
	default:
		result = FloatArithmetic(operator, x, y).Number()
	}
	if !(math.Abs(result) <= value.MaxExactInteger) {
		return value.Unknown
	}
	return value.Number(result)
}

// SequenceOperation is arithmetic on text, lists, dictionaries and paths.
func SequenceOperation(m *interp.Machine, n *ir.Node, operator ir.Operator, a, b value.Value) (value.Value, bool) {
	switch operator {
	case ir.Add:
		if a.IsText() || b.IsText() {
			return m.Concat(a, b), true
		}
		if a.Object().IsSequence() || b.Object().IsSequence() {
			sum := m.NewObject(value.ListShape)
			if a.As(value.BufferShape) != nil {
				sum.Shape = value.BufferShape
			}
			m.Extend(n, sum, a)
			m.Extend(n, sum, b)
			return sum.Value(), true
		}
	case ir.Multiply:
		if a.IsNumeric() {
			a, b = b, a
		}
		if times, ok := b.Int(); ok && (a.IsText() || a.Object().IsSequence()) {
			return Repeat(m, a, times), true
		}
	case ir.Modulo:
		if a.IsText() {
			return FormatPercent(m, a, b), true
		}
	case ir.Divide:
		if path := a.As(value.HandleShape); path != nil && path.API.Member("/") != nil {
			return m.CallAPIWith(n, path.API.Member("/"), a, b), true
		}
		if b.IsText() { // a path from a library that the catalog lacks
			return JoinPath(m, []value.Value{a, b}), true
		}
	case ir.BitOr:
		if a.As(value.RecordShape) != nil || a.As(value.EnvironmentShape) != nil {
			merged := m.NewObject(value.RecordShape)
			m.CopyFields(merged, a)
			m.CopyFields(merged, b)
			return merged.Value(), true
		}
	}
	return value.Unknown, false
}

// Repeat returns a text or list that many times over.
func Repeat(m *interp.Machine, v value.Value, times int) value.Value {
	const maxRepeatedItems = 1 << 12
	times = min(max(times, 0), interp.MaxTextBytes+1)
	list := v.Object()
	switch {
	case list == nil && m.Allocate(len(v.Text())*times):
		return value.Text(v.Kind, strings.Repeat(v.Text(), times)).With(v.Taint)
	case list == nil || len(list.Items)*times > maxRepeatedItems:
		return m.Fresh(v.Carried().Union(value.Overflowed))
	}
	repeated := m.NewList(slices.Repeat(list.Items, times))
	repeated.Shape = list.Shape
	m.Spend(len(repeated.Items) / 4)
	return repeated.Value().With(v.Taint)
}
