// Package artifact reads an archive, a folder or one file into a list of files.
// Nothing is extracted to disk, no link is followed, and whatever could not be
// read becomes a gap.
package artifact

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/report"
)

// A Kind says what an Artifact was read from.
type Kind string

// The kinds of artifact.
const (
	Archive Kind = "archive"
	Folder  Kind = "folder"
	Single  Kind = "file"
)

// An Artifact is the files of one package.
type Artifact struct {
	// Name is the base name of the archive, folder or file.
	Name string
	// SHA256 is in hexadecimal, and empty for a folder.
	SHA256 string
	Kind   Kind
	// InstalledAs is set for a folder that an installer of that ecosystem filled.
	InstalledAs report.Ecosystem
	// FetchedBy is set by a caller who knows which ecosystem's installer will be given it.
	FetchedBy report.Ecosystem
	// Root is the top folder that was stripped from paths, with no trailing slash.
	Root string
	// Files are sorted by Path.
	Files []*File
	// Packages are the archives among Files that are packages in their own right,
	// in a folder or archive that is none. Their members are not listed.
	Packages []*File
	// IsImage says that it is a saved container image. The members of its layers are not listed.
	IsImage bool
	// Links are those that point inside the package, sorted by Path.
	Links []Link
	// UnpackedBytes is the size of all files, nested archives' members included.
	UnpackedBytes int64
	Gaps          []report.Gap

	reader *Reader
	// collected says that it is one of another artifact's Packages, and so has none of its own.
	collected bool
	held      int64     // bytes of the reader's budget
	source    io.Closer // the archive, while files may be read again
	recent    recentFiles
	closed    sync.Once
}

// A Link is a symbolic or hard link. It is not a File, but an installer that
// unpacks it gives the content of Target a second name.
type Link struct{ Path, Target string }

// File returns the file at path, or nil.
func (a *Artifact) File(path string) *File {
	i, found := slices.BinarySearchFunc(a.Files, path, func(f *File, path string) int {
		return strings.Compare(f.Path, path)
	})
	if !found {
		return nil
	}
	return a.Files[i]
}

// Close returns the artifact's share of the memory budget. Strings already
// returned stay valid, but files that were not kept may no longer be readable.
func (a *Artifact) Close() {
	a.closed.Do(func() {
		a.reader.used.Add(-a.held)
		if a.source != nil {
			_ = a.source.Close()
		}
	})
}

// ErrTooLarge is returned by File.Text for a file past Limits.MaxFileBytes.
var ErrTooLarge = errors.New("file too large")

// A File is a regular file of a package. Its methods are safe for concurrent use.
type File struct {
	// Path is slash-separated, cleaned and relative to the package root.
	Path    string
	Size    int64
	Content Content
	// Nested says that the file is in an archive within the package. Unlike
	// "!/" in Path, it cannot be forged by naming a folder.
	Nested bool

	owner      *Artifact
	shadowedBy string
	// onDisk is the path of a file in a folder.
	onDisk string
	// data is the whole content if reread is nil, and otherwise its head.
	data   string
	reread func() (string, error)
	// stream, if set, reads it again without holding it in memory.
	stream func() (io.ReadCloser, error)
}

// InstallPath is where the file would be unpacked. It differs from Path only
// when another file of the archive claims the same place.
func (f *File) InstallPath() string {
	if f.shadowedBy != "" {
		return f.shadowedBy
	}
	return f.Path
}

// Head returns the first HeadSize bytes, or all of a shorter file.
func (f *File) Head() string { return f.data[:min(len(f.data), HeadSize)] }

// Text returns the content, whether or not it is text. Of a member that was cut
// short, it returns the part that exists; the artifact has a gap for the rest.
func (f *File) Text() (string, error) {
	if f.reread == nil {
		return f.data, nil
	}
	if limit := f.owner.reader.limits.MaxFileBytes; f.Size > limit {
		return "", fmt.Errorf("%w: %s", ErrTooLarge, tooLarge(f.Size, limit))
	}
	if text, ok := f.owner.recent.get(f); ok {
		return text, nil
	}
	text, err := f.reread()
	// A damaged member gives the same text whether or not there was room to keep it.
	if err != nil && text == "" {
		return "", fmt.Errorf("read %s: %w", f.Path, err)
	}
	f.owner.recent.put(f, text)
	return text, nil
}

func tooLarge(size, limit int64) string {
	return fmt.Sprintf("it has %d bytes and the limit for one file is %d; raise --max-file-bytes to read it", size, limit)
}

// recentBytes bounds the cache of files that were read again.
const recentBytes = 64 << 20

// recentFiles spares a compressed tar, which can only be read from its start,
// from being inflated once for every file.
type recentFiles struct {
	mu    sync.Mutex
	texts map[*File]string
	order []*File
	bytes int
}

func (r *recentFiles) get(f *File) (string, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	text, ok := r.texts[f]
	return text, ok
}

func (r *recentFiles) put(f *File, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, ok := r.texts[f]; ok {
		return
	}
	if r.texts == nil {
		r.texts = map[*File]string{}
	}
	for len(r.order) > 0 && r.bytes+len(text) > recentBytes {
		r.bytes -= len(r.texts[r.order[0]])
		delete(r.texts, r.order[0])
		r.order = r.order[1:]
	}
	r.texts[f] = text
	r.order = append(r.order, f)
	r.bytes += len(text)
}
