package interp

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/value"
)

// A remembered call may only stand in for another while all that it read is
// unchanged. Variables and objects are hashed to 256 places. A call notes the
// places that it reads, and a write stamps its place with the clock. Two things
// that share a place only cost a needless run.
type watch struct {
	reads places
	// changed holds the time of the last write to each place, and changedMuch
	// that of the last one of a label, an object or a notable text.
	changed, changedMuch [placeCount]uint32
	// changedForGood is changedMuch for what is older than the run, which began at runStart. An earlier run read nothing else.
	changedForGood [placeCount]uint32
	// changedToSecret is for the stores of personal.
	changedToSecret [placeCount]uint32
	runStart        uint32
	// callStart is the clock at the start of the innermost call. What was born before is outside it.
	callStart uint32
	// oldestWritten is the birth of the oldest table in which that call stored something of weight.
	oldestWritten uint32
	// labelledReads counts reads from outside of values with traced labels.
	labelledReads int
}

type places [placeCount / 64]uint64

const (
	placeCount = 256
	// worldPlace stands for all files.
	worldPlace, firstFreePlace = 0, 2
	// byName is the Watch of a scope, whose variables each have a place.
	byName = 1
)

func placeOfName(name string) uint8 {
	if name == "" {
		return firstFreePlace
	}
	return max(name[0]*31+name[len(name)/2]*7+name[len(name)-1]*131+uint8(len(name))*17, firstFreePlace)
}

func (p *places) add(place uint8) { p[place/64] |= 1 << (place % 64) }

func (p *places) addAll(others *places) {
	for i := range p {
		p[i] |= others[i]
	}
}

// unchangedSince reports whether no place has a stamp from that time on.
func (p *places) unchangedSince(time uint32, stamps *[placeCount]uint32) bool {
	for i, word := range p {
		for ; word != 0; word &= word - 1 {
			if stamps[i*64+bits.TrailingZeros64(word)] >= time {
				return false
			}
		}
	}
	return true
}

// noteVariableRead is for a variable outside the running call, or a name that is missing there.
func (m *Machine) noteVariableRead(vars *value.Table, name string, v value.Value) {
	vars.Watch = max(vars.Watch, byName)
	m.reads.add(placeOfName(name))
	if v.Taint.Traced() != 0 {
		m.labelledReads++
	}
}

// seen is given the result of every expression. It notes the read of an object
// from outside the call, and adds to an unknown what its cell has absorbed.
func (m *Machine) seen(v value.Value) value.Value {
	if o := v.Object(); o != nil {
		if o.Born < m.callStart && o.Shape != value.ModuleShape && (o.Shape != value.FunctionShape || len(o.Slots) > 0) {
			m.NoteRead(o)
		}
	} else if cell := v.Cell(); cell != nil && cell != value.Library {
		if cell.Born < m.callStart {
			if m.reads.add(placeOfCell(cell)); cell.Holds != nil {
				m.labelledReads++
			}
		}
		return v.With(cell.Absorbed)
	}
	return v
}

// NoteRead makes the running calls depend on what an object holds.
func (m *Machine) NoteRead(o *value.Object) {
	if o.Watch < firstFreePlace {
		o.Watch = max(uint8(o.Serial), firstFreePlace)
	}
	if m.reads.add(o.Watch); o.Holds.Traced() != 0 {
		m.labelledReads++
	}
}

// NoteWorldRead makes the running calls depend on the files that the package has written.
func (m *Machine) NoteWorldRead() { m.reads.add(worldPlace) }

// NoteWorldChange is the write to NoteWorldRead's read.
func (m *Machine) NoteWorldChange() { m.stamp(worldPlace, 0, true) }

// stamp notes a write to a place in something that was born at that time.
func (m *Machine) stamp(place uint8, born uint32, weighty bool) {
	if m.changed[place] = m.clock; weighty {
		m.changedMuch[place] = m.clock
	}
	if weighty && born < m.runStart {
		m.changedForGood[place] = m.clock
	}
}

// isWeighty reports whether v could lead to an effect, or change what one means.
func isWeighty(v value.Value) bool {
	return v.Kind == value.ObjectKind || v.Carried().Traced() != 0 || v.IsText() && IsNotable(v)
}

// matters is isWeighty for the stage at hand. Once each function is tried by
// itself, how plain objects and harmless functions are wired together adds nothing.
func (m *Machine) matters(v value.Value) bool {
	o := v.Object()
	if !m.exploring() {
		return isWeighty(v)
	}
	return m.labelsThatMatter(v.Carried()) != 0 || o != nil && leadsToEffects(o) || m.isNotable(v)
}

// leadsToEffects reports whether o is an API, a handle, or code that has effects or has not run yet.
func leadsToEffects(o *value.Object) bool {
	switch o.Shape {
	case value.APIShape, value.HandleShape:
		return o.API.LeadsToEffects()
	case value.FunctionShape:
		s := ClosureOf(o).summary
		return s.acts || s.runs == 0
	case value.BoundShape, value.ChoiceShape:
		return slices.ContainsFunc(o.Items, func(v value.Value) bool { return v.Object() != nil && leadsToEffects(v.Object()) })
	}
	return false
}

// noteWrite is told of each store in a table, before it is made. The name is empty for an item.
func (m *Machine) noteWrite(t *value.Table, name string, v value.Value) {
	if t.Watch != 0 || t.Born < m.callStart {
		m.noteChange(t, name, value.Unknown, v)
	}
}

// noteChange is noteWrite for a store that replaces a known value.
func (m *Machine) noteChange(t *value.Table, name string, old, v value.Value) {
	weighty := m.mattersWhenStored(v)
	if weighty {
		m.oldestWritten = min(m.oldestWritten, t.Born)
		if m.exploring() { // only news counts
			weighty = m.labelsThatMatter(v.Carried())&^m.labelsThatMatter(old.Carried()) != 0 || v.IsSpecific() && (!old.IsSpecific() || v.IsKnownText()) && name != "" && v.Carried().Traced() == 0
		}
	}
	if weighty && t.Watch != 0 && (v.Carried().Firm()&personal != 0 || v.IsText()) {
		m.noteStoredSecret(v.Carried())
		m.changedToSecret[placeOfName(name)], m.changedToSecret[t.Watch] = m.clock, m.clock
	}
	if t.Watch != 0 {
		m.stamp(placeOfName(name), t.Born, weighty)
	}
	if t.Watch >= firstFreePlace {
		m.stamp(t.Watch, t.Born, weighty)
	}
}

// noteLabelled stamps the objects around one that has gained labels, as a call may have used them whole.
func (m *Machine) noteLabelled(o *value.Object, weighty bool) {
	for depth := 0; o != nil && depth < value.MaxWrappers; depth++ {
		if o.Watch >= firstFreePlace {
			m.stamp(o.Watch, o.Born, weighty)
		}
		o = o.Owner()
	}
}

// noteItem is noteWrite for a value that is added to what a container holds.
func (m *Machine) noteItem(o *value.Object, v value.Value) {
	if o.Watch != 0 || o.Born < m.callStart {
		m.noteChange(&o.Table, "", value.Value{Taint: o.Holds}, v)
	}
}

func placeOfCell(cell *value.Cell) uint8 { return max(uint8(cell.Serial), firstFreePlace) }

// labelsThatMatter returns those that are worth running a function for. While exploring, guesses are not.
func (m *Machine) labelsThatMatter(taint *effect.Taint) catalog.Labels {
	if m.exploring() {
		return taint.Firm() & catalog.Traced
	}
	return taint.Traced()
}

// mattersWhenStored is matters for a value that is put away. While exploring, only labels, addresses and APIs do.
func (m *Machine) mattersWhenStored(v value.Value) bool {
	if o := v.Object(); m.exploring() && m.labelsThatMatter(v.Carried()) == 0 {
		return o != nil && o.API != nil && o.Shape != value.ClassShape && o.API.LeadsToEffects() || strings.Contains(v.Text()[:min(len(v.Text()), 16)], "://")
	}
	return isWeighty(v)
}
