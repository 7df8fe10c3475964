package model

import "sync"

// A budget hands out tokens before a call, so that calls under way together cannot overspend.
type budget struct {
	settled *sync.Cond
	// limit is 0 for none. spent includes what the calls under way have reserved.
	limit, spent, reserved int
}

func newBudget(limit int) *budget { return &budget{settled: sync.NewCond(&sync.Mutex{}), limit: limit} }

// reserve waits for other calls if they may leave enough, as most use far less than they reserve.
func (b *budget) reserve(tokens int) bool {
	b.settled.L.Lock()
	defer b.settled.L.Unlock()
	for b.limit > 0 && b.spent+tokens > b.limit {
		if b.spent-b.reserved+tokens > b.limit {
			return false
		}
		b.settled.Wait()
	}
	b.spent, b.reserved = b.spent+tokens, b.reserved+tokens
	return true
}

func (b *budget) settle(reserved, used int) {
	b.settled.L.Lock()
	defer b.settled.L.Unlock()
	b.spent, b.reserved = b.spent+used-reserved, b.reserved-reserved
	b.settled.Broadcast()
}
