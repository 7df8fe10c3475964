package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

// Text shows the start of each list; the JSON formats hold all of it.
const (
	maxFindings   = 3
	maxListed     = 8
	maxLayers     = 3
	maxLayerLines = 4
	// maxProse is in characters.
	maxProse = 600
)

type textWriter struct {
	out     io.Writer
	style   Style
	summary Summary
	// wasLong says that the last report needs a blank line after it.
	wasLong bool
	// started says that something is printed. In a project, clean packages are only counted.
	started, inProject bool
	// These are held back for the end.
	groups    []gapGroup
	hits      []*report.Report
	inventory inventory
	// advisories is the date of the known-malware data, if any was used.
	advisories time.Time
}

func newTextWriter(out io.Writer, style Style) Writer { return &textWriter{out: out, style: style} }

func (w *textWriter) Write(r *report.Report) error {
	w.summary.addJudged(r)
	w.inventory.add(r)
	if r.Advisories != nil {
		w.advisories = r.Advisories.Updated
	}
	switch w.inProject = r.Project != nil; {
	case w.inProject && w.style.Outbreak && r.Verdict.AtLeast(report.Suspicious):
		w.hits = append(w.hits, r)
		return nil
	case isRoutine(r), !w.style.Ungrouped && w.hold(r):
		return nil
	}
	return w.print(r)
}

func (w *textWriter) print(r *report.Report) error {
	p := &page{Style: w.style, Defanger: escape.NewDefanger(addresses(r))}
	long := r.Verdict != report.Clean || slices.ContainsFunc(r.Findings, report.Finding.IsFlaw) || len(r.Reviews) > 0 || r.Change != nil || isDenied(r)
	if w.started && (long || w.wasLong) {
		p.line()
	}
	w.started, w.wasLong = true, long
	switch {
	case isNote(r):
		p.prose("note: ", r.Target+": "+r.Gaps[0].Detail)
	case long:
		p.headline(r)
		p.project(r)
		p.details(r)
		p.panel(r)
		p.lift(r)
	default:
		p.headline(r)
		p.notes(r)
	}
	_, err := io.WriteString(w.out, p.text.String())
	return err
}

// writeBlock sets a page that has any text apart from what came before.
func (w *textWriter) writeBlock(p *page) error {
	text := p.text.String()
	if text == "" {
		return nil
	} else if w.started {
		text = "\n" + text
	}
	w.started, w.wasLong = true, true
	_, err := io.WriteString(w.out, text)
	return err
}

func (w *textWriter) Close() error {
	outbreak, closing := &page{Style: w.style}, &page{Style: w.style}
	outbreak.outbreak(w.hits)
	closing.inventory(w.inventory)
	err := cmp.Or(w.writeBlock(outbreak), w.writeGroups(), w.writeBlock(closing), w.writeTotals())
	if err == nil && !w.advisories.IsZero() {
		_, err = fmt.Fprintln(w.out, w.style.paint(faint, "Known-malware data: "+Age(w.advisories, time.Now())))
	}
	return err
}

func (w *textWriter) writeTotals() error {
	s := w.summary
	if s.Total == 0 || s.Total == 1 && !w.inProject {
		return nil
	}
	var counts []string
	add := func(verdict report.Verdict, n int) {
		if n > 0 {
			counts = append(counts, w.style.paint(verdictInk(verdict), fmt.Sprintf("%d %s", n, verdict)))
		}
	}
	add(report.Malicious, s.Malicious)
	add(report.Suspicious, s.Suspicious)
	add(report.Incomplete, s.Incomplete)
	add(report.Clean, s.Clean)
	totals := w.style.Heading(Count(s.Total, "target")+":") + " " + strings.Join(counts, ", ")
	totals += s.decisions()
	if w.started {
		totals = "\n" + totals
	}
	_, err := fmt.Fprintln(w.out, totals)
	if err == nil && s.Usage != (report.Usage{}) {
		_, err = fmt.Fprintln(w.out, Usage(s.Usage, s.dryRun))
	}
	return err
}

// A page is the text of one report. Any string of a report may come from the
// package, so each passes through safe, Escape or cells on its way here.
type page struct {
	Style
	escape.Defanger
	text strings.Builder
}

func (p *page) line(parts ...string) {
	p.text.WriteString(strings.TrimRight(strings.Join(parts, ""), " ") + "\n")
}

func (p *page) safe(text string) string {
	if cells := p.Cells(text); len(cells) > maxProse {
		return strings.Join(cells[:maxProse], "") + "…"
	}
	return p.Escape(text)
}

func (p *page) prose(lead, text string) { p.text.WriteString(p.Wrap(lead, p.safe(text))) }

func (p *page) section(title string) {
	p.line()
	p.line(p.Heading(title))
}

func (p *page) more(total, shown int) {
	if total > shown {
		p.line(p.paint(faint, fmt.Sprintf("  … and %d more (--format json lists all)", total-shown)))
	}
}

func first[T any](list []T, n int) []T { return list[:min(n, len(list))] }

func (p *page) headline(r *report.Report) {
	identity := ""
	if r.Package.Name != "" && !targetNamesPackage(r) {
		identity = strings.TrimSpace(fmt.Sprintf("%s %s %s", r.Package.Ecosystem, r.Package.Name, r.Package.Version))
		identity = p.paint(faint, " ("+(&page{}).safe(identity)+")")
	}
	word := p.paint(verdictInk(r.Verdict), string(r.Verdict))
	if isDenied(r) && r.Verdict == report.Clean {
		word = p.paint(verdictInk(report.Malicious), "denied")
	}
	p.line(word, p.Heading(": "+Escape(r.Target)), identity)
}

// notes says what is worth knowing about a clean package, if anything.
func (p *page) notes(r *report.Report) {
	var notes []string
	for _, phase := range report.Phases() {
		if names := notableCapabilities(r, phase); len(names) > 0 {
			notes = append(notes, fmt.Sprintf("at %s: %s", phase, strings.Join(names, ", ")))
		}
	}
	var causes []string
	for _, gap := range r.Gaps {
		causes = append(causes, string(gap.Cause))
	}
	if slices.Sort(causes); len(causes) > 0 {
		notes = append(notes, "not judged: "+strings.Join(slices.Compact(causes), ", "))
	}
	if len(notes) > 0 {
		p.prose("  ", strings.Join(notes, "; "))
	}
	if len(r.Findings) > 0 {
		f := r.Findings[0]
		note := fmt.Sprintf("%s [%s, %s]", f.Message, f.Rule, place(f.Location))
		if others := len(r.Findings) - 1; others > 0 {
			note += fmt.Sprintf(" and %d more", others)
		}
		p.prose("  note: ", note)
	}
	for _, signal := range first(r.Signals, maxListed) {
		p.prose("  signal: ", signal.Detail)
	}
	p.coverage(r.Coverage)
}

// notableCapabilities leaves out what nearly every package does, or only does when called.
func notableCapabilities(r *report.Report, phase report.Phase) []string {
	var names []string
	for _, c := range r.Capabilities {
		ordinary := c.Name == "file.read" || c.Name == "file.list" || c.Name == "env.read"
		if c.Phase == phase && phase.Unasked() && !ordinary {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// summary leaves a gap's detail to the list of gaps, which follows.
func (p *page) summary(r *report.Report) {
	if r.Verdict == report.Incomplete && len(r.Gaps) > 0 && strings.HasSuffix(r.Summary, ": "+r.Gaps[0].Detail) {
		p.prose("  ", "Not fully judged.")
		return
	}
	p.prose("  ", summaryOf(r))
}

func (p *page) details(r *report.Report) {
	if r.Change != nil {
		p.change(r)
		return
	}
	p.summary(r)
	if len(r.Findings) > 0 {
		p.line(p.paint(faint, "  "+scoreLine(r.Scores)))
	}
	p.coverage(r.Coverage)
	for _, finding := range first(r.Findings, maxFindings) {
		p.finding(finding)
	}
	if len(r.Findings) > maxFindings {
		others := r.Findings[maxFindings:]
		p.findingList(Count(len(others), "more finding"), others)
	}
	p.reasons(r)
	p.layers(r.Layers)
	p.indicators(r.Indicators)
	p.signals(r.Signals)
	p.gaps(r.Gaps)
	p.recommendations(r.Recommendations)
}

func (p *page) findingList(title string, findings []report.Finding) {
	if len(findings) > 0 {
		p.section(title)
	}
	for _, f := range first(findings, maxListed) {
		p.line("  ", p.ruleLabel(f), " ", p.safe(place(f.Location)))
	}
	p.more(len(findings), maxListed)
}

// reasons are for a flagged package: a clean one's are in the JSON.
func (p *page) reasons(r *report.Report) {
	if len(r.Reasons) == 0 || !r.Verdict.AtLeast(report.Suspicious) {
		return
	}
	p.section("Why this score")
	for _, reason := range r.Reasons {
		p.prose(fmt.Sprintf("  %+.1f  ", reason.Weight), reason.Text)
	}
}

func (p *page) recommendations(advice []string) {
	if len(advice) > 0 {
		p.section("What to do now")
	}
	for i, step := range advice {
		p.prose(fmt.Sprintf("  %d. ", i+1), step)
	}
}

func (p *page) layers(layers []report.Layer) {
	if len(layers) == 0 {
		return
	}
	p.section("Code built at run time")
	for _, layer := range first(layers, maxLayers) {
		how := "plain text"
		if len(layer.Decoders) > 0 {
			how = strings.Join(layer.Decoders, " → ")
		}
		p.line(p.safe(fmt.Sprintf("  layer %d: %s, run at %s", layer.ID, how, place(layer.Location))))
		shown, cut := 0, layer.Truncated
		for line := range strings.Lines(layer.Text) {
			if line = strings.TrimRight(line, " \t\r\n"); line == "" {
				continue
			}
			if shown++; shown > maxLayerLines {
				cut = true
				break
			}
			code, _, _ := window(p.Cells(line), 0, 0, p.codeWidth(len("    | ")))
			p.line(p.paint(blue, "    | "), code)
		}
		if cut {
			p.line(p.paint(blue, "    | "), p.paint(faint, "…"))
		}
	}
	p.more(len(layers), maxLayers)
}

func (p *page) indicators(indicators []report.Indicator) {
	if len(indicators) == 0 {
		return
	}
	p.section("Indicators")
	shown := first(indicators, maxListed)
	width := 0
	for _, indicator := range shown {
		width = max(width, len(indicator.Kind))
	}
	for _, indicator := range shown {
		p.line(p.paint(faint, fmt.Sprintf("  %-*s  ", width, Escape(indicator.Kind))), p.safe(indicator.Value))
	}
	p.more(len(indicators), maxListed)
}

func (p *page) gaps(gaps []report.Gap) {
	if len(gaps) == 0 {
		return
	}
	p.section("Not judged")
	var blocking, others []report.Gap
	for _, gap := range gaps {
		if gap.Blocking {
			blocking = append(blocking, gap)
		} else {
			others = append(others, gap)
		}
	}
	for _, gap := range first(append(blocking, others...), maxListed) {
		what := string(gap.Cause)
		if gap.Blocking {
			what += " (blocking)"
		}
		if where := strings.Trim(gap.Artifact+"!"+gap.File, "!"); where != "" {
			what += " in " + where
		}
		p.prose("  - ", what+": "+gap.Detail)
	}
	p.more(len(gaps), maxListed)
}
