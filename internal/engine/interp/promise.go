package interp

import (
	"cmp"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// A result that is there at once stands for its own promise. A promise object is
// only made for one that comes later or fails. Whatever waits for it runs straight
// away with what is known, and again whenever it is given something new.

// reasonField holds why a promise may have failed.
const reasonField = "<reason>"

// NewPromise returns a promise that has no outcome yet.
func (m *Machine) NewPromise() *value.Object { return m.NewObject(value.PromiseShape) }

// ReasonOf returns why v may have failed, or undefined.
func ReasonOf(v value.Value) value.Value {
	if promise := v.As(value.PromiseShape); promise != nil {
		if reason, failed := promise.Get(reasonField); failed {
			return reason
		}
	}
	return value.Undefined
}

// isNews reports whether v says something that old does not.
func isNews(v, old value.Value) bool {
	return v.Carried().Adds(old.Carried()) || v.IsSpecific() && !old.IsSpecific()
}

// Resolve gives a promise a result. If that is a promise too, the first follows it.
func (m *Machine) Resolve(n *ir.Node, promise *value.Object, v value.Value) {
	if v = m.Unit.Dialect.Objects.Promised(m, n, v); v.As(value.PromiseShape) != nil {
		if inner := v.Object(); inner != promise {
			m.listen(inner, promise.Value())
			promise.Follows = true
			m.Reject(n, promise, ReasonOf(v))
			if inner.HasRest {
				m.Resolve(n, promise, inner.Rest.With(v.Taint))
			}
		}
		return
	}
	if !promise.HasRest || isNews(v, promise.Rest) {
		m.NoteStore(promise, v.Carried())
		if m.StoreUnknown(promise, v); isWeighty(v) {
			m.notifyWaiters(n, promise)
		}
	}
}

// Reject notes that a promise may fail for that reason, unless it is undefined.
func (m *Machine) Reject(n *ir.Node, promise *value.Object, reason value.Value) {
	old := ReasonOf(promise.Value())
	if reason.Carried().Adds(old.Carried()) {
		// A reason is no part of the result, so the promise does not hold it.
		if i := promise.Find(reasonField); i >= 0 {
			m.noteWrite(&promise.Table, "", reason)
			promise.Slots[i].Value = m.Join(reason, old)
		} else {
			m.AddSlot(&promise.Table, reasonField, reason)
		}
		m.notifyWaiters(n, promise)
	}
}

// listen adds to the items of a promise, or of a cell's state.
func (m *Machine) listen(o *value.Object, listener value.Value) {
	const recent = 8
	if !slices.ContainsFunc(o.Items[max(len(o.Items)-recent, 0):], listener.Same) {
		m.noteWrite(&o.Table, "", listener)
		o.Items = append(o.Items, listener)
	}
}

func (m *Machine) notifyWaiters(n *ir.Node, promise *value.Object) {
	if m.Nesting += 10; m.Nesting < MaxNesting {
		for _, waiter := range promise.Items {
			switch o := waiter.Object(); o.Shape {
			case value.ResumeShape:
				m.resume(o.Definition.(*continuation), promise.Value().With(ReasonOf(promise.Value()).Carried()))
			case value.PromiseShape:
				m.Resolve(n, o, promise.Value())
			default:
				m.react(n, promise.Value(), o.Items[0], o.Items[1], o.Items[2].Object())
			}
			m.Spend(1)
		}
	}
	m.Nesting -= 10
}

// Then calls a handler with the result of v, and another with its failure. Either may be missing.
func (m *Machine) Then(n *ir.Node, v, onResult, onFailure value.Value) value.Value {
	m.Doubts++
	v = m.Unit.Dialect.Objects.Promised(m, n, v)
	if v.As(value.ChoiceShape) != nil && slices.ContainsFunc(v.Object().Items, func(one value.Value) bool { return one.As(value.PromiseShape) != nil }) {
		return m.EachChoice(v, func(one value.Value) value.Value { return m.Then(n, one, onResult, onFailure) })
	}
	next := m.NewPromise()
	if promise := v.As(value.PromiseShape); promise != nil {
		m.listen(promise, m.ListOf(onResult, onFailure, next.Value()))
	} else if cell := v.Cell(); v.IsUnknown() && cell != nil && cell != value.Library && IsCallback(onResult) {
		m.listen(m.StateOf(cell), onResult)
	}
	m.react(n, v, onResult, onFailure, next)
	if v.As(value.PromiseShape) == nil && len(next.Slots) == 0 && !next.Follows {
		return next.Rest.OrUnknown()
	}
	return next.Value()
}

func (m *Machine) react(n *ir.Node, v, onResult, onFailure value.Value, next *value.Object) {
	handle := func(handler, given value.Value) {
		var result value.Value
		thrown := m.Catching(func() { result = m.CallOn(n, handler, value.Unknown, given) })
		m.takeFlow()
		m.Resolve(n, next, result)
		m.Reject(n, next, thrown)
	}
	result, reason := value.Awaited(v), ReasonOf(v)
	if IsCallback(onResult) || onResult.Object().IsCallable() {
		handle(onResult, result)
	} else if promise := v.As(value.PromiseShape); promise == nil || promise.HasRest {
		m.Resolve(n, next, result)
	}
	if IsCallback(onFailure) { // an error may hold the answer of a server
		m.Maybe(func() { handle(onFailure, reason.OrUnknown().With(result.Carried().Only(catalog.Network))) })
	} else {
		m.Reject(n, next, reason)
	}
}

// Await returns the result of v, and has the running function resumed if there is more to come.
func (m *Machine) Await(n *ir.Node, v value.Value) value.Value {
	v = m.Unit.Dialect.Objects.Promised(m, n, v)
	if v.As(value.ChoiceShape) != nil {
		return m.EachChoice(v, func(one value.Value) value.Value { return m.Await(n, one) })
	}
	promise := v.As(value.PromiseShape)
	if promise == nil {
		if cell := v.Cell(); cell != nil && cell.State != nil {
			m.RunQueuedNow()
		}
		m.waitOnCell(v)
		return m.seen(v)
	}
	if !promise.Rest.IsSpecific() {
		m.RunQueuedNow()
		if m.Frame.closure != nil {
			m.listen(promise, m.suspend(m.Frame).self.Value())
		}
	}
	m.Throw(ReasonOf(v))
	return value.Awaited(v)
}

func (m *Machine) finishAsync(result, thrown value.Value) value.Value {
	k := m.Frame.waiting
	if k == nil && thrown.Carried().Traced() == 0 {
		return result
	}
	promise := m.NewPromise()
	if k != nil {
		k.outcome = cmp.Or(k.outcome, promise)
		promise = k.outcome
	}
	m.Resolve(m.Frame.Call.Node, promise, result)
	m.Reject(m.Frame.Call.Node, promise, thrown)
	return promise.Value()
}
