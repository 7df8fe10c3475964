package interp

import (
	"context"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// A stage is a phase and a trigger. Stages run in order, so that each effect gets the earliest that applies.
type stage struct {
	phase   report.Phase
	trigger report.Trigger
}

var stages = []stage{
	{report.Install, report.Unasked}, {report.Startup, report.Unasked}, {report.Import, report.Unasked},
	{report.Call, report.Launch}, {report.Call, report.Request}, {report.Call, report.API}, {report.Unreached, report.API},
}

func stageOf(entry program.Entry) stage {
	switch {
	case entry.Phase.Unasked():
		return stage{entry.Phase, report.Unasked}
	case entry.Launch && entry.Phase == report.Call:
		return stage{entry.Phase, report.Launch}
	}
	return stage{entry.Phase, report.API}
}

// A task is code that waits for its stage, of which it has the position.
type task struct {
	stage int
	run   func()
}

// Analyze runs a package's entry points, and then every function that they did
// not reach. If exhaustive, it also takes the functions that have run with no effect and no source, and settles none.
func (s *Setup) Analyze(ctx context.Context, loader Loader, entries []program.Entry, declarations []program.Declaration, exhaustive bool) (result effect.Result) {
	m := &Machine{Setup: s, ctx: ctx, Loader: loader, exhaustive: exhaustive, states: make([]any, stateCount), known: known{
		commands: map[string]bool{}, modules: map[string]*Module{}, apis: map[*catalog.API]*value.Object{},
		examples: map[*value.Object]value.Value{}, holes: map[uint64]hole{}, recorded: map[effectKey]*effect.Effect{}, layerRuns: map[layerKey]int{},
		layerTrees: map[layerText]*ir.Tree{},
	}}
	m.storedSecrets, m.makers = map[effect.Site]bool{}, map[*effect.Origin]*Module{}
	defer func() {
		m.recoverInterruption(recover())
		m.heap.release()
		result = m.Result
	}()
	if s.TakesNotes {
		m.Result.Notes.Texts = map[effect.Site]string{}
		defer m.noteFunctions()
	}
	for _, declaration := range declarations {
		m.declare(declaration)
	}
	for _, entry := range entries {
		if entry.Launch {
			m.commands[entry.File] = true
		}
	}
	for i, current := range stages {
		m.Phase, m.Trigger = current.phase, current.trigger
		for _, entry := range entries {
			if stageOf(entry) == current {
				m.start(entry.File, entrySteps, func() { m.enter(entry) })
			}
		}
		m.finishStage(i)
	}
	m.Detector.Finish(m)
	m.traceRequests()
	return m.Result
}

// start runs code from a clean slate, with a budget of its own.
func (m *Machine) start(file string, steps int, code func()) {
	m.Run++
	m.clock++
	m.runStart = m.clock
	m.Frame, m.Calls, m.flow, m.guard, m.thrown = m.newFrame(), m.Calls[:0], flow{}, nil, value.Undefined
	m.renew(steps)
	effects := len(m.Result.Effects)
	code()
	if len(m.Frame.callbacks) > 0 {
		m.runQueuedCallbacks()
	}
	if m.ranOut || m.skippedStores {
		m.guessWhereSecretsWent(m.Result.Effects[effects:])
		m.AddGap(report.Budget, false, file, "Some of this code took too many steps to follow exactly, and was judged by a coarser pass.")
	}
	m.spareFrames = append(m.spareFrames, m.Frame)
}

func (m *Machine) finishStage(current int) {
	explored := 0
	// Unknown arguments spoil the cache of a decoder, so those that have run and seem pure go last.
	var last []*closure
	for {
		if i := slices.IndexFunc(m.postponed, func(t task) bool { return t.stage <= current }); i >= 0 {
			next := m.postponed[i]
			m.postponed = slices.Delete(m.postponed, i, i+1)
			next.run()
		} else if m.Trigger == report.API && explored < len(m.functions) {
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

// postpone runs code later in this stage, in the unit and scope that are current now.
func (m *Machine) postpone(code func()) { m.postponeTo(stage{m.Phase, m.Trigger}, m.callsKept(), code) }

// postponeTo is postpone for a later stage, whose trace starts with calls.
func (m *Machine) postponeTo(later stage, calls []effect.Step, code func()) {
	unit, scope := m.Unit, m.Scope.capture()
	m.postponed = append(m.postponed, task{slices.Index(stages, later), func() {
		steps := entrySteps
		if m.exploring() {
			steps = 4 * functionSteps
		}
		m.start(unit.File, steps, func() {
			m.Unit, m.Scope, m.Calls = unit, scope, append(m.Calls, calls...)
			code()
			m.finishCode()
		})
	}})
}
