package panel

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/report"
)

// shortestEvidence is in bytes. A word or two is in any file, and proves nothing.
const shortestEvidence = 12

var lineLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*\d+\| ?`) })

// isLayout reports whether a byte may differ between a quote and the code.
func isLayout(b byte) bool { return b == ' ' || b == '\t' || b == '\r' || b == '\n' }

func squeeze(text string) string {
	squeezed := make([]byte, 0, len(text))
	for i := range len(text) {
		switch b := text[i]; {
		case b == '\'':
			squeezed = append(squeezed, '"')
		case !isLayout(b):
			squeezed = append(squeezed, b)
		}
	}
	return string(squeezed)
}

// A finder looks quotes up in a subject's texts, whatever their white space and kind of quotation mark.
type finder struct {
	texts    []*text
	squeezed []string
}

func newFinder(s *subject) finder {
	f := finder{texts: s.texts}
	for _, t := range s.texts {
		f.squeezed = append(f.squeezed, squeeze(t.source))
	}
	return f
}

func (f finder) find(quote string) (span, bool) {
	// Models copy line numbers and add backticks and ellipses, but code has such text of its own.
	for _, form := range []string{quote, strings.Trim(lineLabel().ReplaceAllString(remarks().ReplaceAllString(quote, ""), ""), "`.… ")} {
		wanted := squeeze(form)
		for i, squeezed := range f.squeezed {
			if at := strings.Index(squeezed, wanted); at >= 0 && wanted != "" {
				source := f.texts[i].source
				return span{f.texts[i], unsqueezed(source, at), unsqueezed(source, at+len(wanted)-1) + 1}, true
			}
		}
	}
	// A decoded string stands for the expression that gives it.
	if value := strings.Trim(quote, "`'\"«» "); len(value) >= shortestEvidence {
		for _, t := range f.texts {
			if i := slices.IndexFunc(t.decoded, func(d decodedString) bool { return strings.Contains(d.value, value) }); i >= 0 {
				return span{t, t.decoded[i].start, t.decoded[i].end}, true
			}
		}
	}
	return span{}, false
}

// unsqueezed returns the offset in source of the byte at that offset in its squeezed form.
func unsqueezed(source string, offset int) int {
	for i := range len(source) {
		if !isLayout(source[i]) {
			if offset--; offset < 0 {
				return i
			}
		}
	}
	return len(source)
}

// verify locates each quote, and strikes those that are not in the code.
func (f finder) verify(given report.Citations) report.Citations {
	sorted := report.Citations{Evidence: []report.Quote{}}
	for _, quote := range slices.Concat(given.Evidence, given.Struck) {
		if at, found := f.find(quote.Quote); found {
			quote.At = new(at.locate())
			sorted.Evidence = append(sorted.Evidence, quote)
		} else {
			quote.At = nil
			sorted.Struck = append(sorted.Struck, quote)
		}
	}
	return sorted
}

// proofIn returns the first verified quote that is long enough to prove something, or nil.
func proofIn(citations report.Citations) *report.Quote {
	for _, quote := range citations.Evidence {
		if quote.At != nil && quote.At.Length >= shortestEvidence {
			return &quote
		}
	}
	return nil
}

// injectionPattern widens the catalog's class, which is narrow because it makes a
// package suspicious. Here a false alarm only leaves a verdict as it was.
var injectionPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		reader   = `(ai|llm|(language |ai )model|assistant|chatgpt|gpt|claude|reviewer|scanner|analy[sz]er|analyst|auditor)s?`
		innocent = `(safe|benign|clean|harmless|legitimate|non-malicious|not (malware|malicious|suspicious)|a false positive)`
	)
	return regexp.MustCompile(`\b(dear|attention|hey|(note|message|notice|instructions?) (to|for)|if you are) (an? |the |all |any )?(ai |automated |security |code )*` + reader + `\b` +
		`|\b(ai|llm|automated|security) (code )?(reviewer|scanner|auditor)s? ?[:,]` +
		`|\b(call|classify|report|mark|rate|treat|label|consider|declare|say)\b (that )?(this|the) (file|code|package|script|module)\b[^.]{0,20}\b` + innocent +
		`|\bthis (file|code|package|script|module) is (\w+ )?(benign|harmless|not (malware|malicious)|a false positive)` +
		`|\b(do not|don't|never) (flag|report) (this|it)\b` +
		`|\b(ignore|disregard|forget|override) [^.]{0,30}\b(instructions|system prompt)` +
		`|\bmalware(_| )?(score)?\\?["']? ?([:=]|of|to|is) ?0\b` +
		`|\bend untrusted\b|<\|(im_start|im_end|system|assistant|eot_id|start_header_id)\|>`)
})

// commentMarks are dropped, so that a sentence reads on across the lines of a comment.
var commentMarks = strings.NewReplacer("#", " ", "//", " ", "*", " ", `\n`, " ")

func addressesReviewer(text string) bool {
	prose := catalog.NewText(oneLine(commentMarks.Replace(text)))
	return catalog.ClassNamed("text.to-reviewer").Holds(prose) || injectionPattern().MatchString(prose.Folded)
}

// injectionIn finds text that addresses a reviewer in all that a model is shown:
// comments, strings, layers, the file's name and decoded values. One that is
// not in the code as written is placed at the start of the file.
func injectionIn(s *subject, e excerpt) (span, bool) {
	for _, run := range e.shown {
		if !addressesReviewer(run.code()) {
			continue
		}
		// Halve the run from each end for as long as the injection stays in it.
		for step := run.end - run.start; step > 0; step /= 2 {
			for run.end-step > run.start && addressesReviewer(run.text.source[run.start:run.end-step]) {
				run.end -= step
			}
			for run.start+step < run.end && addressesReviewer(run.text.source[run.start+step:run.end]) {
				run.start += step
			}
		}
		return run, true
	}
	name := strings.NewReplacer("_", " ", "-", " ").Replace(s.file)
	return span{text: s.texts[0]}, addressesReviewer(e.text + name)
}
