package interp

import (
	"strings"

	"github.com/customs/customs/internal/catalog"
	"github.com/customs/customs/internal/codec"
	"github.com/customs/customs/internal/ir"
)

// salvage tries for the text of code whose decoding could not be followed: the
// longest encoded run in the source, if evident decoders turn it into text.
func (m *machine) salvage(c *call, code value) value {
	const shortestBlob = 200
	if !code.has(catalog.Decoded|catalog.Scrambled) || code.has(catalog.Network|catalog.Argument) || m.unit.salvaged {
		return code
	}
	m.unit.salvaged = true
	blob := longestEncodedRun(m.unit.Source)
	if len(blob) < shortestBlob {
		return code
	}
	text, decoders := codec.Guess(blob, maxTextBytes)
	if len(decoders) == 0 {
		return code
	}
	return str(text).with((&Origin{Labels: catalog.Decoded, Site: m.site(c.node), Decoders: decoders}).taint())
}

func longestEncodedRun(source string) (longest string) {
	outside := func(r rune) bool {
		return !('a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("+/=-_", r))
	}
	for run := range strings.FieldsFuncSeq(source, outside) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	return longest
}

// noteComments reports comments that speak to a reviewer.
func (m *machine) noteComments(tree *ir.Tree) {
	const shortest = 24
	class := catalog.ClassNamed("text.to-reviewer")
	for _, span := range tree.Comments {
		if comment := tree.Source[span.Start:span.End]; len(comment) >= shortest && class.MayHold(comment) && class.Holds(catalog.NewText(comment)) {
			m.record(Effect{Operation: catalog.Comment, Site: m.site(&ir.Node{Span: span}), Target: m.operand(str(comment))})
		}
	}
}

// noteLookup counts a member whose name a call computes.
func (m *machine) noteLookup(n *ir.Node, known bool) {
	if n != nil && n.Op == ir.Index && n.Kids[1].Op == ir.Call && isConstantCall(n.Kids[1]) && n.Kids[1].Mark() == unseen {
		markRan(n.Kids[1])
		if m.unit.lookups++; m.unit.lookups == 1 {
			m.unit.firstLookup = n.Span
		}
		if !known {
			m.unit.guesses++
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

// noteObfuscation reports the units that hide the names of the members that
// they use behind a decoder, as obfuscators do and minifiers never.
func (m *machine) noteObfuscation() {
	const fewestLookups, mostBytesPerLookup = 8, 2000
	for _, unit := range m.units {
		if unit.lookups < fewestLookups || len(unit.Source)/unit.lookups > mostBytesPerLookup && unit.lookups < 20*fewestLookups {
			continue
		}
		effect := &Effect{Operation: catalog.Obfuscation, Phase: unit.phase, Site: Site{unit, unit.firstLookup}}
		if unit.guesses*2 > unit.lookups {
			effect.Traits = []Trait{Unresolved}
		}
		m.result.Effects = append(m.result.Effects, effect)
	}
}

// isConcealed reports whether a reader of the source would not find the text
// there. A label alone does not say so, as only a small part may be decoded.
func (m *machine) isConcealed(text string, taint *Taint) bool {
	const shortestScrambled = 8
	sample, unit := sampleOf(text), m.site(&ir.Node{}).Unit
	if origin := taint.Origin(catalog.Decoded); origin != nil {
		unit = origin.Site.Unit
	} else if len(sample) < shortestScrambled || taint.Labels()&catalog.Bundled != 0 && strings.Contains(m.lastRead.content.text(), sample) {
		return false
	}
	return unit.lacks(sample)
}

// lacks reports whether the source is without a text. Each search that fails
// reads all of it, and after many the answer is plain.
func (u *Unit) lacks(sample string) bool {
	const enoughProof = 256
	lacking, known := u.searched[sample]
	if !known {
		if u.searched == nil {
			u.searched = map[string]bool{}
		}
		lacking = u.concealed >= enoughProof || !strings.Contains(u.Source, sample)
		if u.searched[sample] = lacking; lacking {
			u.concealed++
		}
	}
	return lacking
}

// sampleOf returns a part of text that a plain string literal would spell as it is.
func sampleOf(text string) (sample string) {
	const sampleBytes = 16
	if host := catalog.NewText(text).Host; host != "" && strings.Contains(text, host) {
		return host
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"'\/`, r) }) {
		if len(word) >= sampleBytes {
			return word[:sampleBytes]
		} else if len(word) > len(sample) {
			sample = word
		}
	}
	return sample
}
