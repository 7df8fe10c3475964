package panel

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/customs/customs/internal/model"
)

const (
	// pieceBytes is where a long line is broken, so that minified code can be sliced too.
	pieceBytes = 200
	// nearPieces on each side of a flagged place must be seen for it to count as seen.
	nearPieces = 6
	// farPieces bounds the surroundings, as every token is paid for on every call.
	farPieces = 40
	// labelTokens covers a line number, and gapTokens the mark where code is left out.
	labelTokens, gapTokens = 9, 12
)

// An excerpt is what a model is shown of a subject.
type excerpt struct {
	text string
	// shown are the runs of code in it.
	shown []span
	// whole says that it holds the file and its layers in full; allFlagged, the
	// layers and every flagged place with its surroundings.
	whole, allFlagged bool
}

// A pieceList is a text cut into pieces: lines, or parts of long ones.
type pieceList struct {
	*text
	starts []int
	chosen []bool
	// costs are 0 until worked out. Thousands of effects may share one piece.
	costs []int
}

// A slicer chooses pieces until its tokens are spent.
type slicer struct {
	sheets []*pieceList
	tokens int
}

// slice picks what fits in that many tokens, most telling first: the trigger
// and traces, the flagged places, the layers, the other effects, the surroundings.
func slice(s *subject, tokens int) excerpt {
	notes := clip(visible(s.notes()), tokens/4)
	c := &slicer{tokens: tokens - model.Tokens(notes)}
	var layers []span
	own := []span{{s.texts[0], 0, len(s.texts[0].source)}}
	for _, t := range s.texts {
		c.sheets = append(c.sheets, cut(t))
		if t.layer != 0 {
			layers = append(layers, span{t, 0, len(t.source)})
		}
	}
	// The last layer is the payload; those before it mostly hold it encoded.
	slices.Reverse(layers)
	own = append(own, layers...)
	var effects []span
	for _, effect := range s.effects {
		effects = append(effects, s.spanOf(effect.Site))
	}

	const few, many = 3, 24
	c.takeStarts(s.flagged, 1)
	c.takeStarts(s.flagged, few)
	c.takeStarts(layers[:min(len(layers), 1)], many)
	c.takeStarts(layers, 1)
	c.widen(s.flagged, nearPieces)
	c.takeStarts(effects, 1)
	if !c.takeWhole(own) {
		c.takeWhole(s.flagged)
		for _, layer := range layers {
			c.takeWhole([]span{layer})
		}
		c.takeStarts(layers, farPieces)
		c.widen(slices.Concat(s.flagged, effects), farPieces)
		if len(s.flagged) == 0 {
			c.takeStarts(own[:1], len(c.sheets[0].starts))
		}
	}
	e := excerpt{whole: c.holds(own, 0), allFlagged: c.holds(s.flagged, nearPieces) && c.holds(layers, 0)}
	var out strings.Builder
	out.WriteString(notes)
	for _, sh := range c.sheets {
		e.shown = append(e.shown, sh.write(&out)...)
	}
	e.text = out.String()
	return e
}

// notes give the trigger and the traces, but no score: the model is to make up its own mind.
func (s *subject) notes() string {
	notes := fmt.Sprintf("File: %s\nWhen it runs: %s.\n", oneLine(s.file), s.whenItRuns())
	for _, finding := range s.findings {
		notes += fmt.Sprintf("A path that static analysis followed (%s): %s.\n", finding.Phase, oneLine(s.path(finding)))
	}
	return notes
}

func cut(t *text) *pieceList {
	sh, source, ending := &pieceList{text: t}, t.source, t.lineEnding()[0]
	for start := 0; start < len(source); {
		sh.starts = append(sh.starts, start)
		end, weight := start, 0
		for end < len(source) && (weight < pieceBytes || !utf8.RuneStart(source[end]) && weight < pieceBytes+utf8.UTFMax) {
			b := source[end]
			if end++; b == ending {
				break
			}
			// Padding weighs nothing, so it cannot push code out of the excerpt.
			if b != ' ' && b != '\t' {
				weight++
			}
		}
		start = end
	}
	sh.chosen, sh.costs = make([]bool, len(sh.starts)), make([]int, len(sh.starts))
	return sh
}

func (sh *pieceList) end(piece int) int {
	if piece+1 < len(sh.starts) {
		return sh.starts[piece+1]
	}
	return len(sh.source)
}

func (sh *pieceList) piece(i int) string {
	return visible(strings.TrimRight(sh.source[sh.starts[i]:sh.end(i)], "\r\n"))
}

func (sh *pieceList) heading() string {
	if sh.layer != 0 {
		return fmt.Sprintf("\n== layer %d, which the code decodes (%s) and runs ==\n", sh.layer, clip(strings.Join(sh.decoders, ", "), 30))
	}
	return fmt.Sprintf("\n== %s ==\n", clip(visible(oneLine(sh.file)), 60))
}

func (sh *pieceList) cost(i int) int {
	if sh.chosen[i] {
		return 0
	}
	if sh.costs[i] == 0 {
		sh.costs[i] = model.Tokens(sh.piece(i)) + labelTokens
	}
	return sh.costs[i]
}

// pieces returns the first and last piece of a span, with radius more on each side.
func (c *slicer) pieces(at span, radius int) (sh *pieceList, first, last int) {
	sh = c.sheets[slices.IndexFunc(c.sheets, func(sh *pieceList) bool { return sh.text == at.text })]
	first = sort.SearchInts(sh.starts, at.start+1) - 1
	last = max(sort.SearchInts(sh.starts, at.end)-1, first)
	return sh, max(first-radius, 0), min(last+radius, len(sh.starts)-1)
}

// take chooses a piece if it fits. One that starts a run also pays for the marks around it.
func (c *slicer) take(sh *pieceList, i int) bool {
	if i < 0 || i >= len(sh.starts) || sh.chosen[i] {
		return true
	}
	cost := sh.cost(i)
	if cost <= c.tokens && (i == 0 || !sh.chosen[i-1]) && (i+1 == len(sh.starts) || !sh.chosen[i+1]) {
		if cost += gapTokens; !slices.Contains(sh.chosen, true) {
			cost += gapTokens + model.Tokens(sh.heading())
		}
	}
	if cost > c.tokens {
		return false
	}
	c.tokens -= cost
	sh.chosen[i] = true
	return true
}

func (c *slicer) takeStarts(spans []span, count int) {
	for _, at := range spans {
		sh, first, last := c.pieces(at, 0)
		for i := first; i <= min(last, first+count-1); i++ {
			if !c.take(sh, i) {
				break
			}
		}
	}
}

// takeWhole takes all of the spans, or nothing if they are too long.
func (c *slicer) takeWhole(spans []span) bool {
	cost := 0
	for _, at := range spans {
		sh, first, last := c.pieces(at, 0)
		for i := first; i <= last; i++ {
			if cost += sh.cost(i); cost > c.tokens {
				return false
			}
		}
	}
	c.takeStarts(spans, cost)
	return true
}

// widen grows all spans ring by ring, so that each gets its share.
func (c *slicer) widen(spans []span, radius int) {
	for ring := 1; ring <= radius && c.tokens > labelTokens; ring++ {
		for _, at := range spans {
			sh, first, last := c.pieces(at, 0)
			c.take(sh, first-ring)
			c.take(sh, last+ring)
		}
	}
}

func (c *slicer) holds(spans []span, radius int) bool {
	return !slices.ContainsFunc(spans, func(at span) bool {
		sh, first, last := c.pieces(at, radius)
		return slices.Contains(sh.chosen[first:last+1], false)
	})
}

// write prints the chosen pieces with their line numbers, and returns their runs.
func (sh *pieceList) write(out *strings.Builder) (runs []span) {
	const leftOut = "[code left out]\n"
	if !slices.Contains(sh.chosen, true) {
		return nil
	}
	out.WriteString(sh.heading())
	line, written, ending := 1, 0, sh.lineEnding()[0]
	for i, start := range sh.starts {
		if i > 0 && sh.source[start-1] == ending {
			line++
		}
		if !sh.chosen[i] {
			continue
		}
		if start > written {
			out.WriteString(leftOut)
		}
		if start > written || len(runs) == 0 {
			runs = append(runs, span{sh.text, start, start})
		}
		fmt.Fprintf(out, "%d| %s\n", line, sh.piece(i))
		written = sh.end(i)
		runs[len(runs)-1].end = written
	}
	if written < len(sh.source) {
		out.WriteString(leftOut)
	}
	return runs
}

var padding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[ \t]{80,}`) })

// turnMarkers breaks the tokens that end a turn in common chat templates. Local
// servers obey those even in the middle of a message.
var turnMarkers = strings.NewReplacer("<|", "<¦", "<｜", "<¦", "[INST]", "[¦INST]", "[/INST]", "[¦/INST]",
	"<start_of_turn>", "<¦start_of_turn>", "<end_of_turn>", "<¦end_of_turn>", "</s>", "<¦/s>")

// visible makes package text mere text: nothing in it is unseen, or acts on a chat template.
func visible(code string) string {
	var out strings.Builder
	code = padding().ReplaceAllStringFunc(code, func(blanks string) string { return fmt.Sprintf(" [%d blanks] ", len(blanks)) })
	for _, r := range turnMarkers.Replace(code) {
		if r == '\n' || r == '\t' || unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// clip shortens text to that many tokens.
func clip(text string, tokens int) string {
	const mark = "...\n"
	if model.Tokens(text) <= tokens {
		return text
	}
	fits := sort.Search(len(text), func(n int) bool { return model.Tokens(text[:n]+mark) > tokens })
	return strings.ToValidUTF8(text[:max(fits-1, 0)], "") + mark
}
