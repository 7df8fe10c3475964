// Package feed follows npm's change feed and PyPI's update feed.
package feed

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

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

// A page is what a feed held beyond a cursor.
type page struct {
	position string
	// more says that there may be another page already, and lost that entries have dropped out unread.
	more, lost bool
	releases   []store.Submission
	changes    []store.ChangeJob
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
	from, err := w.Store.Cursor(ctx, w.Ecosystem, registry.Redact(w.Address))
	if err != nil {
		return false, err
	}
	read, started := w.readChanges, time.Now()
	if w.Ecosystem == report.PyPI {
		read = w.readUpdates
	}
	p, err := read(ctx, from)
	if err != nil {
		return false, err
	}
	to := from
	if to.Position = p.position; !p.more {
		to.CaughtUp = started
	}
	if p.lost {
		to.Gaps++
		w.Log.Warn("releases may have been missed, as the feed no longer holds any that was read before: poll it more often",
			"ecosystem", w.Ecosystem, "since", from.CaughtUp)
	}
	err = w.Store.Advance(ctx, from, to, p.releases, p.changes)
	return p.more && err == nil, err
}

func fetch(ctx context.Context, client *registry.Client, ecosystem report.Ecosystem, address, accept string) ([]byte, error) {
	const maxBytes = 256 << 20
	response, err := client.Get(ctx, ecosystem, address, accept)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBytes))
	if err != nil {
		return nil, fmt.Errorf("the answer from %s broke off: %w", registry.Redact(address), err)
	}
	return body, nil
}
