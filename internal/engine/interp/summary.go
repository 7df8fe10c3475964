package interp

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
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
	sinks []*Effect
}

// An outcome is the result of one run.
type outcome struct {
	inputs
	result value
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
	// cheapSteps is a run that costs no more than deciding against it.
	cheapSteps = 40
	// foldPatience and actPatience are how many idle runs are borne with.
	foldPatience = 2
	actPatience  = 3
	// smallFunctionBytes is a function that is always run on constants.
	smallFunctionBytes = 400
	maxOutcomes        = 12
	maxCoarseRuns      = 8
)

func (m *machine) callClosure(c *call, f *closure) value {
	s := f.summary
	if len(m.calls) >= maxCallDepth {
		m.postponeCall(c, f)
		return m.fresh(c.taint())
	}
	if s.runs > 0 && s.cost <= cheapSteps && f.running == 0 && !m.spent() {
		return m.runAndLearn(c, f, inputs{})
	}
	in := m.inputsOf(c, f)
	alike, same := s.recall(in)
	switch {
	case f.running > 0 && !m.mayRecurse(f, in):
		m.doubts++
		return m.fresh(c.taint())
	case s.runs == 0:
	case m.spent():
		return m.callCoarsely(c, f, in, alike)
	case !f.called || alike == nil:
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

func (f *closure) isSmall() bool { return f.node.Span.End-f.node.Span.Start <= smallFunctionBytes }

// mayRecurse allows recursion that computes, or that leads to new code, as a
// bundler's require does.
func (m *machine) mayRecurse(f *closure, in inputs) bool {
	computes := m.doubts == f.enteredDoubts && in.exact != f.enteredWith
	return (in.known || in.callable) && (computes || m.discoveries != f.entered) && f.running < maxCallDepth
}

func (m *machine) postponeCall(c *call, f *closure) {
	if f.summary.runs > 0 || f.summary.coarseRuns > 0 {
		return
	}
	f.summary.coarseRuns++
	kept := *c
	kept.args, kept.keywords = slices.Clone(c.args), slices.Clone(c.keywords)
	m.postpone(m.phase, func() { m.callClosure(&kept, f) })
}

func (m *machine) runAndLearn(c *call, f *closure, in inputs) value {
	s := f.summary
	if s.runs == 0 {
		m.discoveries++
		m.grantCode(int(f.node.Span.End - f.node.Span.Start))
	}
	s.runs, f.called = s.runs+1, true
	before, steps, effects, serials := m.progress, m.steps, len(m.result.Effects), m.serials

	outerInputs := f.enteredWith
	f.enteredWith = in.exact
	result := m.runClosure(c, f)
	f.enteredWith = outerInputs

	s.cost = int32(min(m.steps-steps, 1<<30))
	s.acts = s.acts || m.acts != before.acts || m.sources != before.sources
	s.reaches = s.reaches || m.reaches != before.reaches
	if m.acts != before.acts {
		s.noteSinks(m.result.Effects[effects:], m.lastEffect)
	}
	computed := m.doubts == before.doubts && !result.isUnknown() || result.isKnownText() && result.has(catalog.Decoded|catalog.Scrambled)
	if s.idle++; computed || len(m.result.Effects) != effects || m.discoveries != before.discoveries && s.runs > 1 {
		s.idle = 0
	}
	// A connection to the peer that this caller named must not stand in for another caller's.
	connected := in.notable && result.carried().union(c.this.carried()).Labels()&catalog.Socket != 0
	if s.cost > cheapSteps && in.exact != 0 && !connected {
		kept := result
		if c.constructs && result.object() == nil {
			kept, serials = c.this, 0
		}
		s.remember(m.outcomeOf(in, kept, serials))
	}
	return result
}

func (s *summary) noteSinks(fresh []*Effect, last *Effect) {
	const lookedAt = 16
	note := func(effect *Effect) {
		if !slices.ContainsFunc(s.sinks, func(sink *Effect) bool { return sink.Operation == effect.Operation }) {
			s.sinks = append(s.sinks, effect)
		}
	}
	for _, effect := range fresh[:min(len(fresh), lookedAt)] {
		note(effect)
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
func (m *machine) outcomeOf(in inputs, result value, serial uint32) outcome {
	o := result.object()
	if o == nil || o.serial <= serial || o.shape != recordShape && o.shape != instanceShape && o.shape != listShape && o.shape != handleShape {
		return outcome{inputs: in, result: result}
	}
	return outcome{in, m.outline(o, true).value().with(result.taint), true}
}

// outline copies what matters of an object: its class, its labels, and the
// fields that lead to effects. Constants are kept only on request.
func (m *machine) outline(o *object, constants bool) *object {
	const maxFields = 24
	duplicate := m.newObject(o.shape)
	duplicate.open, duplicate.parent, duplicate.api, duplicate.holds = true, o.parent, o.api, o.holds
	duplicate.rest, duplicate.hasRest = o.rest, o.hasRest
	if o.shape == listShape || len(o.slots) > maxFields && o.holds != nil {
		duplicate.rest, duplicate.hasRest = value{taint: o.holds}, true
	} else if o.shape == handleShape && !constants {
		duplicate.rest = o.rest.derived()
	}
	for _, s := range o.slots[:min(len(o.slots), maxFields)] {
		v := s.value
		if inner := v.object(); inner == nil && (!constants || !v.isText()) || inner != nil && (inner.shape == recordShape || inner.isSequence()) {
			v = v.derived()
		}
		if !v.isUnknown() || v.taint.traced() != 0 {
			m.add(&duplicate.table, s.name, v)
		}
	}
	return duplicate
}

// replay stands in for a call. Unless the arguments were exactly the same, only
// the labels and the kind of the earlier result carry over.
func (m *machine) replay(c *call, s *summary, o *outcome, exactly bool) value {
	m.doubts++
	if s.acts {
		m.acts++
	}
	result := o.result
	switch {
	case o.made && c.constructs && c.this.object() != nil:
		for _, field := range m.outline(result.object(), exactly).slots {
			m.setField(c.this.object(), field.name, field.value)
		}
		return unknown
	case o.made:
		result = m.outline(result.object(), exactly).value().with(result.taint)
	case exactly && result.isTelling():
	case result.object() == nil || result.object().isData() && result.as(handleShape) == nil:
		result = m.fresh(result.carried())
	default:
		result = result.with(uncertain)
	}
	// The witnesses of this call's labels come first.
	given := c.taint()
	result.taint = given.only(result.taint.traced()).weakened(result.taint.traced() &^ result.taint.Firm()).union(result.taint)
	return result.with(given.only(^catalog.Traced &^ (catalog.Started | catalog.Overridable)))
}

// callCoarsely handles a call once the budget is spent. New labels still get a
// run; after that they are taken to reach every sink of the function.
func (m *machine) callCoarsely(c *call, f *closure, in inputs, alike *outcome) value {
	s := f.summary
	matters := alike == nil && in.labels != 0 || in.notable && (s.acts || in.known)
	if matters && s.coarseRuns < maxCoarseRuns {
		s.coarseRuns++
		return m.runAndLearn(c, f, in)
	}
	if !matters && alike != nil {
		return m.replay(c, s, alike, false)
	}
	m.doubts++
	taint := c.taint()
	if matters && len(s.sinks) > 0 {
		m.noteSpent()
		m.guessEffects(c, s, taint)
	}
	return m.fresh(taint)
}

func (m *machine) guessEffects(c *call, s *summary, taint *Taint) {
	for _, sink := range s.sinks {
		guess := *sink
		guess.Coarse, guess.Data = true, Operand{Taint: taint}
		if i := slices.IndexFunc(c.args, isNotable); i >= 0 && catalog.NewText(guess.Target.Text).Host == "" {
			guess.Target = m.operand(c.args[i])
		}
		m.record(guess)
	}
}

// isNotable reports whether v could be an address, a command, a path or an
// encoded text, or is a small container of one.
func isNotable(v value) bool {
	if o := v.object(); o != nil {
		const looked = 6
		notableText := func(v value) bool { return v.isText() && isNotable(v) }
		return (o.shape == listShape || o.shape == choiceShape) && slices.ContainsFunc(o.items[:min(len(o.items), looked)], notableText) ||
			o.shape == recordShape && len(o.slots) <= looked && slices.ContainsFunc(o.slots, func(s slot) bool { return notableText(s.value) })
	}
	const shortest, encoded = 6, 16
	text := v.text()
	if len(text) < shortest {
		return false
	}
	head := text[:min(len(text), 256)]
	return v.has(catalog.Decoded|catalog.Scrambled) || strings.ContainsAny(head, `/\|`) || strings.Contains(head, " -") ||
		len(text) >= encoded && !strings.ContainsAny(head, " _") || strings.Count(head, ".") >= 2 && !strings.Contains(head, " ")
}

// textSeed differs between processes, which is harmless: hashes are only
// compared, and a collision is too unlikely to be seen.
var textSeed = maphash.MakeSeed()

func (m *machine) inputsOf(c *call, f *closure) inputs {
	in := inputs{labelled: 1, exact: uint64(f.self.serial), known: !c.hasMore}
	if f.summary.acts {
		in.exact += uint64(m.spreads) << 32
	}
	if this := c.this.object(); this != nil && this.shape != moduleShape && (c.bound || f.home != nil) {
		in.mixLabels(c.this, 0)
		if !c.constructs {
			in.mix(uint64(this.serial))
		}
	}
	for i, arg := range c.args {
		in.add(arg, i+1)
	}
	for i := range c.keywords {
		in.add(c.keywords[i].value, len(c.keywords[i].name)+len(c.args))
	}
	in.mixLabels(c.more, -1)
	in.exact = in.exact ^ in.labelled | 1
	return in
}

func (in *inputs) mix(part uint64) { in.exact = (in.exact ^ part) * 0x9E3779B97F4A7C15 }

func (in *inputs) mixLabels(v value, position int) {
	if taint := v.carried(); taint.traced() != 0 {
		in.labels |= taint.traced()
		in.labelled = (in.labelled ^ uint64(taint.traced()) ^ uint64(taint.Firm()&catalog.Traced)<<28 ^ uint64(position)<<56) * 0x9E3779B97F4A7C15
	}
}

func (in *inputs) add(v value, position int) {
	const hashedBytes = 512
	in.mixLabels(v, position)
	in.notable = in.notable || isNotable(v)
	switch o := v.object(); {
	case v.isText():
		in.mix(maphash.String(textSeed, v.text()[:min(len(v.text()), hashedBytes)]) + uint64(len(v.text())))
		in.known = in.known && v.kind != partialKind
	case o != nil:
		if in.mix(uint64(o.serial)); o.shape == apiShape {
			in.labelled = (in.labelled ^ uint64(o.serial)) * 0x9E3779B97F4A7C15
		}
		in.callable = in.callable || o.shape == apiShape || o.shape == handleShape ||
			o.shape == functionShape && !o.closure.called || o.shape == boundShape
		in.known = in.known && !o.open && (o.isSequence() || o.shape == recordShape)
	case v.isUnknown():
		in.known = false
		in.mix(uint64(position))
	default:
		in.mix(v.bits + uint64(v.kind))
	}
}
