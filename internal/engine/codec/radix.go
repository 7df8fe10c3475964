package codec

import (
	"encoding/base64"
	"encoding/hex"
	"io"
	"math"
	"strings"
)

const (
	upper      = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lower      = "abcdefghijklmnopqrstuvwxyz"
	decimal    = "0123456789"
	whitespace = " \t\r\n\v\f"
	notADigit  = 0xff
)

// digits maps each character to its value, or to notADigit.
type digits [256]byte

func digitsOf(alphabets ...string) *digits {
	var d digits
	for i := range d {
		d[i] = notADigit
	}
	for _, alphabet := range alphabets {
		for value := range len(alphabet) {
			d[alphabet[value]] = byte(value)
		}
	}
	return &d
}

// A radix is an encoding in which each digit stands for a whole number of bits.
type radix struct {
	digits *digits
	bits   int
	// lenient skips any character that is no digit, and not only whitespace.
	lenient bool
}

var (
	base64Digits    = radix{digitsOf(upper+lower+decimal+"+/", upper+lower+decimal+"-_"), 6, true}
	base32Digits    = radix{digitsOf(upper+"234567", lower), 5, false}
	base32HexDigits = radix{digitsOf(decimal+upper[:22], decimal+lower[:22]), 5, false}
	hexDigits       = radix{digitsOf(decimal+upper[:6], decimal+lower[:6]), 4, false}

	base85Digits  = digitsOf(decimal + upper + lower + "!#$%&()*+-;<=>?@^_`{|}~")
	z85Digits     = digitsOf(decimal + lower + upper + ".-:+=^!/*?&<>()[]{}@%$#")
	ascii85Digits = digitsOf(`!"#$%&'()*+,-./` + decimal + ":;<=>?@" + upper + "[\\]^_`" + lower[:21])
)

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func (r radix) decode(out *output, input string) bool {
	var pending uint
	bits, pads := 0, 0
	for i := 0; i < len(input) && !out.full; i++ {
		c := input[i]
		switch value := r.digits[c]; {
		case value != notADigit:
			pending, bits, pads = pending<<r.bits|uint(value), bits+r.bits, 0
			if bits >= 8 {
				bits -= 8
				out.add(byte(pending >> bits))
			}
		case c == '=':
			// As in Python, only padding that completes a group counts, and stray
			// signs are junk. What follows is decoded too, as some versions do.
			if pads++; bits == 2*pads && bits < r.bits {
				bits = 0
			}
		case !r.lenient && !isSpace(c):
			return false
		}
	}
	return r.lenient || bits < r.bits
}

func decodeHex(out *output, input string) bool {
	return !strings.Contains(input, "=") && hexDigits.decode(out, input)
}

func decodeBase85(out *output, input string) bool { return decode85(out, input, base85Digits) }
func decodeZ85(out *output, input string) bool    { return decode85(out, input, z85Digits) }

func decodeASCII85(out *output, input string) bool {
	if framed, ok := strings.CutSuffix(strings.Trim(input, whitespace), "~>"); ok {
		input = strings.TrimPrefix(framed, "<~")
	}
	return decode85(out, input, ascii85Digits)
}

func decode85(out *output, input string, alphabet *digits) bool {
	var group uint64
	count := 0
	flush := func(size int) bool {
		word := [4]byte{byte(group >> 24), byte(group >> 16), byte(group >> 8), byte(group)}
		out.add(word[:size]...)
		fits := group <= math.MaxUint32
		group, count = 0, 0
		return fits
	}
	for i := 0; i < len(input) && !out.full; i++ {
		switch c := input[i]; {
		case alphabet[c] != notADigit:
			group = group*85 + uint64(alphabet[c])
			if count++; count == 5 && !flush(4) {
				return false
			}
		case c == 'z' && count == 0: // Only Ascii85 has these two to spare.
			out.add(0, 0, 0, 0)
		case c == 'y' && count == 0:
			out.add(' ', ' ', ' ', ' ')
		case !isSpace(c):
			return false
		}
	}
	if count == 0 {
		return true
	}
	for range 5 - count {
		group = group*85 + 84
	}
	return flush(count - 1)
}

// decodeUU takes a whole file, or bare lines as binascii.a2b_uu does.
func decodeUU(out *output, input string) bool {
	if at := strings.Index(input, "begin "); at == 0 || at > 0 && input[at-1] == '\n' {
		_, input, _ = strings.Cut(input[at:], "\n")
	}
	for line := range strings.Lines(input) {
		line = strings.TrimRight(line, "\r\n")
		if line == "end" {
			break
		}
		if strings.ContainsFunc(line, func(r rune) bool { return r < ' ' || r > '`' }) {
			return false
		}
		// Mailers strip trailing spaces, which stand for zeros.
		digit := func(i int) byte {
			if i >= len(line) {
				return 0
			}
			return (line[i] - ' ') & 0x3f
		}
		for n := range int(digit(0)) {
			at, shift := 1+n/3*4+n%3, n%3*2
			out.add(digit(at)<<(2+shift) | digit(at+1)>>(4-shift))
		}
	}
	return true
}

func encodeBase64(out *output, input string) bool {
	return encodeWith(base64.NewEncoder(base64.StdEncoding, out), input)
}

func encodeHex(out *output, input string) bool {
	_, err := io.WriteString(hex.NewEncoder(out), input)
	return err == nil
}

func encodeWith(encoder io.WriteCloser, input string) bool {
	_, err := io.WriteString(encoder, input)
	return encoder.Close() == nil && err == nil
}
