package evidence

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

// A locator turns byte spans into lines and columns. It indexes a unit's lines
// on first use, as most units are never shown.
type locator map[*effect.Unit][]int

func (l locator) lineStarts(unit *effect.Unit) []int {
	if starts, ok := l[unit]; ok {
		return starts
	}
	starts, source := []int{0}, unit.Source
	ending := byte('\n')
	if strings.IndexByte(source, '\n') < 0 {
		ending = '\r'
	}
	for offset := 0; ; {
		next := strings.IndexByte(source[offset:], ending)
		if next < 0 {
			break
		}
		offset += next + 1
		starts = append(starts, offset)
	}
	l[unit] = starts
	return starts
}

func (l locator) locate(site effect.Site) report.Location {
	site = site.Shown()
	unit := site.Unit
	location := report.Location{File: unit.File, Layer: unit.Layer}
	if unit.Source == "" {
		return location
	}
	location.Offset = min(int(site.Span.Start), len(unit.Source))
	location.Length = max(min(int(site.Span.End), len(unit.Source))-location.Offset, 0)
	starts := l.lineStarts(unit)
	line, exact := slices.BinarySearch(starts, location.Offset)
	if exact {
		line++
	}
	location.Line = line
	location.Column = utf8.RuneCountInString(unit.Source[starts[line-1]:location.Offset]) + 1
	return location
}

// The window that is shown of a long line, in bytes around the start of a span.
const (
	windowBefore = 40
	windowWidth  = 160
)

func (l locator) step(site effect.Site, label string) report.Step {
	site = site.Shown()
	step := report.Step{Location: l.locate(site), Label: label}
	if step.Line == 0 {
		return step
	}
	source := site.Unit.Source
	start, end := l.lineStarts(site.Unit)[step.Line-1], min(step.Offset+windowWidth, len(source))
	if newline := strings.IndexAny(source[step.Offset:end], "\r\n"); newline >= 0 {
		end = step.Offset + newline
	}
	var before, after string
	if end-start > windowWidth && step.Offset-start > windowBefore {
		start, before = runeStart(source, step.Offset-windowBefore), "…"
	}
	if end = runeStart(source, min(end, start+windowWidth)); end < len(source) && source[end] != '\n' && source[end] != '\r' {
		after = "…"
	}
	step.Code = strings.ToValidUTF8(before+source[start:end]+after, "\uFFFD")
	step.CodeColumn = utf8.RuneCountInString(before+source[start:step.Offset]) + 1
	return step
}

func runeStart(text string, offset int) int {
	for back := 0; back < utf8.UTFMax && offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]); back++ {
		offset--
	}
	return offset
}

// shorten cuts text to about that many bytes.
func shorten(text string, bytes int) string {
	if len(text) > bytes {
		text = text[:runeStart(text, bytes)] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(text, "\uFFFD"))
}
