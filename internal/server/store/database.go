package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/sqlitefile"
)

//go:embed migrations
var migrations embed.FS

// connections bounds each pool of a process.
const connections = 8

// patience is how long SQLite waits for another process.
const patience = "busy_timeout(30000)"

// A database is all that differs between SQLite and PostgreSQL.
type database struct {
	// SQLite takes one writer at a time, so reads have a pool of their own.
	writer, reader *sql.DB
	driver         riverdriver.Driver[*sql.Tx]
	// Only SQLite has a path, and only PostgreSQL a listener.
	path     string
	listener *pgxpool.Pool
}

// IsPostgres reports whether an address is a PostgreSQL server's, and not a file's.
func IsPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

func connect(ctx context.Context, address string) (db *database, err error) {
	switch {
	case IsPostgres(address):
		if db, err = connectPostgres(ctx, address); err != nil {
			return nil, fmt.Errorf("cannot use the database at %s: %w", registry.Redact(address), err)
		}
	case strings.Contains(address, "://") || strings.Contains(address, "password="):
		return nil, Refuse(ErrInvalid, "the database must be the path of a SQLite file, or a URL whose scheme is postgres")
	default:
		if db, err = connectSQLite(address); err != nil {
			return nil, fmt.Errorf("cannot use %s as a SQLite database: %w", address, err)
		}
	}
	return db, nil
}

func connectSQLite(path string) (*database, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	// It holds private packages, and SQLite would let every user read it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	writer, err := sqlitefile.Open(path, "PRAGMA journal_mode = WAL", patience, "foreign_keys(1)", "synchronous(NORMAL)")
	if err != nil {
		return nil, err
	}
	// A search reads rows all over the file, which mapping it makes cheap.
	reader, err := sqlitefile.Open(path, "SELECT 1", patience, "query_only(1)", "mmap_size(2000000000)")
	if err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	reader.SetMaxOpenConns(connections)
	reader.SetMaxIdleConns(connections)
	return &database{writer: writer, reader: reader, driver: riversqlite.New(writer), path: path}, nil
}

func connectPostgres(ctx context.Context, address string) (*database, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil {
		return nil, err
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	listener, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	pool := stdlib.OpenDB(*config.ConnConfig)
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	db := &database{writer: pool, reader: pool, listener: listener, driver: riverdatabasesql.NewWithPgxListener(pool, listener)}
	if err := pool.PingContext(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *database) isSQLite() bool { return db.listener == nil }

// planner returns a reader for queries whose best plan depends on their values,
// as a search's does. PostgreSQL would settle on one plan for them all.
func (db *database) planner() querier {
	if db.isSQLite() {
		return db.reader
	}
	return unprepared{db.reader}
}

type unprepared struct{ *sql.DB }

func (u unprepared) QueryContext(ctx context.Context, query string, values ...any) (*sql.Rows, error) {
	return u.DB.QueryContext(ctx, query, append([]any{pgx.QueryExecModeCacheDescribe}, values...)...)
}

// Close releases the connections.
func (db *database) Close() error {
	if db.listener != nil {
		db.listener.Close()
	}
	return errors.Join(db.reader.Close(), db.writer.Close())
}

// takeTurn keeps other processes from migrating until release is called.
func (db *database) takeTurn(ctx context.Context) (release func(), err error) {
	if db.isSQLite() {
		// A transaction on the database itself would lock out the migration too.
		lock, err := sqlitefile.Open(db.path+"-lock", "BEGIN EXCLUSIVE", patience)
		return func() { _ = lock.Close() }, err
	}
	turn, err := db.writer.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	release = func() { _ = turn.Rollback() }
	if _, err = turn.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('customs migrations'))`); err != nil {
		release()
	}
	return release, err
}

func (db *database) migrate(ctx context.Context) error {
	release, err := db.takeTurn(ctx)
	if err != nil {
		return fmt.Errorf("cannot lock the database to migrate it: %w", err)
	}
	defer release()
	dialect, folder := goose.DialectSQLite3, "migrations/sqlite"
	if !db.isSQLite() {
		dialect, folder = goose.DialectPostgres, "migrations/postgres"
	}
	files, err := fs.Sub(migrations, folder)
	if err != nil {
		return err
	}
	own, err := goose.NewProvider(dialect, db.writer, files, goose.WithTableName("migrations"))
	if err != nil {
		return err
	}
	if _, err := own.Up(ctx); err != nil {
		return fmt.Errorf("cannot migrate the database: %w", err)
	}
	present, known, err := own.GetVersions(ctx)
	if err != nil {
		return err
	} else if present > known {
		return fmt.Errorf("the database has schema %d, and this customs knows only %d: upgrade customs", present, known)
	}
	queue, err := rivermigrate.New(db.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		_, err = queue.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("cannot migrate the queue's tables: %w", err)
	}
	return nil
}
