package interp

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/ir"
)

// A runeCache holds where the characters of the last texts start, as decoders
// index the same two or three over and over.
type runeCache struct {
	entries [4]struct {
		text value
		// starts is empty if every character is one byte.
		starts []int32
	}
	next int
}

func (c *runeCache) starts(v value) []int32 {
	const shortText = 16
	text := v.text()
	if v.kind == bytesKind || len(text) <= shortText && utf8.RuneCountInString(text) == len(text) {
		return nil
	}
	for i := range c.entries {
		if c.entries[i].text.sameBytes(v) {
			return c.entries[i].starts
		}
	}
	c.next = (c.next + 1) % len(c.entries)
	entry := &c.entries[c.next]
	entry.text, entry.starts = v.bare(), entry.starts[:0]
	if utf8.RuneCountInString(text) != len(text) {
		for start := range text {
			entry.starts = append(entry.starts, int32(start))
		}
	}
	return entry.starts
}

// textLength counts the characters of a string, or the bytes of bytes.
func (m *machine) textLength(v value) int {
	if starts := m.runes.starts(v); len(starts) > 0 {
		return len(starts)
	}
	return len(v.text())
}

// substring needs 0 <= from <= to <= textLength(v).
func (m *machine) substring(v value, from, to int) value {
	text := v.text()
	if starts := m.runes.starts(v); len(starts) > 0 {
		offset := func(i int) int {
			if i == len(starts) {
				return len(text)
			}
			return int(starts[i])
		}
		from, to = offset(from), offset(to)
	}
	return textOf(v.kind, text[from:to]).with(v.taint)
}

func (m *machine) evalSlice(n *ir.Node) value {
	v := m.eval(n.Kids[0])
	low, high, step := m.evalOr(n.Kids[1], null), m.evalOr(n.Kids[2], null), m.evalOr(n.Kids[3], null)
	return m.eachChoice(v, func(one value) value { return m.slice(one, low, high, step) })
}

// slice follows Python's rules, of which JavaScript's are a part.
func (m *machine) slice(v, low, high, step value) value {
	list := v.object()
	if !v.isKnownText() && !list.isSequence() {
		return m.fresh(v.carried())
	}
	length := 0
	if list != nil {
		length = len(list.items)
	} else {
		length = m.textLength(v)
	}
	from, count, stride, ok := sliceRange(length, low, high, step)
	switch {
	case !ok && list != nil:
		return m.openList(m.anyMember(v, unknown))
	case !ok:
		return m.fresh(v.taint)
	case list == nil && stride == 1:
		return m.substring(v, from, from+count)
	case list == nil:
		var out strings.Builder
		for i := range count {
			out.WriteString(m.substring(v, from+i*stride, from+i*stride+1).text())
		}
		m.allocate(out.Len())
		return textOf(v.kind, out.String()).with(v.taint).with(scrambled)
	case !m.allocate(count * valueBytes):
		return m.fresh(v.carried())
	}
	items := make([]value, count)
	for i := range items {
		items[i] = list.items[from+i*stride]
	}
	part := m.newList(items)
	part.shape, part.open = list.shape, list.open
	if list.hasRest {
		m.storeUnknown(part, list.rest)
	}
	return part.value().with(v.taint)
}

func sliceRange(length int, low, high, step value) (from, count, stride int, ok bool) {
	stride = 1
	if !step.isNullish() {
		if stride, ok = step.int(); !ok || stride == 0 {
			return 0, 0, 0, false
		}
	}
	first, last := 0, length
	if stride < 0 {
		first, last = -1, length-1
	}
	bounds := []int{first, last}
	if stride < 0 {
		slices.Reverse(bounds)
	}
	for i, bound := range []value{low, high} {
		if bound.isNullish() {
			continue
		}
		if bounds[i], ok = bound.int(); !ok {
			return 0, 0, 0, false
		}
		if bounds[i] < 0 {
			bounds[i] += length
		}
		bounds[i] = min(max(bounds[i], first), last)
	}
	return bounds[0], countSteps(bounds[0], bounds[1], stride), stride, true
}

// countSteps returns the length of range(from, to, stride).
func countSteps(from, to, stride int) int {
	if stride < 0 {
		from, to, stride = to, from, -stride
	}
	return max((to-from+stride-1)/stride, 0)
}
