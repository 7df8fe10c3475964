// Package store keeps the server's state in SQLite or PostgreSQL. A change and
// the jobs that follow from it are written in one transaction, so neither can
// be lost without the other.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"github.com/customs/customs/internal/registry"
)

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	// ErrConflict is a change that the present state does not allow.
	ErrConflict = errors.New("conflict")
	ErrInvalid  = errors.New("invalid")
)

// A refusal is one of the errors above, in words for the user.
type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

// Refuse returns an error of one of the kinds above, with a message for the user.
func Refuse(kind error, format string, values ...any) error {
	return refusal{kind, fmt.Sprintf(format, values...)}
}

// Options say what follows a result.
type Options struct {
	// Review queues a model's review of a package with findings.
	Review bool
	// Announce queues a webhook for a package that is newly flagged.
	Announce bool
	Log      *slog.Logger
}

// A Store is safe for concurrent use, by several processes too.
type Store struct {
	options Options
	address string
	*database
	// jobs only inserts. Workers run a client of their own on Driver.
	jobs     *river.Client[*sql.Tx]
	revision revision
	access   memo[string, Caller]
	guarded  memo[struct{}, bool]
	standing memo[File, Standing]
}

// Open opens the database at a postgres:// address or a file's path, and brings its schema up to date.
func Open(ctx context.Context, address string, options Options) (*Store, error) {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	db, err := connect(ctx, address)
	if err != nil {
		return nil, err
	}
	s := &Store{options: options, address: address, database: db}
	if err = db.migrate(ctx); err == nil {
		s.jobs, err = river.NewClient(db.driver, &river.Config{Logger: options.Log, FetchCooldown: FetchCooldown})
	}
	if err == nil {
		s.revision.query, err = db.reader.PrepareContext(ctx, `SELECT number FROM revision`)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return s, nil
}

// Address says which database it is, without credentials.
func (s *Store) Address() string {
	if path, err := filepath.Abs(s.address); err == nil && s.isSQLite() {
		return path
	}
	return registry.Redact(s.address)
}

// Driver returns River's view of the database.
func (s *Store) Driver() riverdriver.Driver[*sql.Tx] { return s.driver }

// A transaction remembers its first error, and does nothing after it.
type transaction struct {
	ctx   context.Context
	tx    *sql.Tx
	store *Store
	err   error
	jobs  []river.InsertManyParams
	// revises says that what processes remember of the database is out of date.
	revises bool
}

// write commits what change did, unless a statement or change itself failed.
func (s *Store) write(ctx context.Context, change func(*transaction) error) error {
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	t := &transaction{ctx: ctx, tx: tx, store: s}
	if err := change(t); t.err == nil {
		t.err = err
	}
	if t.err == nil && len(t.jobs) > 0 {
		_, t.err = s.jobs.InsertManyTx(ctx, tx, t.jobs)
	}
	if t.revises {
		t.exec(`UPDATE revision SET number = number + 1`)
	}
	if t.err != nil {
		return t.err
	}
	return tx.Commit()
}

// exec returns the number of rows changed.
func (t *transaction) exec(query string, values ...any) (changed int64) {
	if t.err != nil {
		return 0
	}
	var result sql.Result
	if result, t.err = t.tx.ExecContext(t.ctx, query, values...); t.err == nil {
		changed, t.err = result.RowsAffected()
	}
	return changed
}

func (t *transaction) enqueue(args river.JobArgs, options *river.InsertOpts) {
	t.jobs = append(t.jobs, river.InsertManyParams{Args: args, InsertOpts: options})
}

// A row is something that a query returns: fields gives the place for each column.
type row[T any] interface {
	*T
	fields() []any
}

// A value is a row of one column.
type value[T any] struct{ v T }

func (v *value[T]) fields() []any { return []any{&v.v} }

type querier interface {
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

func list[T any, P row[T]](ctx context.Context, db querier, query string, values ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, values...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	items := []T{}
	for rows.Next() {
		var item T
		if err := rows.Scan(P(&item).fields()...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// one returns ErrNotFound if there is no row.
func one[T any, P row[T]](ctx context.Context, db querier, query string, values ...any) (item T, err error) {
	items, err := list[T, P](ctx, db, query, values...)
	if err != nil {
		return item, err
	} else if len(items) == 0 {
		return item, ErrNotFound
	}
	return items[0], nil
}

func listIn[T any, P row[T]](t *transaction, query string, values ...any) (items []T) {
	if t.err == nil {
		items, t.err = list[T, P](t.ctx, t.tx, query, values...)
	}
	return items
}

func oneIn[T any, P row[T]](t *transaction, query string, values ...any) (item T, found bool) {
	if items := listIn[T, P](t, query, values...); len(items) > 0 {
		return items[0], true
	}
	return item, false
}

// An instant reads a column of milliseconds, in which 0 is the zero time.
type instant struct{ *time.Time }

func (i instant) Scan(column any) error {
	if milliseconds, _ := column.(int64); milliseconds != 0 {
		*i.Time = time.UnixMilli(milliseconds).UTC()
	}
	return nil
}

func now() int64 { return time.Now().UnixMilli() }

// storable returns at most limit bytes of text, without what PostgreSQL refuses.
func storable(text string, limit int) string {
	text = strings.ReplaceAll(text, "\x00", "\uFFFD")
	return strings.ToValidUTF8(text[:min(len(text), limit)], "\uFFFD")
}
