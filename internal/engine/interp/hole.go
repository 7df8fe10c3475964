package interp

import (
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
)

// A string with holes holds a placeholder, __hole123__, for each unknown part.
// The number is the part's identity. Text operations and front ends pass a
// placeholder through as a word, so a command or a path keeps its unknown
// parts, and their labels, all the way to a sink.
const (
	holeStart = "__hole"
	holeEnd   = "__"
)

// A hole is what is remembered of an unknown part.
type hole struct {
	// shown is empty for a part that has no name, such as $TEMP.
	shown string
	taint *Taint
}

// fresh returns an unknown with an identity of its own.
func (m *machine) fresh(taint *Taint) value {
	m.identities++
	v := identified(m.identities)
	v.taint = taint
	return v
}

// partOf returns the identity of a named part of an unknown.
func partOf(identity uint64, name string) uint64 {
	if identity == 0 {
		return 0
	}
	for i := range min(len(name), 24) {
		identity = (identity ^ uint64(name[i])) * 1099511628211
	}
	return identity>>24 | 1<<40
}

// named returns the unknown that is shown so, the same one each time.
func (m *machine) named(shown string) value {
	digest := fnv.New32a()
	digest.Write([]byte(shown))
	v := identified(uint64(digest.Sum32()) | 1<<41)
	if _, ok := m.holes[v.identity()]; !ok {
		m.holes[v.identity()] = hole{shown: shown}
	}
	return v
}

func (m *machine) placeholder(v value) string {
	taint := v.carried()
	if v.identity() == 0 {
		v = m.fresh(nil)
	}
	if taint.traced() != 0 {
		m.holes[v.identity()] = hole{m.holes[v.identity()].shown, taint}
	}
	var buffer [32]byte
	return string(append(strconv.AppendUint(append(buffer[:0], holeStart...), v.identity(), 10), holeEnd...))
}

// cutHole splits text around its first placeholder.
func cutHole(text string) (before string, identity uint64, after string, found bool) {
	for from := 0; ; {
		at := strings.Index(text[from:], holeStart)
		if at < 0 {
			return text, 0, "", false
		}
		from += at + len(holeStart)
		digits, rest, closed := strings.Cut(text[from:min(len(text), from+24)], holeEnd)
		if id, err := strconv.ParseUint(digits, 10, 64); closed && err == nil {
			return text[:from-len(holeStart)], id, text[min(len(text), from+24)-len(rest):], true
		}
	}
}

// holeNamed returns the unknown for which a whole word is the placeholder.
func (m *machine) holeNamed(word string) (value, bool) {
	before, identity, after, found := cutHole(word)
	if !found || before != "" || after != "" {
		return unknown, false
	}
	return identified(identity).with(m.holes[identity].taint), true
}

// retext makes a value of text that was cut from a string that may have holes.
// It has the taint of the holes that are left in it.
func (m *machine) retext(text string) value {
	if !strings.Contains(text, holeStart) {
		return str(text)
	}
	if v, ok := m.holeNamed(text); ok {
		return v
	}
	v := textOf(partialKind, text)
	for rest, found := text, true; found; {
		var identity uint64
		_, identity, rest, found = cutHole(rest)
		v = v.with(m.holes[identity].taint)
	}
	return v
}

// shown returns v as text for rules and people.
func (m *machine) shown(v value) string {
	text := m.toText(v)
	if text.kind != partialKind {
		return text.text()
	}
	return m.fillHoles(text.text())
}

func (m *machine) fillHoles(text string) string {
	var out strings.Builder
	for {
		before, identity, after, found := cutHole(text)
		out.WriteString(before)
		switch {
		case !found:
			return out.String()
		case m.holes[identity].shown != "":
			out.WriteString(m.holes[identity].shown)
		case !strings.HasSuffix(out.String(), catalog.Hole):
			out.WriteString(catalog.Hole)
		}
		text = after
	}
}

// toText converts as str() or String() would. The result is always text.
func (m *machine) toText(v value) value {
	var text string
	switch v.kind {
	case stringKind, bytesKind, partialKind:
		return v
	case numberKind:
		text = formatNumber(v.number())
	case boolKind:
		text = m.unit.dialect.booleans[int(v.number())]
	case nullKind:
		text = m.unit.dialect.null
	case undefinedKind:
		text = "undefined"
	case objectKind:
		if known, ok := m.objectText(v.object()); ok {
			return known.with(v.taint)
		}
		fallthrough
	default:
		return textOf(partialKind, m.placeholder(v)).with(v.carried())
	}
	return str(text).with(v.taint)
}

func (m *machine) objectText(o *object) (value, bool) {
	switch {
	case o.shape == handleShape && o.api.Model == "text" && o.hasRest:
		return m.toText(o.rest), true
	case o.shape == choiceShape && o.items[0].isText():
		return o.items[0].with(o.holds).with(uncertain), true
	case o.shape == instanceShape && !m.unit.dialect.prototypes && m.nesting < maxNesting:
		text, found := m.callSpecial(nil, o.value(), "__str__")
		if !found || text.object() != nil {
			return unknown, false
		}
		return m.toText(text), true
	case o.shape == bufferShape:
		return m.packBytes(o)
	case !m.unit.dialect.coerces && o.shape == listShape && !o.open && !slices.ContainsFunc(o.items, func(v value) bool { return !v.isConstant() }):
		spelled := make([]value, len(o.items))
		for i, item := range o.items {
			spelled[i] = m.represent(item)
		}
		return m.concatAll([]value{str("["), m.joinTexts(spelled, str(", ")), str("]")}), true
	case m.unit.dialect.coerces && o.shape == functionShape:
		span := o.closure.node.Span
		return str(o.closure.unit.Source[span.Start:span.End]), true
	case m.unit.dialect.coerces && o.shape == listShape && !o.open && o.visit != m.visit+1:
		o.visit = m.visit + 1 // a list may hold itself
		defer func() { o.visit = 0 }()
		return m.joinTexts(o.items, str(",")), true
	}
	return unknown, false
}

func formatNumber(n float64) string {
	switch {
	case math.IsInf(n, 0):
		return strings.TrimPrefix(strconv.FormatFloat(n, 'f', -1, 64), "+") + "inity"
	case n == 0:
		return "0"
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// concat joins two values as text.
func (m *machine) concat(a, b value) value {
	if choice := a.as(choiceShape); choice != nil {
		return m.eachChoice(a, func(one value) value { return m.concat(one, b) })
	}
	if choice := b.as(choiceShape); choice != nil {
		return m.eachChoice(b, func(one value) value { return m.concat(a, one) })
	}
	if a.isKnownText() && a.text() == "" && b.isUnknown() {
		return b.with(a.taint)
	}
	a, b = m.toText(a), m.toText(b)
	taint := a.taint.union(b.taint)
	joined, ok := m.appendText(a.text(), b.text())
	if !ok {
		return m.fresh(taint)
	}
	return textOf(max(a.kind, b.kind), joined).with(taint)
}

// appendText returns a+b. A loop that grows a string a piece at a time would
// take quadratic time, so a long result keeps room to grow in place.
func (m *machine) appendText(a, b string) (string, bool) {
	const shortText = 256
	if len(a)+len(b) > maxTextBytes {
		m.noteSpent()
		return "", false
	}
	if len(a) < shortText {
		return a + b, m.allocate(len(a) + len(b))
	}
	if !str(m.growing.String()).sameBytes(str(a)) {
		if !m.allocate(len(a)) {
			return "", false
		}
		m.growing = strings.Builder{}
		m.growing.Grow(len(a) + len(b))
		m.growing.WriteString(a)
	}
	m.growing.WriteString(b)
	return m.growing.String(), m.allocate(len(b))
}

// joinTexts joins items with a separator.
func (m *machine) joinTexts(items []value, separator value) value {
	separator = m.toText(separator)
	var out strings.Builder
	k, taint := separator.kind, separator.taint
	for i, item := range items {
		item = m.toText(item)
		if i > 0 {
			out.WriteString(separator.text())
		}
		if taint = taint.union(item.taint); out.Len() <= maxTextBytes {
			out.WriteString(item.text())
		}
		k = max(k, item.kind)
	}
	if out.Len() > maxTextBytes || !m.allocate(out.Len()) {
		return m.fresh(taint)
	}
	return textOf(k, out.String()).with(taint)
}

// spreadOverHoles gives the holes of a text the labels that it has as a whole,
// as they are all that is left of it once it is parsed.
func (m *machine) spreadOverHoles(v value) {
	if v.kind != partialKind {
		return
	}
	unplaced := v.taint.only(catalog.Traced &^ catalog.Decoded &^ m.retext(v.text()).taint.Labels())
	for rest, found := v.text(), unplaced != nil; found; {
		var identity uint64
		if _, identity, rest, found = cutHole(rest); found && m.holes[identity].shown == "" {
			m.holes[identity] = hole{taint: m.holes[identity].taint.union(unplaced)}
		}
	}
}
