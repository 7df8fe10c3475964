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

// isConcealed reports whether a reader of the source would not find the text
// there. A label alone does not say so, as only a small part may be decoded.
func (m *machine) isConcealed(text string, taint *Taint) bool {
	const shortestScrambled = 8
	sample, unit := sampleOf(text), m.site(&ir.Node{}).Unit
	if origin := taint.Origin(catalog.Decoded); origin != nil {
		// A comment may name the host as a decoy.
		if unit = origin.Site.Unit; len(origin.decoded) < maxOperandText && strings.Contains(origin.decoded, "://"+sample+"/") {
			return true
		}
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
