package server

import (
	"context"
	"encoding/hex"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/server/store"
)

// knowledge identifies all that could turn the verdict on the same bytes: this
// build, its rules, and the advisories, which can change while the server runs.
type knowledge struct {
	engine string
	// advisories is nil without a folder.
	advisories *advisory.Store
	digest     atomic.Pointer[string]
}

func (k *knowledge) current() string { return *k.digest.Load() }

func (k *knowledge) refresh() {
	parts := []string{cache.Build(), k.engine}
	if k.advisories != nil {
		// Damaged data is a state like any other: each report then has a gap that says so.
		sources, err := k.advisories.Sources()
		parts = append(parts, fmt.Sprint(sources, err))
	}
	key := cache.NewKey(parts...)
	k.digest.Store(new(hex.EncodeToString(key[:8])))
}

// follow keeps the knowledge current until ctx ends. If db is not nil, it has
// what was delivered judged again: at the start, after each change, and hourly
// for what was under way at a change or could not be fetched.
func (k *knowledge) follow(ctx context.Context, db *store.Store, log *slog.Logger) {
	ticks := time.NewTicker(time.Second)
	defer ticks.Stop()
	for rechecked, last := "", time.Now(); ; k.refresh() {
		if now := k.current(); db != nil && (now != rechecked || time.Since(last) > time.Hour) {
			switch count, err := db.Recheck(ctx, now); {
			case err == nil:
				if rechecked, last = now, time.Now(); count > 0 {
					log.Info("judging delivered packages again, as the engine, rules or advisories are new", "scans", count)
				}
			case ctx.Err() == nil:
				log.Warn("cannot queue delivered packages to be judged again", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
		}
	}
}
