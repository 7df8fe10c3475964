package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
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
	dispatched := m.dispatches != w.before.dispatches && w.passes < maxDoubtfulPasses/20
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
	if len(all.Known) > 0 && (all.Open || len(all.Known) > 1) && m.Spent() {
		all = m.lumped(all, 0)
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
			all = m.lumped(all, i+1)
			break
		}
	}
	if all.Open {
		m.repeatInDoubt(func() { visit(all.Rest.With(all.Taint)) })
	}
}

// lumped returns the items from a position on as one value.
func (m *Machine) lumped(all Items, from int) Items {
	rest := all.Known[from:]
	m.Spend(len(rest) / 8)
	return Items{Rest: m.anyOf(rest).With(all.Rest.Carried()).With(m.TaintOfAll(rest)), Open: true, Taint: all.Taint}
}

// TaintOfAll joins what the values carry.
func (m *Machine) TaintOfAll(values []value.Value) (taint *effect.Taint) {
	for _, v := range values {
		taint = taint.Union(v.Carried())
	}
	return taint
}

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
			all.Rest = m.Fresh(all.Rest.Taint)
		}
		return all
	case o == nil:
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
