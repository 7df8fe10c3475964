// Package interp is the abstract interpreter: it works out what code in the IR
// would do, without running it. It has no access to the host, and is told of
// languages, APIs and threats through a Setup. docs/architecture.md explains the design.
package interp

import (
	"context"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// A Machine holds the state of one analysis.
type Machine struct {
	*Setup
	ctx        context.Context
	Loader     Loader
	Result     effect.Result
	exhaustive bool

	position
	branches
	progress
	budget
	watch
	settling
	strays
	known
	spares
	requests

	// OnStore, if set, sees each value that is put in a container or a text.
	OnStore func(value.Value)
	// states holds what other packages keep, each a pointer to the type of its State.
	states []any
}

// A position is where the interpreter is.
type position struct {
	Phase   report.Phase
	Trigger report.Trigger
	Run     int
	Unit    *Unit
	Scope   *scope
	Frame   *Frame
	Calls   []effect.Step
	flow    flow
	// thrown is what may have been thrown, and not yet caught. It is undefined if nothing was.
	thrown value.Value
	// guard comes from the conditions on the way here.
	guard *effect.Taint
	// Context holds the traits of a command that its parts inherit.
	Context []effect.Trait
	// Endless counts the enclosing loops that have no known end.
	Endless int
	Nesting int
	// revealing counts the objects that are being turned to text, one within another.
	revealing int
}

// known is what has been met so far.
type known struct {
	modules map[string]*Module
	// Units holds the files, and the layers that are long or hidden.
	Units      []*Unit
	summaries  []*summary
	functions  []*closure
	postponed  []task
	apis       map[*catalog.API]*value.Object
	examples   map[*value.Object]value.Value
	holes      map[uint64]hole
	recorded   map[effectKey]*effect.Effect
	layerRuns  map[layerKey]int
	layerTrees map[layerText]*ir.Tree
	identities uint64
	cells      uint32
	serials    uint32
	// globalsObject holds the built-in names of globalsDialect, the last that was asked for.
	globalsDialect *Dialect
	globalsObject  *value.Object
	// bulkStep and bulkFile are when and where a bulky literal was last met.
	bulkStep int
	bulkFile string
	// LongestLength is the most that code has asked the length of.
	LongestLength int
	// commands holds the files that run as the package's commands.
	commands   map[string]bool
	lastEffect *effect.Effect
	// LastRead is the last of the package's own files that was read as data.
	LastRead PackageFile
}

// spares is what is used again.
type spares struct {
	heap        heap
	spareScopes []*scope
	spareCalls  []*Call
	spareFrames []*Frame
	growing     strings.Builder
	runes       runeCache
	// Visit is the mark of the last walk of the heap.
	Visit uint32
}

// progress counts events. Comparing counts before and after a piece of code
// tells what kind of code it is.
type progress struct {
	// Doubts are steps that depend on something unknown; code without any is
	// plain computation.
	Doubts int
	// exits are doubtful ways out of a loop.
	exits int
	// acts are effects, and Sources reads of labelled data.
	acts, Sources int
	// discoveries are functions and modules run for the first time.
	discoveries int
	// dispatches are switches on a known value.
	dispatches int
	// advances are steps of a generator or a state machine to code that had not run.
	advances int
	// gains are stores of new labels, and Spreads those that outlive a call.
	gains, Spreads int
}

// A PackageFile is one of the package's own files.
type PackageFile struct {
	Name    string
	Content value.Value
}
