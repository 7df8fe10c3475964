package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

// isRoutine reports whether a person would only scroll past r: one of a
// project's many packages, clean by every reviewer, and no different from before.
func isRoutine(r *report.Report) bool {
	return r.Project != nil && r.Verdict == report.Clean && !isNote(r) && !isDenied(r) &&
		!slices.ContainsFunc(r.Signals, func(s report.Signal) bool { return s.Kind == report.Namesake || s.Kind == report.MovedTag }) && (r.Change == nil || r.Change.Weight == "" && len(r.Change.Gaps) == 0) &&
		!slices.ContainsFunc(r.Reviews, func(review report.Review) bool { return review.Outcome != report.Agreed })
}

// isNote reports whether r only says what one of the project's own files leaves out.
func isNote(r *report.Report) bool {
	return r.Project != nil && r.Verdict == report.Clean && r.Package.Ecosystem == "" && len(r.Gaps) > 0
}

// targetNamesPackage reports whether naming the package of a project's report would only repeat its target.
func targetNamesPackage(r *report.Report) bool {
	return r.Project != nil && strings.HasSuffix(r.Target, strings.TrimSuffix(":"+r.Package.Name+"@"+r.Package.Version, "@"))
}

func isDenied(r *report.Report) bool { return r.Project != nil && r.Project.Denied != "" }

// summaryOf does not call a package harmless just above its findings, or above the reason that it fails.
func summaryOf(r *report.Report) string {
	switch {
	case r.Verdict != report.Clean || isNote(r):
		return r.Summary
	case isDenied(r):
		return "It is denied, whatever its code does."
	case len(r.Findings) > 0 && !slices.ContainsFunc(r.Findings, report.Finding.IsFlaw):
		return "It has " + Count(len(r.Findings), "finding") + ", short of what makes a package suspicious."
	case r.Change != nil && r.Change.Weight != "":
		return "It does things that the former version did not."
	}
	return r.Summary
}

// PrecedentSummary says in a sentence how long a package has been suspicious, or nothing. It holds package text.
func PrecedentSummary(p *report.Precedent) string {
	if p == nil {
		return ""
	} else if p.Releases == 0 {
		return "This is new: " + p.Lacking + " did not do it."
	}
	since := p.Since
	if !p.Published.IsZero() {
		since += " (" + p.Published.Format(time.DateOnly) + ")"
	}
	if p.Lacking == "" {
		since += " at least"
	}
	return fmt.Sprintf("It has done this since %s, %s back.", since, Count(p.Releases, "release"))
}

func isExcused(r *report.Report) bool { return r.Project != nil && r.Project.Excused }

func fileAndLine(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// A fact is a line about a report, in plain words that every format can show. Its Text is not escaped.
type fact struct{ Label, Text string }

// projectFacts say how the package came into the project, and what the project says of it.
func projectFacts(r *report.Report) []fact {
	if r.Project == nil {
		return nil
	}
	var facts []fact
	for _, use := range first(r.Project.Uses, maxListed) {
		if use.File == r.Target {
			if use.Kind != "" {
				facts = append(facts, fact{"place", use.Kind})
			}
			if use.Line > 0 {
				facts = append(facts, fact{"at", fileAndLine(use.File, use.Line)})
			}
			continue
		}
		text := fileAndLine(use.File, use.Line)
		if use.Workspace != "" && use.Workspace != "." {
			text += ", for workspace " + use.Workspace
		}
		if facts = append(facts, fact{"listed in", text}); len(use.Chain) > 1 {
			facts = append(facts, fact{"through", strings.Join(use.Chain, " → ")})
		}
	}
	if more := len(r.Project.Uses) - maxListed; more > 0 {
		facts = append(facts, fact{"listed in", Count(more, "more place")})
	}
	for _, c := range r.Project.History {
		facts = append(facts, fact{c.Action, fmt.Sprintf("%.10s in %.12s (%s): %s", c.Date, c.Hash, c.File, c.Subject)})
	}
	for _, install := range first(r.Project.Installs, maxListed) {
		facts = append(facts, fact{"installed", installSentence(install)})
	}
	for _, f := range []fact{{"history", PrecedentSummary(r.Project.Precedent)}, {"denied", r.Project.Denied}, {"policy", r.Project.Policy}} {
		if f.Text != "" {
			facts = append(facts, f)
		}
	}
	for _, e := range r.Project.Exceptions {
		label, text := "exception", fmt.Sprintf("%s (%s", e.Reason, fileAndLine(e.File, e.Line))
		if r.Project.Excused {
			label = "excused"
		}
		if e.Expires != "" {
			text += ", until " + e.Expires
		}
		facts = append(facts, fact{label, text + ")"})
	}
	return facts
}

func installSentence(install report.Installation) string {
	return fmt.Sprintf("%s UTC by %s in %s", install.Time.UTC().Format("2006-01-02 15:04"), install.Command, install.Folder)
}

// allFacts adds what the text format has sections of its own for.
func allFacts(r *report.Report) []fact {
	facts := projectFacts(r)
	if c := r.Change; c != nil {
		facts = append(facts, fact{"change", ChangeSummary(c)})
		facts = append(append(facts, behaviourFacts("new", c.Added)...), behaviourFacts("lost", c.Removed)...)
	}
	for _, signal := range r.Signals {
		facts = append(facts, fact{"signal", signal.Detail})
	}
	for _, indicator := range first(r.Indicators, maxListed) {
		facts = append(facts, fact{indicator.Kind, indicator.Value})
	}
	facts = append(facts, reviewFacts(r)...)
	gaps := slices.Clone(r.Gaps)
	slices.SortStableFunc(gaps, func(a, b report.Gap) int { return rank(b.Blocking) - rank(a.Blocking) })
	for _, gap := range first(gaps, maxListed) {
		facts = append(facts, fact{"not judged", gapSentence(gap)})
	}
	return facts
}

func rank(is bool) int {
	if is {
		return 1
	}
	return 0
}

func gapSentence(gap report.Gap) string {
	if gap.File == "" {
		return fmt.Sprintf("%s: %s", gap.Cause, gap.Detail)
	}
	return fmt.Sprintf("%s in %s: %s", gap.Cause, gap.File, gap.Detail)
}

func behaviourFacts(label string, b report.Behaviour) []fact {
	var facts []fact
	add := func(parts ...string) {
		facts = append(facts, fact{label, strings.TrimSpace(strings.Join(parts, " "))})
	}
	for _, f := range first(b.Findings, maxListed) {
		add("finding", f.Rule, "in", place(f.Location))
	}
	for _, e := range first(b.EntryPoints, maxListed) {
		add("entry point", e.Trigger, "in", e.File)
	}
	for _, c := range first(b.Capabilities, maxListed) {
		add("capability", c.Name, "at", string(c.Phase), "in", place(c.Location))
	}
	for _, d := range first(b.Dependencies, maxListed) {
		add("dependency", d.Name, d.Spec)
	}
	for _, address := range first(b.Addresses, maxListed) {
		add("address", address)
	}
	return facts
}

// liftLines returns the exception that would let r through, fit to be pasted:
// escaping it any further would change what it names.
func liftLines(r *report.Report) []string {
	if r.Project == nil || r.Project.Lift == "" {
		return nil
	}
	printable := strings.Map(func(c rune) rune {
		if c != '\n' && escape.IsHidden(c) {
			return '?'
		}
		return c
	}, r.Project.Lift)
	return strings.Split(strings.TrimSpace(printable), "\n")
}

const liftAdvice = "If you have checked it and accept it, add this to customs.toml with your reason"

func (p *page) project(r *report.Report) {
	for _, f := range projectFacts(r) {
		p.prose(fmt.Sprintf("  %-10s", f.Label), f.Text)
	}
}

func (p *page) lift(r *report.Report) {
	if lines := liftLines(r); lines != nil {
		p.section(liftAdvice)
		for _, line := range lines {
			p.line("  ", line)
		}
	}
}

// A digest gathers a run for the formats that lead with its outcome.
type digest struct {
	Summary
	Engine report.Engine
	// Advisories is that of any report that had known-malware data to go by.
	Advisories *report.Advisories
	// Notable are the reports to show in full, and Routine the targets of the rest.
	Notable   []*report.Report
	Routine   []string
	inventory inventory
}

func (d *digest) Write(r *report.Report) error {
	d.addJudged(r)
	d.inventory.add(r)
	if r.Engine.Version != "" {
		d.Engine = r.Engine
	}
	if r.Advisories != nil {
		d.Advisories = r.Advisories
	}
	if isRoutine(r) {
		d.Routine = append(d.Routine, r.Target)
	} else {
		d.Notable = append(d.Notable, r)
	}
	return nil
}

func (d *digest) sortWorstFirst() {
	slices.SortStableFunc(d.Notable, func(a, b *report.Report) int {
		if order := rank(isExcused(a)) - rank(isExcused(b)); order != 0 {
			return order
		}
		if order := rank(failsAnyway(b)) - rank(failsAnyway(a)); order != 0 && a.Verdict == b.Verdict {
			return order
		}
		return rank(b.Verdict.AtLeast(a.Verdict)) - rank(a.Verdict.AtLeast(b.Verdict))
	})
}

// failsAnyway reports whether r fails the run for something other than its verdict.
func failsAnyway(r *report.Report) bool {
	return isDenied(r) || r.Change != nil && r.Change.Fails && !isExcused(r)
}

// A tally is how many reports have a verdict.
type tally struct {
	Verdict report.Verdict
	Count   int
}

// Tallies leaves out the verdicts that no report has.
func (d *digest) Tallies() []tally {
	all := []tally{{report.Malicious, d.Malicious}, {report.Suspicious, d.Suspicious}, {report.Incomplete, d.Incomplete}, {report.Clean, d.Clean}}
	return slices.DeleteFunc(all, func(t tally) bool { return t.Count == 0 })
}

// Outcome is the run in a few words.
func (d *digest) Outcome() string {
	if d.Total == 0 {
		return "nothing was judged"
	}
	var counts []string
	for _, t := range d.Tallies() {
		counts = append(counts, fmt.Sprintf("%d %s", t.Count, t.Verdict))
	}
	return strings.Join(counts, ", ") + d.decisions()
}

// Colophon says what did the judging.
func (d *digest) Colophon() string {
	text := strings.TrimSpace("customs " + d.Engine.Version)
	if d.Advisories != nil {
		text += ", with known-malware data of " + d.Advisories.Updated.UTC().Format("2006-01-02")
	}
	return text
}
