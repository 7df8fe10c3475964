// Package effect is what the interpreter finds, as plain data: what the code does
// to the world, with what, where and when.
package effect

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// An Effect is one thing that the code does to the world outside it.
type Effect struct {
	Operation catalog.Operation
	// API is the function or program that does it.
	API     string
	Phase   report.Phase
	Trigger report.Trigger
	Site    Site
	// Calls lead from the trigger to the function that holds Site.
	Calls []Step
	// Run is shared by the effects that follow from one entry point or, for a
	// function that nothing calls, from that function.
	Run int
	// Target is the address, path, command or code acted on. Data is what is
	// sent or written, or what the started file is made of.
	Target, Data Operand
	// Guard comes from the conditions on the way here.
	Guard  *Taint
	Traits []Trait
	// Coarse says that a budget was spent, and that the flow is a guess.
	Coarse bool
}

// An Operand is an argument of an effect.
type Operand struct {
	// Text is what is known of it, with catalog.Hole for the rest.
	Text  string
	Taint *Taint
	// Concealed says that the text was decoded, and is not to be seen in the source.
	Concealed bool
	// Stray are the labels that were only a guess, and have little to do with the effect besides.
	Stray catalog.Labels
}

// Has reports whether the effect has the trait.
func (e *Effect) Has(trait Trait) bool { return slices.Contains(e.Traits, trait) }

// A Site is a range of source.
type Site struct {
	Unit *Unit
	Span ir.Span
}

// A Step is a call, an import or a trigger on the way to an effect.
type Step struct {
	Site Site
	// Verb and Name make a phrase, such as "calls" and "run".
	Verb, Name string
}

// A Result is all that the interpreter found, in a repeatable order.
type Result struct {
	Effects []*Effect
	// Layers are the texts that were decoded and run.
	Layers []*Unit
	Gaps   []report.Gap
	// Notes are empty unless they were asked for.
	Notes Notes
}
