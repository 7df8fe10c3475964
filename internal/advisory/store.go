package advisory

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/customs/customs/internal/sqlitefile"
)

// FileName holds the version of the schema.
const FileName = "advisories-v1.db"

// Withdrawn records stay in osv, so that importing an older copy does not bring them back.
const schema = `
CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, osv INTEGER NOT NULL, updated INTEGER NOT NULL, etag TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS osv (id TEXT PRIMARY KEY, source TEXT NOT NULL, modified INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS records (key TEXT NOT NULL, source TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS records_by_key ON records (key);
CREATE INDEX IF NOT EXISTS records_by_id ON records (id);`

// A Store is the known-malware data in a folder. It is safe for concurrent use,
// and sees what other processes import while it is open.
type Store struct {
	path string

	mu              sync.Mutex
	db              *sql.DB
	lookup, updated *sql.Stmt
}

// A Source is a download or an imported file.
type Source struct {
	Name string `json:"name"`
	// Updated is when it was fetched or pasted, or for a file of OSV's, its latest change.
	Updated time.Time `json:"updated"`
	Records int       `json:"records"`
	ETag    string    `json:"-"`
}

// NewStore returns the store in a folder. Its file is made by the first import.
func NewStore(folder string) *Store { return &Store{path: filepath.Join(folder, FileName)} }

// open returns false if there is no file and none is to be made.
func (s *Store) open(create bool) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		return true, nil
	}
	if info, err := os.Stat(s.path); !create && (err == nil && info.Size() == 0 || err != nil && !errors.Is(err, fs.ErrPermission)) {
		return false, nil
	}
	db, err := sqlitefile.Open(s.path, schema, "busy_timeout(60000)", "cache_size(-131072)")
	if err != nil {
		return false, s.explain(err)
	}
	lookup, lookupErr := db.Prepare(`SELECT id, body FROM records WHERE key IN (SELECT value FROM json_each(?)) ORDER BY id, body`)
	// A list pasted today must not make OSV's data look fresh.
	updated, updatedErr := db.Prepare(`SELECT updated FROM sources ORDER BY osv DESC, updated DESC LIMIT 1`)
	if err := cmp.Or(lookupErr, updatedErr); err != nil {
		_ = db.Close()
		return false, s.explain(err)
	}
	s.db, s.lookup, s.updated = db, lookup, updated
	return true, nil
}

// explain does not mend a damaged file, as the lists pasted into it could not be fetched again.
func (s *Store) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case sqlitefile.IsDamaged(err):
		return fmt.Errorf("the known-malware data is damaged (%w): delete %s, then update or import it again", err, s.path)
	}
	return fmt.Errorf("cannot use the known-malware data in %s: %w", s.path, err)
}

// Match returns the records that list a subject, and when the data was last
// brought up to date. That time is zero if there is no data, or s is nil.
func (s *Store) Match(subject Subject) (matches []Match, updated time.Time, err error) {
	if s == nil {
		return nil, updated, nil
	} else if exists, err := s.open(false); !exists {
		return nil, updated, err
	}
	var seconds int64
	if err := s.updated.QueryRow().Scan(&seconds); errors.Is(err, sql.ErrNoRows) {
		return nil, updated, nil
	} else if err != nil {
		return nil, updated, s.explain(err)
	}
	keys, _ := json.Marshal(subject.keys()) // strings cannot fail
	err = each(func() (*sql.Rows, error) { return s.lookup.Query(string(keys)) }, func(rows *sql.Rows) error {
		var record Record
		var body []byte
		if err := cmp.Or(rows.Scan(&record.ID, &body), json.Unmarshal(body, &record)); err != nil {
			return err
		}
		if match, ok := record.match(subject); ok {
			matches = append(matches, match)
		}
		return nil
	})
	return matches, time.Unix(seconds, 0).UTC(), s.explain(err)
}

func each(query func() (*sql.Rows, error), visit func(*sql.Rows) error) error {
	rows, err := query()
	if err != nil {
		return err
	}
	for err == nil && rows.Next() {
		err = visit(rows)
	}
	return cmp.Or(err, rows.Err(), rows.Close())
}

// Sources returns what the data came from, by name.
func (s *Store) Sources() (sources []Source, err error) {
	if exists, err := s.open(false); !exists {
		return nil, err
	}
	const query = `SELECT name, updated, etag, (SELECT count(*) FROM records WHERE source = name) FROM sources ORDER BY name`
	err = each(func() (*sql.Rows, error) { return s.db.Query(query) }, func(rows *sql.Rows) error {
		var source Source
		var seconds int64
		err := rows.Scan(&source.Name, &seconds, &source.ETag, &source.Records)
		source.Updated = time.Unix(seconds, 0).UTC()
		sources = append(sources, source)
		return err
	})
	return sources, s.explain(err)
}

// Add adds to whatever was imported under that name before.
func (s *Store) Add(ctx context.Context, name string, data Data) error {
	source := Source{Name: name, Updated: time.Now()}
	if data.OSV != nil {
		// An old archive is old, whenever it is imported.
		if newest := data.OSV.Newest; !newest.IsZero() && newest.Before(source.Updated) {
			source.Updated = newest
		}
		return s.addOSV(ctx, source, data.OSV, false)
	}
	return s.change(ctx, func(w *writer) {
		w.note(source, false)
		for _, record := range data.List.Records {
			w.exec(`DELETE FROM records WHERE key = ? AND source = ? AND body = ?`, record.key(), source.Name, record.body())
			w.insert(source, record)
		}
	})
}

// addOSV keeps each record of a batch, unless a later form of it is known.
// With whole set, the batch replaces all that came from its source, as
// withdrawn records can vanish from OSV's archives.
func (s *Store) addOSV(ctx context.Context, source Source, batch *Batch, whole bool) error {
	return s.change(ctx, func(w *writer) {
		if whole {
			w.remove(source.Name)
		}
		w.note(source, true)
		const claim = `INSERT INTO osv VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET source = ?2, modified = ?3 WHERE modified <= ?3`
		for _, entry := range batch.entries {
			if w.exec(claim, entry.id, source.Name, entry.modified.Unix()) == 0 {
				continue
			}
			w.exec(`DELETE FROM records WHERE id = ?`, entry.id)
			for _, record := range entry.records {
				w.insert(source, record)
			}
		}
	})
}

// Remove drops a source with its records.
func (s *Store) Remove(ctx context.Context, name string) error {
	return s.change(ctx, func(w *writer) { w.remove(name) })
}

// Close releases the file. No other call may be under way.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	db := s.db
	if s.db = nil; db == nil {
		return nil
	}
	return db.Close()
}

// change makes all of its writes or none.
func (s *Store) change(ctx context.Context, write func(*writer)) error {
	if _, err := s.open(true); err != nil {
		return err
	}
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return s.explain(err)
	}
	w := &writer{tx: tx, prepared: map[string]*sql.Stmt{}}
	if write(w); w.err != nil {
		_ = tx.Rollback()
		return s.explain(cmp.Or(ctx.Err(), w.err))
	}
	return s.explain(tx.Commit())
}

// A writer keeps its first error, and then does nothing.
type writer struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

// exec returns the number of rows changed.
func (w *writer) exec(statement string, arguments ...any) (changed int64) {
	if w.err == nil && w.prepared[statement] == nil {
		w.prepared[statement], w.err = w.tx.Prepare(statement)
	}
	if w.err != nil {
		return 0
	}
	result, err := w.prepared[statement].Exec(arguments...)
	if w.err = err; err == nil {
		changed, w.err = result.RowsAffected()
	}
	return changed
}

func (w *writer) note(source Source, osv bool) {
	w.exec(`INSERT INTO sources VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET osv = ?2, updated = max(updated, ?3), etag = ?4`,
		source.Name, osv, source.Updated.Unix(), source.ETag)
}

func (w *writer) insert(source Source, record Record) {
	w.exec(`INSERT INTO records VALUES (?, ?, ?, ?)`, record.key(), source.Name, record.ID, record.body())
}

func (w *writer) remove(name string) {
	w.exec(`DELETE FROM records WHERE source = ?`, name)
	w.exec(`DELETE FROM osv WHERE source = ?`, name)
	w.exec(`DELETE FROM sources WHERE name = ?`, name)
}

func (r Record) body() string {
	data, _ := json.Marshal(r) // strings cannot fail
	return string(data)
}
