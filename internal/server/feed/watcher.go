// Package feed follows registries' feeds of new releases.
package feed

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/server/metrics"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// A Watcher follows one feed. Several may follow the same one: each part is accepted once.
type Watcher struct {
	Ecosystem report.Ecosystem
	Address   string
	// Interval is the wait after reading to the end, or failing to.
	Interval time.Duration
	Store    *store.Store
	Registry *registry.Client
	Log      *slog.Logger
	Metrics  *metrics.Set
}

// Run follows the feed until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	for ctx.Err() == nil {
		more, err := w.Poll(ctx)
		if err != nil && ctx.Err() == nil {
			w.Metrics.Polls.Add(string(w.Ecosystem), 1)
			w.Log.Warn("cannot follow the feed", "ecosystem", w.Ecosystem, "error", err)
		}
		if !more {
			select {
			case <-ctx.Done():
			case <-time.After(w.Interval):
			}
		}
	}
}

// Poll accepts one page, and reports whether another may be waiting.
func (w *Watcher) Poll(ctx context.Context) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	e, err := ecosystems.Named(w.Ecosystem)
	if err != nil {
		return false, err
	} else if e.Feed == nil {
		return false, fmt.Errorf("%s has no feed to follow", w.Ecosystem)
	}
	from, err := w.Store.Cursor(ctx, w.Ecosystem, registry.Redact(w.Address))
	if err != nil {
		return false, err
	}
	started := time.Now()
	p, err := e.Feed.Read(ctx, ecosystem.Poll{Address: w.Address, Position: from.Position, CaughtUp: from.CaughtUp, Registry: w.Registry, Log: w.Log})
	if err != nil {
		return false, err
	}
	to := from
	if to.Position = p.Position; !p.More {
		to.CaughtUp = started
	}
	if p.Lost {
		to.Gaps++
		w.Log.Warn("releases may have been missed, as the feed no longer holds any that was read before: poll it more often",
			"ecosystem", w.Ecosystem, "since", from.CaughtUp)
	}
	err = w.Store.Advance(ctx, from, to, submissions(p.Releases), jobs(e, p.Changes))
	return p.More && err == nil, err
}
