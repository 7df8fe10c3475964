package audit

import (
	"context"
	"slices"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/profile"
	"github.com/customs/customs/report"
)

// maxLookBack is how many former releases are judged. Each is a download.
const maxLookBack = 5

// LookBack judges the releases before a suspicious one, to tell how long it has been so. It compares r with
// the first of them, which can raise r's verdict. It returns nil if there is nothing to tell.
func LookBack(ctx context.Context, scanner *customs.Scanner, r *report.Report, registry string, extras ...string) *report.Precedent {
	p := r.Package
	if r.Verdict != report.Suspicious || !ecosystems.Naming(p.Ecosystem).IsExact(p.Version) {
		return nil
	}
	precedent := &report.Precedent{Since: p.Version}
	for precedent.Releases < maxLookBack {
		former := scanner.ScanRelease(ctx, customs.Release{Ecosystem: p.Ecosystem, Name: p.Name, Version: "<" + precedent.Since, Registry: registry, ExtraIndexes: extras})
		if !former.Complete {
			break
		}
		if precedent.Releases == 0 && r.Change == nil {
			r.Findings, r.Signals = slices.Clone(r.Findings), slices.Clone(r.Signals) // a gate shares its reports
			customs.Compare(former, r)
			r.Change = nil // it would be shown in place of the findings
		}
		if slices.ContainsFunc(profile.Compare(former, r).Added.Findings, isDoubtful) || !former.Verdict.AtLeast(report.Suspicious) {
			precedent.Lacking = former.Package.Version
			return precedent
		}
		precedent.Releases, precedent.Since = precedent.Releases+1, former.Package.Version
		if former.Release != nil {
			precedent.Published = former.Release.Published
		}
	}
	if precedent.Releases == 0 {
		return nil
	}
	return precedent
}

func isDoubtful(f report.Finding) bool { return f.Scores.Malware >= report.SuspiciousFrom }
