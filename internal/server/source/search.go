package source

import (
	"regexp"
	"strings"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

// A Query is a text to find, in either case.
type Query struct{ pattern *regexp.Regexp }

// NewQuery also takes an address as the pages show it, defanged. An empty text finds nothing.
func NewQuery(text string) Query {
	const longest = 500
	if text = strings.ToValidUTF8(text[:min(len(text), longest)], ""); text == "" {
		return Query{}
	}
	return Query{regexp.MustCompile("(?i)" + regexp.QuoteMeta(text) + "|" + regexp.QuoteMeta(escape.Refang(text)))}
}

// In reports whether text holds a match.
func (q Query) In(text string) bool { return q.pattern != nil && q.pattern.MatchString(text) }

// Marks returns the first matches in a document.
func (q Query) Marks(d *Document, limit int) (marks []Mark) {
	if q.pattern == nil {
		return nil
	}
	for _, match := range q.pattern.FindAllStringIndex(d.text, limit) {
		marks = append(marks, Mark{Start: match[0], End: match[1]})
	}
	return marks
}

// A Hit is a row with a match.
type Hit struct {
	At  report.Location
	Row Row
}

// Hits returns the first rows with a match. Their locations name no file.
func (q Query) Hits(d *Document, limit int, defanger escape.Defanger) (hits []Hit) {
	uncoloured := *d
	uncoloured.Name = ""
	marks := q.Marks(d, limit*longLine)
	for _, mark := range marks {
		if row := d.RowAt(mark.Start); len(hits) < limit && (hits == nil || hits[len(hits)-1].Row.Index != row) {
			hits = append(hits, Hit{d.locate(mark.Start), uncoloured.Draw(row, row+1, marks, defanger)[0]})
		}
	}
	return hits
}
