// Package textfile reads text as editors, shells and spreadsheets save it.
package textfile

import (
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// ErrBinary is returned for content that is not text in any known encoding.
var ErrBinary = errors.New("it is not a text file")

// sniffBytes is how much of a file is read before deciding that it is text.
const sniffBytes = 4096

// Read returns all of r as UTF-8, without a byte-order mark and with "\n" for
// every line ending. Text that is neither UTF-8 nor UTF-16 is taken to be
// Windows-1252.
func Read(r io.Reader) (string, error) {
	head, err := io.ReadAll(io.LimitReader(r, sniffBytes))
	if err != nil {
		return "", err
	}
	// An archive named by mistake may be gigabytes long.
	if start, _ := FromUTF16(string(head)); strings.Contains(start, "\x00") {
		return "", ErrBinary
	}
	rest, err := io.ReadAll(r)
	if err != nil {
		return "", err
	}
	text, _ := FromUTF16(string(head) + string(rest))
	if strings.Contains(text, "\x00") {
		return "", ErrBinary
	}
	if !utf8.ValidString(text) {
		text = fromWindows1252(strings.TrimPrefix(text, "\ufeff"))
	}
	// Marks turn up in the middle too, where files were joined. Ctrl-Z ends a DOS file.
	return strings.NewReplacer("\ufeff", "", "\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\x1a", "").Replace(text), nil
}

// FromUTF16 transcodes data if it is UTF-16, with or without a byte-order
// mark, and otherwise returns it unchanged and false.
func FromUTF16(data string) (string, bool) {
	// A mark alone proves nothing: batch files put one before ASCII to fool editors.
	if !strings.Contains(data, "\x00") {
		return data, false
	}
	var zeros [2]int
	for i := range len(data) {
		if data[i] == 0 {
			zeros[i%2]++
		}
	}
	high := 1 // the place of a unit's high byte
	switch {
	case strings.HasPrefix(data, "\xff\xfe"):
		data = data[2:]
	case strings.HasPrefix(data, "\xfe\xff"):
		data, high = data[2:], 0
	case zeros[1] > len(data)/4 && zeros[0] <= zeros[1]/8:
	case zeros[0] > len(data)/4 && zeros[1] <= zeros[0]/8:
		high = 0
	default:
		return data, false
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = uint16(data[2*i+high])<<8 | uint16(data[2*i+1-high])
	}
	return string(utf16.Decode(units)), true
}

// fromWindows1252 reads the five bytes that the code page leaves out as Windows
// does: as the control characters of the same number.
func fromWindows1252(data string) string {
	var text strings.Builder
	for _, b := range []byte(data) {
		r := charmap.Windows1252.DecodeByte(b)
		if r == utf8.RuneError {
			r = rune(b)
		}
		text.WriteRune(r)
	}
	return text.String()
}

// Entries returns the entries of a list with one a line. It leaves out blank
// lines and those that start with #, and drops the space and quotes around each.
func Entries(text string) []string {
	var entries []string
	for line := range strings.Lines(text) {
		line = Trim(line)
		if entry := unquote(line); entry != "" && line[0] != '#' {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Trim drops the space around text, including the kinds that come with pasting.
func Trim(text string) string { return strings.TrimFunc(text, isPadding) }

func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' }

func unquote(entry string) string {
	for _, quotes := range [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}} {
		if inner, ok := strings.CutPrefix(entry, quotes[0]); ok {
			if inner, ok = strings.CutSuffix(inner, quotes[1]); ok {
				return inner
			}
		}
	}
	return entry
}
