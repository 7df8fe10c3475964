package interp

import (
	"hash/fnv"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/value"
)

// A hole is what is remembered of an unknown part.
type hole struct {
	// shown is empty for a part that has no name, such as $TEMP.
	shown string
	taint *effect.Taint
}

// Fresh returns an unknown with an identity of its own.
func (m *Machine) Fresh(taint *effect.Taint) value.Value {
	m.identities++
	v := value.Identified(m.identities)
	v.Taint = taint
	return v
}

// Named returns the unknown that is shown so, the same one each time.
func (m *Machine) Named(shown string) value.Value {
	digest := fnv.New32a()
	digest.Write([]byte(shown))
	v := value.Identified(uint64(digest.Sum32()) | 1<<41)
	if _, ok := m.holes[v.Identity()]; !ok {
		m.holes[v.Identity()] = hole{shown: shown}
	}
	return v
}

// Placeholder returns the word that stands for an unknown within a text.
func (m *Machine) Placeholder(v value.Value) string {
	taint := v.Carried()
	if v.Identity() == 0 {
		v = m.Fresh(nil)
	}
	if taint.Traced() != 0 {
		m.holes[v.Identity()] = hole{m.holes[v.Identity()].shown, taint}
	}
	var buffer [32]byte
	return string(append(strconv.AppendUint(append(buffer[:0], value.HoleStart...), v.Identity(), 10), value.HoleEnd...))
}

// holeNamed returns the unknown for which a whole word is the placeholder.
func (m *Machine) holeNamed(word string) (value.Value, bool) {
	before, identity, after, found := value.CutHole(word)
	if !found || before != "" || after != "" {
		return value.Unknown, false
	}
	return value.Identified(identity).With(m.holes[identity].taint), true
}

// Retext makes a value of text that was cut from a string that may have holes.
// It has the taint of the holes that are left in it.
func (m *Machine) Retext(text string) value.Value {
	if !strings.Contains(text, value.HoleStart) {
		return value.String(text)
	}
	if v, ok := m.holeNamed(text); ok {
		return v
	}
	v := value.Text(value.PartialKind, text)
	for rest, found := text, true; found; {
		var identity uint64
		_, identity, rest, found = value.CutHole(rest)
		v = v.With(m.holes[identity].taint)
	}
	return v
}

// Shown returns v as text for rules and people.
func (m *Machine) Shown(v value.Value) string {
	text := m.ToText(v)
	if text.Kind != value.PartialKind {
		return text.Text()
	}
	return m.fillHoles(text.Text())
}

func (m *Machine) fillHoles(text string) string {
	var out strings.Builder
	for {
		before, identity, after, found := value.CutHole(text)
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

// isOnlyHoles reports whether a text is joined from parts of which none is known.
func (m *Machine) isOnlyHoles(v value.Value) bool {
	return v.Kind == value.PartialKind && m.fillHoles(v.Text()) == catalog.Hole
}

// spreadOverHoles gives the holes of a text the labels that it has as a whole,
// as they are all that is left of it once it is parsed.
func (m *Machine) spreadOverHoles(v value.Value) {
	if v.Kind != value.PartialKind {
		return
	}
	unplaced := v.Taint.Only(catalog.Traced &^ catalog.Decoded &^ m.Retext(v.Text()).Taint.Labels())
	for rest, found := v.Text(), unplaced != nil; found; {
		var identity uint64
		if _, identity, rest, found = value.CutHole(rest); found && m.holes[identity].shown == "" {
			m.holes[identity] = hole{taint: m.holes[identity].taint.Union(unplaced)}
		}
	}
}

// NameOf returns how an unknown is shown, such as $TEMP, or "" if it has no name.
func (m *Machine) NameOf(identity uint64) string { return m.holes[identity].shown }
