package render

import (
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/customs/customs/report"
)

// A Style says what the stream can show. The zero value suits a file.
type Style struct {
	// Ungrouped prints each of a project's reports as it comes, and Outbreak the listed packages as one table.
	Ungrouped, Outbreak bool
	// NamesAll gives a line to each of the reports that are otherwise only counted for sharing a gap's cause.
	NamesAll bool
	Colour   bool
	// Width is the columns to wrap prose at; 0 means not to wrap.
	Width int
}

// An ink is the parameters of an ANSI graphic rendition.
type ink string

const (
	bold   ink = "1"
	faint  ink = "2"
	red    ink = "1;31"
	green  ink = "1;32"
	yellow ink = "1;33"
	blue   ink = "1;34"
	purple ink = "1;35"
	cyan   ink = "1;36"
)

func (s Style) paint(colour ink, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}

// Heading returns text as a heading.
func (s Style) Heading(text string) string { return s.paint(bold, text) }

// Severity returns text in the colour of a severity.
func (s Style) Severity(severity report.Severity, text string) string {
	return s.paint(severityInk(severity), text)
}

// Wrap returns text as lines that end in a line feed. The first starts with
// lead, which holds no colour, and the others are indented to match.
func (s Style) Wrap(lead, text string) string {
	if s.Width == 0 {
		return lead + text + "\n"
	}
	var out strings.Builder
	out.WriteString(lead)
	margin := widthOf(lead)
	column := margin
	for word := range strings.FieldsSeq(text) {
		switch {
		case column == margin:
		case column+1+widthOf(word) > s.Width:
			out.WriteString("\n" + strings.Repeat(" ", margin))
			column = margin
		default:
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += widthOf(word)
	}
	return out.String() + "\n"
}

// widths ignores the locale, so that output is the same everywhere.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

func widthOf(text string) int { return widths.StringWidth(text) }

func verdictInk(verdict report.Verdict) ink {
	switch verdict {
	case report.Malicious:
		return red
	case report.Suspicious:
		return yellow
	case report.Clean:
		return green
	}
	return purple
}

func severityInk(severity report.Severity) ink {
	switch severity {
	case report.Critical, report.High:
		return red
	case report.Medium:
		return yellow
	}
	return cyan
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
