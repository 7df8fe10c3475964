package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/report"
)

var phaseClauses = map[report.Phase]string{
	report.Install:   "runs at install",
	report.Startup:   "runs whenever the interpreter starts",
	report.Import:    "runs on import",
	report.Call:      "runs when called",
	report.Unreached: "nothing in the package runs it",
}

func phaseClause(phase report.Phase) string { return cmp.Or(phaseClauses[phase], string(phase)) }

// place prints a location as editors and terminals link it.
func place(at report.Location) string {
	text := at.File
	if at.Artifact != "" {
		text = at.Artifact + "!" + text
	}
	switch {
	case at.Layer != 0:
		return fmt.Sprintf("%s, layer %d, line %d", text, at.Layer, at.Line)
	case at.Line == 0:
		return text
	}
	return fmt.Sprintf("%s:%d:%d", text, at.Line, at.Column)
}

func sameText(a, b report.Location) bool {
	return a.File == b.File && a.Layer == b.Layer && a.Artifact == b.Artifact
}

func (p *page) ruleLabel(f report.Finding) string {
	return p.Severity(f.Severity, Escape(fmt.Sprintf("%s[%s]", f.Severity, f.Rule)))
}

func (p *page) finding(f report.Finding) {
	digits := 2
	for _, step := range f.Trace {
		digits = max(digits, len(strconv.Itoa(step.Line)))
	}
	margin := strings.Repeat(" ", digits+1)
	arrow, bar := p.paint(blue, margin+"--> "), p.paint(blue, margin+" | ")
	emptyBar := p.paint(blue, margin+" |")

	p.line()
	p.line(p.ruleLabel(f), p.Heading(": "+p.safe(f.Message)))
	if f.File == "" { // an advisory
		return
	}
	p.line(arrow, p.safe(place(f.Location)), p.paint(faint, " ("+phaseClause(f.Phase)+")"))
	previous, shownCode := f.Location, ""
	for i, step := range f.Trace {
		moved := !sameText(step.Location, previous)
		if i == 0 || moved {
			p.line(emptyBar)
		}
		if moved {
			p.line(arrow, p.safe(place(step.Location)))
		}
		colour, mark := cyan, "-"
		if i == len(f.Trace)-1 {
			colour, mark = severityInk(f.Severity), "^"
		}
		if strings.TrimSpace(step.Code) == "" {
			p.line(p.paint(blue, margin+" = "), p.paint(colour, p.safe(step.Label)))
			previous, shownCode = step.Location, ""
			continue
		}
		code, column, width := p.excerpt(step, p.codeWidth(digits+len("  | ")))
		// Steps on one line share it.
		if moved || step.Line != previous.Line || code != shownCode {
			p.line(p.paint(blue, fmt.Sprintf("%*d | ", digits+1, step.Line)), code)
		}
		p.line(bar, strings.Repeat(" ", column), p.paint(colour, strings.Repeat(mark, width)+" "+p.safe(step.Label)))
		previous, shownCode = step.Location, code
	}
}

// codeWidth returns the columns left for code beside a gutter.
func (p *page) codeWidth(gutter int) int { return max(cmp.Or(p.Width, 120)-gutter, 40) }

// excerpt returns a step's line as printed, and the columns that the step takes in it.
func (p *page) excerpt(step report.Step, limit int) (code string, column, width int) {
	cells, start, end := p.marked(step)
	return window(cells, start, end, limit)
}

// marked returns the cells of a step's line without its indentation, of which the step takes [start:end].
func (p *page) marked(step report.Step) (cells []string, start, end int) {
	line := strings.TrimRight(step.Code, " \t\r\n")
	indentation := len(line) - len(strings.TrimLeft(line, " \t"))
	line = line[indentation:]
	cells = p.Cells(line)
	start = min(max(step.CodeColumn-1-indentation, 0), len(cells))

	covered := 0
	for rest := line; rest != "" && (end < start || covered < step.Length); end++ {
		_, size := utf8.DecodeRuneInString(rest)
		if rest = rest[size:]; end >= start {
			covered += size
		}
	}
	return cells, start, end
}

// window joins as many cells as fit in limit columns, keeping start in view,
// and returns the columns that cells[start:end] take.
func window(cells []string, start, end, limit int) (code string, column, width int) {
	from, to, used := start, start, 0
	growLeft := func(room int) {
		for ; from > 0 && used+widthOf(cells[from-1]) <= room; from-- {
			used += widthOf(cells[from-1])
		}
	}
	room := limit - 2 // for an ellipsis at each end
	growLeft(room / 3)
	for ; to < len(cells) && used+widthOf(cells[to]) <= room; to++ {
		used += widthOf(cells[to])
	}
	growLeft(room)

	before, after := strings.Join(cells[from:start], ""), strings.Join(cells[start:to], "")
	if from > 0 {
		before = "…" + before
	}
	if to < len(cells) {
		after += "…"
	}
	return before + after, widthOf(before), max(widthOf(strings.Join(cells[start:min(end, to)], "")), 1)
}
