package render

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

// StyleSheet styles the HTML report, and what FindingHTML returns.
//
//go:embed html/report.css
var StyleSheet string

//go:embed html/report.tmpl
var pageTemplate string

var templates = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageTemplate)) })

// The views hold text that is escaped and defanged as for a terminal. The template then escapes it for HTML.
type (
	pageView struct {
		*digest
		Style   template.CSS
		Reports []reportView
		Others  []string
	}
	reportView struct {
		Class, Standing, Target, Identity, Summary, Scores string
		Facts                                              []fact
		Findings                                           []findingView
		MoreFindings                                       int
		Layers                                             []fact
		Reviews                                            []reviewView
		Advice                                             []string
		LiftAdvice, Lift                                   string
	}
	reviewView struct {
		File   string
		Stages []stage
	}
	findingView struct {
		Severity, Rule, Message, Place, When string
		Steps                                []stepView
	}
	stepView struct {
		// File is set where the trace enters one.
		File, Label string
		Line        int
		// Marked is the part of the line that the step is about.
		Before, Marked, After string
	}
)

type htmlWriter struct {
	digest
	out io.Writer
}

func newHTMLWriter(out io.Writer, _ Style) Writer { return &htmlWriter{out: out} }

func (w *htmlWriter) Close() error {
	w.sortWorstFirst()
	view := pageView{digest: &w.digest, Style: template.CSS(StyleSheet)}
	for _, r := range w.Notable {
		view.Reports = append(view.Reports, viewOf(r))
	}
	for _, target := range w.Routine {
		view.Others = append(view.Others, Escape(target))
	}
	return templates().Execute(w.out, view)
}

// FindingHTML draws a finding of r, with each step of its trace beside its code.
func FindingHTML(r *report.Report, f report.Finding) (template.HTML, error) {
	var text strings.Builder
	err := templates().ExecuteTemplate(&text, "finding", (&page{Defanger: escape.NewDefanger(addresses(r))}).findingView(f))
	return template.HTML(text.String()), err
}

func viewOf(r *report.Report) reportView {
	const maxDrawn, maxLayerText = 20, 4000
	p := &page{Defanger: escape.NewDefanger(addresses(r))}
	view := reportView{
		Class: string(r.Verdict), Standing: standing(r), Target: Escape(r.Target), Summary: p.safe(summaryOf(r)),
		MoreFindings: max(len(r.Findings)-maxDrawn, 0), LiftAdvice: liftAdvice, Lift: strings.Join(liftLines(r), "\n"),
	}
	if isNote(r) {
		view.Class, view.Summary = "note", ""
	}
	if r.Package.Name != "" && !targetNamesPackage(r) {
		view.Identity = Escape(fmt.Sprintf("%s %s %s", r.Package.Ecosystem, r.Package.Name, r.Package.Version))
	}
	if len(r.Findings) > 0 {
		view.Scores = scoreLine(r.Scores)
	}
	for _, f := range allFacts(r) {
		view.Facts = append(view.Facts, fact{p.safe(f.Label), p.safe(f.Text)})
	}
	for _, f := range first(r.Findings, maxDrawn) {
		view.Findings = append(view.Findings, p.findingView(f))
	}
	for _, layer := range first(r.Layers, maxListed) {
		lines := strings.Split(layer.Text[:min(len(layer.Text), maxLayerText)], "\n")
		for i, line := range lines {
			lines[i] = p.Escape(strings.TrimRight(line, "\r"))
		}
		if layer.Truncated || len(layer.Text) > maxLayerText {
			lines = append(lines, "…")
		}
		title := fmt.Sprintf("Layer %d, run at %s", layer.ID, place(layer.Location))
		if len(layer.Decoders) > 0 {
			title += ", after " + strings.Join(layer.Decoders, " → ")
		}
		view.Layers = append(view.Layers, fact{p.safe(title), strings.Join(lines, "\n")})
	}
	for _, review := range first(r.Reviews, maxDrawn) {
		if stages := stagesOf(review); stages != nil {
			view.Reviews = append(view.Reviews, reviewView{p.safe(review.File), p.escapeStages(stages)})
		}
	}
	for _, advice := range r.Recommendations {
		view.Advice = append(view.Advice, p.safe(advice))
	}
	return view
}

func (p *page) findingView(f report.Finding) findingView {
	view := findingView{
		Severity: Escape(string(f.Severity)), Rule: Escape(f.Rule), Message: p.safe(f.Message),
		Place: p.safe(place(f.Location)), When: Escape(phaseClause(f.Phase)),
	}
	for i, step := range f.Trace {
		cells, start, end := p.marked(step)
		drawn := stepView{
			Label: p.safe(step.Label), Line: step.Line,
			Before: strings.Join(cells[:start], ""), Marked: strings.Join(cells[start:end], ""), After: strings.Join(cells[end:], ""),
		}
		if i == 0 || !sameText(step.Location, f.Trace[i-1].Location) {
			drawn.File = place(report.Location{File: step.File, Artifact: step.Artifact})
			if step.Layer != 0 {
				drawn.File += fmt.Sprintf(", layer %d", step.Layer)
			}
			drawn.File = p.safe(drawn.File)
		}
		view.Steps = append(view.Steps, drawn)
	}
	return view
}
