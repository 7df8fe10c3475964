package store

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// A Revision is a number that grows with every change to tokens, decisions or
// verdicts, in whichever process. What was read at one holds until the next.
type Revision int64

// revision lets all who ask during one read share the next, so that a busy gate
// makes few queries, yet no answer is older than its question.
type revision struct {
	query *sql.Stmt

	mu      sync.Mutex
	reading bool
	next    *revisionRead
}

type revisionRead struct {
	done   chan struct{}
	number Revision
	err    error
}

// Revision returns the database's present revision.
func (s *Store) Revision(ctx context.Context) (Revision, error) {
	r := &s.revision
	r.mu.Lock()
	if r.next == nil {
		r.next = &revisionRead{done: make(chan struct{})}
	}
	read := r.next
	if !r.reading {
		r.reading = true
		go s.readRevisions()
	}
	r.mu.Unlock()
	select {
	case <-read.done:
		return read.number, read.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *Store) readRevisions() {
	for r := &s.revision; ; {
		r.mu.Lock()
		read := r.next
		r.next, r.reading = nil, read != nil
		r.mu.Unlock()
		if read == nil {
			return
		}
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		read.err = r.query.QueryRowContext(ctx).Scan(&read.number)
		cancel()
		close(read.done)
	}
}

// A memo remembers what was read at the latest revision.
type memo[K comparable, V any] struct {
	mu       sync.RWMutex
	revision Revision
	values   map[K]V
}

func (m *memo[K, V]) get(at Revision, key K, read func() (V, error)) (V, error) {
	const capacity = 50_000
	m.mu.RLock()
	v, found := m.values[key]
	found = found && m.revision >= at
	m.mu.RUnlock()
	if found {
		return v, nil
	}
	v, err := read()
	if err != nil {
		return v, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if at > m.revision || len(m.values) >= capacity {
		m.revision, m.values = max(at, m.revision), map[K]V{}
	}
	if at == m.revision {
		m.values[key] = v
	}
	return v, nil
}
