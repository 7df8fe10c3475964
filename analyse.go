package customs

import (
	"context"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/review"
	"github.com/customs/customs/report"
)

// analyse judges a target without a model, and keeps what a review of it would
// need. Only this part counts against the target's time.
func (s *Scanner) analyse(ctx context.Context, target string, allFiles bool, open func(context.Context) *artifact.Artifact) *review.Docket {
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	docket := &review.Docket{}
	var gather func(*report.Report, analysis)
	if s.panel != nil || allFiles {
		gather = func(r *report.Report, a analysis) {
			docket = review.Gather(r, review.Analysis{Artifact: a.artifact, Entries: a.layout.Entries, Result: a.result, Matches: a.matches}, allFiles)
		}
	}
	r := s.engine.judge(ctx, target, func() *artifact.Artifact { return open(ctx) }, gather)
	docket.Report = r
	return docket
}

func (s *Scanner) analyseTarget(ctx context.Context, target string) *review.Docket {
	return s.analyse(ctx, target, s.panel != nil && s.options.Model.AllFiles, func(ctx context.Context) *artifact.Artifact {
		return s.engine.reader.Open(ctx, target)
	})
}
