package slab

import "testing"

func TestElementsAreZeroAndApart(t *testing.T) {
	pool := &Pool[int]{Size: 8, MaxBlocks: 2}
	for range 3 {
		var s Slab[int]
		var taken [][]int
		for count := range 12 {
			taken = append(taken, s.Take(pool, count%4))
			for i, old := range taken[count] {
				if taken[count][i] = count; old != 0 {
					t.Fatalf("an element holds %d from before", old)
				}
			}
			*s.New(pool) = -1
		}
		for count, elements := range taken {
			for _, element := range elements {
				if element != count || cap(elements) != count%4 {
					t.Fatalf("piece %d was overwritten, or can grow into the next: %v", count, elements)
				}
			}
		}
		s.Release(pool)
	}
}
