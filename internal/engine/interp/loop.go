package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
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

func (m *machine) watchLoop(patience int) loopWatch {
	return loopWatch{startSteps: m.steps, startEarned: m.earned, before: m.progress, effects: len(m.result.Effects), patience: patience}
}

func (m *machine) worthAnotherPass(w *loopWatch) bool {
	const maxDoubtfulPasses = 2000
	if m.spent() {
		return false
	}
	if m.doubts == w.before.doubts {
		// No decoder makes more passes than its input has bytes.
		w.computing++
		return w.computing <= 1024+max(len(m.unit.Source), m.longestLength) && m.steps-w.startSteps <= loopSteps+m.earned-w.startEarned
	}
	found := m.discoveries != w.before.discoveries || len(m.result.Effects) != w.effects
	dispatched := m.dispatches != w.before.dispatches && w.passes < maxDoubtfulPasses/20
	if w.passes++; !found && !dispatched {
		w.patience--
	}
	w.before, w.effects = m.progress, len(m.result.Effects)
	return w.patience > 0 && w.passes < maxDoubtfulPasses
}

// endPass takes the flow that a pass ended in, and reports whether to go on.
func (m *machine) endPass(loop *ir.Node) bool {
	if m.flow.kind == onward {
		return true
	}
	if m.flow.kind > breaking || m.flow.label != "" && m.flow.label != loop.Text {
		return false
	}
	return m.takeFlow().kind == continuing
}

func (m *machine) evalLoop(n *ir.Node) value {
	test, body, update := n.Kids[0], n.Kids[1], n.Kids[2]
	if test == nil || test.Op == ir.True || test.Op == ir.Number {
		m.endless++
		defer func() { m.endless-- }()
	}
	if body.Mark() != ran {
		m.grantLoop()
	}
	watch, exits := m.watchLoop(1), m.exits
	pass := func() bool {
		m.evalMarked(body)
		goOn := m.endPass(n)
		if update != nil && (goOn || update.Mark() == unseen) {
			ended := m.takeFlow()
			m.evalMarked(update)
			m.flow = ended
		}
		return goOn
	}
	for first := true; ; first = false {
		holds, known := true, true
		if test != nil && (!first || !n.Has(ir.BodyFirst)) {
			holds, known = m.truth(m.eval(test))
		}
		if known && !holds {
			m.skip(n.Kids[1:2])
			m.skip(n.Kids[2:3])
			break
		}
		if !known || first && m.spent() {
			m.endless++
			m.repeatInDoubt(func() { pass() })
			m.endless--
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
				m.evalOr(test, unknown)
				pass()
			})
			break
		}
	}
	return unknown
}

// repeatInDoubt runs a pass that may happen any number of times: once, and
// again while labels move, as one pass may feed the next.
func (m *machine) repeatInDoubt(pass func()) {
	const maxPasses = 8
	gains, outer := m.gains, m.passStart
	defer func() { m.passStart = outer }()
	m.passStart = m.clock + 1
	ended := m.maybe(pass)
	for passes := 1; m.gains != gains && passes < maxPasses && !m.spent(); passes++ {
		gains, m.passStart = m.gains, m.clock+1
		m.maybe(pass)
	}
	if ended.kind != onward {
		m.exits++
	}
}

func (m *machine) evalForEach(n *ir.Node) value {
	target, iterable := n.Kids[0], m.eval(n.Kids[1])
	var all items
	if n.Has(ir.Keyed) {
		all = m.keysOf(iterable)
	} else {
		all = m.itemsOf(n, iterable)
	}
	if n.Kids[2].Mark() != ran {
		m.grantLoop()
		// A list that looks empty may have been filled in ways that we missed.
		all.open = all.open || len(all.known) == 0
	}
	m.forEach(all, func(item value) bool {
		m.assign(target, item)
		m.evalMarked(n.Kids[2])
		return m.endPass(n)
	})
	return unknown
}

// forEach visits the items for as long as that is worth it, and then one value
// that stands for the rest. visit returns false to stop.
func (m *machine) forEach(all items, visit func(value) bool) {
	const patience = 4
	watch := m.watchLoop(patience)
	watch.computing = -len(all.known)
	if len(all.known) > 0 && (all.open || len(all.known) > 1) && m.spent() {
		all = m.lumped(all, 0)
	}
	for i, item := range all.known {
		if !visit(item.with(all.taint)) {
			return
		}
		if m.doubts != watch.before.doubts {
			if m.acts != watch.before.acts && isNotable(item) {
				watch.patience = patience
			}
			if i+1 < len(all.known) && all.known[i+1].carried().traced() != 0 {
				watch.patience = patience
			}
		} else if !all.counted && (item.isCharacter() || item.isRowOfCharacters()) { // data that the package spelled out, as against counting
			m.earn(stepsPerCharacter)
		}
		if i+1 < len(all.known) && !m.worthAnotherPass(&watch) {
			all = m.lumped(all, i+1)
			break
		}
	}
	if all.open {
		m.repeatInDoubt(func() { visit(all.rest.with(all.taint)) })
	}
}

// lumped returns the items from a position on as one value.
func (m *machine) lumped(all items, from int) items {
	rest := all.known[from:]
	m.spend(len(rest) / 8)
	return items{rest: m.anyOf(rest).with(all.rest.carried()).with(m.taintOfAll(rest)), open: true, taint: all.taint}
}

func (m *machine) taintOfAll(values []value) (taint *Taint) {
	for _, v := range values {
		taint = taint.union(v.carried())
	}
	return taint
}

// items is what iterating over a value gives.
type items struct {
	known []value
	// rest stands for any further items, if open.
	rest value
	open bool
	// counted says that the items are a range of numbers.
	counted bool
	// taint applies to each item.
	taint *Taint
}

func (m *machine) unknownItems(taint *Taint) items { return items{rest: m.fresh(taint), open: true} }

func (m *machine) itemsOf(n *ir.Node, v value) items {
	o := v.object()
	switch {
	case v.isKnownText() && m.allocate(len(v.text())*valueBytes):
		return items{known: characters(v), taint: v.taint}
	case o.isSequence():
		all := items{known: o.items, rest: o.rest, open: o.hasRest, counted: o.counted, taint: v.taint}
		if o.open {
			m.doubts++
		}
		if all.rest.isUnknown() && all.rest.identity() == 0 {
			all.rest = m.fresh(all.rest.taint)
		}
		return all
	case o == nil:
	case o.shape == recordShape && !m.unit.dialect.prototypes:
		return m.keysOf(v)
	case o.shape == promiseShape:
		return m.itemsOf(n, awaited(v))
	case o.shape == choiceShape:
		return m.itemsOfChoice(n, v)
	}
	return m.unknownItems(v.carried())
}

func (m *machine) itemsOfChoice(n *ir.Node, v value) items {
	all := items{taint: v.taint}
	for _, alternative := range v.object().items {
		if alternative.isText() {
			alternative = alternative.derived()
		}
		one := m.itemsOf(n, alternative)
		if len(all.known)+len(one.known) > maxDoubtfulItems {
			one = m.unknownItems(alternative.carried())
		}
		for _, item := range one.known {
			all.known = append(all.known, item.with(one.taint))
		}
		if one.open {
			all.rest, all.open = m.join(all.rest, one.rest), true
		}
	}
	return all
}

func (m *machine) keysOf(v value) items {
	o := v.object()
	if o == nil || o.shape == choiceShape || o.shape == handleShape || o.shape == environmentShape || o.shape == apiShape {
		return m.unknownItems(v.carried())
	}
	all := items{open: o.open, taint: v.taint.only(^catalog.Traced)}
	for i := range o.items {
		all.known = append(all.known, integer(i))
	}
	for i := range o.slots {
		all.known = append(all.known, keyValue(o.slots[i].name))
	}
	m.spend(len(all.known) / 4)
	if o.open {
		all.rest = m.fresh(o.rest.carried())
	}
	return all
}

func characters(text value) []value {
	s := text.text()
	list := make([]value, 0, len(s))
	if text.kind == bytesKind {
		for i := range len(s) {
			list = append(list, integer(int(s[i])))
		}
		return list
	}
	start := 0
	for i := range s {
		if i > 0 {
			list = append(list, str(s[start:i]))
		}
		start = i
	}
	if s != "" {
		list = append(list, str(s[start:]))
	}
	return list
}
