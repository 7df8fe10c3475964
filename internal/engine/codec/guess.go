package codec

import (
	"strings"
	"unicode/utf8"
)

const (
	maxGuessedLayers = 64
	// minEncodedSize keeps words and short numbers from passing for encodings.
	minEncodedSize = 16
)

// Guess peels evident encodings and compression off a blob, for when the code that
// decodes it could not be followed. It returns the innermost layer that is text,
// with the codecs that led there, or input and no codecs if there is none.
func Guess(input string, limit int) (output string, decoders []string) {
	output = input
	var applied []string
	for layer := input; len(applied) < maxGuessedLayers; {
		name, inner := peel(layer, limit)
		if name == "" {
			break
		}
		layer, applied = inner, append(applied, name)
		if isText(layer) {
			output, decoders = layer, applied[:len(applied):len(applied)]
		}
	}
	return output, decoders
}

// peel removes one layer, if that shows text or a further layer.
func peel(layer string, limit int) (name, inner string) {
	for _, name := range candidates(layer) {
		if inner, ok := Apply(name, layer, limit); ok && (isText(inner) || binaryFormat(inner) != "") {
			return name, inner
		}
	}
	return "", ""
}

// candidates lists the codecs whose output s could be, the narrowest alphabet first.
func candidates(s string) []string {
	var names []string
	if name := binaryFormat(s); name != "" {
		names = append(names, name)
	}
	if s = strings.TrimRight(strings.Trim(s, whitespace), "="); len(s) < minEncodedSize {
		return names
	}
	for _, encoding := range []struct {
		name   string
		digits *digits
	}{
		{"hex", hexDigits.digits}, {"base32", base32Digits.digits}, {"base64", base64Digits.digits}, {"base85", base85Digits},
	} {
		if encoding.digits.spell(s) {
			names = append(names, encoding.name)
		}
	}
	return names
}

// spell reports whether s is nothing but lines of these digits.
func (d *digits) spell(s string) bool {
	for i := range len(s) {
		if c := s[i]; d[c] == notADigit && c != '\n' && c != '\r' {
			return false
		}
	}
	return true
}

// binaryFormat names the codec that the first bytes of s call for, if any.
func binaryFormat(s string) string {
	switch {
	case strings.HasPrefix(s, gzipMagic):
		return "gzip"
	case strings.HasPrefix(s, "BZh"):
		return "bz2"
	case strings.HasPrefix(s, XZMagic), strings.HasPrefix(s, lzmaMagic):
		return "lzma"
	case strings.HasPrefix(s, zstdMagic):
		return "zstd"
	case hasZlibHeader(s):
		return "zlib"
	case strings.HasPrefix(s, "\xff\xfe"), strings.HasPrefix(s, "\xfe\xff"):
		return "utf-16"
	case len(s) >= 6 && s[0] != 0 && s[1] == 0 && s[2] != 0 && s[3] == 0 && s[5] == 0:
		return "utf-16le"
	}
	return ""
}

func isText(s string) bool {
	isControl := func(r rune) bool { return r < ' ' && !isSpace(byte(r)) && r != '\x1b' }
	return s != "" && utf8.ValidString(s) && !strings.ContainsFunc(s, isControl)
}
