package panel

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/model"
)

const (
	// pieceBytes is about where a long line is divided, so that minified code can be sliced too.
	pieceBytes = 200
	// A run of encoded data is folded from foldedIfDecoded bytes in a text whose
	// layers show what it holds, and from foldedAnyway in any other.
	foldedIfDecoded, foldedAnyway = 300, 2000
	// labelTokens covers a line number, and gapTokens the mark where code is left out.
	labelTokens, gapTokens = 9, 20
)

// A sheet is a text cut into pieces: lines, or parts of long ones. Pieces of one
// line that are chosen together are printed as that line.
type sheet struct {
	*text
	starts []int
	// folded marks the pieces that are one run of encoded data.
	folded map[int]bool
	chosen []bool
	used   bool
	// costs are 0 until worked out. Thousands of effects may share one piece.
	costs []int
}

func cut(t *text) *sheet {
	sh, ending := &sheet{text: t, folded: map[int]bool{}}, t.lineEnding()[0]
	shortestFolded := foldedAnyway
	if t.unpacks {
		shortestFolded = foldedIfDecoded
	}
	runs := dataRuns(t.source, shortestFolded)
	for start := 0; start < len(t.source); {
		sh.starts = append(sh.starts, start)
		switch {
		case len(runs) == 0:
			start = pieceEnd(t.source, start, ending)
		case start < runs[0][0]:
			start = pieceEnd(t.source[:runs[0][0]], start, ending)
		default:
			sh.folded[len(sh.starts)-1] = true
			start, runs = runs[0][1], runs[1:]
		}
	}
	sh.chosen, sh.costs = make([]bool, len(sh.starts)), make([]int, len(sh.starts))
	return sh
}

// pieceEnd divides a long line after a statement or an item if it can, and else between two tokens.
func pieceEnd(source string, start int, ending byte) int {
	weight := 0
	for end := start + 1; end < len(source); end++ {
		last, next := source[end-1], source[end]
		// Padding weighs nothing, so it cannot push code out of the excerpt.
		if last != ' ' && last != '\t' {
			weight++
		}
		switch {
		case last == ending:
			return end
		case weight < pieceBytes || next == ' ' || next == '\t' || next == '\r' || next == '\n':
		case strings.IndexByte(";{}", last) >= 0,
			weight >= 2*pieceBytes && strings.IndexByte(", )", last) >= 0,
			weight >= 4*pieceBytes && (!isWordByte(last) || !isWordByte(next)),
			weight >= 10*pieceBytes && utf8.RuneStart(next):
			return end
		}
	}
	return len(source)
}

// dataRuns finds the long runs of base64, hexadecimal, escapes or numbers, each as its start and end.
func dataRuns(source string, shortest int) (runs [][2]int) {
	length := func(start int, belongs func(byte) bool) int {
		end := start
		for end < len(source) && belongs(source[end]) {
			end++
		}
		return end - start
	}
	isEncoded := func(b byte) bool { return b < utf8.RuneSelf && isWordByte(b) || strings.IndexByte(`+/=\-`, b) >= 0 }
	isNumeric := func(b byte) bool { return '0' <= b && b <= '9' || strings.IndexByte(", -xabcdef", b) >= 0 }
	for start := 0; start < len(source); {
		run := length(start, isEncoded)
		if '0' <= source[start] && source[start] <= '9' {
			run = max(run, length(start, isNumeric))
		}
		if run >= shortest && strings.Count(source[start:start+run], " ") <= run/2 {
			runs = append(runs, [2]int{start, start + run})
		}
		start += max(run, 1)
	}
	return runs
}

func (sh *sheet) end(piece int) int {
	if piece+1 < len(sh.starts) {
		return sh.starts[piece+1]
	}
	return len(sh.source)
}

// pieces returns the first and last piece of a span, with radius more on each side.
func (sh *sheet) pieces(at span, radius int) (first, last int) {
	first = sort.SearchInts(sh.starts, at.start+1) - 1
	last = max(sort.SearchInts(sh.starts, at.end)-1, first)
	return max(first-radius, 0), min(last+radius, len(sh.starts)-1)
}

func (sh *sheet) startsLine(i int) bool {
	return i == 0 || sh.source[sh.starts[i]-1] == '\n' || sh.source[sh.starts[i]-1] == '\r'
}

// piece returns a piece as the model sees it, with a remark after each string that was decoded.
func (sh *sheet) piece(i int) string {
	const keptOfData = 60
	start, end := sh.starts[i], sh.end(i)
	if sh.folded[i] {
		return fmt.Sprintf("%s«%d more bytes of data»", visible(sh.source[start:start+keptOfData]), end-start-keptOfData)
	}
	var out strings.Builder
	for _, d := range sh.decoded[sort.Search(len(sh.decoded), func(j int) bool { return sh.decoded[j].end > start }):] {
		if d.end > end {
			break
		}
		out.WriteString(visible(sh.source[start:d.end]) + remarkOn(d.value))
		start = d.end
	}
	if out.Len() == 0 {
		return withEscapesRead(visible(strings.TrimRight(sh.source[start:end], "\r\n")))
	}
	return out.String() + visible(strings.TrimRight(sh.source[start:end], "\r\n"))
}

func (sh *sheet) heading() string {
	if sh.layer != 0 {
		return fmt.Sprintf("\n== layer %d, which the code decodes (%s) and runs ==\n", sh.layer, clip(strings.Join(sh.decoders, ", "), 30))
	}
	return fmt.Sprintf("\n== %s ==\n", clip(visible(oneLine(sh.file)), 60))
}

func (sh *sheet) cost(i int) int {
	if sh.chosen[i] {
		return 0
	}
	if sh.costs[i] == 0 {
		sh.costs[i] = model.Tokens(sh.piece(i)) + labelTokens
	}
	return sh.costs[i]
}

// write prints the chosen pieces with their line numbers, and returns their runs.
func (sh *sheet) write(out *strings.Builder) (runs []span) {
	if !sh.used {
		return nil
	}
	out.WriteString(sh.heading())
	line, nextLine, ending := 0, 1, sh.lineEnding()[0]
	leaveOut := func(last int) {
		if last > nextLine {
			fmt.Fprintf(out, "[lines %d-%d left out]\n", nextLine, last)
		} else {
			out.WriteString("[code left out]\n")
		}
	}
	for i, start := range sh.starts {
		isFirst := i == 0 || sh.source[start-1] == ending
		if isFirst {
			line++
		}
		if !sh.chosen[i] {
			continue
		}
		follows := i > 0 && sh.chosen[i-1]
		if !follows {
			if runs = append(runs, span{sh.text, start, start}); i > 0 {
				leaveOut(line - 1)
			}
		}
		if isFirst || !follows {
			fmt.Fprintf(out, "%d| ", line)
		}
		out.WriteString(sh.piece(i))
		if end := sh.end(i); i+1 == len(sh.starts) || !sh.chosen[i+1] || sh.source[end-1] == ending {
			out.WriteString("\n")
		}
		runs[len(runs)-1].end, nextLine = sh.end(i), line+1
	}
	if !sh.chosen[len(sh.chosen)-1] {
		leaveOut(line)
	}
	return runs
}
