package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// Items is what iterating over a value gives.
type Items struct {
	Known []value.Value
	// Rest stands for any further items, if open.
	Rest value.Value
	Open bool
	// Counted says that the items are a range of numbers.
	Counted bool
	// Taint applies to each item.
	Taint *effect.Taint
}

func (m *Machine) unknownItems(taint *effect.Taint) Items {
	return Items{Rest: m.Fresh(taint), Open: true}
}

// ItemsOf returns what a loop over v would visit.
func (m *Machine) ItemsOf(n *ir.Node, v value.Value) Items {
	o := v.Object()
	switch {
	case v.IsKnownText() && m.Allocate(len(v.Text())*ValueBytes):
		return Items{Known: value.Characters(v), Taint: v.Taint}
	case o.IsSequence():
		all := Items{Known: o.Items, Rest: o.Rest, Open: o.HasRest, Counted: o.Counted, Taint: v.Taint}
		if o.Open {
			m.Doubts++
		}
		if all.Rest.IsUnknown() && all.Rest.Identity() == 0 {
			all.Rest = m.Fresh(all.Rest.Taint).In(all.Rest.Cell())
		}
		return all
	case o == nil:
		m.waitOnCell(v)
		return Items{Rest: m.Fresh(v.Carried()).In(v.Cell()), Open: true}
	case o.Shape == value.InstanceShape || o.Shape == value.HandleShape || o.Shape == value.RecordShape && m.Unit.Dialect.KeysAreMembers:
		if m.Nesting += 100; m.Nesting < MaxNesting { // an iterator may be its own iterable
			defer func() { m.Nesting -= 100 }()
			if iterable, found := m.Unit.Dialect.Objects.Iterable(m, n, v); found {
				return m.ItemsOf(n, iterable)
			}
			return m.unknownItems(m.DeepTaint(v).Weakened(weakWhenHandedOver(o)))
		}
		m.Nesting -= 100
	case o.Shape == value.RecordShape && !m.Unit.Dialect.KeysAreMembers:
		return m.KeysOf(v)
	case o.Shape == value.PromiseShape:
		return m.ItemsOf(n, value.Awaited(v))
	case o.Shape == value.ChoiceShape:
		return m.itemsOfChoice(n, v)
	}
	return m.unknownItems(v.Carried())
}

func (m *Machine) itemsOfChoice(n *ir.Node, v value.Value) Items {
	all := Items{Taint: v.Taint}
	for _, alternative := range v.Object().Items {
		if alternative.IsText() {
			alternative = alternative.Derived()
		}
		one := m.ItemsOf(n, alternative)
		if len(all.Known)+len(one.Known) > MaxDoubtfulItems {
			one = m.unknownItems(alternative.Carried())
		}
		for _, item := range one.Known {
			all.Known = append(all.Known, item.With(one.Taint))
		}
		if one.Open {
			all.Rest, all.Open = m.Join(all.Rest, one.Rest), true
		}
	}
	return all
}

// KeysOf returns the positions and names under which v holds something.
func (m *Machine) KeysOf(v value.Value) Items {
	o := v.Object()
	if o == nil || o.Shape == value.ChoiceShape || o.Shape == value.HandleShape || o.Shape == value.EnvironmentShape || o.Shape == value.APIShape {
		return m.unknownItems(v.Carried())
	}
	all := Items{Open: o.Open, Taint: v.Taint.Only(^catalog.Traced)}
	for i := range o.Items {
		all.Known = append(all.Known, value.Int(i))
	}
	for i := range o.Slots {
		all.Known = append(all.Known, value.KeyValue(o.Slots[i].Name))
	}
	m.Spend(len(all.Known) / 4)
	if o.Open {
		all.Rest = m.Fresh(o.Rest.Carried())
	}
	return all
}

// Lumped returns the items from a position on as one value.
func (m *Machine) Lumped(all Items, from int) Items {
	rest := all.Known[from:]
	m.Spend(len(rest) / 8)
	if len(rest) == 0 {
		return Items{Rest: all.Rest.With(all.Taint), Open: true}
	}
	return Items{Rest: m.anyOf(rest).With(all.Rest.Carried()).With(m.TaintOfAll(rest)), Open: true, Taint: all.Taint}
}

// TaintOfAll joins what the values carry.
func (m *Machine) TaintOfAll(values []value.Value) (taint *effect.Taint) {
	for _, v := range values {
		taint = taint.Union(v.Carried())
	}
	return taint
}
