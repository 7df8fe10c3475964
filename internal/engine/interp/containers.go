package interp

import (
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func (m *Machine) evalList(n *ir.Node) value.Value {
	list := m.NewObject(value.ListShape)
	list.Items = m.roomForValues(len(n.Kids))
	for _, kid := range n.Kids {
		if kid.Op == ir.Spread {
			m.Extend(kid, list, m.Eval(kid.Kids[0]))
			continue
		}
		item := m.Eval(kid)
		m.NoteStored(item)
		list.Hold(item)
		list.Items = append(list.Items, item)
	}
	return m.withBulkAt(n, list.Value())
}

// Extend appends the items of an iterable to a list.
func (m *Machine) Extend(n *ir.Node, list *value.Object, iterable value.Value) {
	items := m.ItemsOf(n, iterable)
	if len(items.Known) > MaxDoubtfulItems && m.Spent() {
		items = m.unknownItems(iterable.Carried())
	}
	for _, item := range items.Known {
		m.Push(list, item)
	}
	m.Spend(len(items.Known))
	if o := iterable.Object(); o != nil && (o.Open || o.Shape == value.ChoiceShape) {
		list.Open = true
	}
	if items.Open {
		m.StoreUnknown(list, items.Rest)
	}
}

func (m *Machine) evalMap(n *ir.Node) value.Value {
	record := m.NewObject(value.RecordShape)
	record.Slots = m.heap.slots.Take(&slotPool, len(n.Kids))[:0]
	for _, kid := range n.Kids {
		switch kid.Op {
		case ir.Pair:
			m.definePair(record, kid)
		case ir.Spread:
			m.CopyFields(record, m.Eval(kid.Kids[0]))
		default:
			m.StoreUnknown(record, m.Eval(kid))
		}
	}
	return record.Value()
}

func (m *Machine) definePair(o *value.Object, pair *ir.Node) {
	key, v := m.Eval(pair.Kids[0]), m.Eval(pair.Kids[1])
	name, known := m.KeyName(key)
	if !known {
		m.StoreUnknown(o, v.With(key.Carried()))
		return
	}
	adopt(o, v)
	m.NoteStored(v)
	if pair.Has(ir.Getter | ir.Setter) {
		v = m.Accessor(o, name, v, pair.Has(ir.Setter))
	}
	m.SetField(o, name, v)
}

// CopyFields copies what source holds into o, as dict.update and Object.assign do.
func (m *Machine) CopyFields(o *value.Object, source value.Value) {
	from := source.Object()
	switch {
	case source.IsConstant():
	case from == nil || from.Shape == value.ChoiceShape || from.Shape == value.HandleShape || from.Shape == value.APIShape:
		m.StoreUnknown(o, source.Derived())
		if cell := source.Cell(); cell != nil && cell.State != nil && from == nil {
			m.CopyFields(o, cell.State.Value())
		}
	case from.Shape == value.PromiseShape:
		m.StoreUnknown(o, source.Derived())
	case from.IsSequence():
		for _, item := range from.Items {
			if pair := item.As(value.ListShape); pair != nil && len(pair.Items) == 2 {
				m.SetIndex(nil, o.Value(), pair.Items[0], pair.Items[1])
			} else {
				m.StoreUnknown(o, item.Derived())
			}
		}
		if pair := from.Rest.As(value.ListShape); pair != nil && len(pair.Items) == 2 {
			m.StoreUnknown(o, pair.Items[1].With(pair.Items[0].Carried()))
		} else if from.HasRest {
			m.StoreUnknown(o, from.Rest.Derived())
		}
	default:
		for i := range from.Slots {
			m.SetField(o, from.Slots[i].Name, from.Slots[i].Value)
		}
		m.Spend(len(from.Slots) / 4)
		if from.Shape == value.EnvironmentShape && o.Shape == value.RecordShape {
			o.Shape = value.EnvironmentShape
			o.Hold(source.Derived())
		} else if from.Open || from.Shape == value.EnvironmentShape {
			m.StoreUnknown(o, from.Rest.With(source.Taint))
		}
	}
}

func (m *Machine) evalCollect(n *ir.Node) value.Value {
	outerScope, outerYields, collects := m.Scope, m.Frame.yields, m.Frame.collects
	list := m.NewObject(value.ListShape)
	m.Scope, m.Frame.yields, m.Frame.collects = m.newScope(m.Scope), list, true
	m.Eval(n.Kids[0])
	m.release(m.Scope)
	m.Scope, m.Frame.yields, m.Frame.collects = outerScope, outerYields, collects
	if !n.Has(ir.Keyed) {
		return list.Value()
	}
	record := m.NewObject(value.RecordShape)
	m.CopyFields(record, list.Value())
	return record.Value()
}
