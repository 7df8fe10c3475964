package scan

import (
	"context"
	"iter"
	"sync"
	"sync/atomic"
)

// inOrder lets workers run ahead of a slow target: their reports wait in memory.
func inOrder[Target, T any](ctx context.Context, targets []Target, jobs int, scan func(context.Context, Target) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		ctx, cancel := context.WithCancel(ctx)
		results := make([]chan T, len(targets))
		for i := range results {
			results[i] = make(chan T, 1)
		}
		count := int64(len(targets))
		var taken atomic.Int64
		var workers sync.WaitGroup
		for range min(jobs, len(targets)) {
			workers.Go(func() {
				for i := taken.Add(1) - 1; i < count; i = taken.Add(1) - 1 {
					results[i] <- scan(ctx, targets[i])
				}
			})
		}
		defer func() {
			taken.Store(count)
			cancel()
			workers.Wait()
		}()
		for _, result := range results {
			if !yield(<-result) {
				return
			}
		}
	}
}
