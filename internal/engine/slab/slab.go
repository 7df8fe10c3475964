// Package slab hands out memory in blocks that one scan gives back for the next.
// A scan makes millions of nodes and objects that all die at its end, and memory
// that is used again is still in the processor's cache and costs the collector nothing.
package slab

import "sync"

// A Pool holds spare blocks of one size. It is safe for concurrent use.
type Pool[T any] struct {
	// Size is the count of elements in a block.
	Size int
	// MaxBlocks bounds what one Slab holds; past it, the collector takes over.
	MaxBlocks int
	spare     sync.Pool
}

type block[T any] struct {
	elements []T
	previous *block[T]
}

// A Slab is the blocks that one owner has taken. The zero value is ready.
type Slab[T any] struct {
	free   []T
	last   *block[T]
	blocks int
}

// New returns one zero element.
func (s *Slab[T]) New(pool *Pool[T]) *T {
	if len(s.free) == 0 {
		s.refill(pool)
	}
	element := &s.free[0]
	s.free = s.free[1:]
	return element
}

// Take returns count zero elements, with no room to grow.
func (s *Slab[T]) Take(pool *Pool[T], count int) []T {
	if count > len(s.free) {
		if count > pool.Size/4 {
			return make([]T, count)
		}
		s.refill(pool)
	}
	taken := s.free[:count:count]
	s.free = s.free[count:]
	return taken
}

// Blocks returns how many it has taken from its pool.
func (s *Slab[T]) Blocks() int { return s.blocks }

func (s *Slab[T]) refill(pool *Pool[T]) {
	if s.blocks == pool.MaxBlocks {
		s.free = make([]T, pool.Size)
		return
	}
	next, _ := pool.spare.Get().(*block[T])
	if next == nil {
		next = &block[T]{elements: make([]T, pool.Size)}
	}
	next.previous = s.last
	s.free, s.last, s.blocks = next.elements, next, s.blocks+1
}

// Release gives every block back. Nothing that was taken may be used afterwards.
func (s *Slab[T]) Release(pool *Pool[T]) {
	for s.last != nil {
		spent := s.last
		s.last, spent.previous = spent.previous, nil
		clear(spent.elements)
		pool.spare.Put(spent)
	}
	*s = Slab[T]{}
}
