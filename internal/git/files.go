package git

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// At returns the files of a commit, under the paths that they would have on disk.
// Like the disk, and unlike most file systems of package fs, it takes any path.
func (r *Repository) At(hash string) fs.FS { return revision{r, hash} }

type revision struct {
	*Repository
	hash string
}

func (r revision) Open(name string) (fs.File, error) {
	inside, ok := r.inside(name)
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	if inside == "." {
		inside = ""
	}
	kind, content, err := r.ask(r.hash + ":" + inside)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	f := &file{Reader: bytes.NewReader(content), info: info{name: path.Base(name), size: int64(len(content))}}
	if kind == "tree" {
		f.info.mode, f.entries = fs.ModeDir, parseTree(content, len(r.hash)/2)
	}
	return f, nil
}

func (r *Repository) ask(object string) (kind string, content []byte, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := fmt.Fprintln(r.questions, object); err != nil {
		return "", nil, fmt.Errorf("git has stopped: %w", err)
	}
	header, err := r.answers.ReadString('\n')
	if err != nil {
		return "", nil, fmt.Errorf("git has stopped: %w", err)
	}
	// The header ends in a kind and a size, or else in a word such as "missing".
	fields := strings.Fields(header)
	size, err := strconv.Atoi(fields[len(fields)-1])
	if err != nil {
		return "", nil, fs.ErrNotExist
	}
	content = make([]byte, size+len("\n"))
	if _, err := io.ReadFull(r.answers, content); err != nil {
		return "", nil, fmt.Errorf("git has stopped: %w", err)
	}
	if kind = fields[len(fields)-2]; kind != "blob" && kind != "tree" {
		return "", nil, fs.ErrNotExist
	}
	return kind, content[:size], nil
}

// parseTree reads entries of the form "mode name", a zero byte and a hash. It leaves out submodules.
func parseTree(content []byte, hashBytes int) []fs.DirEntry {
	modes := map[string]fs.FileMode{"40000": fs.ModeDir, "120000": fs.ModeSymlink}
	var entries []fs.DirEntry
	for len(content) > 0 {
		header, rest, _ := bytes.Cut(content, []byte{0})
		content = rest[min(hashBytes, len(rest)):]
		if mode, name, _ := strings.Cut(string(header), " "); mode != "160000" {
			entries = append(entries, fs.FileInfoToDirEntry(info{name: name, mode: modes[mode]}))
		}
	}
	return entries
}

type file struct {
	*bytes.Reader
	info    info
	entries []fs.DirEntry
}

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

func (f *file) ReadDir(n int) ([]fs.DirEntry, error) {
	switch {
	case !f.info.IsDir():
		return nil, errors.New("it is not a folder")
	case n > 0 && len(f.entries) == 0:
		return nil, io.EOF
	case n <= 0 || n > len(f.entries):
		n = len(f.entries)
	}
	entries := slices.Clip(f.entries[:n])
	f.entries = f.entries[n:]
	return entries, nil
}

type info struct {
	name string
	size int64
	mode fs.FileMode
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) Sys() any           { return nil }
