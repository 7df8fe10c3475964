// Package codec holds the pure, bounded decoders and ciphers that the
// interpreter applies to constants. Strings are bytes, and text is UTF-8.
package codec

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"hash"
	"io"
)

// A transform writes what it makes of input, and reports whether input was valid.
// It may stop as soon as out is full.
type transform func(out *output, input string) bool

var transforms = map[string]transform{
	"base64":           base64Digits.decode,
	"base32":           base32Digits.decode,
	"base32hex":        base32HexDigits.decode,
	"hex":              decodeHex,
	"base85":           decodeBase85,
	"ascii85":          decodeASCII85,
	"z85":              decodeZ85,
	"uu":               decodeUU,
	"rot13":            rot13,
	"percent":          decodePercent,
	"quoted-printable": decodeQuotedPrintable,
	"unicode-escape":   decodeUnicodeEscape,

	"zlib":    decodeZlib,
	"deflate": decodeDeflate,
	"gzip":    decompressor(openGzip),
	"bz2":     decompressor(openBzip2),
	"lzma":    decompressor(openLZMA),
	"zstd":    decompressor(openZstd),
	"brotli":  decompressor(openBrotli),
	"inflate": inflate,

	"utf-16le": func(out *output, input string) bool { return decodeUTF16(out, input, binary.LittleEndian) },
	"utf-16be": func(out *output, input string) bool { return decodeUTF16(out, input, binary.BigEndian) },
	"utf-16":   decodeMarkedUTF16,
	"utf-32":   decodeUTF32,
	"latin-1":  decodeLatin1,

	"to-base64":   encodeBase64,
	"to-hex":      encodeHex,
	"to-latin-1":  encodeLatin1,
	"to-utf-16le": encodeUTF16LE,
	"to-utf-16":   func(out *output, input string) bool { return encodeUTF16LE(out, "\ufeff"+input) },
	"to-percent":  encodePercent,
	"to-zlib":     encodeZlib,

	"md5":    digest("md5"),
	"sha1":   digest("sha1"),
	"sha256": digest("sha256"),
	"sha512": digest("sha512"),
}

var hashes = map[string]func() hash.Hash{
	"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New,
}

// Known reports whether Apply has a codec of this name.
func Known(name string) bool { return transforms[name] != nil }

// Apply runs the named codec. It fails on an unknown name, on input that the
// codec rejects, and when the result would be longer than limit bytes.
func Apply(name, input string, limit int) (result string, ok bool) {
	run := transforms[name]
	if run == nil || limit < 0 {
		return "", false
	}
	// Decompressors of others parse hostile input here.
	defer func() {
		if recover() != nil {
			result, ok = "", false
		}
	}()
	out := newOutput(len(input), limit)
	if !run(out, input) || out.full {
		return "", false
	}
	return out.text(), true
}

func digest(name string) transform {
	return func(out *output, input string) bool {
		h := hashes[name]()
		_, _ = io.WriteString(h, input)
		out.add(h.Sum(nil)...)
		return true
	}
}
