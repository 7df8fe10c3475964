package interp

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
	API   string
	Phase report.Phase
	Site  Site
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
}

// A Trait is a circumstance of an effect. The catalog adds more.
type Trait string

// The traits that the interpreter works out.
const (
	// InHiddenCode is code that was decoded before it ran.
	InHiddenCode Trait = "in-hidden-code"
	// OffScreen is code pushed out of sight by a long run of blanks.
	OffScreen    Trait = "off-screen"
	HiddenWindow Trait = "hidden-window"
	Detached     Trait = "detached"
	// ByShell is code for a shell, as against the package's own language.
	ByShell Trait = "shell"
	// Unresolved is code whose text could not be worked out.
	Unresolved Trait = "unresolved"
	// Packed is such code in a file that holds a mass of data.
	Packed Trait = "packed"
	// Indirect is an API that the source does not name where it is called.
	Indirect Trait = "indirect"
	// Dropped is a started file that the package wrote, and Shipped one that it holds.
	Dropped Trait = "dropped"
	Shipped Trait = "shipped"
	// Native is a compiled executable.
	Native Trait = "native"
	// Wired is a process whose input comes from the network.
	Wired Trait = "wired"
	// Unheard is a request whose answer is thrown away.
	Unheard Trait = "unheard"
	// Repeated is an effect inside a loop that has no known end.
	Repeated Trait = "repeated"
)

// Traits lists the traits that a rule can ask for.
func Traits() []Trait {
	return []Trait{
		InHiddenCode, OffScreen, HiddenWindow, Detached, ByShell, Unresolved, Packed, Indirect, Dropped, Shipped, Native, Wired, Unheard, Repeated,
		"dns", "browser", "in-memory", "runs-response", "elevated", "logs-in", "mail", "takes-orders", // from the catalog
	}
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

// A Unit is a text that was run: a file, or a layer that other code built.
type Unit struct {
	// File holds the text or, for a layer, the code that it came from.
	File   string
	Source string
	// Layer counts from 1, and is 0 for a file.
	Layer    int
	Decoders []string
	// Parent is where a layer is run.
	Parent Site

	dialect *dialect
	// anchor, if set, stands for every site in the unit. A command written out
	// in a string is best shown as that string.
	anchor Site
	hidden bool
	depth  int
	phase  report.Phase
	// holes says that the text holds placeholders for unknown values.
	holes bool
	// filled is set for a layer with holes.
	filled *filledUnit
	// lookups and guesses count computed member names, and those left unknown.
	lookups, guesses int
	firstLookup      ir.Span
	salvaged         bool
}

const (
	// maxOperandText keeps inlined data out of effects.
	maxOperandText = 4096
	// maxCallsKept is how many steps of a deep stack an effect keeps, from both ends.
	maxCallsKept = 10
	// offScreenBlanks is wider than any honest alignment.
	offScreenBlanks = 150
)

type effectKey struct {
	site         Site
	operation    catalog.Operation
	target, from string
	labels, firm catalog.Labels
	targetLabels catalog.Labels
	traits, size int
	concealed    bool
}

// emit records that the call c has an effect.
func (m *machine) emit(c *call, operation catalog.Operation, target, data value, traits ...Trait) {
	effect := Effect{Operation: operation, Site: m.site(c.node), Target: m.operand(target)}
	if effect.Data = effect.Target; data != target {
		effect.Data = m.operand(data)
	}
	if operation == catalog.CodeEval {
		effect.Data.Taint = effect.Data.Taint.unlessSmeared()
	}
	effect.Traits = append(slices.Clone(m.context), traits...)
	if c.api != nil {
		effect.API = c.api.Title()
		for _, trait := range c.api.Traits {
			effect.Traits = append(effect.Traits, Trait(trait))
		}
	}
	if c.callee.has(catalog.Scrambled | catalog.Decoded) {
		effect.Traits = append(effect.Traits, Indirect)
	}
	if m.unit.hidden {
		effect.Traits = append(effect.Traits, InHiddenCode)
	}
	if m.endless > 0 {
		effect.Traits = append(effect.Traits, Repeated)
	}
	if isOffScreen(effect.Site) {
		effect.Traits = append(effect.Traits, OffScreen)
	}
	m.record(effect)
}

// record adds an effect unless one like it is known.
func (m *machine) record(effect Effect) {
	m.doubts++
	key := effectKey{
		site: effect.Site, operation: effect.Operation, target: effect.Target.Text,
		labels: effect.Data.Taint.traced(), firm: effect.Data.Taint.Firm() & catalog.Traced,
		targetLabels: effect.Target.Taint.traced(), traits: len(effect.Traits), concealed: effect.Target.Concealed,
	}
	// A generator writes, and a packer evaluates, thousands of scraps from one place.
	switch {
	case effect.Operation == catalog.CodeEval && len(key.target) <= shortLayer:
		key.target = ""
	case effect.Operation != catalog.FileWrite || catalog.ClassNamed("text.fetches").MayHold(effect.Data.Text):
		key.size = len(effect.Data.Text)
	}
	if origin := effect.Data.Taint.Origin(catalog.Network); origin != nil {
		key.from = origin.From.Text
	}
	kept := m.recorded[key]
	if kept == nil {
		effect.Phase, effect.Run, effect.Guard, effect.Calls = m.phase, m.run, m.guard, m.callsKept()
		kept = new(Effect) // &effect would put every repeated effect on the heap too
		*kept = effect
		m.recorded[key] = kept
		m.result.Effects = append(m.result.Effects, kept)
	}
	if effect.Operation != catalog.EnvRead {
		m.acts++
		m.lastEffect = kept
	}
}

func (m *machine) callsKept() []Step {
	if len(m.calls) <= maxCallsKept {
		return slices.Clone(m.calls)
	}
	return slices.Concat(m.calls[:maxCallsKept/2], m.calls[len(m.calls)-maxCallsKept/2:])
}

func (m *machine) site(n *ir.Node) Site {
	if m.unit.anchor.Unit != nil {
		return m.unit.anchor
	}
	return Site{m.unit, n.Span}
}

func (m *machine) operand(v value) Operand {
	operand := Operand{Taint: m.deepTaint(v)}
	if v.isText() || v.isNumeric() || v.identity() != 0 {
		if v.isText() && len(v.text()) > 2*maxOperandText {
			v = textOf(v.kind, v.text()[:2*maxOperandText]).with(v.taint)
		}
		operand.Text = m.shown(v)
		operand.Text = operand.Text[:min(len(operand.Text), maxOperandText)]
	}
	if v.isText() && v.has(catalog.Decoded|catalog.Scrambled) {
		operand.Concealed = m.isConcealed(operand.Text, v)
	}
	return operand
}

// isOffScreen reports whether a long run of blanks precedes the site on its line.
func isOffScreen(site Site) bool {
	const lookBehind = 1024
	source := site.Unit.Source
	blanks, start := 0, min(int(site.Span.Start), len(source))
	for i := start - 1; i >= 0 && i > start-lookBehind && source[i] != '\n' && source[i] != '\r'; i-- {
		if source[i] != ' ' && source[i] != '\t' {
			blanks = 0
		} else if blanks++; blanks >= offScreenBlanks {
			return true
		}
	}
	return false
}

// origin labels a value that is obtained at n.
func (m *machine) origin(n *ir.Node, labels catalog.Labels, what string, from value) *Taint {
	if labels&catalog.Traced == 0 {
		return untraced(labels)
	}
	m.sources++
	return (&Origin{Labels: labels, Site: m.site(n), What: what, From: m.operand(from)}).taint()
}
