package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
)

// There is one heap. A branch changes it in place and logs the former values
// on a trail; at its end they are put back, and the changes of both arms are
// joined in. So a branch costs what it writes, not what is in scope.

// A change is a slot with its value and stamp from the other side of a branch.
type change struct {
	vars   *table
	index  int32
	logged uint32
	value  value
}

func (c *change) slot() *slot { return &c.vars.slots[c.index] }

// write sets a slot that exists.
func (m *machine) write(vars *table, index int, v value) {
	s := &vars.slots[index]
	if vars.born < m.branch && s.logged != m.branch {
		m.trail = append(m.trail, change{vars, int32(index), s.logged, s.value})
		s.logged = m.branch
	}
	if v.taint != nil || v.kind == objectKind {
		if v.carried().traced()&^s.value.carried().traced() != 0 {
			m.noteGain(vars)
		}
	}
	s.value = v
}

// noteGain counts a store of new labels. That makes another pass of a loop
// worthwhile, unless the place is new in each pass, and another run of a
// function, unless the place is a local variable.
func (m *machine) noteGain(place *table) {
	if place.born < m.passStart {
		m.gains++
	}
	if place != m.scope.vars {
		m.spreads++
	}
}

// noteStore is noteGain for a value that is about to be stored in an object.
func (m *machine) noteStore(o *object, taint *Taint) {
	if taint.traced()&^o.holds.traced() != 0 {
		m.noteGain(&o.table)
	}
}

// An arm is one side of a branch, while it runs.
type arm struct {
	start int
	outer uint32
}

func (m *machine) beginArm() arm {
	a := arm{len(m.trail), m.branch}
	m.clock++
	m.branch = m.clock
	return a
}

// endArm undoes the arm, and leaves its new values on the trail from a.start.
func (m *machine) endArm(a arm) {
	for i := a.start; i < len(m.trail); i++ {
		c := &m.trail[i]
		s := c.slot()
		s.value, c.value, s.logged = c.value, s.value, c.logged
	}
	m.branch = a.outer
}

// merge applies the changes of two ended arms, which lie on the trail from
// first and from second.
func (m *machine) merge(first, second int) {
	if first == len(m.trail) {
		return
	}
	const maxPairsSought = 4096
	changes := append(m.merging[:0], m.trail[first:]...)
	m.trail = m.trail[:first]
	ones, others := changes[:second-first], changes[second-first:]
	for _, one := range ones {
		alternative := one.slot().value
		for i := 0; i < len(others) && len(ones)*len(others) <= maxPairsSought; i++ {
			if other := &others[i]; other.vars == one.vars && other.index == one.index {
				alternative, other.vars = other.value, nil
			}
		}
		m.write(one.vars, int(one.index), m.join(one.value, alternative))
	}
	for _, other := range others {
		if other.vars != nil {
			m.write(other.vars, int(other.index), m.join(other.value, other.slot().value))
		}
	}
	m.merging = changes
}

// guardLabels are those of a condition that rules care about.
const guardLabels = catalog.Gate | catalog.CommandLine | catalog.Prompted

// either runs both arms of a condition that is not known, and joins them.
func (m *machine) either(condition value, one, other func() value) value {
	m.doubts++
	outerGuard := m.guard
	m.guard = m.guard.union(condition.taint.only(guardLabels))

	first := m.beginArm()
	a := one()
	flowA := m.takeFlow()
	m.endArm(first)
	second := m.beginArm()
	b := other()
	flowB := m.takeFlow()
	m.endArm(second)
	m.merge(first.start, second.start)

	// After an early exit, the rest of the function depends on the condition too.
	if flowA.kind == onward && flowB.kind == onward {
		m.guard = outerGuard
		return m.join(a, b)
	}
	if flowA.leaves() || flowB.leaves() {
		m.exits++
	}
	if flowA == flowB || flowA.kind >= returning && flowB.kind >= returning {
		m.flow = flow{min(flowA.kind, flowB.kind), flowA.label}
	} else if flowA.kind != onward && flowB.kind != onward {
		m.flow = flowA
		if flowB.kind < flowA.kind {
			m.flow = flowB
		}
	}
	return unknown
}

// maybe runs code that may or may not run. It returns how the code ended.
func (m *machine) maybe(code func()) flow {
	m.doubts++
	a := m.beginArm()
	code()
	m.endArm(a)
	m.merge(a.start, len(m.trail))
	return m.takeFlow()
}

// withoutChanges runs dead code for its effects, and discards its changes.
func (m *machine) withoutChanges(code func()) {
	deadSince, doubts, exits, flow, frame := m.deadSince, m.doubts, m.exits, m.takeFlow(), *m.frame
	a := m.beginArm()
	m.deadSince = m.clock
	code()
	m.endArm(a)
	m.trail = m.trail[:a.start]
	m.deadSince, m.doubts, m.exits, m.flow, *m.frame = deadSince, doubts, exits, flow, frame
}

// maxChoices bounds the alternatives that a value keeps apart.
const maxChoices = 4

// join returns a value that stands for both a and b. Where one says nothing
// and the other names a string or an object, the second is kept as uncertain:
// it is the one that can lead to an effect.
func (m *machine) join(a, b value) value {
	if a.same(b) {
		return a.with(b.taint)
	}
	if !a.isTelling() {
		a, b = b, a
	}
	switch {
	case !a.isTelling():
		if a.isNullish() || b.identity() != 0 && !a.isUnknown() {
			a, b = b, a
		}
		return identified(a.identity()).with(a.taint).with(b.taint)
	case b.isUnknown():
		return a.with(b.taint).with(overridable)
	case !b.isTelling():
		return a.with(b.taint).with(uncertain)
	}
	choice := m.newObject(choiceShape)
	choice.items = m.roomForValues(maxChoices)
	choice.offer(a)
	choice.offer(b)
	return choice.value().with(uncertain)
}

func (v value) isTelling() bool { return v.kind == objectKind || v.isText() && v.text() != "" }

// offer adds v to a choice. A full one turns open, and keeps the longest texts
// and the taint of all.
func (o *object) offer(v value) {
	if inner := v.as(choiceShape); inner != nil {
		o.holds, o.open = o.holds.union(inner.holds), o.open || inner.open
		for _, item := range inner.items {
			o.offer(item.with(v.taint))
		}
		return
	}
	o.holds = o.holds.union(v.carried())
	shortest := 0
	for i, item := range o.items {
		if item.same(v) {
			o.items[i] = item.with(v.taint)
			return
		}
		if item.weight() < o.items[shortest].weight() {
			shortest = i
		}
	}
	if len(o.items) < maxChoices {
		o.items = append(o.items, v)
		return
	}
	o.open = true
	if v.weight() > o.items[shortest].weight() {
		v, o.items[shortest] = o.items[shortest], v
	}
	o.items[shortest] = o.items[shortest].with(v.carried())
}

// weight ranks the alternatives of a choice by how likely they are to matter.
func (v value) weight() int {
	switch o := v.object(); {
	case o == nil:
		return len(v.text())
	case o.api != nil:
		return maxTextBytes
	}
	return maxTextBytes / 2
}

// eachChoice applies f to each alternative of v, and joins the results.
func (m *machine) eachChoice(v value, f func(value) value) value {
	choice := v.as(choiceShape)
	if choice == nil {
		return f(v)
	}
	result := f(choice.items[0].with(v.taint))
	for _, item := range choice.items[1:] {
		result = m.join(result, f(item.with(v.taint)))
	}
	return result
}

// anyOf joins values of which any may be meant.
func (m *machine) anyOf(values []value) value {
	const maxJoined = 16
	if len(values) == 0 {
		return unknown
	}
	result := values[0]
	for _, v := range values[1:min(len(values), maxJoined)] {
		result = m.join(result, v)
	}
	return result.with(uncertain)
}
