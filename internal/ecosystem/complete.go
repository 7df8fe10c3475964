package ecosystem

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// Prose is what coverage calls instructions for an agent.
const Prose ir.Language = "instructions"

// Add adds what triggers start, less what the layout has already.
func (l *Layout) Add(found trigger.Found) {
	known := map[program.Entry]bool{}
	if len(found.Entries) > 0 {
		for _, entry := range l.Entries {
			known[entry] = true
		}
	}
	for _, entry := range found.Entries {
		if !known[entry] {
			l.Entries, l.added = append(l.Entries, entry), append(l.added, entry)
		}
	}
	own := l.Gaps
	l.Gaps = append(l.Gaps, slices.DeleteFunc(found.Gaps, func(gap report.Gap) bool { return slices.Contains(own, gap) })...)
	l.Instructions, l.Orders = append(l.Instructions, found.Instructions...), append(l.Orders, found.Orders...)
}

// Complete adds to what the engine found all that only the layout knows: where each effect stands, and the
// orders that are given in words. Their files join lowered, and the entries, so that a panel can review them.
func (l *Layout) Complete(result effect.Result, lowered map[string]ir.Language) effect.Result {
	starts, lastRun := l.traitsByStart(), 0
	// A source is shared by several effects, and the last of them is its sink.
	for _, e := range slices.Backward(result.Effects) {
		lastRun = max(lastRun, e.Run)
		traits := l.Traits
		if len(e.Calls) > 0 && e.Operation != catalog.Order {
			first := e.Calls[0]
			if own, found := starts[start{first.Site.Unit.File, first.Verb}]; found {
				// A script keeps its own traits when a fence or a step starts it.
				if traits = own; e.Site.Unit.File != first.Site.Unit.File {
					traits = slices.Concat(own, starts[start{file: e.Site.Unit.File}])
				}
				narrowToLine(e)
			} else if own, found := starts[start{file: first.Site.Unit.File}]; found {
				traits = own
			}
		}
		e.Traits = append(slices.Clip(e.Traits), traits...)
	}
	for i, order := range l.Orders {
		order.Run = lastRun + 1 + i
		result.Effects = append(result.Effects, order)
	}
	for _, file := range l.Instructions {
		lowered[file] = Prose
		l.Entries = append(l.Entries, program.Entry{Phase: report.Call, Launch: true, File: file, Language: Prose, Trigger: "a coding agent reads these instructions"})
	}
	return result
}

// A start is the first step of a trace. Without a trigger it stands for any in a script, as
// its main guard and the functions that nothing calls start traces of their own.
type start struct{ file, trigger string }

// traitsByStart has the entries whose traits are not the layout's. What another tool starts is no part of an extension.
func (l *Layout) traitsByStart() map[start][]effect.Trait {
	starts := map[start][]effect.Trait{}
	for _, entry := range l.added {
		if len(l.Traits) > 0 {
			starts[start{entry.File, entry.Trigger}] = nil
		}
	}
	for _, entry := range l.Entries {
		var traits []effect.Trait
		for trait := range strings.FieldsSeq(entry.Traits) {
			traits = append(traits, effect.Trait(trait))
		}
		if traits == nil {
			continue
		}
		if starts[start{entry.File, entry.Trigger}] = traits; entry.Code == "" {
			starts[start{file: entry.File}] = traits
		}
	}
	return starts
}

// narrowToLine moves an effect, and its sources, from a whole fence or step to the lines that name their targets.
func narrowToLine(e *effect.Effect) {
	block := e.Site
	if block != e.Calls[0].Site {
		return
	}
	sought := e.Target.Text
	if origin := e.Data.Taint.Origin(catalog.Network); origin != nil && e.Operation != catalog.NetSend {
		sought = origin.From.Text
	}
	e.Site = lineWith(sought, block, block)
	e.Calls[0].Site = effect.Site{Unit: &effect.Unit{File: block.Unit.File}}
	for label := range e.Data.Taint.Traced().Each() {
		if origin := e.Data.Taint.Origin(label); origin != nil && origin.Site == block {
			origin.Site = lineWith(origin.From.Text, block, e.Site)
		}
	}
}

// lineWith returns the first line of a block that has the known start of a text, or else otherwise.
func lineWith(sought string, block, otherwise effect.Site) effect.Site {
	const longest = 64 << 10
	span, source := block.Span, block.Unit.Source
	sought, _, _ = strings.Cut(sought, catalog.Hole)
	if sought == "" || strings.Contains(sought, "\n") || int(span.End) > len(source) || span.End-span.Start > longest {
		return otherwise
	}
	offset := span.Start
	for line := range strings.Lines(source[span.Start:span.End]) {
		if strings.Contains(line, sought) {
			start := offset + uint32(len(line)-len(strings.TrimLeft(line, " \t")))
			return effect.Site{Unit: block.Unit, Span: ir.Span{Start: start, End: start + uint32(len(strings.TrimSpace(line)))}}
		}
		offset += uint32(len(line))
	}
	return otherwise
}
