package interp

import (
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// A generator is run at once, and stands for the list of what it yields.

func (m *Machine) startGenerator() {
	k := m.continuationOf(m.Frame)
	k.outcome = m.NewObject(value.ListShape)
	k.outcome.Definition, m.Frame.yields = k, k.outcome
}

func (m *Machine) finishGenerator(returned value.Value) value.Value {
	k := m.Frame.waiting
	if again := m.Frame.yields; again != k.outcome { // the items of a second run replace those not yet taken
		k.outcome.Items = k.outcome.Items[:min(max(k.taken, 1), len(k.outcome.Items))]
		for _, item := range again.Items[min(len(k.outcome.Items), len(again.Items)):] {
			m.Push(k.outcome, item)
		}
		if again.HasRest || again.Open || again.Holds.Adds(k.outcome.Holds) {
			m.StoreUnknown(k.outcome, m.Lumped(m.ItemsOf(nil, again.Value()), 0).Rest)
		}
		returned = m.Join(returned, k.returned)
	}
	k.returned = returned
	return k.outcome.Value()
}

func generatorOf(o *value.Object) *continuation {
	if o == nil || o.Shape != value.ListShape {
		return nil
	}
	k, _ := o.Definition.(*continuation)
	return k
}

// IsGenerator reports whether v is what a generator function returned.
func IsGenerator(v value.Value) bool { return generatorOf(v.Object()) != nil }

func (m *Machine) evalYield(n *ir.Node) value.Value {
	list, operand := m.Frame.yields, n.Kids[0]
	if list == nil {
		return m.evalOpaque(n)
	}
	sent := value.Undefined
	if k := m.Frame.waiting; k != nil && !m.Frame.collects {
		if sent = m.suspend(m.Frame).sent; isWeighty(k.raised) {
			m.Throw(k.raised)
		}
	}
	if operand != nil && operand.Op == ir.Spread {
		iterable := m.Eval(operand.Kids[0])
		if inner := generatorOf(iterable.Object()); inner != nil {
			m.send(inner, sent)
			m.Extend(n, list, iterable)
			return inner.returned
		}
		m.Extend(n, list, iterable)
		return iterable.Derived()
	}
	v := m.EvalOr(operand, value.Null)
	if m.Push(list, v); m.Frame.collects {
		return value.Unknown
	}
	if sent.Kind != value.UndefinedKind {
		return sent
	}
	// Compilers turn await into yield, and then the value comes back.
	if v.IsNullish() {
		return value.Unknown
	}
	return m.Await(n, v)
}

// send runs a generator again from its first yield, if v tells it something new.
func (m *Machine) send(k *continuation, v value.Value) {
	taken, known := k.outcome.Items[:min(k.taken, len(k.outcome.Items))], k.sent.Carried().Union(k.outcome.Rest.Carried())
	isNew := (IsNotable(v) || v.Object().IsCallable()) && !v.Same(k.sent)
	for _, item := range taken[max(len(taken)-value.MaxChoices, 0):] { // compiled async code sends back what was yielded
		known, isNew = known.Union(item.Carried()), isNew && !value.Awaited(item).Same(v)
	}
	if !isNew && !v.Carried().Adds(known) {
		return
	}
	k.sent = v
	m.resume(k, v)
}

// Advance sends v to a generator, and takes its next item. Once done, the item is what it returned.
func (m *Machine) Advance(generator, v value.Value) (item, done value.Value) {
	list := generator.Object()
	k := generatorOf(list)
	m.send(k, v)
	m.noteWrite(&list.Table, "", generator)
	if k.taken++; k.taken <= len(list.Items)+1 {
		m.advances++
	}
	switch {
	case k.taken <= len(list.Items) && !list.Open:
		return list.Items[k.taken-1].With(generator.Taint), value.Bool(false)
	case k.taken <= len(list.Items):
		return list.Items[k.taken-1].With(generator.Taint).With(list.Rest.Carried()), value.Unknown
	case list.Open:
		return m.Join(m.Lumped(m.ItemsOf(nil, generator), 0).Rest, k.returned), value.Unknown
	}
	return k.returned, value.Bool(true)
}

// ThrowInto has a generator's catches see v.
func (m *Machine) ThrowInto(generator, v value.Value) {
	if k := generatorOf(generator.Object()); v.Carried().Adds(k.raised.Carried()) {
		k.raised = v
		m.resume(k, v)
	}
}

// Finish runs the part of a generator after its first yield again, as what it yielded may have been changed since.
func (m *Machine) Finish(generator value.Value) {
	m.Queue(nil, generatorOf(generator.Object()).self.Value(), nil)
}

// Returned returns the result of a generator.
func Returned(generator value.Value) value.Value { return generatorOf(generator.Object()).returned }
