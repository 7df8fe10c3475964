package gate

import (
	"container/list"
	"context"
	"sync"
	"time"
)

// A pool makes each value once, however many ask at a time, and keeps those
// last used within a budget. A failure is shared, but not kept.
type pool[V any] struct {
	budget   int64
	lifetime time.Duration
	cost     func(V) int64
	discard  func(V)

	mu      sync.Mutex
	entries map[string]*entry[V]
	// idle holds the entries that nobody is using, oldest first. Their costs add up to spent.
	idle  list.List
	spent int64
}

type entry[V any] struct {
	key    string
	made   time.Time
	cancel context.CancelFunc
	// done is closed once value and err are set.
	done  chan struct{}
	value V
	err   error

	// users counts those who wait for the value or hold it, and its maker.
	users int
	ready bool
	idle  *list.Element
}

func newPool[V any](budget int64, lifetime time.Duration, cost func(V) int64, discard func(V)) *pool[V] {
	return &pool[V]{budget: budget, lifetime: lifetime, cost: cost, discard: discard, entries: map[string]*entry[V]{}}
}

// get returns the value for a key, which stays valid until release is called.
// The work is cancelled only when all who wait for it have left.
func (p *pool[V]) get(ctx context.Context, key string, create func(context.Context) (V, error)) (value V, release func(), err error) {
	p.mu.Lock()
	e := p.entries[key]
	if e == nil || e.ready && time.Since(e.made) > p.lifetime {
		p.drop(e)
		e = p.start(ctx, key, create)
	}
	p.wake(e)
	e.users++
	p.mu.Unlock()
	release = func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.leave(e)
	}
	select {
	case <-e.done:
		return e.value, release, e.err
	case <-ctx.Done():
		return value, release, ctx.Err()
	}
}

// expire makes the next get for a key start afresh, unless that work is under way.
func (p *pool[V]) expire(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e := p.entries[key]; e != nil && e.ready {
		p.drop(e)
	}
}

// put replaces the value for a key.
func (p *pool[V]) put(key string, value V) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(p.entries[key])
	e := &entry[V]{key: key, made: time.Now(), done: make(chan struct{}), value: value, users: 1, ready: true}
	close(e.done)
	p.entries[key] = e
	p.leave(e)
}

func (p *pool[V]) start(ctx context.Context, key string, create func(context.Context) (V, error)) *entry[V] {
	e := &entry[V]{key: key, made: time.Now(), done: make(chan struct{}), users: 1}
	ctx, e.cancel = context.WithCancel(context.WithoutCancel(ctx))
	p.entries[key] = e
	go func() {
		defer e.cancel()
		value, err := create(ctx)
		p.mu.Lock()
		defer p.mu.Unlock()
		if e.value, e.err, e.ready = value, err, true; err != nil {
			p.drop(e)
		}
		close(e.done)
		p.leave(e)
	}()
	return e
}

func (p *pool[V]) leave(e *entry[V]) {
	switch e.users--; {
	case !e.ready && e.users == 1:
		e.cancel()
		p.drop(e)
	case e.users > 0 || e.err != nil:
	case p.entries[e.key] != e:
		p.discard(e.value)
	default:
		e.idle = p.idle.PushBack(e)
		// The newest stays even if it is over the budget alone.
		for p.spent += p.cost(e.value); p.spent > p.budget && p.idle.Len() > 1; {
			p.drop(p.idle.Front().Value.(*entry[V]))
		}
	}
}

func (p *pool[V]) wake(e *entry[V]) {
	if e.idle != nil {
		p.idle.Remove(e.idle)
		e.idle, p.spent = nil, p.spent-p.cost(e.value)
	}
}

// drop forgets an entry. If it is in use, its last user discards the value.
func (p *pool[V]) drop(e *entry[V]) {
	if e == nil || p.entries[e.key] != e {
		return
	}
	delete(p.entries, e.key)
	if e.idle != nil {
		p.wake(e)
		p.discard(e.value)
	}
}

func (p *pool[V]) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, e := range p.entries {
		p.drop(e)
	}
}
