package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/report"
)

// addresses returns all in a report that must not become a link.
func addresses(r *report.Report) []report.Indicator {
	if r.Change == nil {
		return r.Indicators
	}
	all := slices.Concat(r.Indicators, r.Change.Removed.Indicators)
	for _, host := range slices.Concat(r.Change.Added.Addresses, r.Change.Removed.Addresses) {
		all = append(all, report.Indicator{Kind: "host", Value: host})
	}
	return all
}

// change stands in for details: it shows what is new, and only names the rest.
func (p *page) change(r *report.Report) {
	c := r.Change
	if r.Complete || c.Weight != "" {
		p.prose("  ", ChangeSummary(c))
	} else {
		p.summary(r)
	}
	for _, finding := range first(c.Added.Findings, maxFindings) {
		p.finding(finding)
	}
	if others := c.Added.Findings; len(others) > maxFindings {
		p.findingList(Count(len(others)-maxFindings, "more new finding"), others[maxFindings:])
	}
	p.reasons(r)
	p.layers(slices.DeleteFunc(slices.Clone(r.Layers), func(layer report.Layer) bool { return !cites(c.Added.Findings, layer) }))
	p.behaviour("New", p.paint(red, "  + "), c.Added, nil)
	p.behaviour("Gone", p.paint(green, "  - "), c.Removed, c.Removed.Findings)
	p.indicators(c.Added.Indicators)
	p.signals(r.Signals)
	if r.Verdict.AtLeast(report.Suspicious) {
		p.findingList("Already in "+Escape(formerName(c)), slices.DeleteFunc(slices.Clone(r.Findings), func(f report.Finding) bool {
			isNew := slices.ContainsFunc(c.Added.Findings, func(added report.Finding) bool { return added.Location == f.Location && added.Rule == f.Rule })
			return isNew || f.Scores.Malware < report.SuspiciousFrom
		}))
	}
	gaps := slices.Clone(r.Gaps)
	for _, gap := range c.Gaps {
		gap.Detail = "in the former version: " + gap.Detail
		gaps = append(gaps, gap)
	}
	p.gaps(gaps)
	p.recommendations(r.Recommendations)
}

func formerName(c *report.Change) string { return cmp.Or(c.Package.Version, c.Target) }

// ChangeSummary says in a sentence how much is new. It holds package text.
func ChangeSummary(c *report.Change) string {
	since := formerName(c)
	if c.Bump != report.UnknownBump {
		since += fmt.Sprintf(" (a %s release)", c.Bump)
	}
	switch {
	case len(c.Gaps) > 0:
		return fmt.Sprintf("The former version, %s, was not fully judged, so what is listed as new may be old.", formerName(c))
	case c.Weight == "":
		return fmt.Sprintf("No new behaviour was found since %s.", since)
	}
	if c.Fails {
		return fmt.Sprintf("The changes since %s are of %s weight, which fails --fail-on-change.", since, c.Weight)
	}
	return fmt.Sprintf("The changes since %s are of %s weight.", since, c.Weight)
}

func cites(findings []report.Finding, layer report.Layer) bool {
	return slices.ContainsFunc(findings, func(f report.Finding) bool {
		return f.Location == layer.Location || slices.ContainsFunc(f.Trace, func(step report.Step) bool { return step.Layer == layer.ID })
	})
}

func (p *page) behaviour(title, mark string, b report.Behaviour, findings []report.Finding) {
	kinds := []struct {
		name  string
		lines []string
	}{
		{"finding", describeEach(findings, func(f report.Finding) string { return f.Rule + ", " + place(f.Location) })},
		{"entry point", describeEach(b.EntryPoints, func(e report.EntryPoint) string { return strings.TrimSuffix(e.Trigger+": "+e.Code, ": ") })},
		{"dependency", describeEach(b.Dependencies, func(d report.Dependency) string { return d.Name + " " + d.Spec })},
		{"capability", describeEach(b.Capabilities, func(c report.Capability) string {
			return fmt.Sprintf("%s at %s, %s", c.Name, c.Phase, place(c.Location))
		})},
		{"address", b.Addresses},
	}
	for _, kind := range kinds {
		if len(kind.lines) > 0 && title != "" {
			p.section(title)
			title = ""
		}
		for _, line := range first(kind.lines, maxListed) {
			p.line(mark, p.paint(faint, fmt.Sprintf("%-12s", kind.name)), " ", p.safe(line))
		}
		p.more(len(kind.lines), maxListed)
	}
}

func describeEach[T any](items []T, describe func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = describe(item)
	}
	return lines
}

func (p *page) signals(signals []report.Signal) {
	if len(signals) == 0 {
		return
	}
	p.section("Signals")
	for _, signal := range first(signals, maxListed) {
		p.prose("  - ", signal.Detail)
	}
	p.more(len(signals), maxListed)
}

// Age words how old data is, as in "2026-01-31, 3 days ago".
func Age(updated, now time.Time) string {
	date := updated.UTC().Format(time.DateOnly)
	if days := int(now.Sub(updated).Hours() / 24); days > 0 {
		return date + ", " + Count(days, "day") + " ago"
	}
	return date + ", less than a day ago"
}
