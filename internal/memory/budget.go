// Package memory keeps all analyses of a process within one budget. Large ones
// wait for each other, and one that cannot fit even alone is stopped.
package memory

import (
	"context"
	"errors"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrFull ends the context of work that does not fit.
var ErrFull error = fullError{}

type fullError struct{}

func (fullError) Error() string { return "out of memory" }

// Advice is what the report says.
func (fullError) Advice() string {
	return "The analysis needs more memory than customs may use. Give it more, or raise --max-memory."
}

const (
	// livePercent is how much of the budget may be in use. The collector needs the rest to work in.
	livePercent = 55
	// sharePerCore is what analyses may expect to use together, so that memory that is merely there is not filled.
	sharePerCore = 352 << 20
	watchEvery   = 20 * time.Millisecond
)

// A Budget is the memory that a process may use. A nil Budget has no bound.
type Budget struct {
	total, shared int64
	shares        *semaphore.Weighted
	// live returns the bytes in use.
	live func() int64
}

var current atomic.Pointer[Budget]

// Limit gives the process a budget, or with 0 all that is available to it, and tunes the collector to that.
func Limit(total int64) {
	if total == 0 {
		total = Available()
	}
	if current.Swap(newBudget(total, liveBytes)) == nil {
		steering.start()
	}
}

// Current returns the budget of the process, or nil if it has none.
func Current() *Budget { return current.Load() }

func newBudget(total int64, live func() int64) *Budget {
	shared := min(total/100*livePercent, sharePerCore*int64(runtime.GOMAXPROCS(0)))
	return &Budget{total: total, shared: shared, shares: semaphore.NewWeighted(shared), live: live}
}

// Cap returns limit, or that fraction of the budget if it is less.
func (b *Budget) Cap(limit, divisor int64) int64 {
	if b == nil {
		return limit
	}
	return min(limit, b.total/divisor)
}

// Run does work once there is room for the bytes that it is expected to need. If memory
// fills up all the same, it is stopped and done again alone, so that how it ends does not
// depend on other work. If it does not fit then, the cause of its context is ErrFull.
func (b *Budget) Run(ctx context.Context, need int64, work func(context.Context)) {
	if b == nil {
		work(ctx)
		return
	}
	// Only one analysis at a time can have most of the room, and collecting while that one grows frees little.
	if need > b.shared/2 {
		work = expecting(need, work)
	}
	if need >= b.shared || !b.fits(ctx, need, work) {
		b.fits(ctx, b.shared, work)
	}
}

func expecting(need int64, work func(context.Context)) func(context.Context) {
	return func(ctx context.Context) {
		steering.expect(need)
		defer steering.expect(-need)
		work(ctx)
	}
}

func (b *Budget) fits(ctx context.Context, share int64, work func(context.Context)) (fitted bool) {
	if b.shares.Acquire(ctx, share) == nil { // otherwise the work ends at once
		defer b.shares.Release(share)
	}
	if share == b.shared && b.isOver(livePercent/2) {
		collect()
	}
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var watch func()
	watch = func() {
		if b.isOver(livePercent) {
			stop(ErrFull)
		} else if watched.Err() == nil {
			time.AfterFunc(watchEvery, watch)
		}
	}
	defer time.AfterFunc(watchEvery, watch).Stop()
	work(watched)
	if fitted = !errors.Is(context.Cause(watched), ErrFull); !fitted {
		collect()
	}
	return fitted
}

func (b *Budget) isOver(percent int64) bool { return b.live() > b.total/100*percent }

// collect frees what earlier work has left. What it gave to a sync.Pool takes two rounds.
func collect() {
	runtime.GC()
	runtime.GC()
}

// liveBytes returns what the last collection kept, and the stacks.
func liveBytes() int64 {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}
