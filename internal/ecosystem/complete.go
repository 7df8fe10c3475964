package ecosystem

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/trigger"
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
	l.Entries = append(l.Entries, slices.DeleteFunc(found.Entries, func(entry program.Entry) bool { return known[entry] })...)
	l.Gaps = append(l.Gaps, found.Gaps...)
	l.Instructions, l.Orders = append(l.Instructions, found.Instructions...), append(l.Orders, found.Orders...)
}

// Complete adds to what the engine found all that only the layout knows: where each effect
// stands, and the orders that are given in words. It also notes their files in lowered.
func (l *Layout) Complete(result effect.Result, lowered map[string]ir.Language) effect.Result {
	type start struct{ file, trigger string }
	traits := map[start]string{}
	for _, entry := range l.Entries {
		if entry.Traits != "" {
			traits[start{entry.File, entry.Trigger}] = entry.Traits
			// A main guard, or a function that nothing calls, starts a trace of its own.
			if entry.Code == "" {
				traits[start{file: entry.File}] = entry.Traits
			}
		}
	}
	lastRun := 0
	for _, e := range result.Effects {
		if lastRun = max(lastRun, e.Run); l.Trait != "" {
			e.Traits = append(slices.Clip(e.Traits), l.Trait)
		}
		if len(traits) == 0 || len(e.Calls) == 0 || e.Operation == catalog.Order {
			continue
		}
		first := e.Calls[0]
		own, found := traits[start{first.Site.Unit.File, first.Verb}]
		if !found {
			own = traits[start{file: first.Site.Unit.File}]
		}
		for trait := range strings.FieldsSeq(own) {
			e.Traits = append(slices.Clip(e.Traits), effect.Trait(trait))
		}
		if found {
			narrowToLine(e)
		}
	}
	for i, order := range l.Orders {
		order.Run = lastRun + 1 + i
		result.Effects = append(result.Effects, order)
	}
	for _, file := range l.Instructions {
		lowered[file] = Prose
	}
	return result
}

// narrowToLine moves an effect from a whole fence or step to the line that names its address or its target.
func narrowToLine(e *effect.Effect) {
	const longest = 64 << 10
	span, source := e.Site.Span, e.Site.Unit.Source
	if e.Site != e.Calls[0].Site || int(span.End) > len(source) || span.End-span.Start > longest {
		return
	}
	sought := e.Target.Text
	if origin := e.Data.Taint.Origin(catalog.Network); origin != nil && e.Operation != catalog.NetSend {
		sought = origin.From.Text
	}
	sought, _, _ = strings.Cut(sought, catalog.Hole)
	block := source[span.Start:span.End]
	at := strings.Index(block, sought)
	if sought == "" || at < 0 || strings.Contains(sought, "\n") {
		return
	}
	start := strings.LastIndexByte(block[:at], '\n') + 1
	line, _, _ := strings.Cut(block[start:], "\n")
	indentation := len(line) - len(strings.TrimLeft(line, " \t"))
	e.Site.Span = ir.Span{Start: span.Start + uint32(start+indentation), End: span.Start + uint32(start+len(strings.TrimRight(line, "\r")))}
}
