package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/customs/customs/report"
)

// An Archive is a file as it was scanned.
type Archive struct {
	Name    string
	Content []byte
}

func (a *Archive) fields() []any { return []any{&a.Name, &a.Content} }

// Archive returns what was uploaded or kept for a scan, or ErrNotFound.
func (s *Store) Archive(ctx context.Context, id int64) (Archive, error) {
	return one[Archive](ctx, s.reader, `SELECT name, content FROM archives WHERE scan_id = $1`, id)
}

// ArchiveName returns the name of what Archive would return.
func (s *Store) ArchiveName(ctx context.Context, id int64) (string, error) {
	name, err := one[value[string]](ctx, s.reader, `SELECT name FROM archives WHERE scan_id = $1`, id)
	return name.v, err
}

// Keep saves the archive that Archive returns.
func (s *Store) Keep(ctx context.Context, id int64, archive Archive) error {
	return s.write(ctx, func(t *transaction) error {
		// The one that gives way is still a file of the release, and may be gone from the registry.
		t.exec(`INSERT INTO other_archives (scan_id, former, name, content) SELECT scan_id, FALSE, name, content FROM archives WHERE scan_id = $1 ON CONFLICT DO NOTHING`, id)
		t.exec(`DELETE FROM other_archives WHERE scan_id = $1 AND name = $2 AND NOT former`, id, storable(archive.Name, maxName))
		t.keep(id, archive)
		return nil
	})
}

func (t *transaction) keep(id int64, archive Archive) {
	t.exec(`INSERT INTO archives (scan_id, name, content) VALUES ($1, $2, $3)
		ON CONFLICT (scan_id) DO UPDATE SET name = excluded.name, content = excluded.content`, id, storable(archive.Name, maxName), archive.Content)
}

// Exhibit returns the artifact that best shows why a report is as it is: the one
// with its worst finding. It returns false if nothing was read.
func Exhibit(r *report.Report) (report.Artifact, bool) {
	for _, f := range r.Findings {
		if i := slices.IndexFunc(r.Artifacts, func(a report.Artifact) bool { return a.Name == f.Artifact }); i >= 0 {
			return r.Artifacts[i], true
		}
	}
	return cmp.Or(r.Artifacts...), len(r.Artifacts) > 0
}

// A Shelved names an archive that is kept for a scan: a file of its release, or of the version before.
type Shelved struct {
	Name   string
	Former bool
}

func (s *Shelved) fields() []any { return []any{&s.Name, &s.Former} }

// Shelf lists all that is kept for a scan, starting with what Archive returns.
func (s *Store) Shelf(ctx context.Context, id int64) ([]Shelved, error) {
	return list[Shelved](ctx, s.reader, `SELECT name, former FROM (SELECT 0 AS place, name, FALSE AS former FROM archives WHERE scan_id = $1
		UNION ALL SELECT 1, name, former FROM other_archives WHERE scan_id = $1) AS shelf ORDER BY place, former, name`, id)
}

// Shelved returns one of the archives that Shelf lists, or ErrNotFound.
func (s *Store) Shelved(ctx context.Context, id int64, which Shelved) (Archive, error) {
	archive, err := one[Archive](ctx, s.reader, `SELECT name, content FROM archives WHERE scan_id = $1 AND name = $2 AND NOT $3
		UNION ALL SELECT name, content FROM other_archives WHERE scan_id = $1 AND name = $2 AND former = $3`, id, storable(which.Name, maxName), which.Former)
	if errors.Is(err, ErrNotFound) {
		err = Refuse(ErrNotFound, "scan %d has no archive named %.200q", id, which.Name)
	}
	return archive, err
}

// Shelve saves another file of a scan's release, or one of the version before.
func (s *Store) Shelve(ctx context.Context, id int64, archive Archive, former bool) error {
	_, err := s.writer.ExecContext(ctx, `INSERT INTO other_archives (scan_id, former, name, content) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		id, former, storable(archive.Name, maxName), archive.Content)
	return err
}
