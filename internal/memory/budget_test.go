package memory

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

func TestWorkThatFillsMemoryIsTriedAgainAlone(t *testing.T) {
	for name, test := range map[string]struct {
		fills []bool
		want  error
	}{
		"it fits":       {[]bool{false}, nil},
		"it fits alone": {[]bool{true, false}, nil},
		"it never fits": {[]bool{true, true}, ErrFull},
	} {
		t.Run(name, func(t *testing.T) {
			var live atomic.Int64
			var last error
			attempts := 0
			newBudget(1000, live.Load).Run(t.Context(), 1, func(ctx context.Context) {
				if test.fills[attempts] {
					live.Store(1000)
					<-ctx.Done()
					live.Store(0)
				}
				attempts, last = attempts+1, context.Cause(ctx)
			})
			if attempts != len(test.fills) || !errors.Is(last, test.want) {
				t.Errorf("got %d attempts, ending in %v", attempts, last)
			}
		})
	}
}

func TestLargeWorkTakesTurns(t *testing.T) {
	budget := newBudget(1000, func() int64 { return 0 })
	var running, overlaps atomic.Int64
	var workers sync.WaitGroup
	for range 50 {
		workers.Go(func() {
			budget.Run(t.Context(), 300, func(context.Context) {
				if running.Add(1) > 1 || budget.shares.TryAcquire(300) {
					overlaps.Add(1)
				}
				running.Add(-1)
			})
		})
	}
	if workers.Wait(); overlaps.Load() > 0 {
		t.Errorf("%d had room beside another", overlaps.Load())
	}
}

func TestSoftLimitFollowsWhatIsKept(t *testing.T) {
	const mebibyte = 1 << 20
	for _, test := range []struct{ total, live, want int64 }{{16000, 10, 600}, {16000, 3000, 5000}, {1000, 500, 750}, {400, 10, 300}} {
		if got := softLimit(test.total*mebibyte, test.live*mebibyte) / mebibyte; got != test.want {
			t.Errorf("with %d of %d MiB: got %d, want %d", test.live, test.total, got, test.want)
		}
	}
}
