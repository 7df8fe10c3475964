package artifact

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"path"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/customs/customs/report"
)

const tarBlock = 512

// isTarHeader goes by the checksum, since old tars have no magic.
func isTarHeader(block string) bool {
	if len(block) < tarBlock {
		return false
	}
	const sumStart, sumEnd = 148, 156
	want, err := strconv.ParseInt(strings.Trim(block[sumStart:sumEnd], " \x00"), 8, 64)
	if err != nil {
		return false
	}
	var unsigned, signed int64
	for i := range tarBlock {
		c := block[i]
		if sumStart <= i && i < sumEnd {
			c = ' '
		}
		unsigned += int64(c)
		signed += int64(int8(c))
	}
	return want == unsigned || want == signed
}

func isZeros(block []byte) bool { return strings.TrimLeft(asString(block), "\x00") == "" }

// openTar returns the decompressed stream, or nil if data holds no tar.
func (d *decompressor) openTar(data *io.SectionReader) (*bufio.Reader, compression) {
	head := readAt(data, 0, tarBlock)
	method := uncompressed
	// A plain tar starts with a name of its author's choice, which may look like any magic.
	if !isTarHeader(head) {
		method = compressionOf(head)
	}
	in, err := d.open(method, io.NewSectionReader(data, 0, data.Size()))
	if err != nil {
		return nil, method
	}
	d.out.Reset(in)
	block, err := d.out.Peek(tarBlock)
	if err != nil || !isTarHeader(asString(block)) && !isZeros(block) {
		return nil, method
	}
	return d.out, method
}

func holdsTar(data *io.SectionReader) bool {
	d := newDecompressor()
	defer d.release()
	in, _ := d.openTar(data)
	return in != nil
}

// A tarArchive is a tar being read, and later the means to read its files again.
type tarArchive struct {
	source source
	// deferred holds the files that were not kept, in order.
	deferred []tarMember
	// links holds the names of the links so far.
	links map[string]bool
}

type tarMember struct {
	file *File
	// offset is that of the member's first header in the decompressed stream.
	offset int64
	wanted bool
}

// readTar reports whether source is a tar, and if so lists it.
func (l *loader) readTar(list *listing, source source) bool {
	data, err := source()
	if err != nil {
		return false
	}
	d := newDecompressor()
	defer d.release()
	buffered, method := d.openTar(data)
	if buffered == nil {
		return false
	}
	// Compressed data often starts with zeros; only the artifact itself is an empty tar then.
	if block, _ := buffered.Peek(tarBlock); l.depth > 0 && isZeros(block) {
		return false
	}
	if method == uncompressed && looksCompressed(readAt(data, 0, tarBlock)) {
		list.fail(report.Conflict, "", "it is a plain tar that starts like a compressed one, and installers would decompress it; do not install it")
	}
	archive := &tarArchive{source: source, links: map[string]bool{}}
	in := &meter{in: buffered, ctx: l.ctx, left: &l.overhead}
	err = l.readMembers(list, archive, in, method, false)
	for noted := false; err == nil; noted = true {
		var more bool
		if more, err = skipToHeader(list, in, buffered, noted); !more {
			break
		}
		err = l.readMembers(list, archive, in, method, true)
	}
	switch {
	case err == nil, errors.Is(err, errGaveUp), l.interrupted():
	case errors.Is(err, errSpent):
		l.stop(report.Limit, "it unpacks to too many headers and too much padding; raise --max-files to read it all")
	default:
		list.fail(report.Corrupt, "", "%s", damage(err))
	}
	return true
}

// errGaveUp ends an archive whose gap is already recorded.
var errGaveUp = errors.New("gave up")

// readMembers reads up to the tar's end mark.
func (l *loader) readMembers(list *listing, archive *tarArchive, in *meter, method compression, hidden bool) error {
	headers := &headerRecorder{in: in}
	members := tar.NewReader(headers)
	for {
		offset := (in.read + tarBlock - 1) / tarBlock * tarBlock
		headers.start(offset)
		header, err := members.Next()
		raw := headers.stop()
		if errors.Is(err, io.EOF) {
			// A compressed stream shows by itself whether it is whole.
			if method == uncompressed && in.read < offset+tarBlock {
				return io.ErrUnexpectedEOF
			}
			return nil
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if !l.admitEntry(header.Name) {
			return errGaveUp
		}
		if doubt := ambiguity(raw, header); doubt != "" {
			list.fail(report.Conflict, cleanName(header.Name), "%s, so npm or pip may unpack other files than were read; do not install it", doubt)
		}
		archive.checkLinks(list, header)
		if !list.isTarFile(header) {
			continue
		}
		name := list.normalise(header.Name)
		if !l.admitBytes(list, name, header.Size) {
			return errGaveUp
		}
		f, err := l.readTarFile(name, header.Size, members, in)
		if !f.whole() {
			index := len(archive.deferred)
			archive.deferred = append(archive.deferred, tarMember{file: f, offset: offset, wanted: f.IsReadWhole()})
			f.reread = func() (string, error) { return archive.reread(index) }
			f.stream = func() (io.ReadCloser, error) { return archive.stream(offset) }
		}
		list.add(f, hidden)
		if err != nil {
			return err
		}
	}
}

// checkLinks refuses an entry at or below an earlier link: Python writes through
// the link, onto another file, and npm does not.
func (t *tarArchive) checkLinks(list *listing, header *tar.Header) {
	isLink := header.Typeflag == tar.TypeSymlink || header.Typeflag == tar.TypeLink
	if len(t.links) == 0 && !isLink || header.Typeflag == tar.TypeDir {
		return
	}
	name := cleanName(header.Name)
	through := t.links[name] && !isLink
	// No system opens a longer path.
	const maxPathBytes = 4096
	for folder := FolderOf(name); folder != "" && !through && len(name) <= maxPathBytes; folder = ParentOf(folder) {
		through = t.links[folder[:len(folder)-1]]
	}
	if through {
		list.fail(report.Conflict, name, "it would be written through a link, onto another file; do not install it")
	}
	// tar stores a file that it is given twice as a link to itself.
	if isLink && (header.Typeflag == tar.TypeSymlink || cleanName(header.Linkname) != name) {
		t.links[name] = true
	}
}

func cleanName(name string) string { return path.Clean("/" + name)[1:] }

// looksCompressed goes by as few bytes as npm does.
func looksCompressed(head string) bool {
	return strings.HasPrefix(head, "\x1f\x8b") || compressionOf(head) != uncompressed
}

// readTarFile consumes a member, whose bytes are already counted and so are no overhead.
func (l *loader) readTarFile(name string, size int64, content io.Reader, in *meter) (*File, error) {
	in.left = new(int64(math.MaxInt64))
	defer func() { in.left = &l.overhead }()
	f, err := l.readFile(name, size, content)
	if err == nil && !f.whole() {
		_, err = io.Copy(io.Discard, content)
	}
	return f, err
}

// isTarFile reports whether an entry has content, and records what else it is.
func (s *listing) isTarFile(header *tar.Header) bool {
	switch header.Typeflag {
	case tar.TypeDir, tar.TypeXGlobalHeader:
	case tar.TypeSymlink, tar.TypeLink:
		s.link(s.normalise(header.Name), header.Linkname, header.Typeflag == tar.TypeSymlink)
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo:
		s.special(s.normalise(header.Name))
	default:
		// Python unpacks types that it does not know as regular files.
		return header.Size > 0 || !strings.HasSuffix(header.Name, "/")
	}
	return false
}

// skipToHeader reads past the end mark, which also verifies the checksum of the
// compression, and reports whether another tar follows.
func skipToHeader(list *listing, in *meter, buffered *bufio.Reader, noted bool) (bool, error) {
	scratch := make([]byte, tarBlock)
	for {
		block, err := buffered.Peek(tarBlock)
		trailing := errors.Is(err, gzip.ErrHeader)
		if !noted && (trailing || !isZeros(block)) {
			noted = true
			list.note(report.Conflict, "", "data follows the end of the archive, which only some readers unpack")
		}
		switch {
		case trailing, errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		case !isZeros(block) && isTarHeader(asString(block)):
			return true, nil
		}
		if _, err := io.ReadFull(in, scratch); err != nil {
			return false, err
		}
	}
}

// reread returns a deferred member. Reaching it costs inflating all before it, so
// the likely files around it are cached on the way.
func (t *tarArchive) reread(index int) (string, error) {
	data, err := t.source()
	if err != nil {
		return "", err
	}
	d := newDecompressor()
	defer d.release()
	buffered, _ := d.openTar(data)
	if buffered == nil {
		return "", tar.ErrHeader
	}
	in := &meter{in: buffered, ctx: context.Background(), left: new(int64(math.MaxInt64))}
	first, last := t.neighbours(index)
	var text string
	for i := first; i <= last; i++ {
		member := t.deferred[i]
		if i != index && !member.wanted {
			continue
		}
		content, err := member.read(in)
		switch {
		case i == index:
			text = content
		case err == nil:
			member.file.owner.recent.put(member.file, content)
		}
		if err != nil {
			return text, err
		}
	}
	return text, nil
}

// neighbours returns a range of deferred members around index whose wanted files fit the cache.
func (t *tarArchive) neighbours(index int) (first, last int) {
	reach := func(step int) int {
		end, room := index, (recentBytes-t.deferred[index].file.Size)/2
		for i := index + step; 0 <= i && i < len(t.deferred); i += step {
			if member := t.deferred[i]; member.wanted {
				if room -= member.file.Size; room < 0 {
					break
				}
				end = i
			}
		}
		return end
	}
	return reach(-1), reach(+1)
}

func (m tarMember) read(in *meter) (string, error) {
	if _, err := io.CopyN(io.Discard, in, m.offset-in.read); err != nil {
		return "", err
	}
	members := tar.NewReader(in)
	if _, err := members.Next(); err != nil && !errors.Is(err, tar.ErrInsecurePath) {
		return "", err
	}
	return readString(members, "", m.file.Size)
}
