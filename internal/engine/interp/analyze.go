package interp

import (
	"context"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// A task is code that waits for its phase.
type task struct {
	phase report.Phase
	run   func()
}

// Analyze runs a package's entry points, and then every function that they did
// not reach. Phases run in order, so each effect gets the earliest that applies.
// If exhaustive, it also takes the functions that were reached, and called and stored nothing.
func (s *Setup) Analyze(ctx context.Context, loader Loader, entries []program.Entry, declarations []program.Declaration, exhaustive bool) (result effect.Result) {
	m := &Machine{Setup: s, ctx: ctx, Loader: loader, exhaustive: exhaustive, states: make([]any, stateCount), known: known{
		modules: map[string]*Module{}, apis: map[*catalog.API]*value.Object{},
		examples: map[*value.Object]value.Value{}, holes: map[uint64]hole{}, recorded: map[effectKey]*effect.Effect{}, layerRuns: map[layerKey]int{},
	}}
	defer func() {
		m.recoverInterruption(recover())
		m.heap.release()
		result = m.Result
	}()
	for _, declaration := range declarations {
		m.declare(declaration)
	}
	for _, phase := range report.Phases() {
		m.Phase = phase
		for _, entry := range entries {
			if entry.Phase == phase {
				m.start(entry.File, entrySteps, func() { m.enter(entry) })
			}
		}
		m.finishPhase()
	}
	m.Detector.Finish(m)
	return m.Result
}

// start runs code from a clean slate, with a budget of its own.
func (m *Machine) start(file string, steps int, code func()) {
	m.Run++
	m.Frame, m.Calls, m.flow, m.guard = &Frame{}, m.Calls[:0], flow{}, nil
	m.renew(steps)
	code()
	if len(m.Frame.callbacks) > 0 {
		m.runQueuedCallbacks()
	}
	if m.ranOut {
		m.AddGap(report.Budget, false, file, "Some of this code took too many steps to follow exactly, and was judged by a coarser pass.")
	}
}

func (m *Machine) finishPhase() {
	explored := 0
	// Unknown arguments spoil the cache of a decoder, so those that have run and seem pure go last.
	var last []*closure
	for {
		if i := slices.IndexFunc(m.postponed, func(t task) bool { return !m.Phase.Before(t.phase) }); i >= 0 {
			next := m.postponed[i]
			m.postponed = slices.Delete(m.postponed, i, i+1)
			next.run()
		} else if !m.Phase.Unasked() && explored < len(m.functions) {
			if f := m.functions[explored]; f.summary.runs > 0 && !f.summary.acts {
				last = append(last, f)
			} else {
				m.explore(f)
			}
			explored++
		} else if len(last) > 0 {
			m.explore(last[0])
			last = last[1:]
		} else {
			break
		}
	}
	m.functions = m.functions[explored:]
}

// postpone runs code later, in the unit and scope that are current now.
func (m *Machine) postpone(phase report.Phase, code func()) {
	unit, scope, calls := m.Unit, m.Scope.capture(), m.callsKept()
	m.postponed = append(m.postponed, task{phase, func() {
		m.start(unit.File, entrySteps, func() {
			m.Unit, m.Scope, m.Calls = unit, scope, append(m.Calls, calls...)
			code()
			m.finishCode()
		})
	}})
}
