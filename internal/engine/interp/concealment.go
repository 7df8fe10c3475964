package interp

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/codec"
	"github.com/customs/customs/internal/engine/ir"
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

// holdsData reports whether source has a line, or an unbroken word, that nobody would type.
func holdsData(source string) bool {
	const longLine, longWord = 200, 60
	for line := range strings.Lines(source) {
		if len(line) > longLine || len(line) > longWord && (len(longestEncodedRun(strings.Trim(line, " #-=\r\n"))) > longWord || strings.Count(line, ",") > longWord/5) {
			return true
		}
	}
	return false
}

func longestEncodedRun(source string) (longest string) {
	outside := func(r rune) bool {
		inside := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("+/=-_", r)
		return !inside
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
func (m *machine) isConcealed(text string, v value) bool {
	const shortestScrambled = 8
	samples, taint := samplesOf(text), v.taint
	if origin := taint.Origin(catalog.Decoded); origin != nil && origin.decoded != "" {
		// A comment may name the host as a decoy.
		return len(origin.decoded) < maxOperandText && strings.Contains(origin.decoded, "://"+samples[0]+"/") ||
			slices.ContainsFunc(samples, func(sample string) bool { return m.search.lacks(sample, origin.Site.Unit, nil) })
	}
	// Text that was only edited may be a template or a tidied path, from any file.
	if v.has(catalog.Uncertain) && (v.kind == partialKind || v.has(catalog.Overridable)) {
		return false
	}
	lacking := 0
	for _, sample := range samples {
		inData := taint.Labels()&catalog.Bundled != 0 && strings.Contains(m.lastRead.content.text(), sample)
		if len(sample) >= shortestScrambled && !inData && m.search.lacks(sample, m.site(&ir.Node{}).Unit, m.units) {
			lacking++
		}
	}
	return 2*lacking > len(samples)
}

// A sourceSearch looks for texts in source, and remembers the answers.
type sourceSearch struct {
	answers map[sought]bool
	// failed counts the bytes that were read in vain.
	failed int
}

type sought struct {
	text       string
	unit       *Unit
	everywhere bool
}

// lacks reports whether neither a unit nor any of the others holds the text.
// After many searches that fail, the answer is plain.
func (s *sourceSearch) lacks(text string, unit *Unit, others []*Unit) bool {
	const enoughProof = 64 << 20
	key := sought{text, unit, others != nil}
	lacking, known := s.answers[key]
	if known || s.failed > enoughProof {
		return lacking || !known
	}
	read := 0
	holds := func(u *Unit) bool {
		read += len(u.Source)
		return strings.Contains(u.Source, text)
	}
	if lacking = !holds(unit) && !slices.ContainsFunc(others, func(u *Unit) bool { return !u.hidden && u != unit && holds(u) }); lacking {
		s.failed += read
	}
	if s.answers == nil {
		s.answers = map[sought]bool{}
	}
	s.answers[key] = lacking
	return lacking
}

// samplesOf returns one to three parts of text that a plain string literal would spell as they are.
func samplesOf(text string) (samples []string) {
	const sampleBytes, most = 16, 3
	if host := catalog.NewText(text[:min(len(text), 4*shortLayer)]).Host; host != "" && strings.Contains(text, host) {
		return []string{host}
	}
	// In code, single words are too common to tell anything, so a sample keeps its spaces.
	longest, first, size := "", rune('!'), sampleBytes
	if len(text) > 2*shortLayer {
		first, size = ' ', 2*sampleBytes
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r < first || r > '~' || strings.ContainsRune(`"'\/`, r) }) {
		if word = strings.TrimSpace(word); len(word) >= sampleBytes {
			if samples = append(samples, word[:min(len(word), size)]); len(samples) == most {
				break
			}
		} else if len(word) > len(longest) {
			longest = word
		}
	}
	if len(samples) == 0 {
		return []string{longest}
	}
	return samples
}
