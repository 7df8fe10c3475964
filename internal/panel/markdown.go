package panel

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/customs/customs/report"
)

// The six checks of a critique.
const (
	checkBehaviours = iota
	checkReasoning
	checkScoring
	checkJustification
	checkAssumptions
	checkConsistency
	checkCount
)

var checkTitles = [checkCount]string{
	"Is each claimed behaviour in the code?", "Flaws in the reasoning", "Are the scores right?",
	"Is every risk above 0.5 justified?", "Claims that rest on assumption", "Are the scores consistent with the text and each other?",
}

// A critique is the parts that a report.Critique is written from, by a model or not.
type critique struct {
	// opening says what the file is, and preface how the critique was made.
	opening, preface string
	// quoted is the payload line by line. A model describes it in payload instead.
	quoted []string
	// checks hold the points made under each check.
	checks                    [checkCount][]string
	consent, payload, summary string
	recommendations           []string
	scores                    report.Scores
	report.Citations
}

func (c critique) publish(s *subject, author string, number int) report.Critique {
	var out strings.Builder
	section := func(title, bullet string, points ...string) {
		fmt.Fprintf(&out, "## %s\n\n", title)
		if len(points) == 0 {
			out.WriteString("Not answered.\n")
		}
		for _, point := range points {
			out.WriteString(bullet + inert(cmp.Or(point, "Not answered.")) + "\n")
		}
		out.WriteString("\n")
	}
	out.WriteString(inert(cmp.Or(c.opening, "A critique of the reports on "+codeSpan(s.file)+".")) + "\n\n")
	if c.preface != "" {
		out.WriteString(inert(c.preface) + "\n\n")
	}
	if len(c.quoted) > 0 {
		section("Payload and honest code", "- ", c.quoted...)
	} else {
		section("Payload and honest code", "", c.payload)
	}
	for i, points := range c.checks {
		section(fmt.Sprintf("%d. %s", i+1, checkTitles[i]), "- ", points...)
	}
	section("Without the user's consent", "", c.consent)
	var quotes []string
	for _, quote := range c.Evidence {
		quotes = append(quotes, fmt.Sprintf("At %s, %s: %s", s.where(*quote.At), codeSpan(quote.Quote), quote.Claim))
	}
	for _, quote := range c.Struck {
		quotes = append(quotes, fmt.Sprintf("Struck with its claim, as it is not in the code: %s", codeSpan(quote.Quote)))
	}
	if len(quotes) > 0 {
		section("Evidence", "- ", quotes...)
	}
	section("Summary", "", c.summary)
	section("Final scores", "- ", fmt.Sprintf("Malware score: %.2f", c.scores.Malware),
		fmt.Sprintf("Obfuscated score: %.2f", c.scores.Obfuscated), fmt.Sprintf("Security risk score: %.2f", c.scores.SecurityRisk))
	section("Recommendations", "- ", c.recommendations...)
	return report.Critique{Review: strings.TrimSpace(out.String()), Model: author, ReportNumber: number, Scores: c.scores, Citations: c.Citations}
}

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^([#>~=-]|``)|\\]\\(|\\]:|<[A-Za-z/!?]") })

// inert keeps untrusted words to one line that makes no heading, link, image or tag.
func inert(text string) string {
	return markup().ReplaceAllStringFunc(oneLine(text), func(mark string) string {
		switch mark[0] {
		case ']':
			return "] " + mark[1:]
		case '<':
			return "< " + mark[1:]
		}
		return `\` + mark
	})
}

// codeSpan shows the start of some code between backticks.
func codeSpan(code string) string {
	return "`" + strings.ReplaceAll(shorten(oneLine(code), 120), "`", "'") + "`"
}

func shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}
