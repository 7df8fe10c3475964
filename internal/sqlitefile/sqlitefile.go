// Package sqlitefile opens the SQLite files that several runs of customs share.
package sqlitefile

import (
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// Open opens the file at path, creating it if need be, and runs setup, which
// must be safe to repeat. The pragmas are applied to each connection.
func Open(path, setup string, pragmas ...string) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	query := url.Values{"_pragma": pragmas, "_txlock": {"immediate"}}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(filepath.ToSlash(path))+"?"+query.Encode())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	// When two runs create a file at once, SQLite turns one away without waiting.
	for wait := time.Millisecond; ; wait *= 2 {
		if _, err = db.Exec(setup); err == nil {
			return db, nil
		}
		if code(err) != codes.SQLITE_BUSY || wait > 200*time.Millisecond {
			_ = db.Close()
			return nil, err
		}
		time.Sleep(wait)
	}
}

// IsDamaged reports whether an error is due to the file's content.
func IsDamaged(err error) bool {
	// The plain error is that of a missing table or column.
	c := code(err)
	return c == codes.SQLITE_CORRUPT || c == codes.SQLITE_NOTADB || c == codes.SQLITE_ERROR
}

func code(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return codes.SQLITE_OK
}

// Remove deletes a database with its journals.
func Remove(path string) error {
	for _, suffix := range []string{"-wal", "-shm", "-journal", ""} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
