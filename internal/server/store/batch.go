package store

import (
	"context"
	"errors"
	"time"
)

// A Batch is the receipt of one submission.
type Batch struct {
	ID    int64     `json:"id"`
	By    string    `json:"by"`
	At    time.Time `json:"at"`
	Size  int       `json:"size" doc:"How many lines it has"`
	Lines []Line    `json:"lines" nullable:"false"`
}

const batchColumns = `id, submitted_by, submitted_at, (SELECT count(*) FROM batch_lines WHERE batch_id = id)`

func (b *Batch) fields() []any { return []any{&b.ID, &b.By, instant{&b.At}, &b.Size} }

// A Line is one release or file of a batch.
type Line struct {
	Target  string `json:"target" doc:"As it was given"`
	Earlier bool   `json:"earlier" doc:"It had a scan already"`
	Scan    *Scan  `json:"scan,omitempty" doc:"As it stands now. Left out once a clean scan is forgotten"`

	scanID int64
}

func (l *Line) fields() []any { return []any{&l.Target, &l.Earlier, &l.scanID} }

// Scans returns the scan of each line that has one.
func (b Batch) Scans() (scans []Scan) {
	for _, line := range b.Lines {
		if line.Scan != nil {
			scans = append(scans, *line.Scan)
		}
	}
	return scans
}

func (t *transaction) record(by string, lines []Line) Batch {
	batch := Batch{By: by, At: time.UnixMilli(now()).UTC(), Size: len(lines), Lines: lines}
	id, _ := oneIn[value[int64]](t, `INSERT INTO batches (submitted_by, submitted_at) VALUES ($1, $2) RETURNING id`, by, batch.At.UnixMilli())
	batch.ID = id.v
	for i, line := range lines {
		t.exec(`INSERT INTO batch_lines (batch_id, number, target, scan_id, earlier) VALUES ($1, $2, $3, $4, $5)`,
			batch.ID, i+1, storable(line.Target, 2*maxName), line.Scan.ID, line.Earlier)
	}
	return batch
}

// Batch returns a receipt, with each scan as it stands now.
func (s *Store) Batch(ctx context.Context, id int64) (Batch, error) {
	batch, err := one[Batch](ctx, s.reader, `SELECT `+batchColumns+` FROM batches WHERE id = $1`, id)
	if errors.Is(err, ErrNotFound) {
		return batch, Refuse(ErrNotFound, "there is no batch %d: a receipt is kept as long as a clean scan", id)
	} else if err != nil {
		return batch, err
	}
	if batch.Lines, err = list[Line](ctx, s.reader, `SELECT target, earlier, coalesce(scan_id, 0) FROM batch_lines WHERE batch_id = $1 ORDER BY number`, id); err != nil {
		return batch, err
	}
	scans, err := list[Scan](ctx, s.reader, `SELECT `+scanColumns+` FROM scans WHERE id IN (SELECT scan_id FROM batch_lines WHERE batch_id = $1) ORDER BY id`, id)
	for i, line := range batch.Lines {
		batch.Lines[i].Scan, _ = withID(scans, line.scanID)
	}
	return batch, err
}

// Batches returns the latest receipts, without their lines.
func (s *Store) Batches(ctx context.Context, limit int) ([]Batch, error) {
	return list[Batch](ctx, s.reader, `SELECT `+batchColumns+` FROM batches ORDER BY id DESC LIMIT $1`, limit)
}
