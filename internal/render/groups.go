package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

// maxUngrouped is how many reports with one cause are still shown in full, each with its exception.
const maxUngrouped = 3

// A gapGroup is a project's reports that say no more than that something went unjudged, all for one cause.
type gapGroup struct {
	// standing is "note" or "incomplete", with any mention of an exception.
	standing string
	cause    report.Cause
	reports  []*report.Report
}

// leadingGap returns the gap that a report is shown for, and false if it is shown for something else.
func leadingGap(r *report.Report) (report.Gap, bool) {
	if r.Project == nil || len(r.Gaps) == 0 || failsAnyway(r) || r.Verdict != report.Incomplete && !isNote(r) {
		return report.Gap{}, false
	}
	return r.Gaps[max(0, slices.IndexFunc(r.Gaps, func(gap report.Gap) bool { return gap.Blocking }))], true
}

// hold keeps r for the end if it belongs in a group, and reports whether it does.
func (w *textWriter) hold(r *report.Report) bool {
	gap, found := leadingGap(r)
	// A wrong hash is an alarm, however many there are.
	if !found || gap.Cause == report.HashMismatch {
		return false
	}
	i := slices.IndexFunc(w.groups, func(g gapGroup) bool { return g.cause == gap.Cause && g.standing == standing(r) })
	if i < 0 {
		i, w.groups = len(w.groups), append(w.groups, gapGroup{standing: standing(r), cause: gap.Cause})
	}
	w.groups[i].reports = append(w.groups[i].reports, r)
	return true
}

func (w *textWriter) writeGroups() (err error) {
	var lines []gapGroup
	for _, g := range w.groups {
		if len(g.reports) > maxUngrouped {
			lines = append(lines, g)
			continue
		}
		for _, r := range g.reports {
			err = cmp.Or(err, w.print(r))
		}
	}
	p := &page{Style: w.style}
	for _, g := range lines {
		if w.style.NamesAll {
			p.eachOf(g)
			continue
		}
		example := g.reports[0]
		gap, _ := leadingGap(example)
		p.Defanger = escape.NewDefanger(addresses(example))
		targets := describeEach(g.reports, func(r *report.Report) string { return r.Target })
		p.text.WriteString(p.Wrap("", fmt.Sprintf("%s: %s, %s: %s. For the first: %s", g.standing, Count(len(targets), "target"), g.cause, someOf(targets, maxUngrouped), p.safe(gap.Detail))))
	}
	return cmp.Or(err, w.writeBlock(p))
}

func (p *page) eachOf(g gapGroup) {
	p.line(fmt.Sprintf("%s: %s, %s:", g.standing, Count(len(g.reports), "target"), g.cause))
	for _, r := range g.reports {
		gap, _ := leadingGap(r)
		p.Defanger = escape.NewDefanger(addresses(r))
		p.line("  ", p.safe(r.Target), ": ", p.safe(gap.Detail))
	}
}

// outbreak prints the listed packages as one table, a row for each place that has or had one.
func (p *page) outbreak(hits []*report.Report) {
	if hits == nil {
		return
	}
	var rows []string
	var notes []fact
	var indicators []report.Indicator
	heading := "PROJECT\tPACKAGE"
	for _, r := range hits {
		name := r.Target
		indicators = append(indicators, r.Indicators...)
		p.Defanger = escape.NewDefanger(indicators)
		// An installed package is shown by its folder if it calls itself something else.
		if r.Package.Version != "" && strings.HasSuffix(r.Target, "/"+r.Package.Name) {
			name = fmt.Sprintf("%s:%s@%s", r.Package.Ecosystem, r.Package.Name, r.Package.Version)
		}
		row := func(project, where string) {
			rows = append(rows, strings.Join([]string{p.safe(project), p.safe(name), standing(r), p.safe(where)}, "\t"))
		}
		for _, install := range r.Project.Installs {
			row(install.Folder, "installed "+installSentence(install))
		}
		for _, use := range r.Project.Uses {
			where := fileAndLine(use.File, use.Line)
			if len(use.Chain) > 1 {
				where += ", through " + strings.Join(use.Chain, " → ")
			}
			if use.Kind != "" {
				heading = "PLACE\tFOUND"
				row(use.Kind, where)
			} else if r.Project.Installs == nil {
				row(path.Join(projectOf(use.File), use.Workspace), where)
			}
		}
		for _, c := range r.Project.History {
			row(projectOf(c.File), fmt.Sprintf("%s %.10s in %.12s (%s): %s", c.Action, c.Date, c.Hash, c.File, c.Subject))
		}
		if note := (fact{name, r.Summary}); !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	slices.SortStableFunc(rows, func(a, b string) int { return strings.Compare(a[:strings.Index(a, "\t")], b[:strings.Index(b, "\t")]) })
	table := tabwriter.NewWriter(&p.text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "%s\tVERDICT\tWHERE\n%s\n", heading, strings.Join(rows, "\n")) // a builder takes all
	_ = table.Flush()
	p.line()
	for _, note := range notes {
		p.prose("", note.Label+": "+note.Text)
	}
	p.recommendations(hits[0].Recommendations)
}

// projectOf returns the folder of the project that a file belongs to.
func projectOf(file string) string {
	folders := strings.Split(path.Dir(file), "/")
	if i := slices.IndexFunc(folders, func(name string) bool { return name == "node_modules" || name == "site-packages" || name == ".venv" }); i >= 0 {
		folders = folders[:i]
	}
	return cmp.Or(strings.Join(folders, "/"), ".")
}
