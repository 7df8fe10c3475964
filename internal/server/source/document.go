package source

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/report"
)

// A line of more than longLine bytes is broken into rows of at most rowBytes.
const (
	longLine  = 300
	rowBytes  = 120
	maxIndent = 10
)

// A Document is a text in rows. A row is a line or, in minified code, a piece of one.
type Document struct {
	// Name chooses the colours.
	Name string
	text string
	rows []extent
}

// An extent is a row's place in the text, without its line ending.
type extent struct{ start, end, line, indent int }

// NewDocument counts lines as reports do.
func NewDocument(name, text string) *Document {
	d, ending := &Document{Name: name, text: text}, "\n"
	if !strings.Contains(text, ending) {
		ending = "\r"
	}
	start, number := 0, 0
	for line := range strings.SplitSeq(text, ending) {
		number++
		whole := extent{start: start, end: start + len(strings.TrimSuffix(line, "\r")), line: number}
		if start += len(line) + 1; len(line) > longLine {
			d.breakUp(whole)
		} else if line != "" || start <= len(text) || number == 1 {
			d.rows = append(d.rows, whole)
		}
	}
	return d
}

// breakUp starts a row after each statement and brace. Strings are told apart
// only roughly, which can misplace a break but never drops or adds a byte.
func (d *Document) breakUp(line extent) {
	row, depth, quote := line, 0, byte(0)
	endRow := func(at int) {
		if row.end = at; row.end > row.start {
			d.rows = append(d.rows, row)
		}
		row.start, row.indent = at, min(depth, maxIndent)
	}
	for i, escaped := line.start, false; i < line.end; i++ {
		c, length := d.text[i], i-row.start
		if length >= rowBytes && (utf8.RuneStart(c) || length >= rowBytes+utf8.UTFMax) {
			endRow(i)
		}
		switch {
		case escaped || c == '\\':
			escaped = !escaped
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			if depth++; !strings.HasPrefix(d.text[i:], "{}") {
				endRow(i + 1)
			}
		case c == '}':
			if depth = max(depth-1, 0); i == line.start || d.text[i-1] != '{' {
				endRow(i)
			}
		case c == ';' || c == ',' && length > rowBytes/2:
			endRow(i + 1)
		}
	}
	endRow(line.end)
}

// Len returns the number of rows.
func (d *Document) Len() int { return len(d.rows) }

// Lines returns the number of lines.
func (d *Document) Lines() int { return d.rows[len(d.rows)-1].line }

// Offset returns where a location starts, or false if the text has no such line. Line 0 stands for the start.
func (d *Document) Offset(at report.Location) (int, bool) {
	line := max(at.Line, 1)
	first := sort.Search(len(d.rows), func(i int) bool { return d.rows[i].line >= line })
	if first == len(d.rows) {
		return 0, false
	}
	last := sort.Search(len(d.rows), func(i int) bool { return d.rows[i].line > line }) - 1
	offset := d.rows[first].start
	for column := 1; column < at.Column && offset < d.rows[last].end; column++ {
		_, size := utf8.DecodeRuneInString(d.text[offset:])
		offset += size
	}
	return offset, true
}

// RowAt returns the row that holds an offset.
func (d *Document) RowAt(offset int) int {
	return sort.Search(len(d.rows), func(i int) bool { return d.rows[i].start > offset }) - 1
}

// locate is the reverse of Offset.
func (d *Document) locate(offset int) report.Location {
	line := d.rows[d.RowAt(offset)].line
	start, _ := d.Offset(report.Location{Line: line})
	return report.Location{Line: line, Column: utf8.RuneCountInString(d.text[start:offset]) + 1, Offset: offset}
}
