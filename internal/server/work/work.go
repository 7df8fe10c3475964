// Package work runs the store's jobs on River. Any job can run twice, as when
// its worker dies just after the work, so each is safe to repeat.
package work

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/server/isolate"
	"github.com/customs/customs/internal/server/metrics"
	"github.com/customs/customs/internal/server/store"
)

// A Worker holds what the jobs of one process need.
type Worker struct {
	Store    *store.Store
	Registry *registry.Client
	Pool     *isolate.Pool
	// Jobs is how many packages are scanned at once.
	Jobs int
	// Knowledge identifies the engine, rules and advisories now in force.
	Knowledge func() string
	// Reviewer makes the Scanner for a review. If its model has no name, the review queue is left to others.
	// The model's MaxTokens is the budget of all workers for a day.
	Reviewer customs.Options
	// Webhook is nil to leave its queue to others.
	Webhook *Webhook
	// Retention is how long a clean scan that no one received is kept.
	Retention time.Duration
	// MaxArchiveBytes bounds an archive that is kept.
	MaxArchiveBytes int64
	// Grace is how long the jobs under way get to finish at a stop.
	Grace   time.Duration
	Log     *slog.Logger
	Metrics *metrics.Set
}

// briefly is the time allowed for a first attempt. River hands on a dead
// worker's job only when its time is up, and nearly all take a moment.
const briefly = 30 * time.Second

// Start works until ctx ends. The client's Stopped channel says when the last job has.
func (w *Worker) Start(ctx context.Context) (*river.Client[*sql.Tx], error) {
	// A scan is of two versions, either of which may crash once.
	scanTime := 3 * w.Pool.Limit
	first := min(briefly, scanTime)
	// All kinds are registered, since the leader discards a stuck job of a kind that it does not know.
	workers := river.NewWorkers()
	add(workers, w.scan, first, scanTime)
	add(workers, w.review, time.Hour, time.Hour)
	add(workers, w.announce, briefly, briefly)
	add(workers, w.followChange, first, 5*time.Minute)
	add(workers, w.keep, first, 5*time.Minute)
	add(workers, w.secondLook, briefly, briefly)
	add(workers, w.prune, time.Hour, time.Hour)
	queues := map[string]river.QueueConfig{store.AnalysisQueue: {MaxWorkers: w.Jobs}, store.ErrandQueue: {MaxWorkers: 8}}
	if w.Reviewer.Model.Name != "" {
		queues[store.ReviewQueue] = river.QueueConfig{MaxWorkers: 1}
	}
	if w.Webhook != nil {
		queues[store.WebhookQueue] = river.QueueConfig{MaxWorkers: 4}
	}
	client, err := river.NewClient(w.Store.Driver(), &river.Config{
		Workers: workers, Queues: queues, Logger: slog.New(warningsOnly{w.Log.Handler()}),
		FetchCooldown: store.FetchCooldown, JobTimeout: first, RescueStuckJobsAfter: first + time.Second,
		SoftStopTimeout: w.Grace, CompletedJobRetentionPeriod: time.Hour,
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(river.PeriodicInterval(time.Hour), func() (river.JobArgs, *river.InsertOpts) {
			return store.PruneJob{}, &river.InsertOpts{Queue: store.ErrandQueue, MaxAttempts: 1}
		}, &river.PeriodicJobOpts{RunOnStart: true})},
		ErrorHandler: failureLog{w.Log},
	})
	if err != nil {
		return nil, err
	}
	return client, client.Start(ctx)
}

// A kind is River's worker for one kind of job.
type kind[T river.JobArgs] struct {
	river.WorkerDefaults[T]
	work         func(context.Context, *river.Job[T]) error
	first, later time.Duration
}

func add[T river.JobArgs](workers *river.Workers, work func(context.Context, *river.Job[T]) error, first, later time.Duration) {
	river.AddWorker(workers, &kind[T]{work: work, first: first, later: later})
}

func (k *kind[T]) Work(ctx context.Context, job *river.Job[T]) error { return k.work(ctx, job) }

func (k *kind[T]) Timeout(job *river.Job[T]) time.Duration {
	if job.Attempt <= 1 {
		return k.first
	}
	return k.later
}
