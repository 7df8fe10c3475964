// Package journal keeps guard's log of what it installed and blocked on this machine.
package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/customs/customs/report"
)

// FileName is that of the log, which holds an Entry a line.
const FileName = "guard.jsonl"

// maxBytes is the size from which the log is set aside, in place of the one before it.
const maxBytes = 64 << 20

// An Entry is one guarded command.
type Entry struct {
	Time   time.Time `json:"time"`
	Folder string    `json:"folder"`
	// Command is the manager and its verb. Other arguments can hold secrets.
	Command string `json:"command"`
	// Installed are the packages that the manager was given, even if it then failed.
	Installed []Package `json:"installed,omitempty"`
	Blocked   []Package `json:"blocked,omitempty"`

	// File and Line say where the entry was read.
	File string `json:"-"`
	Line int    `json:"-"`
}

// A Package is a release, with the SHA-256 of each archive that was judged.
type Package struct {
	report.Package
	Verdict report.Verdict `json:"verdict,omitempty"`
	SHA256  []string       `json:"sha256,omitempty"`
}

// PackageOf returns what a report is about.
func PackageOf(r *report.Report) Package {
	p := Package{Package: r.Package, Verdict: r.Verdict}
	for _, a := range r.Artifacts {
		if a.SHA256 != "" {
			p.SHA256 = append(p.SHA256, a.SHA256)
		}
	}
	return p
}

// Append adds an entry to the log in a folder, in one write, so that processes can share it.
func Append(folder string, entry Entry) error {
	name := filepath.Join(folder, FileName)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(name); err == nil && info.Size() > maxBytes {
		_ = os.Rename(name, name+".1") // another process may just have
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(json.NewEncoder(file).Encode(entry), file.Close())
}

// Read yields the entries in a folder's log, oldest first, and an error for each line or file that it cannot read.
func Read(folder string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		name := filepath.Join(folder, FileName)
		for _, file := range []string{name + ".1", name} {
			data, err := os.ReadFile(file)
			if err != nil && !errors.Is(err, fs.ErrNotExist) && !yield(Entry{File: file}, err) {
				return
			}
			number := 0
			for line := range bytes.Lines(data) {
				number++
				entry := Entry{File: file, Line: number}
				if err := json.Unmarshal(line, &entry); !yield(entry, err) {
					return
				}
			}
		}
	}
}
