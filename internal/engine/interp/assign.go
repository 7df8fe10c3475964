package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

func (m *machine) evalAssign(n *ir.Node) value {
	target := n.Kids[0]
	if n.Operator == ir.NoOperator {
		if target.Op == ir.Index && m.unit.dialect.prototypes { // a[i++] = i: the key comes first
			o, key := m.eval(target.Kids[0]), m.eval(target.Kids[1])
			v := m.eval(n.Kids[1])
			m.setIndex(target, o, key, v)
			return v
		}
		v := m.eval(n.Kids[1])
		m.assign(target, v)
		return v
	}
	var o, key, old value
	switch target.Op {
	case ir.Member:
		o = m.eval(target.Kids[0])
		old = m.member(target, o, target.Text)
	case ir.Index:
		o, key = m.eval(target.Kids[0]), m.eval(target.Kids[1])
		old = m.index(target, o, key)
	default:
		old = m.eval(target)
	}
	v := m.update(n, old)
	switch target.Op {
	case ir.Member:
		m.setMember(target, o, target.Text, v)
	case ir.Index:
		m.setIndex(target, o, key, v)
	default:
		m.assign(target, v)
	}
	if n.Has(ir.Postfix) {
		return old
	}
	return v
}

// update computes the new value for x += y and its kin.
func (m *machine) update(n *ir.Node, old value) value {
	if n.Operator == ir.And || n.Operator == ir.Or || n.Operator == ir.Coalesce {
		return m.logical(n.Operator, old, n.Kids[1:])
	}
	operand := m.eval(n.Kids[1])
	if list := old.object(); n.Operator == ir.Add && list.isSequence() && !m.unit.dialect.prototypes {
		m.extend(n, list, operand)
		return old
	}
	return m.binary(n, n.Operator, old, operand)
}

func (m *machine) assign(target *ir.Node, v value) {
	switch target.Op {
	case ir.Name:
		m.bind(target, v)
	case ir.Member:
		m.setMember(target, m.eval(target.Kids[0]), target.Text, v)
	case ir.Index:
		m.setIndex(target, m.eval(target.Kids[0]), m.eval(target.Kids[1]), v)
	case ir.Slice:
		if list := m.eval(target.Kids[0]).object(); list.isSequence() {
			m.storeUnknown(list, v.derived())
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
		m.eval(target)
	}
}

// orDefault applies a fallback, which is the one node in its slice.
func (m *machine) orDefault(v value, fallback []*ir.Node) value {
	switch {
	case fallback[0] == nil:
		return v
	case v.kind == undefinedKind:
		return m.evalMarked(fallback[0])
	case v.isUnknown():
		return m.join(v, m.evalMarked(fallback[0]))
	}
	m.skip(fallback)
	return v
}

func (m *machine) unpackList(pattern *ir.Node, v value) {
	if handle := v.as(handleShape); handle != nil && handle.api.Traits.Has("comes-in-pairs") {
		for _, target := range pattern.Kids {
			m.assign(target, v)
		}
		return
	}
	if v.as(choiceShape) != nil {
		for i, target := range pattern.Kids {
			m.assign(target, m.index(pattern, v, integer(i)))
		}
		return
	}
	all := m.itemsOf(pattern, v)
	known := all.known
	if len(known) > 1 && len(pattern.Kids) > 1 {
		known = slices.Clone(known) // the targets may be items of the same list
	}
	for i, target := range pattern.Kids {
		switch {
		case target.Op == ir.Spread:
			taken := max(len(known)-(len(pattern.Kids)-i-1), 0)
			rest := m.newList(slices.Clone(known[:taken]))
			if all.open {
				m.storeUnknown(rest, all.rest)
			}
			m.assign(target.Kids[0], rest.value().with(all.taint))
			known = known[taken:]
		case len(known) > 0:
			m.assign(target, known[0].with(all.taint))
			known = known[1:]
		case all.open && all.rest.isUnknown():
			m.assign(target, m.fresh(all.rest.taint).with(all.taint))
		case all.open:
			m.assign(target, all.rest.with(all.taint))
		default:
			m.assign(target, m.unit.dialect.missing)
		}
	}
}

func (m *machine) unpackMap(pattern *ir.Node, v value) {
	for _, kid := range pattern.Kids {
		if kid.Op == ir.Pair {
			m.assign(kid.Kids[1], m.index(kid, v, m.eval(kid.Kids[0])))
		} else {
			m.assign(kid, v)
		}
	}
}

// setMember stores v in an attribute. n is the target, if the code names one.
func (m *machine) setMember(n *ir.Node, target value, name string, v value) {
	m.reaches++
	m.noteWallet(v)
	o := target.object()
	if o == nil {
		if o = m.materialise(n, target, v); o == nil {
			return
		}
	}
	switch o.shape {
	case choiceShape:
		for _, alternative := range o.items {
			m.setMember(nil, alternative, name, v)
		}
		return
	case apiShape, handleShape:
		m.noteHook(n, o, name, v)
		if setter := o.api.Member("set:" + name); setter != nil && n != nil {
			m.callAPIWith(n, setter, target, v)
		}
	case listShape:
		if length, ok := v.int(); name == "length" && ok && length >= 0 && length <= len(o.items) && m.mayChange(o) {
			o.items = o.items[:length:length]
			return
		}
	case instanceShape:
		if accessor, found := inherited(o, name); found && accessor.as(accessorShape) != nil && n != nil {
			m.callOn(n, accessor.object().items[1], target, v)
			return
		}
	}
	if name == "__proto__" && v.object() != o {
		o.parent = v.object()
		return
	}
	adopt(o, v)
	m.noteStore(o, v.carried())
	m.setField(o, name, v)
}

// materialise turns the unknown that a variable holds into an object, if what
// is stored in it would otherwise be lost.
func (m *machine) materialise(n *ir.Node, target, stored value) *object {
	if n == nil || !target.isUnknown() || len(n.Kids) == 0 || stored.carried().traced() == 0 && !stored.object().isCallable() {
		return nil
	}
	o := m.newObject(recordShape)
	m.storeUnknown(o, target)
	if !m.replace(n.Kids[0], o.value()) {
		return nil
	}
	return o
}

// replace stores v in the variable or attribute that an expression reads.
func (m *machine) replace(place *ir.Node, v value) bool {
	switch {
	case place.Op == ir.Name:
		vars, i := m.scope.resolve(place.Text)
		if vars != nil {
			m.write(vars, i, v)
		}
		return vars != nil
	case place.Op == ir.Member && (place.Kids[0].Op == ir.Name || place.Kids[0].Op == ir.This):
		m.setMember(place, m.eval(place.Kids[0]), place.Text, v)
		return true
	}
	return false
}

// adopt makes o the home of a function that has none, so that the function can
// be explored with a receiver.
func adopt(o *object, v value) {
	if f := v.as(functionShape); f != nil && f.closure.home == nil && o.shape != moduleShape && f.closure.unit.dialect.prototypes {
		f.closure.home = o
	}
}

func (m *machine) setIndex(n *ir.Node, target, key, v value) {
	o := target.object()
	if target.kind == bytesKind && n != nil && m.allocate(len(target.text())*valueBytes) { // a Buffer turns mutable on demand
		if buffer := m.bufferOf(target.with(scrambled)); m.replace(n.Kids[0], buffer) {
			o = buffer.object()
		}
	}
	if o.isSequence() && (key.isNumeric() || !key.isText()) {
		m.setItem(o, key, v)
		return
	}
	if name, known := m.keyName(key); known {
		m.setMember(n, target, name, v)
		return
	}
	if o == nil {
		o = m.materialise(n, target, v.with(key.carried()))
	}
	if o != nil && o.shape != choiceShape && o.shape != handleShape && o.shape != apiShape {
		v = v.with(key.taint.only(catalog.Traced))
		m.noteStore(o, v.carried())
		m.storeUnknown(o, v)
	}
}

func (m *machine) setItem(list *object, key, v value) {
	i, known := key.int()
	if known && i < 0 && !m.unit.dialect.prototypes {
		i += len(list.items)
	}
	switch {
	case !known || i < 0 || i > len(list.items)+maxUnindexedSlots || key.has(catalog.Uncertain):
		m.storeUnknown(list, v)
	case i >= len(list.items):
		for range i - len(list.items) {
			m.push(list, undefined)
		}
		m.push(list, v)
	case list.born < m.deadSince:
	case list.born < m.branch:
		list.hold(v)
		list.items[i] = m.join(v, list.items[i])
	default:
		if list.shape == bufferShape && v.kind == numberKind {
			v = integer(int(uint8(toInt32(v.number())))).with(v.taint)
		}
		list.hold(v)
		list.items[i] = v
	}
}
