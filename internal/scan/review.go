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
	})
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

func (s *Scanner) withReviews(ctx context.Context, worklist *panel.Worklist) *report.Report {
	if s.panel != nil {
		s.panel.Review(ctx, worklist)
	}
	return worklist.Report
}

// scanWithinBudget analyses every target before it asks the model, so that a token
// budget goes to the most doubtful files of the whole run.
func (s *Scanner) scanWithinBudget(ctx context.Context, targets []string) iter.Seq[*report.Report] {
	return func(yield func(*report.Report) bool) {
		worklists := slices.Collect(inOrder(ctx, targets, s.options.Jobs, s.analyseTarget))
		s.panel.Review(ctx, worklists...)
		for _, worklist := range worklists {
			if !yield(s.concludeLocal(ctx, worklist.Report)) {
				return
			}
		}
	}
}

func (s *Scanner) reviewsAllFiles() bool { return s.panel != nil && s.options.ReviewAllFiles }

func (s *Scanner) reviewed(ctx context.Context, j *judgement) *judgement {
	j.Report = s.withReviews(ctx, j.worklist)
	return j
}
