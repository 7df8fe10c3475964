package artifact

import (
	"archive/tar"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Go, node-tar and Python's tarfile agree on the tars that real tools write, and on
// little else. Worst is node-tar's way with a header that it rejects: it skips that
// block alone, and reads the member's content as further entries. So rather than
// imitate each version of each reader, this file admits only what all read alike.

// maxHeaderBytes bounds the headers of one entry. Real ones have a few blocks.
const maxHeaderBytes = 1 << 20

// A headerRecorder keeps the blocks that archive/tar consumes for an entry, and does not show.
type headerRecorder struct {
	in        *meter
	recording bool
	from      int64
	blocks    []byte
}

func (r *headerRecorder) start(offset int64) {
	r.recording, r.from, r.blocks = true, offset, r.blocks[:0]
}

// stop returns text that is valid until the next start.
func (r *headerRecorder) stop() string {
	r.recording = false
	return asString(r.blocks)
}

func (r *headerRecorder) Read(p []byte) (int, error) {
	padding := max(r.from-r.in.read, 0)
	n, err := r.in.Read(p)
	if r.recording && int64(n) > padding && len(r.blocks) <= maxHeaderBytes {
		r.blocks = append(r.blocks, p[padding:n]...)
	}
	return n, err
}

// A headerBlock is one block of a header, as it is stored.
type headerBlock string

func (b headerBlock) name() string     { return string(b[:100]) }
func (b headerBlock) size() string     { return string(b[124:136]) }
func (b headerBlock) checksum() string { return string(b[148:156]) }
func (b headerBlock) kind() byte       { return b[156] }
func (b headerBlock) linkName() string { return string(b[157:257]) }
func (b headerBlock) prefix() string   { return string(b[345:500]) }
func (b headerBlock) isUSTAR() bool    { return b[257:265] == "ustar\x0000" }
func (b headerBlock) isLink() bool     { return b.kind() == tar.TypeLink || b.kind() == tar.TypeSymlink }

// ambiguity says why installers could read an entry otherwise than as header, or
// returns "". raw holds its extension headers and then its own.
func ambiguity(raw string, header *tar.Header) string {
	if len(raw) > maxHeaderBytes {
		return "its headers are too long"
	}
	extensions := map[byte]string{}
	for len(raw) >= tarBlock {
		block := headerBlock(raw[:tarBlock])
		if doubt := block.ambiguity(); doubt != "" {
			return doubt
		}
		kind := block.kind()
		if !strings.Contains("xgLK", string(rune(kind))) {
			return block.entryAmbiguity(header, extensions)
		}
		size, _ := plainNumber(block.size())
		raw = raw[tarBlock:]
		body := raw[:min(size, int64(len(raw)))]
		raw = raw[min((size+tarBlock-1)/tarBlock*tarBlock, int64(len(raw))):]

		// Only a long name and a long link go together. Of any other pair, Go
		// prefers the long name, Python the first and node-tar the last.
		_, repeated := extensions[kind]
		_, afterPAX := extensions[tar.TypeXHeader]
		isPAX := kind == tar.TypeXHeader || kind == tar.TypeXGlobalHeader
		extensions[kind] = body
		switch {
		case repeated, afterPAX, isPAX && len(extensions) > 1:
			return "it has several extension headers, which readers combine differently"
		case isPAX:
			if doubt := paxAmbiguity(body, kind == tar.TypeXGlobalHeader); doubt != "" {
				return doubt
			}
		case untilNUL(body) == "" || continuesAfterNUL(body):
			return "its long name is empty or goes on after its end"
		}
	}
	return ""
}

// ambiguity checks the fields of any header.
func (b headerBlock) ambiguity() string {
	sum := int64(0)
	for i := range len(b) {
		sum += int64(b[i])
	}
	for _, c := range []byte(b.checksum()) {
		sum += ' ' - int64(c)
	}
	// node-tar knows no signed checksum, and reads digits past the field's end.
	stated, plain := plainNumber(b.checksum())
	if last := b.checksum()[7]; !plain || stated != sum || last != 0 && last != ' ' || b.checksum()[0] >= 0x80 {
		return "its checksum is written in a way that only some readers accept"
	}
	if _, plain := plainNumber(b.size()); !plain || !b.hasPlainNumbers() {
		return "its header has a number that only some readers accept"
	}
	switch {
	case continuesAfterNUL(b.name()), continuesAfterNUL(b.linkName()), continuesAfterNUL(b.prefix()):
		return "a name in its header goes on after its end"
	case b.name()[0] == 0:
		return "its header has no name"
	case b.isLink() != (b.linkName()[0] != 0):
		return "it is a link without a target, or has a target and is no link"
	case b.prefix()[0] != 0 && !b.isUSTAR(), b.prefix()[0] == 0 && b.prefix()[130] != 0 && b.isUSTAR():
		return "its name has a prefix that only some readers apply"
	}
	return ""
}

// hasPlainNumbers checks the numbers that do not matter, unless they make a reader drop the header.
func (b headerBlock) hasPlainNumbers() bool {
	// The mode, owner, group, time and device.
	for _, field := range []headerBlock{b[100:108], b[108:116], b[116:124], b[136:148], b[329:337], b[337:345]} {
		if field[0] < 0x80 && strings.Trim(strings.Trim(untilNUL(string(field)), " "), "01234567") != "" || overflows(string(field)) {
			return false
		}
	}
	// node-tar looks for two more times behind a short prefix.
	return !b.isUSTAR() || b.prefix()[130] != 0 || !overflows(string(b[476:488])) && !overflows(string(b[488:500]))
}

// entryAmbiguity checks the header of the entry itself.
func (b headerBlock) entryAmbiguity(header *tar.Header, extensions map[byte]string) string {
	size, _ := plainNumber(b.size())
	name := untilNUL(b.name())
	if prefix := untilNUL(b.prefix()); prefix != "" {
		name = prefix + "/" + name
	}
	_, longName := extensions[tar.TypeGNULongName]
	const largestOctal = 1<<33 - 1
	switch kind := b.kind(); {
	case kind != 0 && (kind < tar.TypeReg || kind > tar.TypeCont):
		return fmt.Sprintf("its type %q means different things to different readers", rune(kind))
	case header.Name != name && !longName && header.PAXRecords["path"] == "":
		return "its name has a prefix that only some readers apply"
	case header.Linkname != "" && !b.isLink():
		return "it has a target and is no link"
	case header.Size != size && header.Size <= largestOctal:
		return "its headers give two sizes"
	case kind == tar.TypeDir || header.Size == 0:
	case kind != 0 && kind != tar.TypeReg && kind != tar.TypeCont:
		return "it is a link or device that has content"
	case strings.HasSuffix(header.Name, "/"), kind == 0 && strings.HasSuffix(name, "/"):
		return "it is named like a folder and has content"
	}
	return ""
}

// paxAmbiguity checks records of the form "LENGTH key=value\n", which archive/tar has accepted.
func paxAmbiguity(records string, global bool) string {
	for records != "" {
		digits, _, _ := strings.Cut(records, " ")
		length, err := strconv.Atoi(digits)
		if err != nil || strconv.Itoa(length) != digits || length <= len(digits)+1 || length > len(records) {
			return "an extended header has a length that only some readers accept"
		}
		key, value, _ := strings.Cut(records[len(digits)+1:length-1], "=")
		records = records[length:]
		switch {
		case key == "type", strings.HasPrefix(key, "GNU.sparse."):
			return "an extended header changes its type or makes it sparse, which only some readers obey"
		case placesEntry(key) && global:
			return "a global header renames or resizes the files after it, which only some readers obey"
		case placesEntry(key) && (value == "" || strings.Contains(value, "\n") || !utf8.ValidString(value)):
			return "an extended header gives a name or size that only some readers accept"
		case holdsRecord(key + "=" + value):
			return "an extended header hides one record in another"
		}
	}
	return ""
}

func placesEntry(key string) bool { return key == "path" || key == "linkpath" || key == "size" }

// holdsRecord reports whether node-tar, which splits records by lines and not by length, would find another.
func holdsRecord(record string) bool {
	_, rest, _ := strings.Cut(record, "\n")
	return strings.Contains(rest, "path=") || strings.Contains(rest, "size=") || strings.Contains(rest, "type=")
}

// plainNumber reads octal digits with the usual padding, or a binary number.
func plainNumber(field string) (n int64, plain bool) {
	if field[0] == 0x80 && !overflows(field) {
		return int64(binary.BigEndian.Uint64([]byte(field[len(field)-8:])) & (1<<56 - 1)), true
	}
	digits := strings.TrimLeft(strings.TrimRight(field, " \x00"), " ")
	unsigned, err := strconv.ParseUint(digits, 8, 62)
	return int64(unsigned), err == nil || digits == ""
}

// overflows reports whether a field is a binary number that JavaScript may be unable to hold.
func overflows(field string) bool {
	const safeBytes = 6
	high := field[1 : len(field)-safeBytes]
	switch field[0] {
	case 0x80:
		return strings.Trim(high, "\x00") != ""
	case 0xff:
		return strings.Count(high, "\xff") != len(high)
	}
	return field[0] > 0x80
}

// continuesAfterNUL reports whether node-tar, which drops only the rest of that line, would read on.
func continuesAfterNUL(field string) bool {
	_, rest, _ := strings.Cut(field, "\x00")
	return strings.IndexByte(rest, '\n') >= 0 || strings.IndexByte(rest, '\r') >= 0 ||
		strings.Contains(rest, "\u2028") || strings.Contains(rest, "\u2029")
}
