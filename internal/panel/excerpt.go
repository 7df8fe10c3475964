package panel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/model"
)

const (
	// nearPieces on each side of a flagged place must be seen for it to count as seen.
	nearPieces = 6
	// farPieces bounds the surroundings, as every token is paid for on every call.
	farPieces = 40
	// smallFileTokens is the most that is spent on the rest of a file of which a part is flagged.
	smallFileTokens = 10_000
)

// An excerpt is what a model is shown of a subject.
type excerpt struct {
	text string
	// shown are the runs of code in it.
	shown []span
	// whole says that it holds the file and its layers in full; allFlagged, the
	// layers and every flagged place with its surroundings; allAsked, all that reviewers asked for.
	whole, allFlagged, allAsked bool
}

// A slicer chooses pieces until its tokens are spent.
type slicer struct {
	sheets map[*text]*sheet
	tokens int
}

// A layout is a subject's places, sorted by how much they tell.
type layout struct {
	// ends lists those of different shapes first.
	ends, calls []span
	// layers start with the innermost. alike are those of a shape that is already
	// there, and wrappers those among them that only unpack the next, and are left out.
	layers, alike []span
	wrappers      []*text
}

func layOut(s *subject) (l layout) {
	var layers []*text
	for _, t := range slices.Backward(s.texts) {
		if t.layer != 0 && (t.file == s.file || slices.ContainsFunc(s.flagged(), func(at span) bool { return at.text == t })) {
			layers = append(layers, t)
		}
	}
	slices.SortStableFunc(layers, func(a, b *text) int { return cmp.Or(compareBools(b.acts, a.acts), cmp.Compare(b.depth, a.depth)) })
	shapes := map[string]bool{}
	for _, t := range layers {
		switch shape := shapeOf(t.source); {
		case !shapes[shape]:
			l.layers, shapes[shape] = append(l.layers, t.whole()), true
		case t.unpacks && !t.acts:
			l.wrappers = append(l.wrappers, t)
		default:
			l.alike = append(l.alike, t.whole())
		}
	}
	isWrapped := func(at span) bool { return slices.Contains(l.wrappers, at.text) }
	l.ends, l.calls = variedFirst(slices.DeleteFunc(slices.Clone(s.ends), isWrapped)), variedFirst(slices.DeleteFunc(slices.Clone(s.calls), isWrapped))
	return l
}

func compareBools(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return 1
	}
	return -1
}

// variedFirst drops repeated spans, and moves to the end those that look like an earlier one.
func variedFirst(spans []span) (varied []span) {
	var alike []span
	seen, shapes := map[span]bool{}, map[string]bool{}
	for _, at := range spans {
		shape := shapeOf(at.text.source[at.start:min(at.end, at.start+pieceBytes)])
		switch {
		case seen[at]:
		case shapes[shape]:
			alike = append(alike, at)
		default:
			varied = append(varied, at)
		}
		seen[at], shapes[shape] = true, true
	}
	return append(varied, alike...)
}

// slice picks what fits in that many tokens, most telling first.
func slice(s *subject, asked []grant, tokens int) excerpt {
	l, closingTokens := layOut(s), tokens/12
	notes := clip(visible(s.notes()), tokens/4) + clip(visible(repliesTo(asked)), tokens/10)
	c := &slicer{sheets: map[*text]*sheet{}, tokens: tokens - model.Tokens(notes) - closingTokens}
	var wanted []span
	for _, g := range asked {
		wanted = append(wanted, g.spans...)
	}
	own := slices.Concat([]span{s.texts[0].whole()}, l.layers, l.alike)
	flagged := slices.Concat(l.ends, l.calls)

	c.takeCore(l)
	c.within(tokens/2, func() { c.takeEach(wanted) })
	c.widen(flagged, nearPieces)
	c.takeEach(slices.Concat(l.layers, flagged, l.alike))
	c.takeRest(s, own, flagged)

	e := excerpt{
		whole: c.holds(own, 0), allAsked: c.holds(wanted, 0),
		allFlagged: c.holds(flagged, nearPieces) && c.holds(own[1:], 0) && !c.hidesData(slices.Concat(flagged, own[1:])),
	}
	var out strings.Builder
	for _, t := range printingOrder(s, l) {
		e.shown = append(e.shown, c.sheet(t).write(&out)...)
	}
	// Two pieces may end and start with the halves of a marker.
	e.text = notes + turnMarkers.Replace(out.String()) + clip(visible(s.omissions(e, l.wrappers)), closingTokens)
	return e
}

// printingOrder gives the innermost layer first.
func printingOrder(s *subject, l layout) (texts []*text) {
	for _, layer := range slices.Concat(l.layers, l.alike) {
		texts = append(texts, layer.text)
	}
	for _, t := range s.texts {
		if !slices.Contains(texts, t) {
			texts = append(texts, t)
		}
	}
	return texts
}

// takeCore takes the sinks and sources, the innermost layer, what those depend on, and then the call chain.
func (c *slicer) takeCore(l layout) {
	const leading, few, many = 12, 3, 24
	ends, calls := l.ends[:min(len(l.ends), leading)], l.calls[:min(len(l.calls), 2*leading)]
	c.within(c.tokens/3, func() { c.takeStarts(ends, 1) })
	c.within(c.tokens/2, func() { c.takeStarts(l.layers[:min(len(l.layers), 1)], 4*many) })
	c.takeStarts(ends, few)
	definitions := definitionsFor(ends)
	c.within(c.tokens/2, func() {
		c.takeStarts(definitions, few)
		c.takeGuards(ends)
		c.takeStarts(definitionsFor(definitions), few)
		c.takeStarts(definitions, many)
	})
	c.takeStarts(calls, 1)
	c.takeGuards(calls)
	c.takeStarts(l.layers, 1)
	c.within(c.tokens/3, func() {
		for _, at := range ends {
			if f, found := at.function(); found {
				c.takeWhole([]span{f}, smallFileTokens/4)
			}
		}
	})
}

// takeRest takes the other effects, and then a small file whole or the surroundings in a large one.
func (c *slicer) takeRest(s *subject, own, flagged []span) {
	if (s.isChosen || len(flagged) == 0) && c.takeWhole(own, c.tokens) || c.takeWhole(own, smallFileTokens) {
		return
	}
	var effects []span
	for _, e := range s.effects {
		if at := s.spanOf(e.Site); at.text.layer == 0 {
			effects = append(effects, at)
		}
	}
	if len(flagged) == 0 {
		c.takeStarts(effects, 1)
		c.widen(effects, nearPieces)
		c.takeEach(own[:1])
		return
	}
	c.within(smallFileTokens/2, func() {
		c.takeStarts(effects, 1)
		c.widen(flagged, farPieces)
	})
}

// within lets choose spend no more than that many of the tokens.
func (c *slicer) within(tokens int, choose func()) {
	heldBack := max(c.tokens-tokens, 0)
	c.tokens -= heldBack
	choose()
	c.tokens += heldBack
}

func (c *slicer) sheet(t *text) *sheet {
	if c.sheets[t] == nil {
		c.sheets[t] = cut(t)
	}
	return c.sheets[t]
}

// take chooses a piece if it fits. One that starts a run also pays for the marks around it.
func (c *slicer) take(sh *sheet, i int) bool {
	if i < 0 || i >= len(sh.starts) || sh.chosen[i] {
		return true
	}
	cost := sh.cost(i)
	if cost <= c.tokens && (i == 0 || !sh.chosen[i-1]) && (i+1 == len(sh.starts) || !sh.chosen[i+1]) {
		if cost += gapTokens; !sh.used {
			cost += gapTokens + model.Tokens(sh.heading())
		}
	}
	if cost > c.tokens {
		return false
	}
	c.tokens -= cost
	sh.chosen[i], sh.used = true, true
	return true
}

func (c *slicer) takeStarts(spans []span, count int) {
	for _, at := range spans {
		sh := c.sheet(at.text)
		first, last := sh.pieces(at, 0)
		for i := first; i <= min(last, first+count-1); i++ {
			if !c.take(sh, i) {
				break
			}
		}
	}
}

func (c *slicer) takeGuards(spans []span) {
	for _, at := range spans {
		sh := c.sheet(at.text)
		for _, i := range sh.guards(at) {
			c.take(sh, i)
		}
	}
}

// takeWhole takes all of the spans, or nothing if they cost more than is left, or than most.
func (c *slicer) takeWhole(spans []span, most int) bool {
	cost := 0
	for _, at := range spans {
		sh := c.sheet(at.text)
		first, last := sh.pieces(at, 0)
		for i := first; i <= last; i++ {
			if cost += sh.cost(i); cost > min(c.tokens, most) {
				return false
			}
		}
	}
	c.takeStarts(spans, maxPiecesChosen)
	return true
}

// maxPiecesChosen is more than any excerpt holds.
const maxPiecesChosen = 1 << 24

// takeEach takes the spans that fit whole, and then as much of the others as it can.
func (c *slicer) takeEach(spans []span) {
	for _, at := range spans {
		c.takeWhole([]span{at}, c.tokens)
	}
	c.takeStarts(spans, maxPiecesChosen)
}

// widen grows all spans ring by ring, so that each gets its share.
func (c *slicer) widen(spans []span, radius int) {
	for ring := 0; ring <= radius && c.tokens > labelTokens; ring++ {
		for _, at := range spans {
			sh := c.sheet(at.text)
			first, last := sh.pieces(at, 0)
			c.take(sh, first-ring)
			c.take(sh, last+ring)
		}
	}
}

func (c *slicer) holds(spans []span, radius int) bool {
	return !slices.ContainsFunc(spans, func(at span) bool {
		sh := c.sheet(at.text)
		first, last := sh.pieces(at, radius)
		return slices.Contains(sh.chosen[first:last+1], false)
	})
}

// hidesData reports whether data within the spans is folded, although no layer shows what it holds.
func (c *slicer) hidesData(spans []span) bool {
	return slices.ContainsFunc(spans, func(at span) bool {
		sh := c.sheet(at.text)
		first, last := sh.pieces(at, 0)
		for i := range sh.folded {
			if !sh.unpacks && first <= i && i <= last {
				return true
			}
		}
		return false
	})
}

// shows reports whether all of a span is in the excerpt.
func (e excerpt) shows(at span) bool {
	return at.start == at.end || slices.ContainsFunc(e.shown, func(run span) bool { return run.text == at.text && run.start <= at.start && at.end <= run.end })
}
