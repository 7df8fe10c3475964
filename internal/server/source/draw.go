package source

import (
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/escape"
)

// A Mark is a range of a document to draw attention to, in bytes.
type Mark struct {
	Start, End int
	// Note goes below the mark's first row. It is empty for a match of a search.
	Note string
}

// A Row is ready to show: hidden characters are spelled out, and addresses defanged.
type Row struct {
	// Index counts rows from 0, and Line lines from 1.
	Index, Line int
	// Continues says that the row is not the first of its line.
	Continues bool
	Indent    string
	Spans     []Span
	Notes     []string
}

// A Span is a stretch of a row in one style.
type Span struct {
	Text string
	// Class is keyword, string, number, comment, name or empty.
	Class  string
	Marked bool
}

// Draw returns the rows [from:to], as far as the document has them.
func (d *Document) Draw(from, to int, marks []Mark, defanger escape.Defanger) (rows []Row) {
	if from, to = max(from, 0), min(to, len(d.rows)); from >= to {
		return nil
	}
	start, end := d.rows[from].start, d.rows[to-1].end
	text := d.text[start:end]
	// The whole stretch is escaped at once, as an address can run on from one row to the next.
	cells, classes, marked := defanger.Cells(text), classesOf(d.Name, text), make([]bool, len(text))
	notes := map[int][]string{}
	for _, mark := range marks {
		for i := max(mark.Start, start); i < min(mark.End, end); i++ {
			marked[i-start] = true
		}
		if row := d.RowAt(mark.Start); mark.Note != "" {
			notes[row] = append(notes[row], defanger.Escape(mark.Note))
		}
	}
	at, cell := 0, 0
	for index := from; index < to; index++ {
		e := d.rows[index]
		row := Row{Index: index, Line: e.line, Continues: index > 0 && d.rows[index-1].line == e.line, Indent: strings.Repeat("  ", e.indent), Notes: notes[index]}
		for ; at < e.start-start; at++ { // the line ending
			cell++
		}
		for at < e.end-start {
			first, class, isMarked := cell, classes[at], marked[at]
			for ; at < e.end-start && classes[at] == class && marked[at] == isMarked; cell++ {
				r, size := utf8.DecodeRuneInString(text[at:])
				if at += size; r == '\t' {
					cells[cell] = "    "
				}
			}
			row.Spans = append(row.Spans, Span{strings.Join(cells[first:cell], ""), classNames[class], isMarked})
		}
		rows = append(rows, row)
	}
	return rows
}
