// Package undo puts a project's files and folders back as they were before an install.
package undo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// A Point is the state of some files and folders, kept on disk until it is restored or dropped.
type Point struct {
	// Folder holds the point's index.
	Folder  string
	entries []entry
}

// An entry is a file or folder, and its copy. One without a copy did not exist.
type entry struct{ Path, Copy string }

const (
	indexName = "index.json"
	// besideName starts the folder for a copy that has to stay on its original's device.
	besideName = ".customs-undo-"
	// abandonedAfter is longer than any install.
	abandonedAfter = 24 * time.Hour
)

// Options say what a Point keeps, and where.
type Options struct {
	// Store is the folder for points. It is made if need be.
	Store string
	// Paths are absolute, and need not exist.
	Paths []string
	// Emptied are those of the paths that the install starts by emptying, so that their content can just be moved.
	Emptied []string
}

// Keep records the present state. Installed files are linked, not copied, as installers replace them whole.
func Keep(options Options) (_ *Point, err error) {
	removeAbandoned(options.Store)
	if err := os.MkdirAll(options.Store, 0o700); err != nil {
		return nil, err
	}
	p := &Point{}
	if p.Folder, err = os.MkdirTemp(options.Store, ""); err != nil {
		return nil, err
	}
	for _, path := range options.Paths {
		if err := p.add(path, slices.Contains(options.Emptied, path)); err != nil {
			return nil, errors.Join(err, p.Restore())
		}
	}
	index, _ := json.Marshal(p.entries) // strings cannot fail
	if err := os.WriteFile(filepath.Join(p.Folder, indexName), index, 0o600); err != nil {
		return nil, errors.Join(err, p.Restore())
	}
	return p, nil
}

func (p *Point) add(path string, emptied bool) error {
	target, err := filepath.EvalSymlinks(path)
	if _, absent := os.Lstat(path); errors.Is(absent, fs.ErrNotExist) {
		p.entries = append(p.entries, entry{Path: path})
		return nil
	} else if err != nil { // a link to nothing
		return nil
	}
	info, err := os.Stat(target)
	if err != nil || slices.ContainsFunc(p.entries, func(e entry) bool { return e.Path == target }) {
		return err
	}
	e := entry{Path: target, Copy: filepath.Join(p.Folder, strconv.Itoa(len(p.entries)))}
	if parent := filepath.Dir(target); info.IsDir() && !sameDevice(target, p.Folder) && sameDevice(target, parent) {
		e.Copy = filepath.Join(parent, besideName+filepath.Base(p.Folder)+"-"+filepath.Base(target))
	}
	if !emptied || target != path || os.Rename(target, e.Copy) != nil {
		if err := mirror(target, e.Copy, false); err != nil {
			return errors.Join(err, os.RemoveAll(e.Copy))
		}
	}
	p.entries = append(p.entries, e)
	return nil
}

// Open returns the point that another process kept in a folder.
func Open(folder string) (*Point, error) {
	index, err := os.ReadFile(filepath.Join(folder, indexName))
	if err != nil {
		return nil, err
	}
	p := &Point{Folder: folder}
	return p, json.Unmarshal(index, &p.entries)
}

// Restore puts all back, and drops the point. If that fails, the copies stay.
func (p *Point) Restore() (failure error) {
	for _, e := range p.entries {
		if e.Copy == "" {
			failure = cmp.Or(failure, os.RemoveAll(e.Path))
		} else {
			failure = cmp.Or(failure, mirror(e.Copy, e.Path, false))
		}
	}
	if failure != nil {
		return fmt.Errorf("cannot put the project back as it was (%w): %s lists the copies of what it had", failure, filepath.Join(p.Folder, indexName))
	}
	p.Drop()
	return nil
}

// Drop removes the copies. What cannot be removed is only litter.
func (p *Point) Drop() {
	_ = os.Remove(filepath.Join(p.Folder, indexName)) // first, so that nothing is restored from a part
	for _, e := range p.entries {
		if e.Copy != "" {
			_ = os.RemoveAll(e.Copy)
		}
	}
	_ = os.RemoveAll(p.Folder)
}

// removeAbandoned restores nothing, as the project will have been worked on since.
func removeAbandoned(store string) {
	folders, _ := os.ReadDir(store) // there may be none yet
	for _, folder := range folders {
		if info, err := folder.Info(); err != nil || time.Since(info.ModTime()) < abandonedAfter {
			continue
		}
		if p, err := Open(filepath.Join(store, folder.Name())); err == nil {
			p.Drop()
		}
		_ = os.RemoveAll(filepath.Join(store, folder.Name()))
	}
}
