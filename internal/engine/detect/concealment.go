package detect

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// IsConcealed reports whether a reader of the source would not find the text
// there. A label alone does not say so, as only a small part may be decoded.
func (Detector) IsConcealed(m *interp.Machine, text string, v value.Value) bool {
	const shortestScrambled = 8
	samples, taint := samplesOf(text), v.Taint
	if origin := taint.Origin(catalog.Decoded); origin != nil && shares(origin.Output, text, samples) {
		// A comment may name the host as a decoy.
		return len(origin.Output) < interp.MaxOperandText && strings.Contains(origin.Output, "://"+samples[0]+"/") ||
			slices.ContainsFunc(samples, func(sample string) bool { return searches.Of(m).lacks(sample, origin.Site.Unit, nil) })
	}
	// Text that was only edited may be a template or a tidied path, from any file.
	if v.Has(catalog.Uncertain) && (v.Kind == value.PartialKind || v.Has(catalog.Overridable)) {
		return false
	}
	lacking := 0
	for _, sample := range samples {
		inData := taint.Labels()&catalog.Bundled != 0 && strings.Contains(m.LastRead.Content.Text(), sample)
		if len(sample) >= shortestScrambled && !inData && searches.Of(m).lacks(sample, m.Site(&ir.Node{}).Unit, m.Units) {
			lacking++
		}
	}
	// Code that is generated from a template keeps some of the template's lines.
	return 4*lacking > 3*len(samples)
}

// shares reports whether what a decoder gave is in a text. Its label alone may have come along with other data.
func shares(output, text string, samples []string) bool {
	return output != "" && (strings.Contains(text, output) || slices.ContainsFunc(samples, func(sample string) bool { return strings.Contains(output, sample) }))
}

// A sourceSearch looks for texts in source, and remembers the answers.
type sourceSearch struct {
	answers map[sought]bool
	// failed counts the bytes that were read in vain.
	failed int
}

type sought struct {
	text       string
	unit       *effect.Unit
	everywhere bool
}

// lacks reports whether neither a unit nor any of the others holds the text.
// After many searches that fail, the answer is plain.
func (s *sourceSearch) lacks(text string, unit *effect.Unit, others []*interp.Unit) bool {
	const enoughProof = 64 << 20
	key := sought{text, unit, others != nil}
	lacking, known := s.answers[key]
	if known || s.failed > enoughProof {
		return lacking || !known
	}
	read := 0
	holds := func(u *effect.Unit) bool {
		read += len(u.Source)
		return strings.Contains(u.Source, text)
	}
	if lacking = !holds(unit) && !slices.ContainsFunc(others, func(u *interp.Unit) bool { return !u.Hidden && &u.Unit != unit && holds(&u.Unit) }); lacking {
		s.failed += read
	}
	if s.answers == nil {
		s.answers = map[sought]bool{}
	}
	s.answers[key] = lacking
	return lacking
}

// samplesOf returns a few parts of text that a plain string literal would spell as they are.
func samplesOf(text string) (samples []string) {
	const sampleBytes, most, addressBytes, shortestCode = 16, 9, 256, 128
	if host := catalog.NewText(text[:min(len(text), addressBytes)]).Host; host != "" && strings.Contains(text, host) {
		return []string{host}
	}
	// In code, single words are too common to tell anything, so a sample keeps its spaces.
	longest, first, size := "", rune('!'), sampleBytes
	if len(text) > shortestCode {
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

// IsOffScreen reports whether a long run of blanks precedes the site on its line.
func (Detector) IsOffScreen(site effect.Site) bool {
	// offScreenBlanks is wider than any honest alignment.
	const lookBehind, offScreenBlanks = 1024, 150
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
