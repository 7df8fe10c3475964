package work

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/server/isolate"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// modelAttempts is when a review is recorded with its gaps, if the model keeps failing.
const modelAttempts = 4

// review runs in this process: the package has been through the analysis without harm.
func (w *Worker) review(ctx context.Context, job *river.Job[store.ReviewJob]) error {
	result := store.Result{ScanJob: store.ScanJob(job.Args), Stage: store.Review, Knowledge: w.Knowledge()}
	scan, wanted, err := w.awaiting(ctx, result.ScanJob, store.Review)
	if !wanted {
		return err
	}
	if job.Attempt < lastAttempt {
		if result.Report, err = w.askModel(ctx, scan, job.Attempt); err != nil {
			return err
		}
	}
	result.Payload = w.keepEvidence(ctx, scan, result.Report)
	_, err = w.Store.Finish(ctx, result)
	return err
}

func (w *Worker) askModel(ctx context.Context, scan store.Scan, attempt int) (*report.Report, error) {
	const day = 24 * time.Hour
	tomorrow := river.JobSnooze(time.Until(time.Now().Truncate(day).Add(day)))
	spent, err := w.Store.SpentToday(ctx)
	if err != nil {
		return nil, err
	}
	options := w.Reviewer
	if budget := &options.Model.MaxTokens; *budget > 0 {
		if *budget -= spent; *budget <= 0 {
			return nil, tomorrow
		}
	}
	scanner, err := customs.New(options)
	if err != nil {
		return nil, err
	}
	defer func() { _ = scanner.Close() }()
	r, err := w.examine(ctx, scan, func(ctx context.Context, request isolate.Request) (*report.Report, error) {
		r := request.Run(ctx, scanner)
		return r, errors.Join(w.pay(context.WithoutCancel(ctx), r), ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	// What a whole day's budget cannot finish never will be, so that is recorded as it is.
	if _, short := gapOf(r, report.ModelBudget); short && spent > 0 {
		return nil, tomorrow
	}
	if gap, failed := gapOf(r, report.ModelFailed); failed && attempt < modelAttempts {
		return nil, errors.New(gap.Detail)
	}
	if r.Panel == nil || len(r.Reviews) == 0 {
		return unlessWorthLess(r, scan), nil
	}
	w.Log.Info("reviewed", "scan", scan.ID, "target", scan.Target(), "verdict", r.Verdict)
	return r, nil
}

func (w *Worker) pay(ctx context.Context, r *report.Report) error {
	if r.Panel == nil {
		return nil
	}
	usage := r.Panel.Usage
	w.Metrics.Tokens.Add("input", float64(usage.InputTokens))
	w.Metrics.Tokens.Add("output", float64(usage.OutputTokens))
	return w.Store.Spend(ctx, usage.InputTokens+usage.OutputTokens)
}
