package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

// addListed adds an item for each file that lists packages whose code is not read.
func (plan *Plan) addListed(p *Project, pending *project.Inventory) {
	byFile := map[string]*item{}
	for i := range pending.Packages {
		pkg := &pending.Packages[i]
		if !pkg.IsListedOnly() {
			continue
		}
		if byFile[pkg.File] == nil {
			problem := &project.Problem{Gap: report.Gap{Cause: report.OtherEcosystem, File: pkg.File}}
			byFile[pkg.File] = &item{project: p, problem: problem, uses: []report.Use{{File: pkg.File, Chain: []string{}}}}
			plan.items = append(plan.items, byFile[pkg.File])
		}
		byFile[pkg.File].listed = append(byFile[pkg.File].listed, pkg)
	}
}

// requireCode keeps an audit that reads no code at all from passing for one that found no harm.
func (plan *Plan) requireCode() {
	if slices.ContainsFunc(plan.items, func(it *item) bool { return it.pkg != nil || it.project.base != nil }) {
		return
	}
	for _, it := range plan.items {
		if it.listed != nil {
			it.problem.Blocking = true
		}
	}
}

// lookUp returns a result for each of a file's packages that is known malware or denied, and then one for the file.
func (it *item) lookUp(data *advisory.Store, blockNamesakes bool, failOn report.Verdict) (results []Result) {
	whole, outcome := ProblemReport(it.problem), "there is no known-malware data to look them up in: run customs db update"
	var titles []string
	for _, pkg := range it.listed {
		titles = append(titles, ecosystems.Naming(pkg.Ecosystem).Title)
		own := &item{project: it.project, pkg: pkg, uses: []report.Use{useOf(pkg)}}
		matches, updated, err := data.Match(subjectOf(pkg))
		if err != nil {
			whole = ProblemReport(new(project.NewProblem(report.Unreadable, pkg.File, 0, err.Error())))
			return append(results, it.decide(whole, failOn))
		} else if !updated.IsZero() {
			whole.Advisories, outcome = &report.Advisories{Updated: updated, Matches: []report.Advisory{}}, "they were only looked up in the known-malware data"
		}
		var r *report.Report
		switch {
		case matches != nil && (pkg.Origin != project.Repository || blockNamesakes):
			r = (&hit{item: own, records: idsOf(matches)}).report()
			r.Advisories = &report.Advisories{Updated: updated}
			for _, match := range matches {
				r.Advisories.Matches = append(r.Advisories.Matches, report.Advisory{ID: match.ID, Summary: match.Summary})
			}
		case matches != nil, it.project.Config.DenialOf(subjectOf(pkg).Package) != "":
			r = gapReport(pkg, report.OtherEcosystem, "its code was not read: check by hand what it is")
			r.Signals = namesakeSignals(idsOf(matches))
		default:
			continue
		}
		results = append(results, own.decide(r, failOn))
	}
	slices.Sort(titles)
	packages := render.Count(len(it.listed), strings.Join(slices.Compact(titles), " or ")+" package")
	whole.Gaps[0].Detail = fmt.Sprintf("the code of its %s was not read, and %s", packages, outcome)
	return append(results, it.decide(whole, failOn))
}
