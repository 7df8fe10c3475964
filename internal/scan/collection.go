package scan

import (
	"context"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/report"
)

// judgePackages judges the archives of a folder or archive that is no package itself.
func (s *Scanner) judgePackages(ctx context.Context, a *artifact.Artifact, allFiles bool) (judgements []*judgement) {
	for _, f := range a.Packages {
		j := s.runEngine(ctx, f.Path, allFiles, func(ctx context.Context) *artifact.Artifact { return s.pipeline.reader.OpenPackage(ctx, f) })
		for i := range j.Report.Artifacts {
			j.Report.Artifacts[i].Name = f.Path
		}
		judgements = append(judgements, j)
	}
	slices.SortFunc(judgements, func(x, y *judgement) int { return strings.Compare(x.name, y.name) })
	return judgements
}

// collect joins the judgements of some packages to that of the other files around them.
func collect(around *judgement, packages []*judgement) *judgement {
	parts := append(packages, around)
	r := joinParts(around.Report.Target, parts)
	return &judgement{Report: r, name: around.name, worklist: &panel.Worklist{Report: r}, parts: parts}
}

// joinParts keeps each package's findings, and names a package only if it is the one to blame.
func joinParts(target string, parts []*judgement) *report.Report {
	r := mergeAll(parts, func(_, _ report.Finding) bool { return false })
	if r.Target = target; r.Verdict == report.Clean {
		r.Package = report.Package{}
	}
	return r
}

// worklists returns all that the panel would be asked to review.
func (j *judgement) worklists() []*panel.Worklist {
	if j.parts == nil {
		return []*panel.Worklist{j.worklist}
	}
	var all []*panel.Worklist
	for _, part := range j.parts {
		all = append(all, part.worklist)
	}
	return all
}
