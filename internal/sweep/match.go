package sweep

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/audit"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// Match returns a report on each indicator that was found, with all its places, and then on what could hide one.
// No exception applies: a project cannot excuse itself, and what has run is past excusing.
func (m *Machine) Match(ctx context.Context, in *Indicators) []*report.Report {
	found := &hits{byTarget: map[string]*report.Report{}}
	for _, c := range m.Copies {
		found.addCopy(c, in.Match)
	}
	var doubts []*report.Report
	for _, result := range (audit.Search{List: in.List}).Find(ctx, audit.Projects{{Config: &config.Config{}, Inventory: &m.Projects}}) {
		if result.Project.Lift = ""; result.Verdict != report.Malicious {
			doubts = append(doubts, result.Report)
			continue
		}
		for _, use := range result.Project.Uses {
			found.add(result.Target, inProject(use), func() *report.Report { return result.Report })
		}
	}
	for _, t := range m.Traces {
		found.add(t.Indicator, report.Use{File: t.Path, Line: t.Line, Kind: kindOf(t.Path, "file")}, func() *report.Report {
			r := audit.ListedFile(t.Indicator, t.Reason, t.IsCertain)
			if t.Host != "" {
				r.Indicators = append(r.Indicators, report.Indicator{Kind: "host", Value: t.Host})
			}
			return r
		})
	}
	slices.SortStableFunc(found.list, func(a, b *report.Report) int { return cmp.Compare(b.Scores.Malware, a.Scores.Malware) })
	return slices.Concat(found.list, doubts, m.unread())
}

// hits has one report for each package or indicator.
type hits struct {
	list     []*report.Report
	byTarget map[string]*report.Report
}

func (h *hits) add(target string, use report.Use, newReport func() *report.Report) {
	r := h.byTarget[target]
	if r == nil {
		r = newReport()
		r.Project, h.byTarget[target], h.list = config.Decision{}.Standing(), r, append(h.list, r)
	}
	if use.Chain == nil {
		use.Chain = []string{}
	}
	r.Project.Uses = append(r.Project.Uses, use)
}

func (h *hits) addCopy(c ondisk.Copy, match func(advisory.Subject) []advisory.Match) {
	subject := advisory.Subject{Package: c.Package, Hashes: c.Hashes}
	if c.Name == "" && c.Hashes == nil {
		return
	}
	matches := match(subject)
	// A package can call itself anything.
	if matches == nil && c.Alias != "" && c.Alias != c.Name {
		subject.Name = c.Alias
		matches = match(subject)
	}
	if matches != nil {
		target := release.Spec{Package: subject.Package}.String()
		h.add(target, useOf(c), func() *report.Report { return audit.ListedPackage(subject.Package, matches) })
	}
}

func useOf(c ondisk.Copy) report.Use {
	return report.Use{File: c.Path, Kind: kindOf(c.Path, c.Kind), Chain: []string{}}
}

func inProject(use report.Use) report.Use {
	if use.Kind = "project"; trigger.IsSettings(use.File) && !ecosystems.Projects().IsListing(use.File) {
		use.Kind = "settings"
	}
	return use
}

// kindOf returns what a place is, in a word or two.
func kindOf(place, otherwise string) string {
	for _, c := range ecosystems.OnDisk() {
		if i := slices.IndexFunc(c.Places, func(p ondisk.Place) bool { return strings.Contains(place, p.Part) }); i >= 0 {
			return c.Places[i].Title
		}
	}
	return cmp.Or(otherwise, "installed")
}

// unread returns a report on each place that was not read.
func (m *Machine) unread() (reports []*report.Report) {
	for _, problem := range m.Problems {
		reports = append(reports, unreadReport(problem))
	}
	return reports
}

func unreadReport(problem project.Problem) *report.Report {
	r := audit.ProblemReport(&problem)
	r.Summary, r.Project = "It was not searched in full.", config.Decision{}.Standing(report.Use{File: problem.File, Line: problem.Line, Chain: []string{}})
	return r
}
