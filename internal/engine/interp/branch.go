package interp

import (
	"cmp"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/value"
)

// There is one heap. A branch changes it in place and logs the former values
// on a trail; at its end they are put back, and the changes of both arms are
// joined in. So a branch costs what it writes, not what is in scope.

type branches struct {
	// clock counts arms. branch, deadSince and passStart are its value at the start of
	// the innermost arm, dead code and doubtful pass of a loop.
	clock, Branch, DeadSince, passStart uint32
	trail, merging                      []change
}

// A change is a slot with its value and stamp from the other side of a branch.
type change struct {
	vars   *value.Table
	index  int32
	logged uint32
	value  value.Value
}

func (c *change) slot() *value.Slot { return &c.vars.Slots[c.index] }

// write sets a slot that exists.
func (m *Machine) write(vars *value.Table, index int, v value.Value) {
	s := &vars.Slots[index]
	if vars.Born < m.Branch && s.Logged != m.Branch {
		m.trail = append(m.trail, change{vars, int32(index), s.Logged, s.Value})
		s.Logged = m.Branch
	}
	if v.Taint != nil || v.Kind == value.ObjectKind {
		if v.Carried().Traced()&^s.Value.Carried().Traced() != 0 {
			m.noteGain(vars)
		}
	}
	if vars.Watch != 0 || vars.Born < m.callStart {
		if v != s.Value {
			m.noteChange(vars, s.Name, s.Value, v)
		} else if m.mattersWhenStored(v) { // a later call may find another value here
			m.oldestWritten = min(m.oldestWritten, vars.Born)
		}
	}
	s.Value = v
}

// noteGain counts a store of new labels. That makes another pass of a loop
// worthwhile, unless the place is new in each pass, and another run of a
// function, unless the place is a local variable.
func (m *Machine) noteGain(place *value.Table) {
	if place.Born < m.passStart {
		m.gains++
	}
	if place != m.Scope.Vars {
		m.Spreads++
	}
}

// NoteStore is noteGain for a value that is about to be stored in an object.
func (m *Machine) NoteStore(o *value.Object, taint *effect.Taint) {
	if taint.Traced()&^o.Holds.Traced() != 0 {
		m.noteUnderWay(taint)
		m.noteLabelled(o, m.labelsThatMatter(taint) != 0)
		m.noteGain(&o.Table)
	}
}

// An arm is one side of a branch, while it runs.
type arm struct {
	start int
	outer uint32
}

func (m *Machine) beginArm() arm {
	a := arm{len(m.trail), m.Branch}
	m.clock++
	m.Branch = m.clock
	return a
}

// endArm undoes the arm, and leaves its new values on the trail from a.start.
func (m *Machine) endArm(a arm) {
	for i := a.start; i < len(m.trail); i++ {
		c := &m.trail[i]
		s := c.slot()
		if c.vars.Watch != 0 && c.value != s.Value {
			m.noteChange(c.vars, s.Name, s.Value, c.value)
		}
		s.Value, c.value, s.Logged = c.value, s.Value, c.logged
	}
	m.Branch = a.outer
}

// merge applies the changes of two ended arms, which lie on the trail from
// first and from second.
func (m *Machine) merge(first, second int) {
	if first == len(m.trail) {
		return
	}
	const maxPairsSought = 4096
	changes := append(m.merging[:0], m.trail[first:]...)
	m.trail = m.trail[:first]
	ones, others := changes[:second-first], changes[second-first:]
	for _, one := range ones {
		alternative := one.slot().Value
		for i := 0; i < len(others) && len(ones)*len(others) <= maxPairsSought; i++ {
			if other := &others[i]; other.vars == one.vars && other.index == one.index {
				alternative, other.vars = other.value, nil
			}
		}
		m.write(one.vars, int(one.index), m.Join(one.value, alternative))
	}
	for _, other := range others {
		if other.vars != nil {
			m.write(other.vars, int(other.index), m.Join(other.value, other.slot().Value))
		}
	}
	m.merging = changes
}

// guardLabels are those of a condition that rules care about.
const guardLabels = catalog.Gate | catalog.CommandLine | catalog.Prompted

// either runs both arms of a condition that is not known, and joins them.
func (m *Machine) either(condition value.Value, one, other func() value.Value) value.Value {
	m.Doubts++
	outerGuard := m.guard
	m.guard = m.guard.Union(condition.Taint.Only(guardLabels))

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
		return m.Join(a, b)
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
	return value.Unknown
}

// Maybe runs code that may or may not run. It returns how the code ended.
func (m *Machine) Maybe(code func()) flow {
	m.Doubts++
	a := m.beginArm()
	code()
	m.endArm(a)
	m.merge(a.start, len(m.trail))
	return m.takeFlow()
}

// withoutChanges runs dead code for its effects, and discards its changes.
func (m *Machine) withoutChanges(code func()) {
	deadSince, doubts, exits, flow, frame := m.DeadSince, m.Doubts, m.exits, m.takeFlow(), *m.Frame
	a := m.beginArm()
	m.DeadSince = m.clock
	code()
	m.endArm(a)
	m.trail = m.trail[:a.start]
	if f := m.Frame.closure; f != nil && m.Frame.result != frame.result {
		f.summary.noteResult(m.Frame.result)
	}
	frame.waiting = m.Frame.waiting
	m.DeadSince, m.Doubts, m.exits, m.flow, *m.Frame = deadSince, doubts, exits, flow, frame
}

// Join returns a value that stands for both a and b. Where one says nothing
// and the other names a string or an object, the second is kept as uncertain:
// it is the one that can lead to an effect.
func (m *Machine) Join(a, b value.Value) value.Value {
	if a.Same(b) {
		return a.With(b.Taint)
	}
	if !a.IsSpecific() {
		a, b = b, a
	}
	switch {
	case !a.IsSpecific():
		if a.IsNullish() || b.Identity() != 0 && !a.IsUnknown() {
			a, b = b, a
		}
		return value.Identified(a.Identity()).In(cmp.Or(a.Cell(), b.Cell())).With(a.Taint).With(b.Taint)
	case b.IsUnknown():
		return a.With(b.Carried()).With(value.Overridable)
	case !b.IsSpecific():
		return a.With(b.Taint).With(value.Uncertain)
	}
	if whole := a.As(value.ChoiceShape); whole != nil && whole.Includes(b) {
		return a
	} else if whole := b.As(value.ChoiceShape); whole != nil && whole.Includes(a) {
		return b
	}
	choice := m.NewObject(value.ChoiceShape)
	m.Spend(2 * value.MaxChoices)
	choice.Items = m.roomForValues(value.MaxChoices)
	choice.Offer(a)
	choice.Offer(b)
	return choice.Value().With(value.Uncertain)
}

// EachChoice applies f to each alternative of v, and joins the results.
func (m *Machine) EachChoice(v value.Value, f func(value.Value) value.Value) value.Value {
	choice := v.As(value.ChoiceShape)
	if choice == nil {
		return f(v)
	}
	result := f(choice.Items[0].With(v.Taint))
	for _, item := range choice.Items[1:] {
		result = m.Join(result, f(item.With(v.Taint)))
	}
	return result
}

// anyOf joins values of which any may be meant.
func (m *Machine) anyOf(values []value.Value) value.Value {
	const maxJoined = 16
	if len(values) == 0 {
		return value.Unknown
	}
	result := values[0]
	for _, v := range values[1:min(len(values), maxJoined)] {
		result = m.Join(result, v)
	}
	for _, v := range values[min(len(values), maxJoined):] {
		if v.Object().IsCallable() {
			result = m.Join(result, v)
		}
	}
	return result.With(value.Uncertain)
}
