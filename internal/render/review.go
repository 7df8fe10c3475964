package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/customs/customs/report"
)

// A critiqueLine has exactly the keys that the jsonl form of a review promises.
type critiqueLine struct {
	Review       string `json:"review"`
	Model        string `json:"model"`
	ReportNumber int    `json:"report_number"`
}

// A reviewDocument is a review, with the verdict that stands after it.
type reviewDocument struct {
	report.Review
	Verdict   report.Verdict   `json:"verdict"`
	Complete  bool             `json:"complete"`
	DecidedBy report.Decider   `json:"decided_by"`
	Scores    report.Scores    `json:"scores"`
	Findings  []report.Finding `json:"findings"`
	Gaps      []report.Gap     `json:"gaps"`
	Panel     *report.Panel    `json:"panel,omitempty"`
}

// WriteReview writes a report's first review, which must exist: all three stages
// as text or json, the critiques as jsonl, and in other formats the report.
func WriteReview(out io.Writer, style Style, format string, r *report.Report) error {
	review := r.Reviews[0]
	switch format {
	case "json":
		return WriteJSON(out, reviewDocument{review, r.Verdict, r.Complete, r.DecidedBy, r.Scores, r.Findings, r.Gaps, r.Panel}, true)
	case "jsonl":
		for _, c := range review.Critiques {
			if err := WriteJSON(out, critiqueLine{c.Review, c.Model, c.ReportNumber}, false); err != nil {
				return err
			}
		}
		return nil
	case "text":
		return writeStages(out, style, r)
	}
	other, _ := Lookup(format) // the flag accepts no other
	writer := other.New(out, style)
	if err := cmp.Or(writer.Write(r), writer.Close()); err != nil || format != "markdown" {
		return err
	}
	return writeCritiques(out, r)
}

// writeCritiques passes on Markdown that the panel has already made inert.
func writeCritiques(out io.Writer, r *report.Report) error {
	p := &page{defanger: newDefanger(r.Indicators)}
	for _, c := range r.Reviews[0].Critiques {
		p.line(fmt.Sprintf("\n# Critique %d\n", c.ReportNumber))
		for line := range strings.SplitSeq(c.Review, "\n") {
			p.line(p.escape(line))
		}
	}
	_, err := io.WriteString(out, p.text.String())
	return err
}

func writeStages(out io.Writer, style Style, r *report.Report) error {
	review, p := r.Reviews[0], &page{Style: style, defanger: newDefanger(r.Indicators)}
	p.headline(r)
	p.prose("  ", r.Summary)
	for i, a := range review.Reports {
		p.assessment(fmt.Sprint("Report ", i+1), a, false)
	}
	for _, c := range review.Critiques {
		p.section(fmt.Sprintf("Critique %d (%s)", c.ReportNumber, p.safe(c.Model)))
		p.markdown(c.Review)
	}
	if final := review.Final; final != nil {
		repeated := final.Model == report.BuiltIn && review.Reports[0].Model == report.BuiltIn
		p.assessment("Final judgement", *final, repeated)
	}
	p.gaps(r.Gaps)
	p.panel(r)
	_, err := io.WriteString(out, p.text.String())
	return err
}

// passage is prose that is never shortened.
func (p *page) passage(lead, text string) { p.text.WriteString(p.Wrap(lead, p.escape(text))) }

func (p *page) assessment(title string, a report.Assessment, briefly bool) {
	p.section(fmt.Sprintf("%s (%s)", title, p.safe(strings.TrimSuffix(a.Model+", as "+a.Viewpoint, ", as "))))
	field := func(name, text string) {
		for line := range strings.Lines(text) {
			p.passage(fmt.Sprintf("  %-12s", name), strings.TrimSpace(line))
			name = ""
		}
	}
	if !briefly {
		field("Purpose", a.Purpose)
		field("Sources", a.Sources)
		field("Sinks", a.Sinks)
		field("Flows", a.Flows)
		field("Anomalies", a.Anomalies)
		field("Analysis", a.Analysis)
		for _, quote := range a.Evidence {
			field("Evidence", fmt.Sprintf("%s: %s", place(*quote.At), quote.Quote))
		}
		for _, quote := range a.Struck {
			field("Struck", "not in the code: "+quote.Quote)
		}
	}
	field("Conclusion", a.Conclusion)
	s := a.Scores
	field("Scores", fmt.Sprintf("malware %.2f · security risk %.2f · obfuscated %.2f · confidence %.2f", s.Malware, s.SecurityRisk, s.Obfuscated, s.Confidence))
	if len(a.Unscored) > 0 {
		field("", "not given: "+strings.Join(a.Unscored, ", "))
	}
}

// markdown shows a critique, which has only headings, bullets and paragraphs.
func (p *page) markdown(text string) {
	for line := range strings.SplitSeq(text, "\n") {
		if title, isHeading := strings.CutPrefix(line, "## "); isHeading {
			p.line("  ", p.paint(cyan, p.escape(title)))
		} else if point, isBullet := strings.CutPrefix(line, "- "); isBullet {
			p.passage("    - ", point)
		} else if line != "" {
			p.passage("    ", line)
		}
	}
}

// panel says what a model made of a report, if it was sent anything.
func (p *page) panel(r *report.Report) {
	if r.Panel == nil || len(r.Reviews) == 0 {
		return
	}
	p.section("Review by " + p.safe(cmp.Or(r.Panel.Model, "a model")))
	for _, review := range r.Reviews {
		p.prose("  ", fmt.Sprintf("%s: %s. %s", review.File, review.Outcome, review.Reason))
		if final := review.Final; final != nil && final.Model != report.BuiltIn {
			p.prose("    ", fmt.Sprintf("malware %.2f: %s", final.Scores.Malware, final.Conclusion))
		}
		if review.Reused {
			p.prose("    ", "It shares the review of another file with the same payload.")
		}
		for _, note := range first(review.Notes, maxListed) {
			p.prose("    note: ", note)
		}
		for line := range strings.Lines(review.Prompt) {
			p.line(p.paint(blue, "    | "), p.escape(strings.TrimSuffix(line, "\n")))
		}
	}
	p.prose("  ", strings.TrimSpace(r.Panel.Calibration+" "+Usage(r.Panel.Usage, r.Panel.DryRun)))
}

// Usage returns a sentence on what a model cost or, in a dry run, would cost.
func Usage(u report.Usage, dryRun bool) string {
	if dryRun {
		return fmt.Sprintf("It would take %s, with up to about %d tokens in and %d out.", Count(u.Calls, "call"), u.InputTokens, u.OutputTokens)
	}
	return fmt.Sprintf("It took %s, with %d tokens in and %d out; %s came from the cache.",
		Count(u.Calls, "call"), u.InputTokens, u.OutputTokens, Count(u.Cached, "answer"))
}
