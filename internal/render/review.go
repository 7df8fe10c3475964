package render

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/customs/customs/internal/escape"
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
	// Reviews lists them all, if more than one file was reviewed.
	Reviews []report.Review `json:"reviews,omitempty"`
}

// WriteReviews writes all three stages as text or json, the critiques as jsonl,
// and other formats as a scan would. So it does json for several targets.
func WriteReviews(out io.Writer, style Style, format string, reports []*report.Report) error {
	switch r := reports[0]; {
	case format == "json" && len(reports) == 1 && len(r.Reviews) > 0:
		document := reviewDocument{r.Reviews[0], r.Verdict, r.Complete, r.DecidedBy, r.Scores, r.Findings, r.Gaps, r.Panel, nil}
		if len(r.Reviews) > 1 {
			document.Reviews = r.Reviews
		}
		return WriteJSON(out, document, true)
	case format == "jsonl":
		return writeCritiques(out, reports)
	case format == "text":
		return writeStages(out, style, reports)
	}
	other, _ := Lookup(format) // the flag accepts no other
	writer := other.New(out, style)
	for _, r := range reports {
		if err := writer.Write(r); err != nil {
			return err
		}
	}
	return writer.Close()
}

// writeCritiques numbers on from one file to the next.
func writeCritiques(out io.Writer, reports []*report.Report) error {
	number := 0
	for _, r := range reports {
		for _, review := range r.Reviews {
			for _, c := range review.Critiques {
				number++
				if err := WriteJSON(out, critiqueLine{c.Review, c.Model, number}, false); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func writeStages(out io.Writer, style Style, reports []*report.Report) error {
	var pages []string
	for _, r := range reports {
		p := &page{Style: style, Defanger: escape.NewDefanger(r.Indicators)}
		p.headline(r)
		p.prose("  ", r.Summary)
		for _, review := range r.Reviews {
			if len(r.Reviews) > 1 || review.File != filepath.Base(r.Target) {
				p.section("Review of " + p.safe(review.File))
			}
			for _, stage := range stagesOf(review) {
				p.stage(stage)
			}
		}
		p.gaps(r.Gaps)
		p.panel(r)
		pages = append(pages, p.text.String())
	}
	_, err := io.WriteString(out, strings.Join(pages, "\n"))
	return err
}

// passage is prose that is never shortened.
func (p *page) passage(lead, text string) { p.text.WriteString(p.Wrap(lead, p.Escape(text))) }

func (p *page) stage(s stage) {
	p.section(p.safe(s.Title))
	for _, part := range s.Parts {
		if s.IsCritique && part.Label != "" {
			p.line("  ", p.paint(cyan, p.Escape(part.Label)))
		}
		label := part.Label
		for _, point := range part.Points {
			switch {
			case !s.IsCritique:
				p.passage(fmt.Sprintf("  %-12s", label), point)
				label = ""
			case part.IsList:
				p.passage("    - ", point)
			default:
				p.passage("    ", point)
			}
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
		if len(review.Requests) > 0 {
			p.prose("    ", requestsIn(review))
		}
		if review.Reused {
			p.prose("    ", "It shares the review of another file with the same payload.")
		}
		for _, note := range first(review.Notes, maxListed) {
			p.prose("    note: ", note)
		}
		for line := range strings.Lines(review.Prompt) {
			p.line(p.paint(blue, "    | "), p.Escape(strings.TrimSuffix(line, "\n")))
		}
	}
	p.prose("  ", strings.TrimSpace(r.Panel.Calibration+" "+Usage(r.Panel.Usage, r.Panel.DryRun)))
}

func requestsIn(review report.Review) string {
	var asked []string
	for _, request := range first(review.Requests, maxListed) {
		if asked = append(asked, request.Kind+" "+request.Name); !request.Found {
			asked[len(asked)-1] += " (not there)"
		}
	}
	return "Reviewers asked to see: " + strings.Join(asked, ", ") + "."
}

// Usage returns a sentence on what a model cost or, in a dry run, would cost.
func Usage(u report.Usage, dryRun bool) string {
	if dryRun {
		return fmt.Sprintf("It would take %s, with up to about %d tokens in and %d out.", Count(u.Calls, "call"), u.InputTokens, u.OutputTokens)
	}
	return fmt.Sprintf("It took %s, with %d tokens in and %d out; %s came from the cache.",
		Count(u.Calls, "call"), u.InputTokens, u.OutputTokens, Count(u.Cached, "answer"))
}
