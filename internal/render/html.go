package render

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

// StyleSheet styles the HTML report, and what FindingsHTML returns.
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
		Anchor                                             string
		Reasons                                            *reasonsView
		// Folded is set for a clean report, and for one that says what another has said.
		Folded           bool
		Findings         []findingView
		Layers           []layerView
		Reviews          []reviewView
		Advice           []string
		LiftAdvice, Lift string
	}
	reviewView struct {
		File   string
		Stages []stage
	}
	findingView struct {
		Severity, Rule, Message, Place, When string
		Steps                                []stepView
		// Repeats are the further findings of its rule.
		Repeats []findingView
	}
	stepView struct {
		// File is set where the trace enters one.
		File, Label string
		Line        int
		// Link is where the line is shown, if it is.
		Link string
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
	said := map[string]bool{}
	for i, r := range w.Notable {
		shown := viewOf(r, fmt.Sprint("report-", i))
		gist := shown.Standing + " " + r.Summary
		shown.Folded = len(w.Notable) > 1 && (said[gist] || r.Verdict == report.Clean && (r.Change == nil || r.Change.Weight == ""))
		view.Reports, said[gist] = append(view.Reports, shown), true
	}
	for _, target := range w.Routine {
		view.Others = append(view.Others, Escape(target))
	}
	return templates().Execute(w.out, view)
}

// A Linker returns the address at which a location is shown, or nothing.
type Linker func(report.Location) string

// FindingsHTML draws the findings of r, with each step of a trace beside its code. All but the worst are folded.
func FindingsHTML(r *report.Report, link Linker) (template.HTML, error) {
	var text strings.Builder
	err := templates().ExecuteTemplate(&text, "findings", (&page{Defanger: escape.NewDefanger(addresses(r))}).findingViews(r.Findings, link))
	return template.HTML(text.String()), err
}

func viewOf(r *report.Report, anchor string) reportView {
	const maxDrawn = 20
	p := &page{Defanger: escape.NewDefanger(addresses(r))}
	view := reportView{
		Class: string(r.Verdict), Standing: standing(r), Target: Escape(r.Target), Summary: p.safe(summaryOf(r)), Reasons: p.reasonsView(r.Reasons),
		Anchor: anchor, Findings: p.findingViews(r.Findings, layerLinks(r, anchor)), Layers: p.layerViews(r, anchor),
		LiftAdvice: liftAdvice, Lift: strings.Join(liftLines(r), "\n"),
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

// findingViews puts each rule's further findings below its worst.
func (p *page) findingViews(findings []report.Finding, link Linker) (views []findingView) {
	for _, f := range findings {
		view := p.findingView(f, link)
		if i := slices.IndexFunc(views, func(earlier findingView) bool { return earlier.Rule == view.Rule }); i >= 0 {
			views[i].Repeats = append(views[i].Repeats, view)
		} else {
			views = append(views, view)
		}
	}
	return views
}

func (p *page) findingView(f report.Finding, link Linker) findingView {
	view := findingView{
		Severity: Escape(string(f.Severity)), Rule: Escape(f.Rule), Message: p.safe(f.Message),
		Place: p.safe(place(f.Location)), When: Escape(phaseClause(f.Phase)),
	}
	for i, step := range f.Trace {
		cells, start, end := p.marked(step)
		drawn := stepView{
			Label: p.safe(step.Label), Line: step.Line, Link: link(step.Location),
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
