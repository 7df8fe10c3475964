package artifact

import (
	"bufio"
	"cmp"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/customs/customs/report"
)

// A zipScan lists one zip. pip goes by the central directory, while installers
// that stream go by the local headers, so whatever only those show is read too.
type zipScan struct {
	*loader
	list         *listing
	source       source
	data         *io.SectionReader
	decompressor *decompressor
	// claimed holds the ranges that the central directory accounts for.
	claimed []byteRange
	content checksummed
}

type byteRange struct{ start, end int64 }

type checksummed struct {
	in  io.Reader
	sum uint32
}

func (c *checksummed) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	c.sum = crc32.Update(c.sum, crc32.IEEETable, p[:n])
	return n, err
}

func (l *loader) readZip(list *listing, source source) {
	data, err := source()
	if err != nil {
		list.fail(report.Corrupt, "", "%s", damage(err))
		return
	}
	z := &zipScan{loader: l, list: list, source: source, data: data, decompressor: newDecompressor()}
	defer z.decompressor.release()
	directory, found := findZipDirectory(data)
	if !found {
		list.fail(report.Corrupt, "", "the zip has no directory at its end, so it is truncated or damaged; fetch it again")
		z.readUnlisted(byteRange{0, data.Size()}, false)
		return
	}
	if directory.end < data.Size() {
		list.note(report.Conflict, "", "data follows the end of the archive, which some installers refuse")
	}
	z.readDirectory(directory)
	z.claimed = append(z.claimed, byteRange{directory.start, directory.end})
	slices.SortFunc(z.claimed, func(x, y byteRange) int { return cmp.Compare(x.start, y.start) })
	var covered int64
	for _, claimed := range z.claimed {
		z.readUnlisted(byteRange{covered, claimed.start}, true)
		covered = max(covered, claimed.end)
	}
}

func (z *zipScan) readDirectory(directory zipDirectory) {
	in := z.decompressor.out
	in.Reset(io.NewSectionReader(z.data, directory.start, directory.size))
	for !z.stopped && hasMore(in) {
		entry, err := readCentralHeader(in)
		if err != nil {
			z.list.fail(report.Corrupt, "", "%s", damage(err))
			return
		}
		entry.offset += directory.base
		z.readListed(entry)
	}
}

func hasMore(in *bufio.Reader) bool {
	_, err := in.Peek(1)
	return !errors.Is(err, io.EOF)
}

func (z *zipScan) readListed(entry zipEntry) {
	local, err := readLocalHeader(z.data, entry.offset)
	if err == nil {
		entry.start = local.start
		z.claimed = append(z.claimed, byteRange{entry.offset, entry.start + entry.packed})
		if z.isJavaClass(&entry) {
			return
		}
	}
	if !z.admitEntry(entry.name + entry.unicodeName) {
		return
	}
	if err != nil {
		z.list.fail(report.Corrupt, z.list.normalise(entry.name), "%s", damage(err))
		return
	}
	overruns := z.readEntry(entry, false)
	if entry.unicodeName != "" && entry.unicodeName != entry.name {
		renamed := entry
		renamed.name = entry.unicodeName
		z.list.note(report.Conflict, z.list.normalise(renamed.name), "the archive gives it two names; it was read under both")
		z.readEntry(renamed, true)
	}
	if (overruns || !entry.agreesWith(&local)) && z.admitEntry(local.name) {
		z.list.note(report.Conflict, z.list.normalise(entry.name), "the zip's directory and the member itself describe it differently; both versions were read")
		z.measure(&local, entry.packed)
		z.readEntry(local, true)
	}
}

// isJavaClass tells the members of bundled jars, which come by the hundred
// thousand and which neither Python nor Node can run.
func (z *zipScan) isJavaClass(e *zipEntry) bool {
	if z.depth == 0 || !strings.HasSuffix(e.name, ".class") {
		return false
	}
	z.overhead -= tarBlock
	return z.overhead > 0
}

// readUnlisted reads the members whose local headers lie in a range.
func (z *zipScan) readUnlisted(unclaimed byteRange, hidden bool) {
	for at := unclaimed.start; unclaimed.end-at >= localSize && !z.stopped; {
		if at = z.findLocalHeader(byteRange{at, unclaimed.end}); at < 0 {
			return
		}
		entry, err := readLocalHeader(z.data, at)
		if !z.admitEntry(entry.name) {
			return
		}
		// A program that precedes a zip may well hold the magic by chance.
		if err != nil || entry.name == "" || hidden && entry.start+entry.packed > unclaimed.end {
			at += int64(len(localMagic))
			continue
		}
		if hidden {
			z.list.note(report.Conflict, z.list.normalise(entry.name), "the zip's directory does not list it, but an installer that streams would unpack it")
		}
		z.measure(&entry, 0)
		z.readEntry(entry, hidden)
		at = entry.start + entry.packed
	}
}

// findLocalHeader returns the offset of the first local header in a range, or -1.
func (z *zipScan) findLocalHeader(within byteRange) int64 {
	for at, step := within.start, int64(64); at < within.end; at, step = at+step, min(step*4, 1<<20) {
		chunk := readAt(z.data, at, int(min(step+int64(len(localMagic))-1, within.end-at)))
		if i := strings.Index(chunk, localMagic); i >= 0 {
			return at + int64(i)
		}
		if chunk == "" || z.interrupted() {
			break
		}
	}
	return -1
}

// measure sets the sizes and checksum of a local entry to what streaming it
// gives. listedSize is its packed size in the central directory, if any.
func (z *zipScan) measure(e *zipEntry, listedSize int64) {
	if e.method != methodDeflate || e.flags&flagEncrypted != 0 {
		if e.flags&flagDescriptor != 0 && e.method == methodStore {
			e.packed = max(e.packed, listedSize)
			e.size = e.packed
		}
		return
	}
	packed := io.NewSectionReader(z.data, e.start, max(z.data.Size()-e.start, 0))
	content, err := z.decompressor.open(deflated, packed)
	if err != nil {
		return
	}
	z.content = checksummed{in: content}
	e.size, err = io.Copy(io.Discard, &meter{in: &z.content, ctx: z.ctx, left: &z.overhead})
	if errors.Is(err, errSpent) {
		z.stop(report.Limit, "members that its directory misdescribes unpack to too much; raise --max-files to read them all")
	}
	consumed, _ := packed.Seek(0, io.SeekCurrent)
	e.packed, e.checksum = consumed-int64(z.decompressor.in.Buffered()), z.content.sum
}

// readEntry adds a member, and reports whether it has more content than it declares.
func (z *zipScan) readEntry(e zipEntry, hidden bool) (overruns bool) {
	if strings.HasSuffix(e.name, "/") || strings.HasSuffix(e.name, `\`) && e.size == 0 {
		return false
	}
	name := z.list.normalise(e.name)
	if e.flags&flagEncrypted != 0 {
		z.list.fail(report.Encrypted, name, "it is encrypted; unpack the archive with its password and scan the folder")
		return false
	}
	if !z.admitBytes(z.list, name, e.size) {
		return false
	}
	content, err := z.decompressor.openEntry(io.NewSectionReader(z.data, e.start, e.packed), &e)
	if errors.Is(err, errMethod) {
		z.list.fail(report.Unsupported, name, "it has the %v; unpack the archive and scan the folder", err)
		return false
	}
	if err == nil {
		overruns, err = z.readContent(name, &e, content, hidden)
	}
	if err != nil && !z.interrupted() {
		z.list.fail(report.Corrupt, name, "%s", damage(err))
	}
	if e.symlink {
		z.list.note(report.Link, name, "it is a link, which was not followed; pip would write its target's name as a file, and so it was read")
	}
	return overruns
}

func (z *zipScan) readContent(name string, e *zipEntry, content io.Reader, hidden bool) (overruns bool, err error) {
	z.content = checksummed{in: content}
	f, err := z.readFile(name, e.size, &z.content)
	if !f.whole() {
		f.reread = rereadEntry(z.source, *e)
	}
	z.list.add(f, hidden)
	if err != nil || !f.IsReadWhole() && e.size > HeadSize {
		return false, err
	}
	// A file is checked even if there was no room for it, or gaps would depend on other workers.
	if rest := e.size - int64(len(f.data)); rest > 0 {
		if _, err := io.CopyN(io.Discard, &z.content, rest); err != nil {
			return false, err
		}
	}
	if z.content.sum != e.checksum && !hidden {
		return false, errChecksum
	}
	n, _ := content.Read(z.head[:1])
	return n > 0, nil
}

func rereadEntry(source source, e zipEntry) func() (string, error) {
	return func() (string, error) {
		data, err := source()
		if err != nil {
			return "", err
		}
		d := newDecompressor()
		defer d.release()
		content, err := d.openEntry(io.NewSectionReader(data, e.start, e.packed), &e)
		if err != nil {
			return "", err
		}
		return readString(content, "", e.size)
	}
}
