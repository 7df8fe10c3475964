package interp

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// Compare applies an operator that answers true or false.
func (m *Machine) Compare(operator ir.Operator, a, b value.Value) value.Value {
	taint := a.Taint.Only(value.ConditionLabels).Union(b.Taint.Only(value.ConditionLabels))
	if a.Has(catalog.HostName | catalog.HostUser) { // as in a test for a sandbox
		taint = taint.Union(effect.Untraced(catalog.Gate))
	}
	var holds, known bool
	switch operator {
	case ir.Equal, ir.NotEqual, ir.Identical, ir.NotIdentical:
		holds, known = m.equal(a, b, operator == ir.Equal || operator == ir.NotEqual)
		holds = holds == (operator == ir.Equal || operator == ir.Identical)
	case ir.In, ir.NotIn:
		if b.As(value.EnvironmentShape) != nil && a.IsKnownText() {
			return m.World.VariableTest(a.Text())
		}
		holds, known = m.contains(b, a)
		holds = holds == (operator == ir.In)
	case ir.Less, ir.LessOrEqual, ir.Greater, ir.GreaterOrEqual:
		holds, known = m.ordered(operator, a, b)
	}
	if !known {
		return value.Value{Taint: taint}
	}
	return value.Bool(holds).With(taint)
}

func (m *Machine) equal(a, b value.Value, loosely bool) (holds, known bool) {
	if x, y := a.As(value.APIShape), b.As(value.APIShape); x != nil && y != nil && x.API.Effect != "" && y.API.Effect != "" {
		return x == y, true
	}
	for _, v := range []value.Value{a, b} {
		if o := v.Object(); v.IsUnknown() || o != nil && (o.Shape == value.ChoiceShape || o.Shape == value.APIShape) {
			return false, false
		}
	}
	switch {
	case a.IsNumeric() && b.IsNumeric() && (loosely || a.Kind == b.Kind):
		return a.Number() == b.Number(), true
	case a.IsNullish() || b.IsNullish():
		return a.Kind == b.Kind || loosely && a.IsNullish() && b.IsNullish(), true
	case a.Kind == value.PartialKind || b.Kind == value.PartialKind:
		return false, false
	case a.IsKnownText() && b.IsKnownText():
		return a.Text() == b.Text(), true
	case a.IsConstant() && b.IsConstant() && loosely && m.Unit.Dialect.Coerces:
		x, _ := m.ToNumber(a)
		y, _ := m.ToNumber(b)
		return x == y, true
	}
	// A comparison of containers by content is left unknown.
	return a.Same(b), !loosely || a.Same(b) || a.IsConstant() && b.IsConstant()
}

func (m *Machine) ordered(operator ir.Operator, a, b value.Value) (holds, known bool) {
	var x, y float64
	if a.IsKnownText() && b.IsKnownText() {
		x = float64(strings.Compare(a.Text(), b.Text()))
	} else {
		var knownX, knownY bool
		x, knownX = m.ToNumber(a)
		y, knownY = m.ToNumber(b)
		if !knownX || !knownY {
			return false, false
		}
	}
	switch operator {
	case ir.Less:
		return x < y, true
	case ir.LessOrEqual:
		return x <= y, true
	case ir.Greater:
		return x > y, true
	}
	return x >= y, true
}

func (m *Machine) contains(container, item value.Value) (holds, known bool) {
	o := container.Object()
	switch {
	case container.IsKnownText() && item.IsKnownText():
		return strings.Contains(container.Text(), item.Text()), true
	case o == nil || !item.IsConstant():
		return false, false
	case o.Shape == value.RecordShape:
		name, _ := m.KeyName(item)
		return o.Find(name) >= 0, !o.Open && o.Parent == nil
	case o.IsSequence() && !m.Unit.Dialect.Coerces:
		i, known := m.PositionOf(o, item)
		return i >= 0, known
	}
	return false, false
}

// PositionOf finds an item in a list; it is -1 if the list lacks it.
func (m *Machine) PositionOf(list *value.Object, item value.Value) (i int, known bool) {
	m.Spend(len(list.Items) / 8)
	for i, other := range list.Items {
		if holds, known := m.equal(item, other, !m.Unit.Dialect.Coerces); holds || !known {
			return i, known && !other.Has(catalog.Uncertain)
		}
	}
	return -1, !list.Open
}
