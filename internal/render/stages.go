package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/customs/customs/report"
)

// A stage is a report, a critique or the final judgement, in plain words that
// every format can lay out. Its text is not escaped.
type stage struct {
	Title               string
	IsCritique, IsFinal bool
	Parts               []part
}

// A part is a field of a report, or a section of a critique.
type part struct {
	Label  string
	IsList bool
	Points []string
}

func stagesOf(review report.Review) (stages []stage) {
	for i, a := range review.Reports {
		stages = append(stages, stage{Title: titled(fmt.Sprint("Report ", i+1), a), Parts: assessmentParts(a, false)})
	}
	for _, c := range review.Critiques {
		stages = append(stages, stage{Title: fmt.Sprintf("Critique %d (%s)", c.ReportNumber, c.Model), IsCritique: true, Parts: critiqueParts(c.Review)})
	}
	if final := review.Final; final != nil {
		repeated := final.Model == report.BuiltIn && len(review.Reports) > 0 && review.Reports[0].Model == report.BuiltIn
		stages = append(stages, stage{Title: titled("Final judgement", *final), IsFinal: true, Parts: assessmentParts(*final, repeated)})
	}
	return stages
}

func titled(title string, a report.Assessment) string {
	return fmt.Sprintf("%s (%s)", title, strings.TrimSuffix(a.Model+", as "+a.Viewpoint, ", as "))
}

func assessmentParts(a report.Assessment, briefly bool) (parts []part) {
	add := func(label string, texts ...string) {
		field := part{Label: label}
		for line := range strings.Lines(strings.Join(texts, "\n")) {
			if line = strings.TrimSpace(line); line != "" {
				field.Points = append(field.Points, line)
			}
		}
		if field.Points != nil {
			parts = append(parts, field)
		}
	}
	if !briefly {
		add("Purpose", a.Purpose)
		add("Sources", a.Sources)
		add("Sinks", a.Sinks)
		add("Flows", a.Flows)
		add("Anomalies", a.Anomalies)
		add("Analysis", a.Analysis)
		var found, struck []string
		for _, quote := range a.Evidence {
			found = append(found, fmt.Sprintf("%s: %s", place(*quote.At), quote.Quote))
		}
		for _, quote := range a.Struck {
			struck = append(struck, "not in the code: "+quote.Quote)
		}
		add("Evidence", found...)
		add("Struck", struck...)
	}
	add("Conclusion", a.Conclusion)
	unscored := ""
	if len(a.Unscored) > 0 {
		unscored = "not given: " + strings.Join(a.Unscored, ", ")
	}
	add("Scores", scoreLine(a.Scores), unscored)
	return parts
}

func scoreLine(s report.Scores) string {
	return fmt.Sprintf("malware %.2f · security risk %.2f · obfuscated %.2f · confidence %.2f", s.Malware, s.SecurityRisk, s.Obfuscated, s.Confidence)
}

// critiqueParts reads the panel's Markdown, which has only headings, bullets and paragraphs.
func critiqueParts(markdown string) (parts []part) {
	for line := range strings.SplitSeq(markdown, "\n") {
		if title, isHeading := strings.CutPrefix(line, "## "); isHeading {
			parts = append(parts, part{Label: title})
		} else if line != "" {
			if parts == nil {
				parts = []part{{}}
			}
			last := &parts[len(parts)-1]
			line, last.IsList = strings.CutPrefix(line, "- ")
			last.Points = append(last.Points, line)
		}
	}
	return parts
}

// escapeStages escapes stages in place, as for a terminal.
func (p *page) escapeStages(stages []stage) []stage {
	for i := range stages {
		stages[i].Title = p.safe(stages[i].Title)
		for j := range stages[i].Parts {
			part := &stages[i].Parts[j]
			part.Label = p.Escape(part.Label)
			for k, point := range part.Points {
				part.Points[k] = p.Escape(point)
			}
		}
	}
	return stages
}

// reviewFacts say what a model made of a report, if it was sent anything.
func reviewFacts(r *report.Report) (facts []fact) {
	if r.Panel == nil || len(r.Reviews) == 0 {
		return nil
	}
	for _, review := range first(r.Reviews, maxListed) {
		facts = append(facts, fact{"review", fmt.Sprintf("%s: %s. %s", review.File, review.Outcome, review.Reason)})
		for _, note := range first(review.Notes, maxListed) {
			facts = append(facts, fact{"note", note})
		}
	}
	cost := strings.TrimSpace(r.Panel.Calibration + " " + Usage(r.Panel.Usage, r.Panel.DryRun))
	return append(facts, fact{"model", cmp.Or(r.Panel.Model, "none named") + ". " + cost})
}
