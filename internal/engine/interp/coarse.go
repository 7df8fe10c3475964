package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

const (
	maxCoarseRuns = 8
	// fundedDeepCalls is how many calls that lie too deep get the steps of an entry point.
	fundedDeepCalls = 64
	secrets         = catalog.EnvAll | catalog.SecretFile | catalog.SecretStore
)

// passThrough stands for a call that is not run. The result may hold the arguments, and whatever earlier results did.
func (m *Machine) passThrough(c *Call, f *closure) value.Value {
	m.Doubts++
	return m.Fresh(c.Taint().Union(f.summary.gives.Only(catalog.Network | catalog.Decoded).Weakened(catalog.Traced)))
}

// postponeCall runs a call that lies too deep from a shallow stack, later.
func (m *Machine) postponeCall(c *Call, f *closure) {
	s, labels := f.summary, c.Taint().Traced()
	if m.deepCalls >= fundedDeepCalls { // a compiler has no end of them
		labels &= secrets
	}
	if s.coarseRuns >= maxCoarseRuns || s.runs+s.coarseRuns > 0 && labels == 0 {
		return
	}
	s.coarseRuns++
	m.deepCalls++
	funded := m.deepCalls <= fundedDeepCalls
	kept := *c
	kept.Args, kept.Keywords = slices.Clone(c.Args), slices.Clone(c.Keywords)
	m.postpone(func() {
		if !funded {
			m.renew(CheapSteps) // new code brings its own
		}
		m.callClosure(&kept, f)
	})
}

// callCoarsely handles a call once the budget is spent. One that could matter still gets
// a few runs; after that its labels are taken to reach every sink of the function.
func (m *Machine) callCoarsely(c *Call, f *closure, in inputs) value.Value {
	s := f.summary
	isNew := !slices.Contains(s.shapes, in.shape)
	matters := in.labels != 0 || in.notable && (s.acts || in.known)
	affordable := s.coarseRuns < maxCoarseRuns && (!m.isThrifty() || s.coarseRuns == 0 || in.labels&secrets != 0)
	if isNew && (matters || s.acts && !m.exploring()) && affordable {
		s.coarseRuns++
		return m.runAndLearn(c, f, in)
	}
	if m.handedOn != nil && !m.exploring() {
		m.noteSpent()
	}
	if len(s.sinks) > 0 && (matters && isNew || !m.exploring()) {
		if m.noteSpent(); matters && isNew {
			m.guessEffects(c, s, c.Taint())
		}
	}
	return m.passThrough(c, f).With(s.gives.Weakened(catalog.Traced))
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

// noteUnderWay is told of what is stored, or passed to one of the package's functions.
func (m *Machine) noteUnderWay(taint *effect.Taint) {
	if firm := taint.Firm() & secrets; firm != 0 {
		m.handedOn = m.handedOn.Union(taint.Only(firm))
		m.unsettleFor(taint.Origin(firm))
	}
}

// guessWhereSecretsWent ends a run that nobody asked for and that was cut short. A secret that was
// under way then, as in a scheduler, may have reached anything that the run uploaded.
func (m *Machine) guessWhereSecretsWent(effects []*effect.Effect) {
	if m.handedOn == nil || m.Trigger != report.Unasked {
		return
	}
	for _, e := range effects {
		if e.Operation == catalog.NetSend && m.handedOn.Adds(e.Data.Taint) && e.Has(effect.Uploads) {
			guess := *e
			guess.Coarse, guess.Data = true, effect.Operand{Taint: m.handedOn.Weakened(secrets)}
			m.Calls = append(m.Calls[:0], e.Calls...)
			m.Record(guess)
		}
	}
}
