package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/value"
)

// NewObject returns an empty object.
func (m *Machine) NewObject(s value.Shape) *value.Object {
	m.serials++
	o := m.heap.objects.New(&objectPool)
	o.Shape, o.Serial, o.Born = s, m.serials, m.clock
	return o
}

// NewList takes ownership of items.
func (m *Machine) NewList(items []value.Value) *value.Object {
	list := m.NewObject(value.ListShape)
	list.Items = items
	for _, item := range items {
		list.Hold(item)
	}
	return list
}

// ListOf returns a list of a copy of items.
func (m *Machine) ListOf(items ...value.Value) value.Value {
	return m.NewList(append(m.roomForValues(len(items)), items...)).Value()
}

// OpenList returns a list of any number of values like item.
func (m *Machine) OpenList(item value.Value) value.Value {
	list := m.NewObject(value.ListShape)
	m.StoreUnknown(list, item)
	return list.Value()
}

// StringList returns a list of texts, which may hold placeholders.
func (m *Machine) StringList(texts []string) value.Value {
	items := make([]value.Value, len(texts))
	for i, text := range texts {
		items[i] = m.Retext(text)
	}
	m.Spend(len(items))
	return m.NewList(items).Value()
}

// SetField stores v under a known name.
func (m *Machine) SetField(o *value.Object, name string, v value.Value) {
	o.Hold(v)
	if i := o.Find(name); i >= 0 {
		m.write(&o.Table, i, v)
	} else {
		m.AddSlot(&o.Table, name, v)
	}
}

// StoreUnknown stores v under a key or at a position that is not known.
func (m *Machine) StoreUnknown(o *value.Object, v value.Value) {
	m.noteItem(o, v)
	o.Hold(v)
	if o.HasRest {
		v = m.Join(o.Rest, v)
	}
	o.Rest, o.HasRest, o.Open = v, true, true
}

// MayChange prepares a change to a list's items, and reports whether to make
// it. Lists have no trail: a change in a dead branch is dropped, and one in a
// doubtful branch leaves the length unknown.
func (m *Machine) MayChange(list *value.Object) bool {
	if list.Born < m.DeadSince {
		return false
	}
	m.noteWrite(&list.Table, "", value.Unknown)
	list.Open = list.Open || list.Born < m.Branch
	return true
}

// MaxItems bounds a list, and maxDoubtfulItems one that grows in doubtful branches.
const (
	MaxItems         = 1 << 21
	MaxDoubtfulItems = 48
)

// Push adds v to the end of a list, or to its unknown items if it is long.
func (m *Machine) Push(list *value.Object, v value.Value) {
	switch {
	case !m.MayChange(list):
	case len(list.Items) >= MaxDoubtfulItems && list.Open && !v.IsCharacter(), len(list.Items) >= MaxItems, !m.Allocate(ValueBytes):
		m.StoreUnknown(list, v)
	default:
		m.noteItem(list, v)
		list.Hold(v)
		if len(list.Items) == cap(list.Items) {
			list.Items = append(m.roomForValues(max(2*len(list.Items), 4)), list.Items...)
		}
		list.Items = append(list.Items, v)
	}
}

// DeepTaint returns the taint of what v holds now, and of what its objects give
// when they are turned to text. It is exact where Holds also remembers what was
// overwritten, and too slow for anything but sinks.
func (m *Machine) DeepTaint(v value.Value) *effect.Taint {
	if v.Object() == nil {
		return v.Carried()
	}
	m.Visit++
	var active []*value.Object
	taint := m.gatherTaint(v, 0, &active)
	for _, o := range active {
		taint = taint.Union(m.reveal(o))
	}
	return taint
}

// reveal runs the code by which an object presents itself.
func (m *Machine) reveal(o *value.Object) (taint *effect.Taint) {
	const maxRevealing = 3
	if m.revealing < maxRevealing && !m.Spent() {
		m.revealing++
		m.Maybe(func() { taint = m.Unit.Dialect.Objects.Reveal(m, o) })
		m.revealing--
	}
	return taint
}

// gatherTaint also lists the objects that have code of their own.
func (m *Machine) gatherTaint(v value.Value, depth int, active *[]*value.Object) *effect.Taint {
	const maxDepth, maxActive, smallObject = 8, 8, 16
	o := v.Object()
	if o == nil {
		return v.Carried()
	}
	if o.Visit == m.Visit || !o.IsData() && o.Shape != value.InstanceShape {
		return v.Taint
	}
	o.Visit = m.Visit
	isActive := o.Shape == value.InstanceShape
	size := len(o.Slots) + len(o.Items)
	if depth == maxDepth || o.Shape == value.HandleShape || o.Shape == value.EnvironmentShape || o.Shape == value.PromiseShape ||
		o.Holds == nil && (size > smallObject || depth > 2) {
		return v.Carried()
	}
	m.Spend(size / 8)
	taint := o.Rest.Carried()
	if o.Cell != nil {
		taint = taint.Union(o.Cell.Absorbed)
	}
	for i := range o.Slots {
		field := o.Slots[i].Value
		isActive = isActive || field.As(value.FunctionShape) != nil || field.As(value.AccessorShape) != nil
		taint = taint.Union(m.gatherTaint(field, depth+1, active))
	}
	for _, item := range o.Items {
		taint = taint.Union(m.gatherTaint(item, depth+1, active))
	}
	if o.Shape == value.InstanceShape && depth > 2 {
		taint = taint.Weakened(catalog.Traced)
	} else if isActive && len(*active) < maxActive {
		*active = append(*active, o)
	}
	return v.Taint.Union(taint)
}

// NoteStored tells whoever watches that v is put in a container or a text.
func (m *Machine) NoteStored(v value.Value) {
	if m.OnStore != nil {
		m.OnStore(v)
	}
}
