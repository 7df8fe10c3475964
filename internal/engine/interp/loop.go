package interp

import (
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// A loopWatch decides whether a loop is worth another exact pass: it is while
// the passes are plain computation within budget, or keep finding something.
type loopWatch struct {
	startSteps, startEarned int
	before                  progress
	effects                 int
	// patience is how many more doubtful passes may find nothing.
	patience int
	// passes counts the doubtful ones, and computing the others.
	passes, computing int
}

func (m *Machine) watchLoop(patience int) loopWatch {
	return loopWatch{startSteps: m.steps, startEarned: m.earned, before: m.progress, effects: len(m.Result.Effects), patience: patience}
}

func (m *Machine) worthAnotherPass(w *loopWatch) bool {
	const maxDoubtfulPasses = 2000
	if m.Spent() {
		return false
	}
	if m.Doubts == w.before.Doubts {
		// No decoder makes more passes than its input has bytes.
		w.computing++
		return w.computing <= 1024+max(len(m.Unit.Source), m.LongestLength) && m.steps-w.startSteps <= loopSteps+m.earned-w.startEarned
	}
	found := m.discoveries != w.before.discoveries || len(m.Result.Effects) != w.effects
	dispatched := (m.dispatches != w.before.dispatches || m.advances != w.before.advances) && w.passes < maxDoubtfulPasses/20
	if w.passes++; !found && !dispatched {
		w.patience--
	}
	w.before, w.effects = m.progress, len(m.Result.Effects)
	return w.patience > 0 && w.passes < maxDoubtfulPasses
}

// endPass takes the flow that a pass ended in, and reports whether to go on.
func (m *Machine) endPass(loop *ir.Node) bool {
	if m.flow.kind == onward {
		return true
	}
	if m.flow.kind > breaking || m.flow.label != "" && m.flow.label != loop.Text {
		return false
	}
	return m.takeFlow().kind == continuing
}

func (m *Machine) evalLoop(n *ir.Node) value.Value {
	test, body, update := n.Kids[0], n.Kids[1], n.Kids[2]
	if test == nil || test.Op == ir.True || test.Op == ir.Number {
		m.Endless++
		defer func() { m.Endless-- }()
	}
	if body.Mark() != ran {
		m.grantLoop()
	}
	watch, exits := m.watchLoop(1), m.exits
	pass := func() bool {
		m.evalMarked(body)
		goOn := m.endPass(n)
		if update != nil && (goOn || update.Mark() == Unseen) {
			ended := m.takeFlow()
			m.evalMarked(update)
			m.flow = ended
		}
		return goOn
	}
	for first := true; ; first = false {
		holds, known := true, true
		if test != nil && (!first || !n.Has(ir.BodyFirst)) {
			holds, known = m.Truth(m.Eval(test))
		}
		if known && !holds {
			m.skip(n.Kids[1:2])
			m.skip(n.Kids[2:3])
			break
		}
		if !known || first && m.Spent() {
			m.Endless++
			m.repeatInDoubt(func() { pass() })
			m.Endless--
			break
		}
		if !pass() {
			if test != nil && first && n.Has(ir.BodyFirst) {
				m.skip(n.Kids[:1])
			}
			break
		}
		if m.exits != exits || !m.worthAnotherPass(&watch) {
			m.repeatInDoubt(func() {
				m.EvalOr(test, value.Unknown)
				pass()
			})
			break
		}
	}
	return value.Unknown
}

// repeatInDoubt runs a pass that may happen any number of times: once, and
// again while labels move, as one pass may feed the next.
func (m *Machine) repeatInDoubt(pass func()) {
	const maxPasses = 8
	gains, outer := m.gains, m.passStart
	defer func() { m.passStart = outer }()
	m.passStart = m.clock + 1
	ended := m.Maybe(pass)
	for passes := 1; m.gains != gains && passes < maxPasses && !m.Spent(); passes++ {
		gains, m.passStart = m.gains, m.clock+1
		m.Maybe(pass)
	}
	if ended.kind != onward {
		m.exits++
	}
}

func (m *Machine) evalForEach(n *ir.Node) value.Value {
	target, iterable := n.Kids[0], m.Eval(n.Kids[1])
	var all Items
	if n.Has(ir.Keyed) {
		all = m.KeysOf(iterable)
	} else {
		all = m.ItemsOf(n, iterable)
	}
	if n.Kids[2].Mark() != ran {
		m.grantLoop()
		// A list that looks empty may have been filled in ways that we missed.
		all.Open = all.Open || len(all.Known) == 0
	}
	m.ForEach(all, func(item value.Value) bool {
		m.assign(target, item)
		m.evalMarked(n.Kids[2])
		return m.endPass(n)
	})
	return value.Unknown
}

// ForEach visits the items for as long as that is worth it, and then one value
// that stands for the rest. visit returns false to stop.
func (m *Machine) ForEach(all Items, visit func(value.Value) bool) {
	const patience = 4
	watch := m.watchLoop(patience)
	watch.computing = -len(all.Known)
	acts := m.acts
	if len(all.Known) > 0 && (all.Open || len(all.Known) > 1) && m.Spent() {
		all = m.Lumped(all, 0)
	}
	for i, item := range all.Known {
		if !visit(item.With(all.Taint)) {
			return
		}
		if m.Doubts != watch.before.Doubts {
			if m.acts != watch.before.acts && IsNotable(item) {
				watch.patience = patience
			}
			if i+1 < len(all.Known) && all.Known[i+1].Carried().Traced() != 0 {
				watch.patience = patience
			}
		} else if !all.Counted && (item.IsCharacter() || item.IsRowOfCharacters()) { // data that the package spelled out, as against counting
			m.Earn(StepsPerCharacter)
		}
		if i+1 < len(all.Known) && !m.worthAnotherPass(&watch) {
			all = m.visitWeighty(all, i+1, m.acts != acts, visit)
			break
		}
	}
	if all.Open {
		m.repeatInDoubt(func() { visit(all.Rest.With(all.Taint)) })
	}
}

// visitWeighty visits those of the items from a position on that could lead to
// an effect of their own, and returns the others as one value.
func (m *Machine) visitWeighty(all Items, from int, acts bool, visit func(value.Value) bool) Items {
	var others []value.Value
	for _, item := range all.Known[from:] {
		weighty := item.Object().IsCallable() || item.Carried().Traced() != 0 && !item.IsCharacter() || acts && item.IsSpecific() && !item.IsCharacter()
		if weighty && !m.Spent() {
			m.Maybe(func() { visit(item.With(all.Taint)) })
			continue
		} else if weighty && acts {
			m.noteSpent()
		}
		others = append(others, item)
	}
	if all.Known = others; len(others) == 0 {
		return all
	}
	return m.Lumped(all, 0)
}
