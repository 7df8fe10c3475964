package scan

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/report"
)

// ErrNotOneFile is returned by Review for an archive or a folder.
var ErrNotOneFile = errors.New("it is a package, not one source file")

// Review holds the panel on one source file, with the built-in reviewer if there is no model.
func (s *Scanner) Review(ctx context.Context, file string, given []report.Assessment) (*report.Report, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: %w", file, ErrNotOneFile)
	}
	isPackage := false
	worklist := s.analyse(ctx, file, true, func(ctx context.Context) *artifact.Artifact {
		a := s.pipeline.reader.Open(ctx, file)
		isPackage = a.Kind != artifact.Single
		return a
	}).worklist
	if isPackage {
		return nil, fmt.Errorf("%s: %w", file, ErrNotOneFile)
	}
	if worklist.Given = given; s.panel == nil {
		worklist.ReviewBuiltIn()
	} else {
		s.panel.Review(ctx, worklist)
		worklist.FillIn()
	}
	return worklist.Report, nil
}

// scanWithinBudget analyses every target before it asks the model, so that a token
// budget goes to the most doubtful files of the whole run.
func (s *Scanner) scanWithinBudget(ctx context.Context, targets []string) iter.Seq[*report.Report] {
	return func(yield func(*report.Report) bool) {
		judgements := slices.Collect(inOrder(ctx, targets, s.options.Jobs, s.analyseTarget))
		var worklists []*panel.Worklist
		for _, j := range judgements {
			worklists = append(worklists, j.worklists()...)
		}
		s.panel.Review(ctx, worklists...)
		for _, j := range judgements {
			if !yield(s.concludeLocal(ctx, j)) {
				return
			}
		}
	}
}

func (s *Scanner) reviewsAllFiles() bool { return s.panel != nil && s.options.ReviewAllFiles }

func (s *Scanner) reviewed(ctx context.Context, j *judgement) *judgement {
	if s.panel == nil {
		return j
	}
	if s.panel.Review(ctx, j.worklists()...); j.parts != nil {
		j.Report = joinParts(j.Report.Target, j.parts)
	}
	return j
}
