package advisory

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"net/url"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

const (
	week = 7 * 24 * time.Hour
	// exportLag is more than a record takes to appear after the time that it gives.
	exportLag = 24 * time.Hour
	// maxChanges is where fetching records one by one is no quicker than the archive.
	maxChanges = 2000
)

// fetchChanges returns the records that have changed since a time. After any error, the whole archive will do.
func (s *Store) fetchChanges(ctx context.Context, client *registry.Client, ecosystem report.Ecosystem, folder string, since time.Time) (*Batch, error) {
	response, err := client.Get(ctx, ecosystem, folder+"modified_id.csv", "text/csv, */*")
	if err != nil {
		return nil, err
	}
	ids, err := s.changedIn(ctx, response.Body, since.Add(-exportLag))
	if _ = response.Body.Close(); err != nil {
		return nil, err
	}
	texts := make([][]byte, len(ids))
	fetches, ctx := errgroup.WithContext(ctx)
	fetches.SetLimit(8)
	for i, id := range ids {
		fetches.Go(func() (err error) {
			texts[i], _, err = client.Document(ctx, ecosystem, folder+url.PathEscape(id)+".json", "application/json")
			return err
		})
	}
	if err := fetches.Wait(); err != nil {
		return nil, err
	}
	batch := &Batch{}
	return batch, batch.readJSON(string(bytes.Join(texts, []byte("\n"))))
}

// changedIn reads OSV's list of TIME,ID, which has the latest first, back to a time. It leaves out the records already held.
func (s *Store) changedIn(ctx context.Context, list io.Reader, since time.Time) (ids []string, err error) {
	rows := csv.NewReader(list)
	rows.FieldsPerRecord = 2
	for first := true; len(ids) <= maxChanges; first = false {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) && !first {
			return ids, nil
		} else if err != nil {
			return nil, err
		}
		modified, err := time.Parse(time.RFC3339, row[0])
		if err != nil || modified.Before(since) {
			return ids, err
		}
		var held int64
		if s.db.QueryRowContext(ctx, `SELECT modified FROM osv WHERE id = ?`, row[1]).Scan(&held) != nil || held < modified.Unix() {
			ids = append(ids, row[1])
		}
	}
	return nil, errors.New("too many records have changed")
}
