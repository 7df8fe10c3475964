package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// A throw ends its own function, but not the callers: they go on as if it had
// not happened, and what was thrown waits for the next catch around them.

func (m *Machine) evalThrow(n *ir.Node) value.Value {
	m.Throw(m.EvalOr(n.Kids[0], m.Frame.caught))
	return m.Jump(Throwing, "")
}

// Throw notes that v may be thrown here.
func (m *Machine) Throw(v value.Value) {
	switch m.Doubts++; {
	case v.Kind == value.UndefinedKind:
	case m.thrown.Kind == value.UndefinedKind:
		m.thrown = v
	case !isWeighty(v) || v.Carried().Traced() == 0 && m.thrown.Carried().Traced() != 0:
	case v.Carried().Traced() != 0 && m.thrown.Carried().Traced() == 0:
		m.thrown = v
	default:
		m.thrown = m.Join(m.thrown, v)
	}
}

// Catching runs code, and returns what it may have thrown, or else undefined.
func (m *Machine) Catching(code func()) (thrown value.Value) {
	outer := m.thrown
	m.thrown = value.Undefined
	code()
	thrown, m.thrown = m.thrown, outer
	return thrown
}

// evalTry takes it that anything doubtful in the body may throw.
func (m *Machine) evalTry(n *ir.Node) value.Value {
	doubts, catches, outer := m.Doubts, n.Kids[2:], m.Frame.caught
	var ownDoubts int
	first := len(m.Frame.overwritten)
	m.Frame.tries++
	thrown := m.Catching(func() {
		m.Eval(n.Kids[0])
		ownDoubts = m.Doubts - doubts
	})
	m.Frame.tries--
	if ownDoubts > 0 {
		m.restoreOverwritten(first)
	}
	m.Frame.caught = thrown.OrUnknown()
	switch {
	case m.flow.kind == Throwing && len(catches) == 1:
		m.flow = flow{}
		m.evalMarked(catches[0])
	case m.flow.kind == Throwing || ownDoubts > 0:
		m.runAnyCatch(catches)
	default:
		m.searchCatches(catches)
	}
	m.Frame.caught = outer
	if thrown.Kind != value.UndefinedKind && (len(catches) == 0 || m.Unit.Dialect.CatchesByType) {
		m.Throw(thrown)
	}
	if finally := n.Kids[1]; finally != nil {
		ended := m.takeFlow()
		if m.Eval(finally); m.flow.kind == onward {
			m.flow = ended
		}
	}
	return value.Unknown
}

func (m *Machine) runAnyCatch(catches []*ir.Node) {
	ended := m.takeFlow()
	for _, catch := range catches {
		caught := m.Maybe(func() { m.evalMarked(catch) })
		if caught.leaves() || ended.leaves() {
			m.exits++
		}
		if caught.kind < ended.kind {
			ended = caught
		}
	}
	m.flow = ended
}

// searchCatches runs them at once, since what follows may use the names that they bind.
func (m *Machine) searchCatches(catches []*ir.Node) {
	for _, catch := range catches {
		if catch.Mark() == Unseen {
			m.withoutChanges(func() {
				m.Frame.dead, m.Frame.callbacks = nil, nil
				m.evalMarked(catch)
				m.finishCode()
			})
		}
	}
}

func (m *Machine) evalCatch(n *ir.Node) value.Value {
	outer := m.Scope
	if m.Unit.Dialect.BlockScopes {
		m.Scope = m.newScope(outer)
	}
	if target := n.Kids[0]; target != nil {
		m.assign(target, m.Frame.caught.With(value.Uncertain))
	}
	m.Eval(n.Kids[1])
	m.Scope = outer
	return value.Unknown
}

// restoreOverwritten gives variables back the labels that a try's body took from them, as it may have ended before that.
func (m *Machine) restoreOverwritten(first int) {
	lost := slices.Clone(m.Frame.overwritten[first:])
	m.Frame.overwritten = m.Frame.overwritten[:first]
	for _, earlier := range lost {
		if int(earlier.index) < len(earlier.vars.Slots) {
			m.write(earlier.vars, int(earlier.index), m.Join(earlier.slot().Value, earlier.value))
		}
	}
}

// Caught returns what the innermost catch around the running code was given.
func (m *Machine) Caught() value.Value {
	for frame := m.Frame; frame != nil; frame = frame.Caller {
		if isWeighty(frame.caught) {
			return frame.caught
		}
	}
	return value.Unknown
}
