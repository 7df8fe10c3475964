package artifact

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// holdsImage reports whether the artifact is laid out as docker save or the OCI image layout has it.
func (l *loader) holdsImage() bool {
	if l.byPath["oci-layout"] != nil {
		return true
	}
	manifest := l.byPath["manifest.json"]
	if manifest == nil {
		return false
	}
	text, _ := manifest.Text() // one that is unread describes no image
	return strings.HasPrefix(strings.TrimSpace(text), "[") && strings.Contains(text, `"Layers"`)
}

// setLayersAside keeps an image's layers from being read as archives within a package. Beside a manifest or source, they may be just that.
func (l *loader) setLayersAside() {
	if l.artifact.Kind == Single || l.artifact.InstalledAs != "" || l.packageFolders[""] || !l.holdsImage() {
		return
	}
	l.artifact.IsImage = true
	if !slices.ContainsFunc(l.artifact.Files, func(f *File) bool { return namedLikeSource(f.Path) }) {
		l.pending = slices.DeleteFunc(l.pending, func(nested nestedArchive) bool { return namedLikeLayer(nested.file.Path) })
	}
}

func namedLikeLayer(name string) bool {
	const digestLength = 64
	top, _, _ := strings.Cut(strings.TrimPrefix(name, "sha256:"), "/")
	stem, _, _ := strings.Cut(top, ".")
	return top == "blobs" || len(stem) == digestLength && strings.Trim(stem, "0123456789abcdef") == ""
}

// Stream returns the content of a file of any size. The caller must close it.
func (f *File) Stream() (io.ReadCloser, error) {
	if f.stream != nil {
		return f.stream()
	} else if f.onDisk != "" && !f.whole() {
		info, err := os.Lstat(f.onDisk)
		if err != nil {
			return nil, err
		}
		return openRegular(f.onDisk, info)
	}
	text, err := f.Text()
	return io.NopCloser(strings.NewReader(text)), err
}

// stream returns the member whose first header is at an offset.
func (t *tarArchive) stream(offset int64) (io.ReadCloser, error) {
	data, err := t.source()
	if err != nil {
		return nil, err
	}
	buffered, method := newDecompressor().openTar(data)
	in := io.Reader(buffered)
	switch {
	case buffered == nil:
		return nil, tar.ErrHeader
	case method == uncompressed:
		buffered.Reset(io.NewSectionReader(data, offset, data.Size()-offset))
	default:
		if _, err := io.CopyN(io.Discard, in, offset); err != nil {
			return nil, err
		}
	}
	members := tar.NewReader(in)
	if _, err := members.Next(); err != nil && !errors.Is(err, tar.ErrInsecurePath) {
		return nil, err
	}
	return io.NopCloser(members), nil
}

// Limits returns those that it reads under, with the defaults filled in.
func (r *Reader) Limits() Limits { return r.limits }

// Limits returns those that it was read under.
func (a *Artifact) Limits() Limits { return a.reader.limits }

// Excerpt reads as much of a file as a scan would look at: of a program or of large data, only the head.
// It returns ErrTooLarge for a file that could hold code and is past the limit.
func (l Limits) Excerpt(name string, size int64, in io.Reader) (string, error) {
	const largeData = 16 << 20
	head, err := readString(in, "", min(size, HeadSize))
	content := Sniff(head)
	mayHoldCode := namedLikeSource(name) || NamedLikePackage(name) || namedLikeBundle(name) || strings.HasPrefix(head, "#!")
	switch {
	case err != nil || size <= HeadSize:
		return head, err
	case mayHoldCode && size > l.MaxFileBytes:
		return "", fmt.Errorf("%w: %s", ErrTooLarge, tooLarge(size, l.MaxFileBytes))
	case mayHoldCode, content != Native && size <= largeData:
		return readString(in, head, size)
	case content == Packed: // its head alone would pass for a damaged archive
		return "", nil
	}
	return head, nil
}
