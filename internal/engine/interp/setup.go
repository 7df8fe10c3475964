package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/engine/value"
)

// A Setup is all that the interpreter is told of languages, APIs and threats.
// It is only read, so one serves any number of analyses.
type Setup struct {
	Dialects map[ir.Language]*Dialect
	// Models holds the builtins that the catalog can name.
	Models map[string]Builtin
	// Programs holds what the programs on a command line do.
	Programs *catalog.Library
	World    World
	Detector Detector
	// TakesNotes fills in the Notes of each result.
	TakesNotes bool
}

// A World is what lies outside the code: files, the network, processes and the environment.
type World interface {
	// Perform does what the catalog says that c's API does, and returns the result.
	Perform(m *Machine, c *Call) value.Value
	// Evaluate runs a Command, Redirect, ReadFile or Variable node.
	Evaluate(m *Machine, n *ir.Node) value.Value
	// Unknown returns the labels that unknown code may read from the files that a call names, and notes what it may write to them.
	Unknown(m *Machine, c *Call) *effect.Taint
	// Content returns what a file or stream holds, and any other value as it is.
	Content(m *Machine, v value.Value) value.Value
	// Variable reads an environment variable, and VariableTest says whether one is set.
	Variable(m *Machine, n *ir.Node, name string) value.Value
	VariableTest(name string) value.Value
	// Parameter returns what a parameter's name tells of the user's argument.
	Parameter(m *Machine, name string) catalog.Labels
}

// A Detector watches the code run, for signs that it hides what it does.
type Detector interface {
	// Begin is told of each text that starts to run, and Finish of the end of the analysis.
	Begin(m *Machine, tree *ir.Tree)
	Finish(m *Machine)
	// Lookup is told of a member whose name is computed.
	Lookup(m *Machine, n *ir.Node, known bool)
	// Replaced is told of a store in a member of an API.
	Replaced(m *Machine, n *ir.Node, o *value.Object, name string, replacement value.Value)
	// IsConcealed reports whether a reader of the source would not find v's text there.
	IsConcealed(m *Machine, text string, v value.Value) bool
	// IsOffScreen reports whether a site is pushed out of sight.
	IsOffScreen(site effect.Site) bool
	// IsPacked reports whether unknown code that is run at a site may come from a mass of data there.
	IsPacked(m *Machine, site effect.Site, code value.Value) bool
	// Salvage tries for the text of unknown code, and else returns it as it is.
	Salvage(m *Machine, c *Call, code value.Value) value.Value
}

// A Loader gives the interpreter the package's files and the front ends.
type Loader interface {
	// Resolve finds an import, as that language would.
	Resolve(language ir.Language, from, name string) (file string, found bool)
	// Redirects returns the names that a manifest makes an import stand for, or nil.
	Redirects(language ir.Language, from, name string) []string
	// StartedBy returns what a command in the file from runs of the package, if it is that of a build tool.
	StartedBy(words []string, from string) []program.Entry
	// LowerFile returns nil if the file cannot be read; the loader keeps the gap.
	LowerFile(language ir.Language, file string) *ir.Tree
	// LowerText lowers code that the package builds as it runs.
	LowerText(language ir.Language, text string) *ir.Tree
	// LanguageOf returns the language that a file's name calls for, or "".
	LanguageOf(file string) ir.Language
	// Matching returns the files of the package whose paths start and end so, in order.
	Matching(prefix, suffix string) []string
	// Stat reports whether the package has a file, and whether that is native code.
	Stat(file string) (found, native bool)
	// Read returns the content of a file, if it can be held in memory.
	Read(file string) (content string, ok bool)
}
