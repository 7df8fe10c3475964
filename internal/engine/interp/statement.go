package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// A flow says how the last statement ended.
type flow struct {
	kind  flowKind
	label string
}

type flowKind uint8

// The ways in which a statement can end.
const (
	onward flowKind = iota
	continuing
	breaking
	returning
	Throwing
)

// leaves reports whether the flow ends the loop around it.
func (f flow) leaves() bool { return f.kind >= breaking || f.label != "" }

func (m *Machine) takeFlow() flow {
	f := m.flow
	m.flow = flow{}
	return f
}

// Jump ends the running statement in that way.
func (m *Machine) Jump(kind flowKind, label string) value.Value {
	m.flow = flow{kind, label}
	return value.Unknown
}

// The marks on statements and on the arms of conditions.
const (
	Unseen int32 = iota
	awaitingSearch
	ran
)

// evalMarked runs a node that might otherwise be taken for dead code.
func (m *Machine) evalMarked(n *ir.Node) value.Value {
	if n == nil {
		return value.Unknown
	}
	MarkRan(n)
	return m.Eval(n)
}

// MarkRan keeps a higher mark, which a Function uses for its own ends.
func MarkRan(n *ir.Node) { n.SetMark(max(n.Mark(), ran)) }

// deadCode is code that known conditions passed over. It is still searched,
// since our idea of a condition may be wrong, but only once its function ends:
// by then a loop may have run it after all.
type deadCode struct {
	statements []*ir.Node
	scope      *scope
	guard      *effect.Taint
}

func (m *Machine) skip(statements []*ir.Node) {
	if len(statements) == 0 || statements[0] == nil || statements[0].Mark() != Unseen {
		return
	}
	if first := statements[0]; len(statements) > 1 || len(first.Kids) > 0 || first.Op == ir.Import {
		first.SetMark(awaitingSearch)
		m.Frame.dead = append(m.Frame.dead, deadCode{statements, m.Scope.capture(), m.guard})
	}
}

// finishCode runs what has waited for the end of the frame.
func (m *Machine) finishCode() {
	if len(m.Frame.callbacks) > 0 {
		m.runQueuedCallbacks()
	}
	if len(m.Frame.dead) > 0 {
		m.searchDeadCode()
	}
}

func (m *Machine) searchDeadCode() {
	scope, guard, pending := m.Scope, m.guard, m.Frame.dead
	m.Frame.dead = nil
	for i := 0; i < len(pending); i++ {
		if dead := pending[i]; dead.statements[0].Mark() < ran {
			m.Scope, m.guard = dead.scope, dead.guard
			m.withoutChanges(func() {
				m.runStatements(dead.statements)
				m.runQueuedCallbacks()
				pending = append(pending, m.Frame.dead...)
			})
		}
	}
	m.Scope, m.guard = scope, guard
}

func (m *Machine) evalBlock(n *ir.Node) value.Value {
	if !n.Has(ir.Scoped) {
		return m.runStatements(n.Kids)
	}
	outer := m.Scope
	m.Scope = m.newScope(outer)
	v := m.runStatements(n.Kids)
	m.release(m.Scope)
	m.Scope = outer
	return v
}

func (m *Machine) runStatements(statements []*ir.Node) (last value.Value) {
	for i, statement := range statements {
		MarkRan(statement)
		m.Frame.Statement = statement
		if last = m.Eval(statement); m.flow.kind != onward {
			m.skip(statements[i+1:])
			break
		}
	}
	return last
}

func (m *Machine) evalIf(n *ir.Node) value.Value {
	condition := m.Eval(n.Kids[0])
	holds, known := m.Truth(condition)
	if !known {
		return m.either(condition,
			func() value.Value { return m.evalMarked(n.Kids[1]) },
			func() value.Value { return m.evalMarked(n.Kids[2]) })
	}
	taken, other := n.Kids[1], n.Kids[2:3]
	if !holds {
		taken, other = n.Kids[2], n.Kids[1:2]
	}
	m.passOver(condition, other)
	return m.evalMarked(taken).With(condition.Taint.Only(catalog.Uncertain))
}

// passOver deals with the arm that a known condition rules out. That of a main
// guard is not dead: it runs when the user starts the file.
func (m *Machine) passOver(condition value.Value, arm []*ir.Node) {
	if !condition.Has(catalog.Started) || arm[0] == nil || arm[0].Mark() != Unseen {
		m.skip(arm)
		return
	}
	arm[0].SetMark(ran)
	trigger, verb := report.Request, "when the user runs"
	if m.commands[m.Unit.File] {
		trigger, verb = report.Launch, "the user runs the command"
	}
	start := effect.Step{Site: m.Site(arm[0]), Verb: verb, Name: m.Unit.File}
	m.postponeTo(stage{report.Call, trigger}, []effect.Step{start}, func() { m.Maybe(func() { m.runStatements(arm) }) })
}

func (m *Machine) evalLogical(n *ir.Node) value.Value {
	return m.logical(n.Operator, m.Eval(n.Kids[0]), n.Kids[1:])
}

// logical finishes left && right and its kin; right holds one node.
func (m *Machine) logical(operator ir.Operator, left value.Value, right []*ir.Node) value.Value {
	holds, known := m.Truth(left)
	if operator == ir.Coalesce {
		holds, known = !left.IsNullish(), !left.IsUnknown() && !left.Has(catalog.Uncertain)
	}
	switch {
	case !known:
		alone := left
		if operator == ir.And { // it is false, and so says nothing of its own
			alone = value.Value{Taint: left.Taint.Only(value.ConditionLabels)}
		}
		return m.either(left, func() value.Value { return m.evalMarked(right[0]) }, func() value.Value { return alone })
	case holds == (operator == ir.And):
		return m.evalMarked(right[0]).With(left.Taint.Only(catalog.Started))
	}
	m.passOver(left, right)
	return left
}

// Truth returns whether v counts as true, and whether that is known.
func (m *Machine) Truth(v value.Value) (holds, known bool) {
	if v.Has(catalog.Uncertain) {
		return false, false
	}
	switch v.Kind {
	case value.NullKind, value.UndefinedKind:
		return false, true
	case value.BoolKind, value.NumberKind:
		return v.Number() > 0 || v.Number() < 0, true
	case value.StringKind, value.BytesKind:
		return v.Text() != "", true
	case value.ObjectKind:
		o := v.Object()
		if !m.Unit.Dialect.Coerces && (o.IsSequence() || o.Shape == value.RecordShape) {
			return len(o.Items)+len(o.Slots) > 0, !o.Open
		}
		// Whether an API exists depends on the platform.
		return true, o.Shape != value.ChoiceShape && o.Shape != value.APIShape
	}
	return false, false
}

func (m *Machine) evalSwitch(n *ir.Node) value.Value {
	subject, cases := m.Eval(n.Kids[0]), n.Kids[1:]
	chosen, known := m.chooseCase(subject, cases)
	if !known {
		m.runAnyCases(subject, cases)
		return value.Unknown
	}
	if m.dispatches++; chosen < len(cases) && cases[chosen].Kids[1].Mark() < ran {
		m.advances++
	}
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
	return value.Unknown
}

// chooseCase returns len(cases) if none applies.
func (m *Machine) chooseCase(subject value.Value, cases []*ir.Node) (chosen int, known bool) {
	chosen, known = len(cases), true
	for i, c := range cases {
		if c.Kids[0] == nil {
			chosen = i
			continue
		}
		matches, sure := m.Truth(m.Compare(ir.Identical, subject, m.Eval(c.Kids[0])))
		if known = known && sure; known && matches {
			return i, true
		}
	}
	return chosen, known
}

// runAnyCases runs the cases in order, each as if it might apply. That also
// follows the state machines into which compilers turn async functions.
func (m *Machine) runAnyCases(subject value.Value, cases []*ir.Node) {
	guard := m.guard
	m.guard = guard.Union(subject.Taint.Only(guardLabels))
	for _, c := range cases {
		if ended := m.Maybe(func() { m.evalMarked(c.Kids[1]) }); ended.kind > breaking || ended.label != "" {
			m.exits++
		}
	}
	m.guard = guard
}

func (m *Machine) evalLabeled(n *ir.Node) value.Value {
	m.Eval(n.Kids[0])
	if m.flow == (flow{breaking, n.Text}) {
		m.flow = flow{}
	}
	return value.Unknown
}

func (m *Machine) evalReturn(n *ir.Node) value.Value {
	v := m.EvalOr(n.Kids[0], m.Unit.Dialect.Nothing)
	m.giveResult(v)
	return m.Jump(returning, "")
}

func (m *Machine) giveResult(v value.Value) {
	if m.Frame.returned {
		v = m.Join(m.Frame.result, v)
	}
	m.Frame.result, m.Frame.returned = v, true
}
