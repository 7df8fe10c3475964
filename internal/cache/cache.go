// Package cache keeps results between runs. Whatever goes wrong with it costs
// time, and never changes a result.
package cache

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/customs/customs/internal/sqlitefile"
)

// FileName holds the version of the schema, so that releases of customs with
// different schemas can share a folder.
const FileName = "verdicts-v1.db"

const schema = `
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, stored INTEGER NOT NULL, checksum INTEGER NOT NULL, value BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS entries_by_age ON entries (stored);`

// Lifetime bounds the file's size: every new build of customs leaves the last one's entries behind.
const Lifetime = 30 * 24 * time.Hour

// A Key names an entry.
type Key [sha256.Size]byte

// NewKey returns the key for all that a value depends on.
func NewKey(parts ...string) Key { return sha256.Sum256([]byte(strings.Join(parts, "\x00"))) }

// A Cache is safe for concurrent use, by several processes too. It opens its
// file on first use. A nil Cache keeps nothing.
type Cache struct {
	path string
	warn func(string)

	mu          sync.Mutex
	db          *sql.DB
	read, write *sql.Stmt
	pruned      bool
	// After a failure the file is left alone until resume, rather than fail once for each package.
	resume time.Time
}

// New returns the cache in a folder. It tells warn of trouble.
func New(folder string, warn func(string)) *Cache {
	return &Cache{path: filepath.Join(folder, FileName), warn: warn}
}

// Get returns the value under a key, and its age.
func Get[T any](c *Cache, key Key) (value T, age time.Duration, found bool) {
	var data []byte
	var stored, sum int64
	c.use(func() error {
		err := c.read.QueryRow(key[:]).Scan(&stored, &sum, &data)
		if found = err == nil; sqlitefile.IsDamaged(err) {
			return err
		}
		return nil
	})
	// SQLite does not notice damage within a value.
	found = found && sum == checksum(key, data) && json.Unmarshal(data, &value) == nil
	return value, time.Since(time.Unix(stored, 0)), found
}

// Put keeps a value under a key.
func Put[T any](c *Cache, key Key, value T) {
	if c == nil {
		return
	}
	data, err := json.Marshal(value)
	if err != nil {
		return
	}
	c.use(func() error {
		if !c.pruned {
			c.pruned = true
			if _, err := c.db.Exec(`DELETE FROM entries WHERE stored < ?`, time.Now().Add(-Lifetime).Unix()); err != nil {
				return err
			}
		}
		_, err := c.write.Exec(key[:], time.Now().Unix(), checksum(key, data), data)
		return err
	})
}

// AsKept returns a value as Get would after Put, so that a result is the same
// with and without the cache: JSON replaces the bytes that are not UTF-8.
func AsKept[T any](value T) T {
	var kept T
	if data, err := json.Marshal(value); err == nil && bytes.Contains(data, []byte(`\ufffd`)) && json.Unmarshal(data, &kept) == nil {
		return kept
	}
	return value
}

func checksum(key Key, data []byte) int64 {
	return int64(crc32.Update(crc32.ChecksumIEEE(key[:]), crc32.IEEETable, data))
}

// use runs an operation on the open file, which it starts afresh if it is damaged.
func (c *Cache) use(operation func() error) {
	const pause = 10 * time.Minute
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Now().Before(c.resume) {
		return
	}
	err := c.attempt(operation)
	if sqlitefile.IsDamaged(err) {
		_ = c.close()
		if err = sqlitefile.Remove(c.path); err == nil {
			c.warn("the cache " + c.path + " was damaged, and has been started afresh")
			err = c.attempt(operation)
		}
	}
	if err != nil {
		c.resume = time.Now().Add(pause)
		c.warn(fmt.Sprintf("going on without the cache %s (%v): name another folder with --cache-dir", c.path, err))
	}
}

func (c *Cache) attempt(operation func() error) error {
	if c.db != nil {
		return operation()
	}
	// Nothing waits for the disk: what a power cut damages is noticed, and made again.
	db, err := sqlitefile.Open(c.path, schema, "busy_timeout(3000)", "synchronous(OFF)")
	if err != nil {
		return err
	}
	read, readErr := db.Prepare(`SELECT stored, checksum, value FROM entries WHERE key = ?`)
	write, writeErr := db.Prepare(`INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)`)
	if err := errors.Join(readErr, writeErr); err != nil {
		return errors.Join(err, db.Close())
	}
	c.db, c.read, c.write = db, read, write
	return operation()
}

// Close releases the file. Entries are kept even if it is never called.
func (c *Cache) Close() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.close()
}

func (c *Cache) close() error {
	db := c.db
	if c.db = nil; db == nil {
		return nil
	}
	return db.Close()
}
