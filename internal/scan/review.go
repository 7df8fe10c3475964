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
	s.holdPanel(ctx, given, worklist)
	return worklist.Report, nil
}

// An askedReview is one that the user asked for, so that even a clean package gets one.
type askedReview struct{ given []report.Assessment }

// ReviewTarget is Scan, with a review of the files that matter.
func (s *Scanner) ReviewTarget(ctx context.Context, target string, given []report.Assessment) *report.Report {
	reviewer := *s
	reviewer.asked = &askedReview{given}
	r := reviewer.Scan(ctx, target)
	r.Reviews = panel.WithoutRepeats(r.Reviews)
	return r
}

// holdPanel has the built-in reviewer write whatever no model does.
func (s *Scanner) holdPanel(ctx context.Context, given []report.Assessment, worklists ...*panel.Worklist) {
	for _, w := range worklists {
		if w.Given = given; s.panel == nil {
			w.ReviewBuiltIn()
		} else {
			s.panel.Review(ctx, w)
			w.FillIn()
		}
	}
}

func (s *Scanner) scopeFor(a *artifact.Artifact, allFiles bool) panel.Scope {
	switch {
	case !allFiles:
		return panel.Doubtful
	case s.asked == nil || s.options.ReviewAllFiles || a.Kind == artifact.Single:
		return panel.AllFiles
	case len(s.asked.given) > 0: // reports are about one file
		return panel.Worst
	}
	return panel.Notable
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

// reviewsAllFiles reports whether even a package with nothing in doubt may be reviewed.
func (s *Scanner) reviewsAllFiles() bool {
	return s.asked != nil || s.panel != nil && s.options.ReviewAllFiles
}

func (s *Scanner) reviewed(ctx context.Context, j *judgement) *judgement {
	switch {
	case s.asked != nil:
		s.holdPanel(ctx, s.asked.given, j.worklists()...)
	case s.panel != nil:
		s.panel.Review(ctx, j.worklists()...)
	default:
		return j
	}
	if j.parts != nil {
		j.Report = joinParts(j.Report.Target, j.parts)
	}
	return j
}
