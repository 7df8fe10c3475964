package panel

import (
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/report"
)

// A text is a file or a decoded layer.
type text struct {
	file     string
	layer    int
	decoders []string
	source   string
	// depth counts the layers around it, and itself if it is one.
	depth int
	annotations
}

// annotations are what the analysis worked out of one text. They never change.
type annotations struct {
	// decoded are in order, and do not overlap.
	decoded   []decodedString
	functions []function
	// unpacks says that the text runs a layer, and acts that it has any other effect.
	unpacks, acts bool
}

// A decodedString is what the expression at some bytes of a text comes to.
type decodedString struct {
	start, end int
	value      string
}

// A function is a definition at some bytes of a text. Its name may be empty.
type function struct {
	start, end int
	name       string
}

// A span is a range of bytes in a text.
type span struct {
	text       *text
	start, end int
}

func (t *text) whole() span { return span{t, 0, len(t.source)} }

// lineEnding is a carriage return only in a text without line feeds.
func (t *text) lineEnding() string {
	if strings.Contains(t.source, "\n") {
		return "\n"
	}
	return "\r"
}

func (t *text) lineCount() int {
	return 1 + strings.Count(strings.TrimRight(t.source, "\r\n"), t.lineEnding())
}

func (at span) code() string { return at.text.source[at.start:at.end] }

func (at span) locate() report.Location {
	before, ending := at.text.source[:at.start], at.text.lineEnding()
	return report.Location{
		File: at.text.file, Layer: at.text.layer, Offset: at.start, Length: at.end - at.start,
		Line: 1 + strings.Count(before, ending), Column: 1 + utf8.RuneCountInString(before[strings.LastIndex(before, ending)+1:]),
	}
}

// function returns the innermost function that holds the span.
func (at span) function() (inner span, found bool) {
	for _, f := range at.text.functions {
		if f.start <= at.start && at.end <= f.end && (!found || f.end-f.start < inner.end-inner.start) {
			inner, found = span{at.text, f.start, f.end}, true
		}
	}
	return inner, found
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= utf8.RuneSelf || '0' <= b && b <= '9' || 'a' <= b|' ' && b|' ' <= 'z'
}

// isWordAt reports whether the word at that offset in source is no part of a longer one.
func isWordAt(source string, offset int, word string) bool {
	end := offset + len(word)
	return (offset == 0 || !isWordByte(source[offset-1])) && (end == len(source) || !isWordByte(source[end]))
}
