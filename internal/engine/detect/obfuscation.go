package detect

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// Lookup counts a member whose name a call computes.
func (Detector) Lookup(m *interp.Machine, n *ir.Node, known bool) {
	if n != nil && n.Op == ir.Index && n.Kids[1].Op == ir.Call && isConstantCall(n.Kids[1]) && n.Kids[1].Mark() == interp.Unseen {
		interp.MarkRan(n.Kids[1])
		notes := notesOn(m, m.Unit)
		if notes.lookups++; notes.lookups == 1 {
			notes.firstLookup = n.Span
		}
		if !known {
			notes.guesses++
		}
	}
}

// isConstantCall reports whether a call is of a plain name, with literals
// for arguments and a number among them. A translation, _("text"), has none.
func isConstantCall(n *ir.Node) bool {
	plain, numbered := n.Kids[0].Op == ir.Name, false
	for _, argument := range n.Kids[1:] {
		ir.Walk(argument, func(part *ir.Node) bool {
			table := part.Op == ir.Member && part.Kids[0].Op == ir.Name && strings.HasPrefix(part.Text, "_0x")
			plain = plain && (table || part.Op == ir.Number || part.Op == ir.String || part.Op == ir.Unary || part.Op == ir.Binary)
			numbered = numbered || table || part.Op == ir.Number || strings.HasPrefix(part.Text, "0x")
			return plain && !table
		})
	}
	return plain && numbered
}

// Finish reports the units that hide their names as obfuscators do and minifiers never.
func (Detector) Finish(m *interp.Machine) {
	for _, unit := range m.Units {
		notes := notesOn(m, unit)
		e := &effect.Effect{Operation: catalog.Obfuscation, Phase: unit.Phase, Trigger: unit.Trigger, Site: effect.Site{Unit: &unit.Unit, Span: notes.firstLookup}}
		unresolved := notes.guesses*2 > notes.lookups
		if !isDense(unit, notes.lookups) {
			if !unit.Phase.Unasked() {
				continue
			}
			if e.Site.Span, unresolved = garbledName(unit); e.Site.Span.End == 0 {
				e.Site.Span = paddedNumber(unit)
			}
			if e.Site.Span.End == 0 {
				continue
			}
		}
		if unresolved {
			e.Traits = []effect.Trait{effect.Unresolved}
		}
		if unit.Anchor.Unit != nil {
			e.Site = unit.Anchor
		}
		// It shares the run of what the unit does, so that it counts beside that.
		if i := slices.IndexFunc(m.Result.Effects, func(other *effect.Effect) bool { return other.Site.Unit == e.Site.Unit }); i >= 0 {
			e.Run = m.Result.Effects[i].Run
		}
		blameTheObfuscator(m, unit)
		m.Result.Effects = append(m.Result.Effects, e)
	}
}

// blameTheObfuscator takes an encoded address for part of hidden code, since every string there is
// encoded. That is no excuse in an install script, which has no trade secrets to keep: all that one does is hidden.
func blameTheObfuscator(m *interp.Machine, u *interp.Unit) {
	for _, e := range m.Result.Effects {
		switch {
		case e.Site.Unit != &u.Unit || e.Operation == catalog.CodeEval:
		case e.Phase == report.Install:
			e.Traits = append(slices.Clip(e.Traits), effect.InHiddenCode)
		case e.Target.Concealed:
			e.Target.Concealed, e.Traits = false, append(slices.Clip(e.Traits), effect.InHiddenCode)
		}
	}
}

// isDense reports whether so many marks are a habit of the unit, and no accident.
func isDense(u *interp.Unit, marks int) bool {
	const fewest, mostBytesPerMark = 8, 2000
	return marks >= fewest && (len(u.Source)/marks <= mostBytesPerMark || marks >= 20*fewest)
}

// garbledName finds the first of many names that are hexadecimal or hold invisible
// characters. A file that is encrypted whole has none that can be seen.
func garbledName(u *interp.Unit) (first ir.Span, invisible bool) {
	const head = 512
	if text := (catalog.Text{Folded: u.Source[:min(len(u.Source), head)]}); catalog.ClassNamed("text.packed").Holds(text) {
		return ir.Span{End: 1}, true
	}
	isLetter := func(b byte) bool { return 'a' <= b|' ' && b|' ' <= 'z' }
	for _, mark := range []string{"\u200c", "\u200d", "\u3164", "\uffa0", "_0x"} {
		invisible = mark != "_0x"
		marks := 0
		for at := 1; at < len(u.Source); at += len(mark) {
			next := strings.Index(u.Source[at:], mark)
			if next < 0 {
				break
			}
			// Scripts and emoji have such characters too, but not after a Latin letter.
			if at += next; isLetter(u.Source[at-1]) == invisible {
				if marks++; marks == 1 {
					first = ir.Span{Start: uint32(at - 1), End: uint32(at + len(mark))}
				}
			}
		}
		if isDense(u, marks) {
			return first, invisible
		}
	}
	return ir.Span{}, false
}

// paddedNumber finds the first of many digits that are written as 0x1 in a sum or an index, on long lines.
// People do not write such lines, and minifiers shorten such numbers.
func paddedNumber(u *interp.Unit) (first ir.Span) {
	const longLine, densestHonest = 1000, 600
	marks, start := 0, 0
	for line := range strings.Lines(u.Source) {
		for at := 0; len(line) >= longLine; {
			next := strings.Index(line[at+1:], "0x")
			if at += next + 1; next < 0 || at+3 >= len(line) {
				break
			}
			if strings.IndexByte("[=<>+-*|&^", line[at-1]) >= 0 && strings.IndexByte("]);|&^+-*<>", line[at+3]) >= 0 {
				if marks++; marks == 1 {
					first = ir.Span{Start: uint32(start + at), End: uint32(start + at + 3)}
				}
			}
		}
		start += len(line)
	}
	if !isDense(u, marks) || len(u.Source)/marks > densestHonest {
		return ir.Span{}
	}
	return first
}
