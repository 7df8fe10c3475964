package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func (m *Machine) evalAssign(n *ir.Node) value.Value {
	target := n.Kids[0]
	if n.Operator == ir.NoOperator {
		if target.Op == ir.Index && m.Unit.Dialect.TargetFirst { // a[i++] = i: the key comes first
			o, key := m.Eval(target.Kids[0]), m.Eval(target.Kids[1])
			v := m.Eval(n.Kids[1])
			m.SetIndex(target, o, key, v)
			return v
		}
		v := m.Eval(n.Kids[1])
		m.assign(target, v)
		return v
	}
	var o, key, old value.Value
	switch target.Op {
	case ir.Member:
		o = m.Eval(target.Kids[0])
		old = m.Member(target, o, target.Text)
	case ir.Index:
		o, key = m.Eval(target.Kids[0]), m.Eval(target.Kids[1])
		old = m.Index(target, o, key)
	default:
		old = m.Eval(target)
	}
	v := m.update(n, old)
	switch target.Op {
	case ir.Member:
		m.SetMember(target, o, target.Text, v)
	case ir.Index:
		m.SetIndex(target, o, key, v)
	default:
		m.assign(target, v)
	}
	if n.Has(ir.Postfix) {
		return old
	}
	return v
}

// update computes the new value for x += y and its kin.
func (m *Machine) update(n *ir.Node, old value.Value) value.Value {
	if n.Operator == ir.And || n.Operator == ir.Or || n.Operator == ir.Coalesce {
		return m.logical(n.Operator, old, n.Kids[1:])
	}
	operand := m.Eval(n.Kids[1])
	if old.Object() != nil {
		if v, done := m.Unit.Dialect.Objects.Update(m, n, old, operand); done {
			return v
		}
	}
	return m.binary(n, n.Operator, old, operand)
}

func (m *Machine) assign(target *ir.Node, v value.Value) {
	switch target.Op {
	case ir.Name:
		m.Bind(target, v)
	case ir.Member:
		m.SetMember(target, m.Eval(target.Kids[0]), target.Text, v)
	case ir.Index:
		m.SetIndex(target, m.Eval(target.Kids[0]), m.Eval(target.Kids[1]), v)
	case ir.Slice:
		if list := m.Eval(target.Kids[0]).Object(); list.IsSequence() {
			m.replaceSlice(target, list, v)
		}
		m.evalOpaque(&ir.Node{Kids: target.Kids[1:]})
	case ir.Default:
		m.assign(target.Kids[0], m.orDefault(v, target.Kids[1:]))
	case ir.List:
		m.unpackList(target, v)
	case ir.Map:
		m.unpackMap(target, v)
	case ir.Spread:
		m.assign(target.Kids[0], v)
	default:
		m.Eval(target)
	}
}

// orDefault applies a fallback, which is the one node in its slice.
func (m *Machine) orDefault(v value.Value, fallback []*ir.Node) value.Value {
	switch {
	case fallback[0] == nil:
		return v
	case v.Kind == value.UndefinedKind:
		return m.evalMarked(fallback[0])
	case v.IsUnknown():
		return m.Join(v, m.evalMarked(fallback[0]))
	}
	m.skip(fallback)
	return v
}

func (m *Machine) unpackList(pattern *ir.Node, v value.Value) {
	if handle := v.As(value.HandleShape); handle != nil && handle.API.Options.Has(catalog.ComesInPairs) {
		for _, target := range pattern.Kids {
			m.assign(target, v)
		}
		return
	}
	if v.As(value.ChoiceShape) != nil && !slices.ContainsFunc(pattern.Kids, func(n *ir.Node) bool { return n.Op == ir.Spread }) {
		for i, target := range pattern.Kids {
			m.assign(target, m.Index(pattern, v, value.Int(i)))
		}
		return
	}
	all := m.ItemsOf(pattern, v)
	known := all.Known
	if len(known) > 1 && len(pattern.Kids) > 1 {
		known = slices.Clone(known) // the targets may be items of the same list
	}
	for i, target := range pattern.Kids {
		switch {
		case target.Op == ir.Spread:
			taken := max(len(known)-(len(pattern.Kids)-i-1), 0)
			rest := m.NewList(slices.Clone(known[:taken]))
			if all.Open {
				m.StoreUnknown(rest, all.Rest)
			}
			m.assign(target.Kids[0], rest.Value().With(all.Taint))
			known = known[taken:]
		case len(known) > 0:
			m.assign(target, known[0].With(all.Taint))
			known = known[1:]
		case all.Open && all.Rest.IsUnknown():
			m.assign(target, m.Fresh(all.Rest.Taint).In(all.Rest.Cell()).With(all.Taint))
		case all.Open:
			m.assign(target, all.Rest.With(all.Taint))
		default:
			m.assign(target, m.Unit.Dialect.Missing)
		}
	}
}

func (m *Machine) unpackMap(pattern *ir.Node, v value.Value) {
	var taken []string
	for _, kid := range pattern.Kids {
		if kid.Op == ir.Pair {
			key := m.Eval(kid.Kids[0])
			taken = append(taken, key.Text())
			m.assign(kid.Kids[1], m.seen(m.Index(kid, v, key)))
			continue
		}
		rest := v
		if whole := v.As(value.RecordShape); whole != nil && !whole.Open {
			others := m.NewObject(value.RecordShape)
			for _, field := range whole.Slots {
				if !slices.Contains(taken, field.Name) {
					m.SetField(others, field.Name, field.Value)
				}
			}
			m.Spend(len(whole.Slots) / 4)
			rest = others.Value().With(v.Taint)
		}
		m.assign(kid, rest)
	}
}

// SetMember stores v in an attribute. n is the target, if the code names one.
func (m *Machine) SetMember(n *ir.Node, target value.Value, name string, v value.Value) {
	m.NoteStored(v)
	o := target.Object()
	if o == nil {
		if m.storeInCell(n, target, name, v) {
			return
		}
		if o = m.materialise(n, target, v); o == nil {
			return
		}
	}
	switch o.Shape {
	case value.ChoiceShape:
		for _, alternative := range o.Items {
			m.SetMember(nil, alternative, name, v)
		}
		return
	case value.APIShape, value.HandleShape:
		m.Detector.Replaced(m, n, o, name, v)
		if setter := o.API.Member("set:" + name); setter != nil && n != nil {
			m.CallAPIWith(n, setter, target, v)
		}
	case value.InstanceShape, value.RecordShape, value.ClassShape:
		accessor, found := o.Get(name)
		if !found && o.Shape != value.ClassShape {
			accessor, _ = value.Inherited(o, name)
		}
		if accessor.As(value.AccessorShape) != nil && n != nil && (o.Shape == value.InstanceShape || accessor.Object().Items[1].IsSpecific()) {
			m.CallOn(n, accessor.Object().Items[1], target, v)
			return
		}
	}
	if m.Unit.Dialect.Objects.Store(m, n, o, name, v) {
		return
	}
	adopt(o, v)
	m.NoteStore(o, v.Carried())
	m.SetField(o, name, v)
}

// materialise turns the unknown that a variable holds into an object, if what
// is stored in it would otherwise be lost.
func (m *Machine) materialise(n *ir.Node, target, stored value.Value) *value.Object {
	if n == nil || !target.IsUnknown() || len(n.Kids) == 0 || stored.Carried().Traced() == 0 && !stored.Object().IsCallable() {
		return nil
	}
	o := m.NewObject(value.RecordShape)
	m.StoreUnknown(o, target)
	if !m.Replace(n.Kids[0], o.Value()) {
		return nil
	}
	return o
}

// Replace stores v in the variable or attribute that an expression reads.
func (m *Machine) Replace(place *ir.Node, v value.Value) bool {
	switch {
	case place.Op == ir.Name:
		vars, i := m.Scope.Resolve(place.Text)
		if vars != nil {
			m.write(vars, i, v)
		}
		return vars != nil
	case place.Op == ir.Member && (place.Kids[0].Op == ir.Name || place.Kids[0].Op == ir.This):
		m.SetMember(place, m.Eval(place.Kids[0]), place.Text, v)
		return true
	}
	return false
}

// adopt makes o the home of a function that has none, so that the function can
// be explored with a receiver.
func adopt(o *value.Object, v value.Value) {
	if f := v.As(value.FunctionShape); f != nil && ClosureOf(f).home == nil && o.Shape != value.ModuleShape && ClosureOf(f).unit.Dialect.ImplicitReceiver {
		ClosureOf(f).home = o
	}
}

// SetIndex does target[key] = v. n is the target, if the code names one.
func (m *Machine) SetIndex(n *ir.Node, target, key, v value.Value) {
	o := target.Object()
	if target.Kind == value.BytesKind && n != nil && m.Allocate(len(target.Text())*ValueBytes) { // a Buffer turns mutable on demand
		if buffer := m.BufferOf(target.With(value.Scrambled)); m.Replace(n.Kids[0], buffer) {
			o = buffer.Object()
		}
	}
	if o.IsSequence() && (key.IsNumeric() || !key.IsText()) {
		m.setItem(o, key, v)
		return
	}
	if o != nil && o.Shape == value.InstanceShape && m.Unit.Dialect.Objects.StoreItem(m, n, target, key, v) {
		return
	}
	// The bytes of a library's buffer are not worth a field each.
	isByte := target.Cell() != nil && o == nil && key.IsNumeric() && v.IsNumeric()
	if name, known := m.KeyName(key); known && !isByte {
		m.SetMember(n, target, name, v)
		return
	}
	if cell := target.Cell(); o == nil && cell != nil && cell != value.Library {
		m.Absorb(n, target, v.Carried().Union(key.Carried()))
		return
	}
	if o == nil {
		o = m.materialise(n, target, v.With(key.Carried()))
	}
	if o != nil && o.Shape != value.ChoiceShape && o.Shape != value.HandleShape && o.Shape != value.APIShape {
		v = v.With(key.Taint.Only(catalog.Traced))
		m.NoteStore(o, v.Carried())
		m.StoreUnknown(o, v)
	}
}

func (m *Machine) setItem(list *value.Object, key, v value.Value) {
	const maxSkippedItems = 12
	m.NoteStore(list, v.Carried())
	i, known := key.Int()
	if known && i < 0 && m.Unit.Dialect.CountsFromEnd {
		i += len(list.Items)
	}
	switch {
	case !known || i < 0 || i > len(list.Items)+maxSkippedItems || key.Has(catalog.Uncertain):
		m.StoreUnknown(list, v)
	case i >= len(list.Items):
		for range i - len(list.Items) {
			m.Push(list, value.Undefined)
		}
		m.Push(list, v)
	case list.Born < m.DeadSince:
	case list.Born < m.Branch:
		m.noteItem(list, v)
		list.Hold(v)
		list.Items[i] = m.Join(v, list.Items[i])
	default:
		if list.Shape == value.BufferShape && v.Kind == value.NumberKind {
			v = value.Int(int(uint8(value.ToInt32(v.Number())))).With(v.Taint)
		}
		m.noteItem(list, v)
		list.Hold(v)
		list.Items[i] = v
	}
}
