package store

import (
	"context"
	"time"

	"github.com/customs/customs/report"
)

// A Cursor is how far a feed has been read.
type Cursor struct {
	Ecosystem report.Ecosystem
	// Address holds no credentials.
	Address string
	// Position means something only to the feed's reader. It is empty before the first read.
	Position string
	// CaughtUp is when the feed was last read to its end.
	CaughtUp time.Time
	// Gaps counts the times that releases may have been missed.
	Gaps int
}

const cursorColumns = `ecosystem, address, position, caught_up_at, gaps`

func (c *Cursor) fields() []any {
	return []any{&c.Ecosystem, &c.Address, &c.Position, instant{&c.CaughtUp}, &c.Gaps}
}

// Cursors returns the cursor of each feed that has been watched.
func (s *Store) Cursors(ctx context.Context) ([]Cursor, error) {
	return list[Cursor](ctx, s.reader, `SELECT `+cursorColumns+` FROM feeds ORDER BY ecosystem`)
}

// Cursor returns a feed's cursor. A position is of no use at another address, so there it starts anew.
func (s *Store) Cursor(ctx context.Context, ecosystem report.Ecosystem, address string) (Cursor, error) {
	return one[Cursor](ctx, s.writer, `INSERT INTO feeds (`+cursorColumns+`) VALUES ($1, $2, '', $3, 0) ON CONFLICT (ecosystem)
		DO UPDATE SET position = CASE WHEN feeds.address = excluded.address THEN feeds.position ELSE '' END, address = excluded.address
		RETURNING `+cursorColumns, ecosystem, address, now())
}

// Advance moves a cursor, and accepts what was read on the way. If another
// watcher has moved it since, nothing is done.
func (s *Store) Advance(ctx context.Context, from, to Cursor, releases []Submission, changes []ChangeJob) error {
	return s.write(ctx, func(t *transaction) error {
		moved := t.exec(`UPDATE feeds SET position = $1, caught_up_at = $2, gaps = $3 WHERE ecosystem = $4 AND position = $5`,
			storable(to.Position, 64<<10), to.CaughtUp.UnixMilli(), to.Gaps, from.Ecosystem, from.Position)
		if moved == 0 {
			return nil
		}
		t.submit(FromFeed, "watcher", releases)
		for _, change := range changes {
			t.enqueue(change, on(ErrandQueue))
		}
		return nil
	})
}
