package interp

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/value"
)

// A function is run at a call site whenever that could tell something new: for
// new labels, for a constant that it may decode, for an address that it may
// fetch. At other call sites the outcome of a like call stands in for it, so
// one caller's labels never reach another.

// A summary is what is known of a function from its runs so far.
type summary struct {
	runs int32
	// cost is the steps of the last run.
	cost int32
	// idle counts the runs in a row that told nothing new.
	idle       int32
	coarseRuns int32
	// acts says that the function has effects or reads a source.
	acts bool
	// reaches says that it called something, or stored a value in an object.
	reaches  bool
	explored bool
	outcomes []outcome
	// sinks are its effects, one of each operation, for the coarse pass.
	sinks []*effect.Effect
}

// An outcome is the result of one run.
type outcome struct {
	inputs
	result value.Value
	// made says that the result is an object made in the run, of which each
	// caller needs a copy.
	made bool
}

// inputs describe the arguments of a call.
type inputs struct {
	// labelled is a hash of their labels and APIs, and exact of their constants too.
	labelled, exact uint64
	labels          catalog.Labels
	// known says that all are constants or containers, and notable that one
	// looks like an address, a command, a path or an encoded text.
	known, notable bool
	// callable says that one is a function or an API.
	callable bool
}

const (
	// CheapSteps is a run that costs no more than deciding against it.
	CheapSteps = 40
	// foldPatience and actPatience are how many idle runs are borne with.
	foldPatience = 2
	actPatience  = 3
	// smallFunctionBytes is a function that is always run on constants.
	smallFunctionBytes = 400
	maxOutcomes        = 12
	maxCoarseRuns      = 8
)

func (m *Machine) callClosure(c *Call, f *closure) value.Value {
	s := f.summary
	if len(m.Calls) >= MaxCallDepth {
		m.postponeCall(c, f)
		return m.Fresh(c.Taint())
	}
	if s.runs > 0 && s.cost <= CheapSteps && f.running == 0 && !m.Spent() {
		return m.runAndLearn(c, f, inputs{})
	}
	in := m.inputsOf(c, f)
	alike, same := s.recall(in)
	switch {
	case f.running > 0 && !m.mayRecurse(f, in):
		m.Doubts++
		return m.Fresh(c.Taint())
	case s.runs == 0:
	case m.Spent():
		return m.callCoarsely(c, f, in, alike)
	case !f.Called || alike == nil:
	case in.known && s.idle < foldPatience:
	case f.isSmall() && (in.callable || in.known && s.idle < maxOutcomes*foldPatience):
	case same != nil:
		return m.replay(c, s, same, true)
	case in.notable && (s.acts || in.known && s.idle < maxOutcomes*foldPatience):
	case (s.acts || in.callable || in.labels != 0) && s.idle < actPatience:
	default:
		return m.replay(c, s, alike, false)
	}
	return m.runAndLearn(c, f, in)
}

func (f *closure) isSmall() bool { return f.Node.Span.End-f.Node.Span.Start <= smallFunctionBytes }

// mayRecurse allows recursion that computes, or that leads to new code, as a
// bundler's require does.
func (m *Machine) mayRecurse(f *closure, in inputs) bool {
	computes := m.Doubts == f.enteredDoubts && in.exact != f.enteredWith
	return (in.known || in.callable) && (computes || m.discoveries != f.entered) && f.running < MaxCallDepth
}

func (m *Machine) postponeCall(c *Call, f *closure) {
	if f.summary.runs > 0 || f.summary.coarseRuns > 0 {
		return
	}
	f.summary.coarseRuns++
	kept := *c
	kept.Args, kept.Keywords = slices.Clone(c.Args), slices.Clone(c.Keywords)
	m.postpone(m.Phase, func() { m.callClosure(&kept, f) })
}

func (m *Machine) runAndLearn(c *Call, f *closure, in inputs) value.Value {
	s := f.summary
	if s.runs == 0 {
		m.discoveries++
		m.grantCode(int(f.Node.Span.End - f.Node.Span.Start))
	}
	s.runs, f.Called = s.runs+1, true
	before, steps, effects, serials := m.progress, m.steps, len(m.Result.Effects), m.serials

	outerInputs := f.enteredWith
	f.enteredWith = in.exact
	result := m.runClosure(c, f)
	f.enteredWith = outerInputs

	s.cost = int32(min(m.steps-steps, 1<<30))
	s.acts = s.acts || m.acts != before.acts || m.Sources != before.Sources
	s.reaches = s.reaches || m.reaches != before.reaches
	if m.acts != before.acts {
		s.noteSinks(m.Result.Effects[effects:], m.lastEffect)
	}
	computed := m.Doubts == before.Doubts && !result.IsUnknown() || result.IsKnownText() && result.Has(catalog.Decoded|catalog.Scrambled)
	if s.idle++; computed || len(m.Result.Effects) != effects || m.discoveries != before.discoveries && s.runs > 1 {
		s.idle = 0
	}
	// A connection to the peer that this caller named must not stand in for another caller's.
	connected := in.notable && result.Carried().Union(c.This.Carried()).Labels()&catalog.Socket != 0
	if s.cost > CheapSteps && in.exact != 0 && !connected {
		kept := result
		if c.constructs && result.Object() == nil {
			kept, serials = c.This, 0
		}
		s.remember(m.outcomeOf(in, kept, serials))
	}
	return result
}

func (s *summary) noteSinks(fresh []*effect.Effect, last *effect.Effect) {
	const lookedAt = 16
	note := func(e *effect.Effect) {
		if !slices.ContainsFunc(s.sinks, func(sink *effect.Effect) bool { return sink.Operation == e.Operation }) {
			s.sinks = append(s.sinks, e)
		}
	}
	for _, e := range fresh[:min(len(fresh), lookedAt)] {
		note(e)
	}
	if last != nil {
		note(last)
	}
}

func (s *summary) recall(in inputs) (alike, same *outcome) {
	for i := range s.outcomes {
		if o := &s.outcomes[i]; o.labelled == in.labelled {
			if alike = o; o.exact == in.exact {
				return o, o
			}
		}
	}
	return alike, nil
}

// remember keeps an outcome. A full summary gives up one with the same labels if it can.
func (s *summary) remember(o outcome) {
	alike, same := s.recall(o.inputs)
	switch {
	case same != nil:
		*same = o
	case len(s.outcomes) < maxOutcomes:
		s.outcomes = append(s.outcomes, o)
	case alike != nil:
		*alike = o
	default:
		s.outcomes[int(s.runs)%maxOutcomes] = o
	}
}

// outcomeOf records a result before the caller can change it. Objects with a
// serial above the one given were made in the run.
func (m *Machine) outcomeOf(in inputs, result value.Value, serial uint32) outcome {
	o := result.Object()
	if o == nil || o.Serial <= serial || o.Shape != value.RecordShape && o.Shape != value.InstanceShape && o.Shape != value.ListShape && o.Shape != value.HandleShape {
		return outcome{inputs: in, result: result}
	}
	return outcome{in, m.outline(o, true).Value().With(result.Taint), true}
}

// outline copies what matters of an object: its class, its labels, and the
// fields that lead to effects. Constants are kept only on request.
func (m *Machine) outline(o *value.Object, constants bool) *value.Object {
	const maxFields = 24
	duplicate := m.NewObject(o.Shape)
	duplicate.Open, duplicate.Parent, duplicate.API, duplicate.Holds = true, o.Parent, o.API, o.Holds
	duplicate.Rest, duplicate.HasRest = o.Rest, o.HasRest
	if o.Shape == value.ListShape || len(o.Slots) > maxFields && o.Holds != nil {
		duplicate.Rest, duplicate.HasRest = value.Value{Taint: o.Holds}, true
	} else if o.Shape == value.HandleShape && !constants {
		duplicate.Rest = o.Rest.Derived()
	}
	for _, s := range o.Slots[:min(len(o.Slots), maxFields)] {
		v := s.Value
		if inner := v.Object(); inner == nil && (!constants || !v.IsText()) || inner != nil && (inner.Shape == value.RecordShape || inner.IsSequence()) {
			v = v.Derived()
		}
		if !v.IsUnknown() || v.Taint.Traced() != 0 {
			m.AddSlot(&duplicate.Table, s.Name, v)
		}
	}
	return duplicate
}

// replay stands in for a call. Unless the arguments were exactly the same, only
// the labels and the kind of the earlier result carry over.
func (m *Machine) replay(c *Call, s *summary, o *outcome, exactly bool) value.Value {
	m.Doubts++
	if s.acts {
		m.acts++
	}
	result := o.result
	switch {
	case o.made && c.constructs && c.This.Object() != nil:
		for _, field := range m.outline(result.Object(), exactly).Slots {
			m.SetField(c.This.Object(), field.Name, field.Value)
		}
		return value.Unknown
	case o.made:
		result = m.outline(result.Object(), exactly).Value().With(result.Taint)
	case exactly && result.IsSpecific():
	case result.Object() == nil || result.Object().IsData() && result.As(value.HandleShape) == nil:
		result = m.Fresh(result.Carried())
	default:
		result = result.With(value.Uncertain)
	}
	// The witnesses of this call's labels come first.
	given := c.Taint()
	result.Taint = given.Only(result.Taint.Traced()).Weakened(result.Taint.Traced() &^ result.Taint.Firm()).Union(result.Taint)
	return result.With(given.Only(^catalog.Traced &^ (catalog.Started | catalog.Overridable)))
}

// callCoarsely handles a call once the budget is spent. New labels still get a
// run; after that they are taken to reach every sink of the function.
func (m *Machine) callCoarsely(c *Call, f *closure, in inputs, alike *outcome) value.Value {
	s := f.summary
	matters := alike == nil && in.labels != 0 || in.notable && (s.acts || in.known)
	if matters && s.coarseRuns < maxCoarseRuns {
		s.coarseRuns++
		return m.runAndLearn(c, f, in)
	}
	if !matters && alike != nil {
		return m.replay(c, s, alike, false)
	}
	m.Doubts++
	taint := c.Taint()
	if matters && len(s.sinks) > 0 {
		m.noteSpent()
		m.guessEffects(c, s, taint)
	}
	return m.Fresh(taint)
}

func (m *Machine) guessEffects(c *Call, s *summary, taint *effect.Taint) {
	for _, sink := range s.sinks {
		guess := *sink
		guess.Coarse, guess.Data = true, effect.Operand{Taint: taint}
		if i := slices.IndexFunc(c.Args, IsNotable); i >= 0 && catalog.NewText(guess.Target.Text).Host == "" {
			guess.Target = m.Operand(c.Args[i])
		}
		m.Record(guess)
	}
}

// IsNotable reports whether v could be an address, a command, a path or an
// encoded text, or is a small container of one.
func IsNotable(v value.Value) bool {
	if o := v.Object(); o != nil {
		const looked = 6
		notableText := func(v value.Value) bool { return v.IsText() && IsNotable(v) }
		return (o.Shape == value.ListShape || o.Shape == value.ChoiceShape) && slices.ContainsFunc(o.Items[:min(len(o.Items), looked)], notableText) ||
			o.Shape == value.RecordShape && len(o.Slots) <= looked && slices.ContainsFunc(o.Slots, func(s value.Slot) bool { return notableText(s.Value) })
	}
	const shortest, encoded = 6, 16
	text := v.Text()
	if len(text) < shortest {
		return false
	}
	head := text[:min(len(text), 256)]
	return v.Has(catalog.Decoded|catalog.Scrambled) || strings.ContainsAny(head, `/\|`) || strings.Contains(head, " -") ||
		len(text) >= encoded && !strings.ContainsAny(head, " _") || strings.Count(head, ".") >= 2 && !strings.Contains(head, " ")
}

func (m *Machine) inputsOf(c *Call, f *closure) inputs {
	in := inputs{labelled: 1, exact: uint64(f.self.Serial), known: !c.HasMore}
	if f.summary.acts {
		in.exact += uint64(m.Spreads) << 32
	}
	if this := c.This.Object(); this != nil && this.Shape != value.ModuleShape && (c.bound || f.home != nil) {
		in.mixLabels(c.This, 0)
		if !c.constructs {
			in.mix(uint64(this.Serial))
		}
	}
	for i, arg := range c.Args {
		in.add(arg, i+1)
	}
	for i := range c.Keywords {
		in.add(c.Keywords[i].Value, len(c.Keywords[i].Name)+len(c.Args))
	}
	in.mixLabels(c.More, -1)
	in.exact = in.exact ^ in.labelled | 1
	return in
}

func (in *inputs) mix(part uint64) { in.exact = (in.exact ^ part) * 0x9E3779B97F4A7C15 }

func (in *inputs) mixLabels(v value.Value, position int) {
	if taint := v.Carried(); taint.Traced() != 0 {
		in.labels |= taint.Traced()
		in.labelled = (in.labelled ^ uint64(taint.Traced()) ^ uint64(taint.Firm()&catalog.Traced)<<28 ^ uint64(position)<<56) * 0x9E3779B97F4A7C15
	}
}

func (in *inputs) add(v value.Value, position int) {
	const hashedBytes = 512
	in.mixLabels(v, position)
	in.notable = in.notable || IsNotable(v)
	switch o := v.Object(); {
	case v.IsText():
		in.mix(maphash.String(inputSeed, v.Text()[:min(len(v.Text()), hashedBytes)]) + uint64(len(v.Text())))
		in.known = in.known && v.Kind != value.PartialKind
	case o != nil:
		if in.mix(uint64(o.Serial)); o.Shape == value.APIShape {
			in.labelled = (in.labelled ^ uint64(o.Serial)) * 0x9E3779B97F4A7C15
		}
		in.callable = in.callable || o.Shape == value.APIShape || o.Shape == value.HandleShape ||
			o.Shape == value.FunctionShape && !ClosureOf(o).Called || o.Shape == value.BoundShape
		in.known = in.known && !o.Open && (o.IsSequence() || o.Shape == value.RecordShape)
	case v.IsUnknown():
		in.known = false
		in.mix(uint64(position))
	default:
		in.mix(v.Bits + uint64(v.Kind))
	}
}

// inputSeed differs between processes, which is harmless: hashes are only
// compared, and a collision is too unlikely to be seen.
var inputSeed = maphash.MakeSeed()
