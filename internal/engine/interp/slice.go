package interp

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// A runeCache holds where the characters of the last texts start, as decoders
// index the same two or three over and over.
type runeCache struct {
	entries [4]struct {
		text value.Value
		// starts is empty if every character is one byte.
		starts []int32
	}
	next int
}

func (c *runeCache) starts(v value.Value) []int32 {
	const shortText = 16
	text := v.Text()
	if v.Kind == value.BytesKind || len(text) <= shortText && utf8.RuneCountInString(text) == len(text) {
		return nil
	}
	for i := range c.entries {
		if c.entries[i].text.SameBytes(v) {
			return c.entries[i].starts
		}
	}
	c.next = (c.next + 1) % len(c.entries)
	entry := &c.entries[c.next]
	entry.text, entry.starts = v.Bare(), entry.starts[:0]
	if utf8.RuneCountInString(text) != len(text) {
		for start := range text {
			entry.starts = append(entry.starts, int32(start))
		}
	}
	return entry.starts
}

// TextLength counts the characters of a string, or the bytes of bytes.
func (m *Machine) TextLength(v value.Value) int {
	if starts := m.runes.starts(v); len(starts) > 0 {
		return len(starts)
	}
	return len(v.Text())
}

// substring needs 0 <= from <= to <= textLength(v).
func (m *Machine) substring(v value.Value, from, to int) value.Value {
	text := v.Text()
	if starts := m.runes.starts(v); len(starts) > 0 {
		offset := func(i int) int {
			if i == len(starts) {
				return len(text)
			}
			return int(starts[i])
		}
		from, to = offset(from), offset(to)
	}
	return value.Text(v.Kind, text[from:to]).With(v.Taint)
}

func (m *Machine) evalSlice(n *ir.Node) value.Value {
	v := m.Eval(n.Kids[0])
	low, high, step := m.EvalOr(n.Kids[1], value.Null), m.EvalOr(n.Kids[2], value.Null), m.EvalOr(n.Kids[3], value.Null)
	return m.EachChoice(v, func(one value.Value) value.Value { return m.Slice(one, low, high, step) })
}

// Slice takes bounds that may be absent or count from the end, and a step.
func (m *Machine) Slice(v, low, high, step value.Value) value.Value {
	list := v.Object()
	if !v.IsKnownText() && !list.IsSequence() {
		return m.Fresh(v.Carried())
	}
	length := 0
	if list != nil {
		length = len(list.Items)
	} else {
		length = m.TextLength(v)
	}
	from, count, stride, ok := sliceRange(length, low, high, step)
	switch {
	case !ok && list != nil:
		return m.OpenList(m.AnyMember(v, value.Unknown))
	case !ok:
		return m.Fresh(v.Taint)
	case list == nil && stride == 1:
		return m.substring(v, from, from+count)
	case list == nil:
		var out strings.Builder
		for i := range count {
			out.WriteString(m.substring(v, from+i*stride, from+i*stride+1).Text())
		}
		m.Allocate(out.Len())
		return value.Text(v.Kind, out.String()).With(v.Taint).With(value.Scrambled)
	case !m.Allocate(count * ValueBytes):
		return m.Fresh(v.Carried())
	}
	items := make([]value.Value, count)
	for i := range items {
		items[i] = list.Items[from+i*stride]
	}
	part := m.NewList(items)
	part.Shape, part.Open = list.Shape, list.Open
	if list.HasRest {
		m.StoreUnknown(part, list.Rest)
	}
	return part.Value().With(v.Taint)
}

func sliceRange(length int, low, high, step value.Value) (from, count, stride int, ok bool) {
	stride = 1
	if !step.IsNullish() {
		if stride, ok = step.Int(); !ok || stride == 0 {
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
	for i, bound := range []value.Value{low, high} {
		if bound.IsNullish() {
			continue
		}
		if bounds[i], ok = bound.Int(); !ok {
			return 0, 0, 0, false
		}
		if bounds[i] < 0 {
			bounds[i] += length
		}
		bounds[i] = min(max(bounds[i], first), last)
	}
	return bounds[0], CountSteps(bounds[0], bounds[1], stride), stride, true
}

// CountSteps returns the length of range(from, to, stride).
func CountSteps(from, to, stride int) int {
	if stride < 0 {
		from, to, stride = to, from, -stride
	}
	return max((to-from+stride-1)/stride, 0)
}

// replaceSlice does list[low:high] = items. As the bounds are not followed, any item may now be one of those.
func (m *Machine) replaceSlice(n *ir.Node, list *value.Object, items value.Value) {
	m.Scatter(list, m.Lumped(m.ItemsOf(n, items), 0).Rest)
}

// Scatter stores v at positions of a list that are not known, of which each may be one.
func (m *Machine) Scatter(list *value.Object, v value.Value) {
	m.NoteStore(list, v.Carried())
	if len(list.Items) <= MaxDoubtfulItems {
		for i := range list.Items {
			list.Items[i] = m.Join(v, list.Items[i])
		}
	}
	m.StoreUnknown(list, v)
}
