// Package interp is the abstract interpreter: it works out what a package's
// code would do, in any language that lowers to the IR, without running it.
// It has no access to the host. docs/architecture.md explains the design.
package interp

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/codec"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

// A Loader gives the interpreter the package's files and the front ends.
type Loader interface {
	// Resolve finds an import, as program.Resolver does for that language.
	Resolve(language ir.Language, from, name string) (file string, found bool)
	// LowerFile returns nil if the file cannot be read; the loader keeps the gap.
	LowerFile(language ir.Language, file string) *ir.Tree
	// LowerText lowers code that the package builds as it runs.
	LowerText(language ir.Language, text string) *ir.Tree
	// Stat reports whether the package has a file, and whether that is native code.
	Stat(file string) (found, native bool)
	// Read returns the content of a file, if it can be held in memory.
	Read(file string) (content string, ok bool)
}

// A Result is all that the interpreter found, in a repeatable order.
type Result struct {
	Effects []*Effect
	// Layers are the texts that were decoded and run.
	Layers []*Unit
	Gaps   []report.Gap
}

// A machine holds the state of one analysis.
type machine struct {
	ctx        context.Context
	loader     Loader
	result     Result
	exhaustive bool

	// Where the interpreter is.
	phase report.Phase
	run   int
	unit  *Unit
	scope *scope
	frame *frame
	calls []Step
	flow  flow
	guard *Taint
	// context holds the traits of a command that its parts inherit, and input
	// what is piped into it.
	context []Trait
	input   value
	// endless counts the enclosing loops that have no known end.
	endless int
	nesting int
	hook    *hook

	// Branches; see branch.go.
	// passStart is the clock at the start of the innermost doubtful pass of a loop.
	clock, branch, deadSince, passStart uint32
	trail, merging                      []change

	progress
	budget

	// What has been met so far.
	modules       map[string]*module
	summaries     []*summary
	functions     []*closure
	postponed     []task
	apis          map[*catalog.API]*object
	globalObjects [dialectCount]*object
	environment   *object
	files         map[string]*writtenFile
	holes         map[uint64]hole
	recorded      map[effectKey]*Effect
	layerRuns     map[layerKey]int
	parameters    map[string]catalog.Labels
	jsonFiles     map[string]value
	patterns      map[string]*regexp.Regexp
	searchPath    []string
	search        sourceSearch
	random        *codec.Twister
	units         []*Unit
	examples      map[*object]value
	identities    uint64
	serials       uint32
	visit         uint32
	// longestLength is the most that code has asked the length of.
	longestLength int
	lastEffect    *Effect
	lastRead      packageFile
	// readsEnvironment is the last phase for which that was reported.
	readsEnvironment report.Phase

	// Memory that is used again.
	heap        heap
	spareScopes []*scope
	spareCalls  []*call
	spareFrames []*frame
	growing     strings.Builder
	runes       runeCache
	lastSplit   split
}

// progress counts events. Comparing counts before and after a piece of code
// tells what kind of code it is.
type progress struct {
	// doubts are steps that depend on something unknown; code without any is
	// plain computation.
	doubts int
	// exits are doubtful ways out of a loop.
	exits int
	// acts are effects, and sources reads of labelled data.
	acts, sources int
	// discoveries are functions and modules run for the first time.
	discoveries int
	// reaches are calls, and stores in objects.
	reaches int
	// dispatches are switches on a known value.
	dispatches int
	// gains are stores of new labels, and spreads those that outlive a call.
	gains, spreads int
}

// A task is code that waits for its phase.
type task struct {
	phase report.Phase
	run   func()
}

// Analyze runs a package's entry points, and then every function that they did
// not reach. Phases run in order, so each effect gets the earliest that applies.
// If exhaustive, it also takes the functions that were reached, and called and stored nothing.
func Analyze(ctx context.Context, loader Loader, entries []program.Entry, declarations []program.Declaration, exhaustive bool) (result Result) {
	m := &machine{
		ctx: ctx, loader: loader, exhaustive: exhaustive,
		modules: map[string]*module{}, apis: map[*catalog.API]*object{},
		files: map[string]*writtenFile{}, holes: map[uint64]hole{}, recorded: map[effectKey]*Effect{},
		layerRuns: map[layerKey]int{}, parameters: map[string]catalog.Labels{},
		jsonFiles: map[string]value{}, patterns: map[string]*regexp.Regexp{}, examples: map[*object]value{},
	}
	defer func() {
		m.recoverInterruption(recover())
		m.heap.release()
		result = m.result
	}()
	for _, declaration := range declarations {
		m.declare(declaration)
	}
	for _, phase := range report.Phases() {
		m.phase = phase
		for _, entry := range entries {
			if entry.Phase == phase {
				m.start(entry.File, entrySteps, func() { m.enter(entry) })
			}
		}
		m.finishPhase()
	}
	m.noteObfuscation()
	return m.result
}

// start runs code from a clean slate, with a budget of its own.
func (m *machine) start(file string, steps int, code func()) {
	m.run++
	m.frame, m.calls, m.flow, m.guard = &frame{}, m.calls[:0], flow{}, nil
	m.renew(steps)
	code()
	if len(m.frame.callbacks) > 0 {
		m.runQueuedCallbacks()
	}
	if m.ranOut {
		m.addGap(report.Budget, false, file, "Some of this code took too many steps to follow exactly, and was judged by a coarser pass.")
	}
}

func (m *machine) finishPhase() {
	explored := 0
	// Unknown arguments spoil the cache of a decoder, so those that have run and seem pure go last.
	var last []*closure
	for {
		if i := slices.IndexFunc(m.postponed, func(t task) bool { return !m.phase.Before(t.phase) }); i >= 0 {
			next := m.postponed[i]
			m.postponed = slices.Delete(m.postponed, i, i+1)
			next.run()
		} else if !m.phase.Unasked() && explored < len(m.functions) {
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
func (m *machine) postpone(phase report.Phase, code func()) {
	unit, scope, calls := m.unit, m.scope.capture(), m.callsKept()
	m.postponed = append(m.postponed, task{phase, func() {
		m.start(unit.File, entrySteps, func() {
			m.unit, m.scope, m.calls = unit, scope, append(m.calls, calls...)
			code()
			m.finishCode()
		})
	}})
}

func (m *machine) enter(entry program.Entry) {
	if entry.Code == "" && entry.Module == "" {
		m.calls = append(m.calls, Step{Site: Site{Unit: &Unit{File: entry.File}}, Verb: entry.Trigger})
		loaded := m.load(entry.Language, entry.File, entry.Main)
		if entry.Hooks && loaded != nil {
			m.unit, m.scope = loaded.unit, loaded.scope
			m.callHooks(loaded.object)
		}
		return
	}
	source, _ := m.loader.Read(entry.File)
	m.unit = m.newUnit(entry.Language, entry.File, source)
	m.scope = m.newModule(m.unit, true).scope
	c := &call{node: &ir.Node{Span: entry.Span}}
	m.calls = append(m.calls, Step{Site: m.site(c.node), Verb: entry.Trigger})
	if entry.Code != "" {
		m.runText(c, entry.Language, str(entry.Code), m.scope)
		return
	}
	target := m.importModule(c.node, entry.Module)
	if entry.Function != "" {
		for name := range strings.SplitSeq(entry.Function, ".") {
			target = m.member(c.node, target, name)
		}
	}
	switch o := target.object(); {
	case o != nil && entry.Hooks:
		m.callHooks(o)
	case o != nil && entry.Function != "":
		m.callWithUnknowns(c.node, target, nil)
	}
}

// callHooks calls all that a module or class defines, as a build tool may.
func (m *machine) callHooks(o *object) {
	if o.shape == classShape {
		m.driveClass(o)
		return
	}
	for _, s := range slices.Clone(o.slots) {
		if class := s.value.as(classShape); class != nil {
			m.driveClass(class)
		} else if f := s.value.as(functionShape); f != nil {
			m.runUncalled(f.closure)
		}
	}
}

func (m *machine) declare(d program.Declaration) {
	source, _ := m.loader.Read(d.File)
	m.result.Effects = append(m.result.Effects, &Effect{
		Operation: catalog.Operation(d.Operation), Phase: report.Install,
		Site: Site{&Unit{File: d.File, Source: source}, d.Span}, Target: Operand{Text: d.Target},
	})
}

// maxGapsOfACause keeps a report short. Blocking gaps are counted apart.
const maxGapsOfACause = 20

func (m *machine) addGap(cause report.Cause, blocking bool, file, detail string) {
	gap := report.Gap{Cause: cause, Blocking: blocking, File: file, Detail: detail}
	alike := 0
	for _, other := range m.result.Gaps {
		if other == gap {
			return
		}
		if other.Cause == cause && other.Blocking == blocking {
			alike++
		}
	}
	if alike < maxGapsOfACause {
		m.result.Gaps = append(m.result.Gaps, gap)
	}
}
