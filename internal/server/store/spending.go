package store

import (
	"context"
	"time"
)

func today() string { return time.Now().UTC().Format(time.DateOnly) }

// SpentToday returns the model's tokens that all workers have spent since midnight, UTC.
func (s *Store) SpentToday(ctx context.Context) (int, error) {
	spent, err := one[value[int]](ctx, s.reader, `SELECT coalesce(max(tokens), 0) FROM model_spending WHERE day = $1`, today())
	return spent.v, err
}

// Spend adds to them.
func (s *Store) Spend(ctx context.Context, tokens int) error {
	_, err := s.writer.ExecContext(ctx, `INSERT INTO model_spending (day, tokens) VALUES ($1, $2)
		ON CONFLICT (day) DO UPDATE SET tokens = model_spending.tokens + excluded.tokens`, today(), tokens)
	return err
}
