package access

import (
	"sync"

	"golang.org/x/time/rate"
)

// A Limiter gives each sender Rate requests a second, and lets it save up those of a few seconds.
type Limiter struct {
	Rate int

	mu      sync.Mutex
	senders map[string]*rate.Limiter
}

// Allow counts a request.
func (l *Limiter) Allow(sender string) bool {
	const burstSeconds, maxSenders = 5, 10_000
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.senders[sender] == nil {
		// Forgetting gives each sender one more burst, and bounds the memory.
		if l.senders == nil || len(l.senders) >= maxSenders {
			l.senders = map[string]*rate.Limiter{}
		}
		l.senders[sender] = rate.NewLimiter(rate.Limit(l.Rate), burstSeconds*l.Rate)
	}
	return l.senders[sender].Allow()
}
