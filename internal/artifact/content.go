package artifact

import (
	"path"
	"slices"
	"strings"
)

// HeadSize is how much of every file is kept, and used to tell its Content.
const HeadSize = 512

// Content says what a file's head looks like. It is a hint: source with a NUL in
// a comment is Binary, and may still run.
type Content string

// The kinds of content.
const (
	Text Content = "text"
	// Native is an ELF, PE or Mach-O file.
	Native Content = "native"
	// Bytecode is compiled Python.
	Bytecode Content = "bytecode"
	// Packed is a zip, a tar or a compressed stream.
	Packed Content = "packed"
	Binary Content = "binary"
)

// Sniff goes by the first HeadSize bytes.
func Sniff(head string) Content {
	hasNUL := strings.IndexByte(head, 0) >= 0
	switch {
	case isNative(head, hasNUL):
		return Native
	case hasNUL && isBytecode(head):
		return Bytecode
	case isZip(head), compressionOf(head) != uncompressed, hasNUL && isTarHeader(head):
		return Packed
	case hasPrefix(head, "#!", "\xff\xfe", "\xfe\xff"):
		return Text
	case hasNUL || manyControls(head):
		return Binary
	}
	return Text
}

func isNative(head string, hasNUL bool) bool {
	// Java classes share the magic of universal binaries, but where those count
	// their architectures, classes have a version of 45 or more.
	universal := len(head) > 7 && strings.HasPrefix(head, "\xca\xfe\xba\xbe\x00\x00\x00") && head[7] < 45
	return universal || hasNUL && strings.HasPrefix(head, "MZ") ||
		hasPrefix(head, "\x7fELF", "\xfe\xed\xfa\xce", "\xfe\xed\xfa\xcf", "\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe")
}

func isBytecode(head string) bool {
	if len(head) < 8 || head[2:4] != "\r\n" {
		return false
	}
	magic := int(head[0]) | int(head[1])<<8
	python3, python2 := 3000 <= magic && magic < 5000, 50823 <= magic && magic <= 62211
	return python3 || python2
}

func manyControls(head string) bool {
	controls := 0
	for i := range len(head) {
		if c := head[i]; c < '\t' || '\r' < c && c < ' ' && c != '\x1b' {
			controls++
		}
	}
	return controls*20 > len(head)
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func namedLikeSource(name string) bool {
	switch extension(name) {
	case ".py", ".pyw", ".pyc", ".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx",
		".sh", ".bash", ".ps1", ".bat", ".cmd":
		return true
	}
	return false
}

// namedLikeBundle reports whether Python would install or import a zip of this name as it is.
func namedLikeBundle(name string) bool {
	return slices.Contains([]string{".whl", ".egg", ".pyz"}, extension(name))
}

// NamedLikeArchive reports whether a name ends as those of the archives that can be read do.
func NamedLikeArchive(name string) bool {
	switch ext := extension(name); ext {
	case ".zip", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tlz", ".tzst":
		return true
	case ".gz", ".bz2", ".xz", ".zst", ".lzma", ".lz":
		return extension(strings.TrimSuffix(name, path.Ext(name))) == ".tar"
	}
	return namedLikeBundle(name)
}
