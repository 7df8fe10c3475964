package store

import (
	"context"
	"time"

	"github.com/customs/customs/report"
)

// Totals count the scans that wait for a worker, a model or an analyst, and those decided.
type Totals struct {
	Queued, Reviews, Open, Confirmed, Allowed int
	// OldestQueued is when the scan that has waited longest for its first result was submitted.
	OldestQueued time.Time
}

func (t *Totals) fields() []any {
	return []any{&t.Queued, &t.Reviews, &t.Open, &t.Confirmed, &t.Allowed, instant{&t.OldestQueued}}
}

// Totals returns the present counts.
func (s *Store) Totals(ctx context.Context) (Totals, error) {
	return one[Totals](ctx, s.reader, `SELECT (SELECT count(*) FROM scans WHERE state = 'queued'), (SELECT count(*) FROM scans WHERE review = 'queued'),
		(SELECT count(*) FROM scans WHERE status = 'open'), (SELECT count(*) FROM scans WHERE status = 'confirmed'),
		(SELECT count(*) FROM scans WHERE status = 'allowed'), (SELECT min(submitted_at) FROM scans WHERE state = 'queued' AND round = 1)`)
}

// A Tally counts the scans whose first result had one verdict in one period.
type Tally struct {
	// Period counts from 0.
	Period  int
	Verdict report.Verdict
	Count   int
}

func (t *Tally) fields() []any { return []any{&t.Period, &t.Verdict, &t.Count} }

// Tallies counts results in periods of a length, from a time on.
func (s *Store) Tallies(ctx context.Context, from time.Time, length time.Duration) ([]Tally, error) {
	return list[Tally](ctx, s.reader, `SELECT (judged_at - $1) / $2, verdict, count(*) FROM results
		WHERE judged_at >= $1 AND round = 1 AND stage = 'analysis' GROUP BY 1, 2`, from.UnixMilli(), length.Milliseconds())
}
