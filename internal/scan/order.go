package scan

import (
	"cmp"
	"context"
	"iter"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// largestFirst returns the order in which to start on some files: the largest few, so that no
// core works alone at the end, and then the rest as given, so that reports keep coming.
func largestFirst(paths []string, jobs int) []int {
	const perJob, large = 2, 1 << 20
	turns, sizes := asGiven(len(paths)), make([]int64, len(paths))
	for i := 0; i < len(paths) && 1 < jobs && jobs < len(paths); i++ {
		if info, err := os.Stat(paths[i]); err == nil && info.Size() >= large { // the scan reports any error
			sizes[i] = info.Size()
		}
	}
	slices.SortStableFunc(turns, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	slices.Sort(turns[min(perJob*jobs, len(turns)):])
	return turns
}

func asGiven(count int) []int {
	turns := make([]int, count)
	for i := range turns {
		turns[i] = i
	}
	return turns
}

// inOrder lets workers run ahead of a slow target: their reports wait in memory.
func inOrder[Target, T any](ctx context.Context, targets []Target, jobs int, scan func(context.Context, Target) T) iter.Seq[T] {
	return inOrderStarting(ctx, targets, asGiven(len(targets)), jobs, scan)
}

// inOrderStarting is inOrder, with the positions of the targets in the order that they are to start in.
func inOrderStarting[Target, T any](ctx context.Context, targets []Target, turns []int, jobs int, scan func(context.Context, Target) T) iter.Seq[T] {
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
					results[turns[i]] <- scan(ctx, targets[turns[i]])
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
