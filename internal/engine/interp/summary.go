package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// A call is run unless the outcome of an earlier one is sure to stand for it:
// that one had the same arguments, stored nothing of weight outside itself, and
// nothing that it read has changed. If it also met no label and had no effect,
// it stands for calls that differ in plain constants. While exploring, so does one
// that met labels, and one that made its stores in the same objects. How often a function has
// been called never counts.

// A summary is what is known of a function from all its runs so far.
type summary struct {
	habit
	first    *closure
	outcomes []outcome
	runs     int32
	// cost is the steps of the last run.
	cost       int32
	coarseRuns int32
	// acts says that the function has effects or reads a source.
	acts bool
	// builds says that it can return a text or a function, as a decoder does.
	builds bool
	// computes says that it has made a text out of constants, with nothing in doubt.
	computes bool
	// unscrambles says that such a text was hidden before.
	unscrambles bool
	// cutShort says that a budget ended while it ran.
	cutShort bool
	// explored says that it has been tried with unknown arguments, and handles that it waits for a request.
	explored, handles bool
	requestUse        requestUse
	// labelsSeen are those that its arguments have had.
	labelsSeen catalog.Labels
	// gives is the taint of all its results, and sinks are its effects, one of each operation. They serve the coarse pass.
	gives *effect.Taint
	sinks []*effect.Effect
	// shapes are those of the arguments that it has been run with, if anything in them mattered.
	shapes []uint64
}

// An outcome is the result of one run, with all that it depends on.
type outcome struct {
	inputs
	result, thrown value.Value
	reads          places
	// start is the clock when the run began.
	start uint32
	// plain says that the run met no label and had no effect.
	plain bool
	// writes says that it stored something that matters outside itself.
	writes bool
	// made says that the result is an object made in the run, of which each caller needs a copy.
	made bool
	// rough says that it only serves for a settled function.
	rough bool
}

// A callEntry is the state in which a running function was entered.
type callEntry struct {
	doubts, discoveries, advances int
	shape, exact                  uint64
	labels                        catalog.Labels
}

const (
	// CheapSteps is a run that costs no more than deciding against it.
	CheapSteps = 40
	// decoderSteps is the most that is spent on a constant while exploring, unless it is notable.
	decoderSteps = 2000
	maxShapes    = 256
	maxOutcomes  = 8
)

func (m *Machine) callClosure(c *Call, f *closure) value.Value {
	s := f.summary
	if len(m.Calls) >= MaxCallDepth || f.running >= MaxCallDepth {
		m.postponeCall(c, f)
		return m.passThrough(c, f)
	}
	if m.Trigger == report.Unasked {
		m.noteUnderWay(c.ArgumentTaint())
	}
	if s.runs > 0 && s.cost <= CheapSteps && f.running == 0 && (m.Frame.isNew || !m.isSettled(s)) && !m.Spent() {
		return m.runAndLearn(c, f, inputs{})
	}
	in := m.inputsOf(c, f)
	if f.running > 0 && !m.mayRecurse(f, in) {
		return m.passThrough(c, f)
	}
	if earlier, exactly := m.recall(f, in); earlier != nil {
		return m.replay(c, s, earlier, exactly)
	}
	if earlier := m.recallNearest(f, in); earlier != nil {
		return m.applySummary(c, s, earlier, in)
	}
	if earlier := m.recallSettled(c, s, in); earlier != nil {
		return m.applySummary(c, s, earlier, in)
	}
	if s.runs > 0 && m.Spent() {
		return m.callCoarsely(c, f, in)
	}
	return m.runAndLearn(c, f, in)
}

// mayRecurse allows recursion that computes, that leads to new code, as a
// bundler's require does, or that brings new labels or functions.
func (m *Machine) mayRecurse(f *closure, in inputs) bool {
	const maxForNewInputs = 4
	computes := m.Doubts == f.entry.doubts && in.exact != f.entry.exact && (in.known || !m.exploring())
	discovers := m.discoveries != f.entry.discoveries && (in.known || in.callable && !m.exploring())
	differs := in.shape != f.entry.shape && (in.labels != 0 || in.callable) && f.running < maxForNewInputs
	if m.exploring() {
		differs = differs && f.running == 1 && in.labels&^f.entry.labels != 0
	}
	return computes || discovers || (m.advances != f.entry.advances || differs) && !m.Spent()
}

func (m *Machine) runAndLearn(c *Call, f *closure, in inputs) value.Value {
	s := f.summary
	if s.runs == 0 {
		m.discoveries++
		m.grantCode(int(f.Node.Span.End - f.Node.Span.Start))
	}
	s.runs, f.Called = s.runs+1, true
	before, steps, effects, serials, tasks := m.progress, m.steps, len(m.Result.Effects), m.serials, len(m.postponed)
	outerReads, outerStart, outerOldest, labelledReads, outerThrown, outerEntry := m.reads, m.callStart, m.oldestWritten, m.labelledReads, m.thrown, f.entry

	m.clock++
	start := m.clock
	m.reads, m.callStart, m.oldestWritten, m.thrown = places{}, start, start, value.Undefined
	if instance := c.This.Object(); c.constructs && instance != nil && len(instance.Slots) == 0 {
		instance.Born = start
	}
	f.running, f.entry = f.running+1, callEntry{m.Doubts, m.discoveries, m.advances, in.shape, in.exact, in.labels}
	meter := m.startMeter()
	result := m.runClosure(c, f)
	f.running, f.entry = f.running-1, outerEntry
	m.readMeter(s, meter)

	acted := m.acts != before.acts || m.Sources != before.Sources
	s.cost = int32(min(m.steps-steps, 1<<30))
	s.acts = s.acts || acted
	s.computes = s.computes || len(c.Args) > 0 && result.IsKnownText() && (m.Doubts == before.Doubts || result.Has(catalog.Decoded|catalog.Scrambled))
	s.unscrambles = s.unscrambles || len(c.Args) > 0 && result.IsKnownText() && result.Has(catalog.Decoded|catalog.Scrambled)
	s.cutShort = s.cutShort || m.steps > m.limit
	if s.labelsSeen |= in.labels; in.exact != 0 && (in.labels != 0 || in.notable || in.callable) && len(s.shapes) < maxShapes && !slices.Contains(s.shapes, in.shape) {
		s.shapes = append(s.shapes, in.shape)
	}
	if s.noteResult(result); m.acts != before.acts {
		s.noteSinks(m.Result.Effects[effects:], m.lastEffect)
	}
	isSure := m.DeadSince == 0 && (m.oldestWritten >= start || m.exploring()) && len(m.postponed) == tasks
	if in.exact != 0 && (isSure || m.isSettled(s)) {
		o := outcome{inputs: in, result: result, thrown: m.thrown, reads: m.reads, start: start, writes: m.oldestWritten < start, rough: !isSure}
		if o.writes {
			m.clock++ // its own writes are part of what it leaves
			o.start = m.clock
		}
		o.plain = !acted && in.labels == 0 && m.labelledReads == labelledReads && result.Carried().Traced() == 0
		if c.constructs && result.Object() == nil {
			o.result, serials = c.This, 0
		}
		m.remember(f, o, serials)
	}

	thrown := m.thrown
	m.reads.addAll(&outerReads)
	m.callStart, m.oldestWritten, m.thrown = outerStart, min(outerOldest, m.oldestWritten), outerThrown
	if thrown.Kind != value.UndefinedKind {
		m.Throw(thrown)
	}
	return result
}

// isDecoder reports whether the function is worth running on each constant, even while exploring.
func (s *summary) isDecoder() bool { return s.unscrambles || s.computes && s.cost <= decoderSteps }

func (s *summary) noteResult(result value.Value) {
	s.builds = s.builds || result.IsConstant() && !result.IsNullish() && result.Kind != value.BoolKind || result.IsSpecific()
	if taint := result.Carried(); taint.Adds(s.gives) {
		s.gives = s.gives.Union(taint.Only(catalog.Traced))
	}
}

// recall returns an outcome that can stand for a call, and whether its arguments were exactly the same.
func (m *Machine) recall(f *closure, in inputs) (earlier *outcome, exactly bool) {
	// A function that builds values from constants may be a decoder, whose every result counts.
	decodes := in.known && f.summary.builds && (!m.exploring() || f.summary.isDecoder()) || m.exploring() && f.summary.mayUnpack(in)
	for i := range f.summary.outcomes {
		o := &f.summary.outcomes[i]
		if o.shape != in.shape || o.rough || o.writes && (!m.exploring() || o.objects != in.objects) {
			continue
		}
		if o.exact == in.exact && o.reads.unchangedSince(o.start, &m.changed) {
			return o, true
		}
		stamps := &m.changedMuch
		if o.start < m.runStart {
			stamps = &m.changedForGood
		}
		if (o.plain && (o.known || !in.known) || m.exploring()) && !decodes && earlier == nil && o.reads.unchangedSince(o.start, stamps) {
			earlier = o
		}
	}
	return earlier, false
}

// remember keeps an outcome, before the caller can change its result. Objects with a serial above the one given were made in the run.
func (m *Machine) remember(f *closure, o outcome, serial uint32) {
	if made := o.result.Object(); made != nil && made.Serial > serial && made.Shape != value.ChoiceShape && made.Shape != value.APIShape {
		isContainer := made.Shape == value.RecordShape || made.Shape == value.InstanceShape || made.Shape == value.ListShape && made.Definition == nil
		switch {
		case isContainer && (m.exploring() || !m.losesInOutline(made, 0)):
			o.result, o.made = m.outline(made, 0).Value().With(o.result.Taint), true
		case m.exploring():
		case !m.isSettled(f.summary):
			return
		default:
			o.rough = true
		}
	}
	if i := slices.IndexFunc(f.summary.outcomes, func(old outcome) bool {
		return old.shape == o.shape && (old.exact == o.exact || old.plain || m.exploring())
	}); i >= 0 {
		f.summary.outcomes[i] = o
	} else if len(f.summary.outcomes) < maxOutcomes {
		f.summary.outcomes = append(f.summary.outcomes, o)
	} else {
		f.summary.outcomes[int(f.summary.runs)%maxOutcomes] = o
	}
}

// outlineDepth is how many levels of containers an outline keeps.
const outlineDepth = 2

// losesInOutline reports whether an object holds something that matters, and that its outline would lack.
func (m *Machine) losesInOutline(o *value.Object, depth int) bool {
	if o.Holds.Traced() != 0 {
		return true
	}
	if len(o.Slots)+len(o.Items) > MaxDoubtfulItems || depth > outlineDepth {
		return true
	}
	m.Spend((len(o.Slots) + len(o.Items)) / 8)
	isLost := func(v value.Value) bool {
		if inner := v.Object(); inner != nil && (inner.Shape == value.RecordShape || inner.Shape == value.InstanceShape || inner.IsSequence()) {
			return m.losesInOutline(inner, depth+1)
		}
		return m.matters(v)
	}
	return isLost(o.Rest) || slices.ContainsFunc(o.Items, isLost) || slices.ContainsFunc(o.Slots, func(s value.Slot) bool { return isLost(s.Value) })
}

// outline returns an object of the same class that keeps the labels, and those fields that can lead to an effect.
func (m *Machine) outline(o *value.Object, depth int) *value.Object {
	duplicate := m.NewObject(o.Shape)
	duplicate.Open, duplicate.Parent, duplicate.Holds = true, o.Parent, o.Holds
	duplicate.Rest, duplicate.HasRest = o.Rest, o.HasRest
	if o.Shape == value.ListShape {
		duplicate.Rest, duplicate.HasRest = value.Value{Taint: o.Holds}, true
		if len(o.Items) <= value.MaxChoices && (o.Holds != nil || IsNotable(o.Value())) {
			duplicate.Items, duplicate.Open, duplicate.Rest, duplicate.HasRest = slices.Clone(o.Items), o.Open, o.Rest, o.HasRest
		}
	}
	for _, field := range o.Slots[:min(len(o.Slots), MaxDoubtfulItems)] {
		if inner := field.Value.As(value.InstanceShape); inner != nil && depth < outlineDepth && !m.exploring() {
			m.AddSlot(&duplicate.Table, field.Name, m.outline(inner, depth+1).Value())
		} else if inner != nil || m.matters(field.Value) || field.Value.Object().IsCallable() {
			m.AddSlot(&duplicate.Table, field.Name, field.Value)
		}
	}
	return duplicate
}

// replay stands in for a call. Unless the arguments were exactly the same, only the kind of the earlier result carries over.
func (m *Machine) replay(c *Call, s *summary, o *outcome, exactly bool) value.Value {
	m.reads.addAll(&o.reads)
	if !o.plain {
		m.labelledReads++
		if s.acts {
			m.acts++
		}
	}
	if o.writes {
		m.oldestWritten = 0
	}
	if m.Throw(o.thrown); exactly && o.result.IsConstant() {
		m.Doubts-- // nothing is in doubt, so a decoder's loop goes on
	}
	result := o.result
	switch {
	case o.made && c.constructs && c.This.Object() != nil:
		for _, field := range m.outline(result.Object(), 0).Slots {
			m.SetField(c.This.Object(), field.Name, field.Value)
		}
		return value.Unknown
	case o.made:
		result = m.outline(result.Object(), 0).Value().With(result.Taint)
	case exactly && !result.IsUnknown():
	case result.Object() == nil && !IsNotable(result):
		cell := result.Cell()
		if cell != nil && cell != value.Library && cell.Holds == nil && cell.State == nil {
			cell = m.newCell()
		}
		result = m.Fresh(result.Taint).In(cell)
	default:
		result = result.With(value.Uncertain)
	}
	given := c.Taint()
	if !exactly && result.Taint.Traced() != 0 { // the witnesses of this call's labels come first
		result.Taint = given.Only(result.Taint.Traced()).Weakened(result.Taint.Traced() &^ result.Taint.Firm()).Union(result.Taint)
	}
	return result.With(given.Only(^catalog.Traced &^ (catalog.Started | catalog.Overridable)))
}
