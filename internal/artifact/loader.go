package artifact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/customs/customs/report"
)

const (
	// smallData is the size up to which a file is kept whatever it holds.
	smallData = 256 << 10
	// nameBytesPerFile bounds the average name, since one name can take a megabyte.
	nameBytesPerFile = 256
	// gapsPerCause is how many gaps of one cause are listed before the rest are counted.
	gapsPerCause = 20
)

// A source gives the bytes of an archive, from its start, each time it is called.
type source func() (*io.SectionReader, error)

// A loader fills one Artifact, and keeps count against the limits across all the
// archives within it.
type loader struct {
	ctx      context.Context
	artifact *Artifact
	limits   Limits
	// allowance is the limit on UnpackedBytes for this artifact.
	allowance int64
	// overhead is what remains for bytes that belong to no file: headers, padding.
	overhead  int64
	entries   int
	nameBytes int64
	// stopped says that a gap already explains why nothing more is read.
	stopped bool
	// depth is that of the archive being read, 0 for the artifact itself.
	depth   int
	pending []nestedArchive
	byPath  map[string]*File
	shadows int
	// packageFolders holds the folders with a manifest.
	packageFolders map[string]bool
	head           [HeadSize]byte
}

func newLoader(ctx context.Context, a *Artifact) *loader {
	limits := a.reader.limits
	return &loader{
		ctx: ctx, artifact: a, limits: limits, allowance: limits.MaxBytes,
		overhead: 16<<20 + int64(limits.MaxFiles)*4*tarBlock,
		byPath:   map[string]*File{}, packageFolders: map[string]bool{},
	}
}

// fail records a blocking gap about the whole artifact.
func (l *loader) fail(cause report.Cause, format string, args ...any) {
	l.artifact.Gaps = append(l.artifact.Gaps, report.Gap{Cause: cause, Blocking: true, Detail: fmt.Sprintf(format, args...)})
}

func (l *loader) stop(cause report.Cause, format string, args ...any) {
	if !l.stopped {
		l.stopped = true
		l.fail(cause, format, args...)
	}
}

func (l *loader) interrupted() bool {
	err := l.ctx.Err()
	if err != nil {
		l.stop(report.Interrupted, "reading it was interrupted (%v); scan it again with more time", err)
	}
	return err != nil
}

// admitEntry counts one entry of any type, and reports whether reading may go on.
func (l *loader) admitEntry(name string) bool {
	l.entries++
	l.nameBytes += int64(len(name))
	switch {
	case l.interrupted():
	case l.entries > l.limits.MaxFiles:
		l.stop(report.Limit, "it has more than %d entries; raise --max-files to read them all", l.limits.MaxFiles)
	case l.nameBytes > 1<<20+int64(l.limits.MaxFiles)*nameBytesPerFile:
		l.stop(report.Limit, "its file names are too long for their number; raise --max-files to read them all")
	}
	return !l.stopped
}

// admitBytes counts a file by its declared size, which no read goes beyond, so
// that a bomb is refused before it is inflated.
func (l *loader) admitBytes(list *listing, name string, size int64) bool {
	if size < 0 || size > l.allowance-l.artifact.UnpackedBytes {
		bomb := ""
		if l.allowance < l.limits.MaxBytes {
			bomb = ", the share of the limit for input that expands like a bomb"
		}
		list.fail(report.Limit, name, "it unpacks to more than %d bytes%s; raise --max-bytes to read it all", l.allowance, bomb)
		return false
	}
	l.artifact.UnpackedBytes += size
	return true
}

func (l *loader) reserve(size int64) bool {
	reader := l.artifact.reader
	if reader.used.Add(size) > reader.memory {
		reader.used.Add(-size)
		return false
	}
	l.artifact.held += size
	return true
}

// readFile reads the head of a file, and the rest if that is worth keeping and
// fits the budget. The file is returned even with an error; unless it is whole,
// the caller says how to read it again.
func (l *loader) readFile(name string, size int64, in io.Reader) (*File, error) {
	f := &File{Path: name, Size: size, owner: l.artifact}
	head := l.head[:min(size, HeadSize)]
	n, err := readFull(in, head)
	f.Content = Sniff(asString(head[:n]))
	if err == nil && size > HeadSize && f.IsReadWhole() && l.reserve(size) {
		f.data, err = readString(in, asString(head), size)
	} else {
		f.data = string(head[:n])
	}
	return f, err
}

// IsReadWhole reports whether a file is likely enough to be asked for to be read whole, memory permitting.
func (f *File) IsReadWhole() bool {
	if f.Size > f.owner.reader.limits.MaxFileBytes {
		return false
	}
	return namedLikeSource(f.Path) || f.Content != Native && (f.Content != Binary || f.Size <= smallData)
}

func (f *File) whole() bool {
	return int64(len(f.data)) == f.Size && f.Size <= f.owner.reader.limits.MaxFileBytes
}

// readString returns head and what follows it in in, size bytes in all, in one
// allocation. With an error it returns what it got.
func readString(in io.Reader, head string, size int64) (string, error) {
	buffer := make([]byte, size)
	start := copy(buffer, head)
	n, err := readFull(in, buffer[start:])
	return asString(buffer[:start+n]), err
}

func readFull(in io.Reader, buffer []byte) (int, error) {
	n, err := io.ReadFull(in, buffer)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// asString shares the bytes of buffer, which must not change while the string lives.
func asString(buffer []byte) string { return unsafe.String(unsafe.SliceData(buffer), len(buffer)) }

var errSpent = errors.New("byte limit reached")

// A meter ends a stream on cancellation, or once left is spent.
type meter struct {
	in   io.Reader
	ctx  context.Context
	left *int64
	read int64
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	if *m.left <= 0 {
		return 0, errSpent
	}
	n, err := m.in.Read(p[:min(int64(len(p)), *m.left)])
	*m.left -= int64(n)
	m.read += int64(n)
	return n, err
}

func (l *loader) finish() {
	a := l.artifact
	slices.SortFunc(a.Files, func(x, y *File) int { return strings.Compare(x.Path, y.Path) })
	slices.SortFunc(a.Links, func(x, y Link) int {
		return cmp.Or(strings.Compare(x.Path, y.Path), strings.Compare(x.Target, y.Target))
	})
	if len(a.Files) == 0 && !slices.ContainsFunc(a.Gaps, func(gap report.Gap) bool { return gap.Blocking }) {
		l.fail(report.Empty, "the %s holds no files; check that it is the one you meant", a.Kind)
	}
	a.Gaps = summarise(a.Gaps)
}

// summarise keeps the first gaps of each cause, and counts the others.
func summarise(gaps []report.Gap) []report.Gap {
	var kept, kinds []report.Gap
	counts := map[report.Gap]int{}
	for _, gap := range gaps {
		kind := report.Gap{Cause: gap.Cause, Blocking: gap.Blocking}
		counts[kind]++
		if counts[kind] <= gapsPerCause {
			kept = append(kept, gap)
		} else if counts[kind] == gapsPerCause+1 {
			kinds = append(kinds, kind)
		}
	}
	for _, kind := range kinds {
		kind.Detail = fmt.Sprintf("%d more files have a gap of this cause", counts[kind]-gapsPerCause)
		kept = append(kept, kind)
	}
	return kept
}
