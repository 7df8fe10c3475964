package artifact

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/customs/customs/report"
)

const (
	// DefaultMemory is the budget of a Reader that is given none.
	DefaultMemory = 1 << 30
	// slurpBytes is the size up to which one read of an archive beats many small ones.
	slurpBytes = 4 << 20
)

// A Reader opens artifacts. It is safe for concurrent use.
type Reader struct {
	limits Limits
	memory int64
	used   atomic.Int64
}

// NewReader returns a Reader whose open artifacts together keep at most memory
// bytes of content. Nothing ever waits for that budget: a file that does not fit
// is read again when asked for, so the budget affects speed and never results.
func NewReader(limits Limits, memory int64) *Reader {
	if memory <= 0 {
		memory = DefaultMemory
	}
	return &Reader{limits: limits.WithDefaults(), memory: memory}
}

// Open reads the archive, folder or file at path, which may itself be a link.
// The caller must Close the result.
func (r *Reader) Open(ctx context.Context, path string) *Artifact {
	name := path
	if absolute, err := filepath.Abs(path); err == nil {
		name = absolute
	}
	return r.load(ctx, filepath.Base(name), func(l *loader) {
		if err := l.readPath(path); err != nil {
			l.fail(report.Unreadable, "%s; check the path and its permissions", reason(err))
		}
	})
}

// OpenBytes reads an archive or one file from data, which must not change while
// the result is in use. The caller must Close the result.
func (r *Reader) OpenBytes(ctx context.Context, name string, data []byte) *Artifact {
	return r.load(ctx, path.Base(filepath.ToSlash(name)), func(l *loader) { l.readBytes(data) })
}

// FromFiles returns an artifact like a folder that holds the given text at each
// path. It need not be closed.
func FromFiles(name string, files map[string]string) *Artifact {
	return NewReader(Limits{}, 0).OpenFiles(context.Background(), name, "", files)
}

// OpenFiles is FromFiles under the reader's limits. installedAs may be empty. The caller must Close the result.
func (r *Reader) OpenFiles(ctx context.Context, name string, installedAs report.Ecosystem, files map[string]string) *Artifact {
	return r.load(ctx, name, func(l *loader) {
		l.artifact.Kind, l.artifact.InstalledAs = Folder, installedAs
		var list listing
		for _, name := range slices.Sorted(maps.Keys(files)) {
			text := files[name]
			f := &File{Path: list.normalise(name), Size: int64(len(text)), owner: l.artifact, data: text}
			f.Content = Sniff(f.Head())
			l.artifact.UnpackedBytes += f.Size
			list.files = append(list.files, f)
		}
		l.allowance = l.limits.allowance(l.artifact.UnpackedBytes)
		l.place(&list, rootRule{})
	})
}

func (r *Reader) load(ctx context.Context, name string, read func(*loader)) (a *Artifact) {
	a = &Artifact{Name: name, Kind: Single, reader: r}
	l := newLoader(ctx, a)
	defer func() {
		// Decompressors of others parse hostile input here.
		if fault := recover(); fault != nil {
			l.fail(report.Internal, "reading it failed (%v); please report this", fault)
		}
		l.finish()
	}()
	read(l)
	l.setLayersAside()
	l.openNested()
	return a
}

func (l *loader) readPath(name string) error {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return l.readFolder(name)
	}
	file, err := openRegular(name, info)
	if err != nil {
		return err
	}
	if info.Size() <= slurpBytes {
		defer func() { _ = file.Close() }()
		data := make([]byte, info.Size())
		if _, err := io.ReadFull(file, data); err != nil {
			return err
		}
		l.readBytes(data)
		return nil
	}
	l.artifact.source = file
	digest := sha256.New()
	if _, err := io.Copy(digest, &meter{in: file, ctx: l.ctx, left: new(info.Size() + 1)}); err != nil {
		if l.interrupted() {
			return nil
		}
		return err
	}
	l.artifact.SHA256 = hex.EncodeToString(digest.Sum(nil))
	l.readTarget(io.NewSectionReader(file, 0, info.Size()))
	return nil
}

func (l *loader) readBytes(data []byte) {
	digest := sha256.Sum256(data)
	l.artifact.SHA256 = hex.EncodeToString(digest[:])
	l.readTarget(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func (l *loader) readTarget(data *io.SectionReader) {
	name := l.artifact.Name
	if data.Size() == 0 {
		l.fail(report.Empty, "the file has no bytes; fetch it again")
		return
	}
	l.allowance = l.limits.allowance(data.Size())
	source := func() (*io.SectionReader, error) { return io.NewSectionReader(data, 0, data.Size()), nil }
	head := readAt(data, 0, HeadSize)
	directory, hasDirectory := findZipDirectory(data)
	var list listing
	switch {
	case !isZip(head) && l.readTar(&list, source):
		l.artifact.Kind = Archive
		l.placeArchive(&list, tarRoot(&list, name))
		if hasDirectory {
			l.readPolyglot(source, directory)
		}
	case isZip(head), hasDirectory && !namedLikeSource(name):
		l.artifact.Kind = Archive
		l.readZip(&list, source)
		l.placeArchive(&list, zipRoot(&list, name))
	case l.interrupted():
	case NamedLikeArchive(name):
		l.artifact.Kind = Archive
		l.fail(report.Corrupt, "it is named like an archive but is no readable zip or tar; fetch it again")
	case compressionOf(head) != uncompressed:
		l.fail(report.Unsupported, "it is compressed but holds no tar; decompress it and scan the result")
	default:
		l.readSingle(data, hasDirectory)
	}
}

func (l *loader) placeArchive(list *listing, root rootRule) {
	l.artifact.Root = root.folder
	l.place(list, root)
}

// readPolyglot adds the other view of a tar that is also a zip, which pip prefers.
func (l *loader) readPolyglot(source source, directory zipDirectory) {
	isMember := func(f *File) bool { return isZip(f.Head()) && f.Size == directory.end-directory.base }
	data, _ := source()
	if slices.ContainsFunc(l.artifact.Files, isMember) || !directory.leadsToEntry(data) {
		return
	}
	var list listing
	list.note(report.Conflict, "", "it is both a tar and a zip, and installers differ on which they unpack; both were read")
	l.readZip(&list, source)
	l.place(&list, zipRoot(&list, l.artifact.Name))
}

func (l *loader) readSingle(data *io.SectionReader, endsInZip bool) {
	var list listing
	name, size := l.artifact.Name, data.Size()
	if l.admitBytes(&list, name, size) {
		f, err := l.readFile(name, size, data)
		if err != nil {
			list.fail(report.Unreadable, name, "%s; check the file and scan it again", reason(err))
		}
		if !f.whole() {
			f.reread = func() (string, error) { return readString(io.NewSectionReader(data, 0, size), "", size) }
		}
		list.files = append(list.files, f)
		if endsInZip {
			l.pending = append(l.pending, nestedArchive{file: f, depth: 1})
		}
	}
	l.place(&list, rootRule{})
}

// readAt returns up to size bytes at offset: fewer at the end or on an error.
func readAt(data *io.SectionReader, offset int64, size int) string {
	if offset < 0 || offset >= data.Size() {
		return ""
	}
	buffer := make([]byte, min(int64(size), data.Size()-offset))
	n, _ := data.ReadAt(buffer, offset)
	return asString(buffer[:n])
}

// reason words an error without the path, which the gap already names.
func reason(err error) string {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err.Error()
	}
	return err.Error()
}

func damage(err error) string {
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return "the archive is truncated; fetch it again"
	}
	return fmt.Sprintf("the archive is damaged (%s); fetch it again", strings.TrimPrefix(reason(err), "archive/"))
}
