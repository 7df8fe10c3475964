package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// A flow says how the last statement ended.
type flow struct {
	kind  flowKind
	label string
}

type flowKind uint8

const (
	onward flowKind = iota
	continuing
	breaking
	returning
	throwing
)

// leaves reports whether the flow ends the loop around it.
func (f flow) leaves() bool { return f.kind >= breaking || f.label != "" }

func (m *machine) takeFlow() flow {
	f := m.flow
	m.flow = flow{}
	return f
}

func (m *machine) jump(kind flowKind, label string) value {
	m.flow = flow{kind, label}
	return unknown
}

// The marks on statements and on the arms of conditions.
const (
	unseen int32 = iota
	awaitingSearch
	ran
)

// evalMarked runs a node that might otherwise be taken for dead code.
func (m *machine) evalMarked(n *ir.Node) value {
	if n == nil {
		return unknown
	}
	markRan(n)
	return m.eval(n)
}

// markRan keeps a higher mark, which a Function uses for its own ends.
func markRan(n *ir.Node) { n.SetMark(max(n.Mark(), ran)) }

// deadCode is code that known conditions passed over. It is still searched,
// since our idea of a condition may be wrong, but only once its function ends:
// by then a loop may have run it after all.
type deadCode struct {
	statements []*ir.Node
	scope      *scope
	guard      *Taint
}

func (m *machine) skip(statements []*ir.Node) {
	if len(statements) == 0 || statements[0] == nil || statements[0].Mark() != unseen {
		return
	}
	if first := statements[0]; len(statements) > 1 || len(first.Kids) > 0 || first.Op == ir.Import {
		first.SetMark(awaitingSearch)
		m.frame.dead = append(m.frame.dead, deadCode{statements, m.scope.capture(), m.guard})
	}
}

// finishCode runs what has waited for the end of the frame.
func (m *machine) finishCode() {
	if len(m.frame.callbacks) > 0 {
		m.runQueuedCallbacks()
	}
	if len(m.frame.dead) > 0 {
		m.searchDeadCode()
	}
}

func (m *machine) searchDeadCode() {
	scope, guard, pending := m.scope, m.guard, m.frame.dead
	m.frame.dead = nil
	for i := 0; i < len(pending); i++ {
		if dead := pending[i]; dead.statements[0].Mark() < ran {
			m.scope, m.guard = dead.scope, dead.guard
			m.withoutChanges(func() {
				m.runStatements(dead.statements)
				m.runQueuedCallbacks()
				pending = append(pending, m.frame.dead...)
			})
		}
	}
	m.scope, m.guard = scope, guard
}

func (m *machine) evalBlock(n *ir.Node) value {
	if !n.Has(ir.Scoped) {
		return m.runStatements(n.Kids)
	}
	outer := m.scope
	m.scope = m.newScope(outer)
	v := m.runStatements(n.Kids)
	m.release(m.scope)
	m.scope = outer
	return v
}

func (m *machine) runStatements(statements []*ir.Node) (last value) {
	for i, statement := range statements {
		markRan(statement)
		m.frame.statement = statement
		if last = m.eval(statement); m.flow.kind != onward {
			m.skip(statements[i+1:])
			break
		}
	}
	return last
}

func (m *machine) evalIf(n *ir.Node) value {
	condition := m.eval(n.Kids[0])
	holds, known := m.truth(condition)
	if !known {
		return m.either(condition,
			func() value { return m.evalMarked(n.Kids[1]) },
			func() value { return m.evalMarked(n.Kids[2]) })
	}
	taken, other := n.Kids[1], n.Kids[2:3]
	if !holds {
		taken, other = n.Kids[2], n.Kids[1:2]
	}
	m.passOver(condition, other)
	return m.evalMarked(taken).with(condition.taint.only(catalog.Uncertain))
}

// passOver deals with the arm that a known condition rules out. That of a main
// guard is not dead: it runs when the user starts the file.
func (m *machine) passOver(condition value, arm []*ir.Node) {
	if !condition.has(catalog.Started) || arm[0] == nil || arm[0].Mark() != unseen {
		m.skip(arm)
		return
	}
	arm[0].SetMark(ran)
	m.postpone(report.Call, func() { m.maybe(func() { m.runStatements(arm) }) })
}

func (m *machine) evalLogical(n *ir.Node) value {
	return m.logical(n.Operator, m.eval(n.Kids[0]), n.Kids[1:])
}

// logical finishes left && right and its kin; right holds one node.
func (m *machine) logical(operator ir.Operator, left value, right []*ir.Node) value {
	holds, known := m.truth(left)
	if operator == ir.Coalesce {
		holds, known = !left.isNullish(), !left.isUnknown() && !left.has(catalog.Uncertain)
	}
	switch {
	case !known:
		alone := left
		if operator == ir.And { // it is false, and so says nothing of its own
			alone = value{taint: left.taint.only(conditionLabels)}
		}
		return m.either(left, func() value { return m.evalMarked(right[0]) }, func() value { return alone })
	case holds == (operator == ir.And):
		return m.evalMarked(right[0]).with(left.taint.only(catalog.Started))
	}
	m.passOver(left, right)
	return left
}

// truth returns whether v counts as true, and whether that is known.
func (m *machine) truth(v value) (holds, known bool) {
	if v.has(catalog.Uncertain) {
		return false, false
	}
	switch v.kind {
	case nullKind, undefinedKind:
		return false, true
	case boolKind, numberKind:
		return v.number() > 0 || v.number() < 0, true
	case stringKind, bytesKind:
		return v.text() != "", true
	case objectKind:
		o := v.object()
		if !m.unit.dialect.coerces && (o.isSequence() || o.shape == recordShape) {
			return len(o.items)+len(o.slots) > 0, !o.open
		}
		// Whether an API exists depends on the platform.
		return true, o.shape != choiceShape && o.shape != apiShape
	}
	return false, false
}

func (m *machine) evalSwitch(n *ir.Node) value {
	subject, cases := m.eval(n.Kids[0]), n.Kids[1:]
	chosen, known := m.chooseCase(subject, cases)
	if !known {
		m.runAnyCases(subject, cases)
		return unknown
	}
	m.dispatches++
	for i, c := range cases {
		if i >= chosen && m.flow.kind == onward {
			m.evalMarked(c.Kids[1])
		} else {
			m.skip(c.Kids[1:])
		}
	}
	if m.flow == (flow{kind: breaking}) {
		m.flow = flow{}
	}
	return unknown
}

// chooseCase returns len(cases) if none applies.
func (m *machine) chooseCase(subject value, cases []*ir.Node) (chosen int, known bool) {
	chosen, known = len(cases), true
	for i, c := range cases {
		if c.Kids[0] == nil {
			chosen = i
			continue
		}
		matches, sure := m.truth(m.compare(ir.Identical, subject, m.eval(c.Kids[0])))
		if known = known && sure; known && matches {
			return i, true
		}
	}
	return chosen, known
}

// runAnyCases runs the cases in order, each as if it might apply. That also
// follows the state machines into which compilers turn async functions.
func (m *machine) runAnyCases(subject value, cases []*ir.Node) {
	guard := m.guard
	m.guard = guard.union(subject.taint.only(guardLabels))
	for _, c := range cases {
		if ended := m.maybe(func() { m.evalMarked(c.Kids[1]) }); ended.kind > breaking || ended.label != "" {
			m.exits++
		}
	}
	m.guard = guard
}

func (m *machine) evalLabeled(n *ir.Node) value {
	m.eval(n.Kids[0])
	if m.flow == (flow{breaking, n.Text}) {
		m.flow = flow{}
	}
	return unknown
}

func (m *machine) evalReturn(n *ir.Node) value {
	v := m.evalOr(n.Kids[0], m.unit.dialect.nothing)
	m.giveResult(v)
	return m.jump(returning, "")
}

func (m *machine) giveResult(v value) {
	if m.frame.returned {
		v = m.join(m.frame.result, v)
	}
	m.frame.result, m.frame.returned = v, true
}

func (m *machine) evalThrow(n *ir.Node) value {
	m.frame.thrown = m.evalOr(n.Kids[0], unknown)
	return m.jump(throwing, "")
}

// evalTry takes it that anything doubtful in the body may throw.
func (m *machine) evalTry(n *ir.Node) value {
	doubts, catches := m.doubts, n.Kids[2:]
	m.eval(n.Kids[0])
	switch {
	case m.flow.kind == throwing && len(catches) == 1:
		m.flow = flow{}
		m.evalMarked(catches[0])
	case m.flow.kind == throwing || m.doubts != doubts:
		ended := m.takeFlow()
		for _, catch := range catches {
			caught := m.maybe(func() { m.evalMarked(catch) })
			if caught.leaves() || ended.leaves() {
				m.exits++
			}
			if caught.kind < ended.kind {
				ended = caught
			}
		}
		m.flow = ended
	default:
		// Searched at once, since what follows may use the names that they bind.
		for _, catch := range catches {
			if catch.Mark() == unseen {
				m.withoutChanges(func() {
					m.frame.dead, m.frame.callbacks = nil, nil
					m.evalMarked(catch)
					m.finishCode()
				})
			}
		}
	}
	if finally := n.Kids[1]; finally != nil {
		ended := m.takeFlow()
		if m.eval(finally); m.flow.kind == onward {
			m.flow = ended
		}
	}
	return unknown
}

func (m *machine) evalCatch(n *ir.Node) value {
	outer := m.scope
	if m.unit.dialect.blockScopes {
		m.scope = m.newScope(outer)
	}
	if target := n.Kids[0]; target != nil {
		m.assign(target, m.frame.thrown.with(uncertain))
	}
	m.frame.thrown = unknown
	m.eval(n.Kids[1])
	m.scope = outer
	return unknown
}
