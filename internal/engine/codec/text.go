package codec

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

func rot13(out *output, input string) bool {
	for i := range len(input) {
		c := input[i]
		switch letter := c | 0x20; {
		case 'a' <= letter && letter <= 'm':
			c += 13
		case 'n' <= letter && letter <= 'z':
			c -= 13
		}
		out.add(c)
	}
	return true
}

// hexAt parses the first width characters of s.
func hexAt(s string, width int) (value rune, ok bool) {
	if len(s) < width {
		return 0, false
	}
	for i := range width {
		digit := hexDigits.digits[s[i]]
		if digit == notADigit {
			return 0, false
		}
		value = value<<4 | rune(digit)
	}
	return value, true
}

// decodePercent leaves a malformed escape as it is, as urllib does.
func decodePercent(out *output, input string) bool {
	for i := 0; i < len(input); i++ {
		c := input[i]
		if value, ok := hexAt(input[i+1:], 2); c == '%' && ok {
			c, i = byte(value), i+2
		}
		out.add(c)
	}
	return true
}

// encodePercent spares what urllib.parse.quote spares.
func encodePercent(out *output, input string) bool {
	const hex = decimal + "ABCDEF"
	for i := range len(input) {
		if c := input[i]; strings.IndexByte(upper+lower+decimal+"_.-~/", c) >= 0 {
			out.add(c)
		} else {
			out.add('%', hex[c>>4], hex[c&0xf])
		}
	}
	return true
}

func decodeQuotedPrintable(out *output, input string) bool {
	for i := 0; i < len(input); i++ {
		rest := input[i+1:]
		switch value, escaped := hexAt(rest, 2); {
		case input[i] != '=':
			out.add(input[i])
		case escaped:
			out.add(byte(value))
			i += 2
		case strings.HasPrefix(rest, "\r\n"):
			i += 2
		case rest == "" || rest[0] == '\n':
			i++
		default:
			out.add('=')
		}
	}
	return true
}

// decodeUnicodeEscape is Python's codec: bytes are Latin-1, and an unknown
// escape stays as it is. So does \N{name}, for want of the table of names.
func decodeUnicodeEscape(out *output, input string) bool {
	for input != "" {
		c := input[0]
		if input = input[1:]; c != '\\' {
			out.addRune(rune(c))
			continue
		}
		size, ok := decodeEscape(out, input)
		if !ok {
			return false
		}
		input = input[size:]
	}
	return true
}

// decodeEscape decodes what follows a backslash, and returns how much of it was used.
func decodeEscape(out *output, s string) (size int, ok bool) {
	if s == "" {
		return 0, false
	}
	if i := strings.IndexByte(`abfnrtv\'"`, s[0]); i >= 0 {
		out.add("\a\b\f\n\r\t\v\\'\""[i])
		return 1, true
	}
	if i := strings.IndexByte("xuU", s[0]); i >= 0 {
		width := 2 << i
		value, ok := hexAt(s[1:], width)
		out.addRune(value)
		return 1 + width, ok && 0 <= value && value <= utf8.MaxRune
	}
	var octal rune
	for ; size < min(3, len(s)) && '0' <= s[size] && s[size] <= '7'; size++ {
		octal = octal<<3 | rune(s[size]-'0')
	}
	switch {
	case size > 0:
		out.addRune(octal)
	case s[0] == '\n':
		size = 1
	default:
		out.add('\\')
	}
	return size, true
}

func decodeLatin1(out *output, input string) bool {
	for i := range len(input) {
		out.addRune(rune(input[i]))
	}
	return true
}

func encodeLatin1(out *output, input string) bool {
	for _, r := range input {
		if r > 0xff {
			return false
		}
		out.add(byte(r))
	}
	return true
}

// decodeUTF16 drops an odd last byte, as Node does.
func decodeUTF16(out *output, input string, order binary.ByteOrder) bool {
	var pair [2]byte
	unit := func(i int) rune {
		copy(pair[:], input[i:])
		return rune(order.Uint16(pair[:]))
	}
	for i := 0; i+2 <= len(input); i += 2 {
		r := unit(i)
		if utf16.IsSurrogate(r) && i+4 <= len(input) {
			if r = utf16.DecodeRune(r, unit(i+2)); r != utf8.RuneError {
				i += 2
			}
		}
		out.addRune(r)
	}
	return true
}

func decodeMarkedUTF16(out *output, input string) bool {
	if rest, ok := strings.CutPrefix(input, "\xfe\xff"); ok {
		return decodeUTF16(out, rest, binary.BigEndian)
	}
	return decodeUTF16(out, strings.TrimPrefix(input, "\xff\xfe"), binary.LittleEndian)
}

func decodeUTF32(out *output, input string) bool {
	var order binary.ByteOrder = binary.LittleEndian
	if rest, ok := strings.CutPrefix(input, "\x00\x00\xfe\xff"); ok {
		input, order = rest, binary.BigEndian
	} else {
		input = strings.TrimPrefix(input, "\xff\xfe\x00\x00")
	}
	var word [4]byte
	for ; len(input) >= len(word); input = input[len(word):] {
		copy(word[:], input)
		r := rune(order.Uint32(word[:]))
		if !utf8.ValidRune(r) {
			return false
		}
		out.addRune(r)
	}
	return input == ""
}

func encodeUTF16LE(out *output, input string) bool {
	var units [2]uint16
	for _, r := range input {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			out.add(byte(unit), byte(unit>>8))
		}
	}
	return true
}
