package scan

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/customs/customs/internal/signals"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// conclude adds to the analysis of a package's files what is never cached, as
// it can change while the bytes do not: signals and advisories.
func (s *Scanner) conclude(ctx context.Context, o *origin, judgements ...*judgement) *report.Report {
	r := merge(judgements)
	claimed := r.Package
	var found []report.Signal
	if !o.unnamed {
		r.Target = o.target()
		for _, j := range judgements {
			found = append(found, signals.OtherIdentity(o.identity(), j.Report.Package)...)
		}
		r.Package = report.Package{Ecosystem: cmp.Or(o.Ecosystem, r.Package.Ecosystem), Name: cmp.Or(o.Name, r.Package.Name), Version: cmp.Or(o.Version, r.Package.Version)}
	}
	if o.listing != nil {
		r.Release = new(o.listing.Release)
		found = slices.Concat(found, signals.OtherManifest(o.listing.Manifest, judgements[0].Manifest), signals.Young(r.Release.Published, time.Now()))
	}
	if o.unlisted != nil {
		r.Gaps = append(r.Gaps, report.Gap{Cause: report.Unavailable, Detail: "its date, publisher and provenance are not known: " + o.unlisted.Error()})
	}
	if !o.unnamed && !o.Private {
		found = append(found, signals.SimilarName(r.Package)...)
	}
	verdict.AddSignals(r, r.Findings, append(found, s.consultAdvisories(ctx, o, r, claimed)...))
	return r
}

// concludeLocal looks up each package of a collection by its own name and hash.
func (s *Scanner) concludeLocal(ctx context.Context, j *judgement) *report.Report {
	if j.installed != nil {
		return s.conclude(ctx, &origin{Release: *j.installed}, j)
	} else if j.parts == nil {
		return s.conclude(ctx, &origin{unnamed: true}, j)
	}
	for _, part := range j.parts {
		part.Report = s.concludeLocal(ctx, part)
	}
	return joinParts(j.Report.Target, j.parts)
}
