package store

import (
	"context"
	"time"

	"github.com/customs/customs/report"
)

// Totals count the scans that wait for a worker, a model or an analyst, and those decided.
type Totals struct {
	Queued, Reviews, Open, Confirmed, Allowed, Dismissed int
	// OldestQueued is when the scan that has waited longest for its first result was submitted.
	OldestQueued time.Time
}

func (t *Totals) fields() []any {
	return []any{&t.Queued, &t.Reviews, &t.Open, &t.Confirmed, &t.Allowed, &t.Dismissed, instant{&t.OldestQueued}}
}

// Totals returns the present counts.
func (s *Store) Totals(ctx context.Context) (Totals, error) {
	return one[Totals](ctx, s.reader, `SELECT (SELECT count(*) FROM scans WHERE state = 'queued'), (SELECT count(*) FROM scans WHERE review = 'queued'),
		(SELECT count(*) FROM scans WHERE status = 'open'), (SELECT count(*) FROM scans WHERE status = 'confirmed'),
		(SELECT count(*) FROM scans WHERE status = 'allowed'), (SELECT count(*) FROM scans WHERE status = 'dismissed'),
		(SELECT min(submitted_at) FROM scans WHERE state = 'queued' AND round = 1)`)
}

// A Tally counts the scans that have one verdict, and were last judged in one period.
type Tally struct {
	// Period counts from 0.
	Period  int
	Verdict report.Verdict
	Count   int
}

func (t *Tally) fields() []any { return []any{&t.Period, &t.Verdict, &t.Count} }

// tallyLength is the period by which the database keeps running counts.
const tallyLength = 30 * time.Minute

// Tallies counts scans in periods of a length, from a time on. Each scan counts once, under its present verdict.
func (s *Store) Tallies(ctx context.Context, from time.Time, length time.Duration) ([]Tally, error) {
	query := `SELECT (judged_at - $1) / $2, verdict, count(*) FROM scans WHERE judged_at >= $1 AND verdict <> '' GROUP BY 1, 2`
	if length%tallyLength == 0 && isTallied(from) {
		query = `SELECT (start_at - $1) / $2, verdict, sum(scans) FROM tallies WHERE start_at >= $1 AND scans > 0 GROUP BY 1, 2`
	}
	return list[Tally](ctx, s.planner(), query, from.UnixMilli(), length.Milliseconds())
}

// isTallied reports whether the running counts can answer from a time on.
func isTallied(from time.Time) bool { return from.Truncate(tallyLength).Equal(from) }

// tallied counts by a filter's verdict and time alone.
func (s *Store) tallied(ctx context.Context, f Filter) (Count, error) {
	c, unjudged := newCondition(), "0"
	c.and("start_at >= ?", f.Since.UnixMilli())
	if f.Verdict != "" {
		c.and("verdict = ?", storable(string(f.Verdict), maxName))
	} else if f.Since.IsZero() {
		unjudged = `(SELECT count(*) FROM scans WHERE judged_at = 0)`
	}
	n, err := one[value[int]](ctx, s.reader, `SELECT coalesce(sum(scans), 0) + `+unjudged+` FROM tallies`+c.text, c.values...)
	return Count{N: n.v}, err
}
