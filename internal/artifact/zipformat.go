package artifact

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"
)

// The records of a zip are parsed here, not by archive/zip, to find the members
// that Python finds, to see the local headers, and to stop at a limit.
const (
	localMagic     = "PK\x03\x04"
	centralMagic   = "PK\x01\x02"
	endMagic       = "PK\x05\x06"
	end64Magic     = "PK\x06\x06"
	locator64Magic = "PK\x06\x07"

	localSize     = 30
	centralSize   = 46
	endSize       = 22
	end64Size     = 56
	locator64Size = 20

	flagEncrypted  = 1 << 0
	flagDescriptor = 1 << 3 // sizes and checksum follow the data

	methodStore   = 0
	methodDeflate = 8
	methodBzip2   = 12
	methodLZMA    = 14
	methodZstd    = 93
)

var (
	errZipHeader = errors.New("bad zip header")
	errChecksum  = errors.New("wrong checksum")
	errMethod    = errors.New("unknown compression method")
)

func isZip(head string) bool { return hasPrefix(head, localMagic, endMagic) }

func le16(s string) int   { return int(s[0]) | int(s[1])<<8 }
func le32(s string) int64 { return int64(le16(s)) | int64(le16(s[2:]))<<16 }

// le64 saturates far enough below overflow for sizes and offsets to be added.
func le64(s string) int64 { return int64(min(uint64(le32(s))|uint64(le32(s[4:]))<<32, 1<<60)) }

// A zipDirectory locates the central directory.
type zipDirectory struct {
	start, size int64
	// base is the length of the data before the zip, which its offsets leave out.
	base int64
	// end is where the zip ends, its comment included.
	end int64
}

func findZipDirectory(data *io.SectionReader) (zipDirectory, bool) {
	at := findEndRecord(data)
	record := readAt(data, at, endSize)
	if len(record) < endSize {
		return zipDirectory{}, false
	}
	d := zipDirectory{size: le32(record[12:]), end: at + endSize + int64(le16(record[20:]))}
	offset := le32(record[16:])
	if locator := readAt(data, at-locator64Size, locator64Size); strings.HasPrefix(locator, locator64Magic) && len(locator) == locator64Size {
		for _, candidate := range []int64{le64(locator[8:]), at - locator64Size - end64Size} {
			if record := readAt(data, candidate, end64Size); len(record) == end64Size && strings.HasPrefix(record, end64Magic) {
				at, d.size, offset = candidate, le64(record[40:]), le64(record[48:])
				break
			}
		}
	}
	d.start = at - d.size
	d.base = d.start - offset
	return d, d.size == 0 && d.start == 0 || readAt(data, d.start, len(centralMagic)) == centralMagic
}

// findEndRecord returns the offset of the last end record, or -1.
func findEndRecord(data *io.SectionReader) int64 {
	last := data.Size() - endSize
	if record := readAt(data, last, endSize); strings.HasPrefix(record, endMagic) {
		return last
	}
	start := max(last-1<<16, 0)
	if i := strings.LastIndex(readAt(data, start, int(data.Size()-start)), endMagic); i >= 0 {
		return start + int64(i)
	}
	return -1
}

// leadsToEntry reports whether the first entry is where the directory says.
func (d zipDirectory) leadsToEntry(data *io.SectionReader) bool {
	entry, err := readCentralHeader(io.NewSectionReader(data, d.start, d.size))
	if err != nil {
		return false
	}
	_, err = readLocalHeader(data, d.base+entry.offset)
	return err == nil
}

// A zipEntry is a central or local header.
type zipEntry struct {
	name string
	// unicodeName replaces name for the readers that know the field, Python 3.12 among them.
	unicodeName   string
	flags, method int
	checksum      uint32
	packed, size  int64
	// offset is that of the local header, and start that of the data.
	offset, start int64
	symlink       bool
}

// parseCommon reads the fields that both headers share, from the flags on.
func parseCommon(fields string) zipEntry {
	return zipEntry{
		flags: le16(fields), method: le16(fields[2:]), checksum: uint32(le32(fields[8:])),
		packed: le32(fields[12:]), size: le32(fields[16:]),
	}
}

func readCentralHeader(in io.Reader) (zipEntry, error) {
	fixed, err := readString(in, "", centralSize)
	if err != nil {
		return zipEntry{}, err
	}
	if !strings.HasPrefix(fixed, centralMagic) {
		return zipEntry{}, errZipHeader
	}
	e := parseCommon(fixed[8:])
	const typeMask, typeSymlink = 0o170000, 0o120000
	e.symlink = le16(fixed[40:])&typeMask == typeSymlink
	e.offset = le32(fixed[42:])
	nameSize, extraSize, commentSize := le16(fixed[28:]), le16(fixed[30:]), le16(fixed[32:])
	rest, err := readString(in, "", int64(nameSize+extraSize+commentSize))
	if len(rest) < nameSize+extraSize {
		return zipEntry{}, err
	}
	e.parseVariable(rest[:nameSize], rest[nameSize:nameSize+extraSize])
	return e, nil
}

func readLocalHeader(data *io.SectionReader, offset int64) (zipEntry, error) {
	fixed := readAt(data, offset, localSize)
	if len(fixed) < localSize || !strings.HasPrefix(fixed, localMagic) {
		return zipEntry{}, errZipHeader
	}
	e := parseCommon(fixed[6:])
	nameSize, extraSize := le16(fixed[26:]), le16(fixed[28:])
	rest := readAt(data, offset+localSize, nameSize+extraSize)
	if len(rest) < nameSize+extraSize {
		return zipEntry{}, io.ErrUnexpectedEOF
	}
	e.parseVariable(rest[:nameSize], rest[nameSize:])
	e.offset, e.start = offset, offset+localSize+int64(len(rest))
	return e, nil
}

func (e *zipEntry) parseVariable(name, extra string) {
	// Python ends a name at a NUL. The copy lets go of the extra field and comment.
	e.name = strings.Clone(untilNUL(name))
	for len(extra) >= 4 && le16(extra[2:]) <= len(extra)-4 {
		id, field := le16(extra), extra[4:4+le16(extra[2:])]
		extra = extra[4+len(field):]
		const zip64Field, unicodePathField = 0x0001, 0x7075
		switch id {
		case zip64Field:
			for _, value := range []*int64{&e.size, &e.packed, &e.offset} {
				if *value == math.MaxUint32 && len(field) >= 8 {
					*value, field = le64(field), field[8:]
				}
			}
		case unicodePathField:
			if len(field) > 5 && uint32(le32(field[1:])) == crc32.ChecksumIEEE([]byte(name)) {
				e.unicodeName = strings.Clone(untilNUL(field[5:]))
			}
		}
	}
}

func untilNUL(s string) string {
	before, _, _ := strings.Cut(s, "\x00")
	return before
}

// agreesWith reports whether a local header describes the same file as the central one, e.
func (e *zipEntry) agreesWith(local *zipEntry) bool {
	if e.name != local.name || e.method != local.method {
		return false
	}
	return local.flags&flagDescriptor != 0 || e.packed == local.packed && e.size == local.size && e.checksum == local.checksum
}

// openEntry returns the content of an entry, which may run past its declared size.
func (d *decompressor) openEntry(packed io.Reader, e *zipEntry) (io.Reader, error) {
	switch e.method {
	case methodStore:
		return d.open(uncompressed, packed)
	case methodDeflate:
		return d.open(deflated, packed)
	case methodBzip2:
		return d.open(bzipped, packed)
	case methodZstd:
		return d.open(zstandard, packed)
	case methodLZMA:
		// A version and a length precede the properties; the classic format wants the size after them.
		header := make([]byte, 9, 17)
		if _, err := readFull(packed, header); err != nil {
			return nil, err
		}
		size := uint64(e.size)
		const flagEndMark = 1 << 1
		if e.flags&flagEndMark != 0 {
			size = math.MaxUint64
		}
		window := min(int64(binary.LittleEndian.Uint32(header[5:])), e.size)
		binary.LittleEndian.PutUint32(header[5:], uint32(window))
		return d.open(lzmaAlone, io.MultiReader(bytes.NewReader(binary.LittleEndian.AppendUint64(header[4:], size)), packed))
	}
	return nil, fmt.Errorf("%w %d", errMethod, e.method)
}
