package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
)

// A shape says what kind of thing an object is.
type shape uint8

const (
	// recordShape is a dictionary or a plain object.
	recordShape shape = iota
	instanceShape
	moduleShape
	listShape
	// bufferShape is a list of bytes that can change.
	bufferShape
	functionShape
	// boundShape is a function with a receiver: items are the function, the
	// receiver and any leading arguments.
	boundShape
	// classShape keeps its bases in items.
	classShape
	// superShape looks past the class in its items, on behalf of the receiver after it.
	superShape
	// accessorShape is a property: items are its getter and setter.
	accessorShape
	// apiShape is an API of the catalog, and handleShape a value of one of its types.
	apiShape
	handleShape
	// environmentShape is the environment, or a copy of it.
	environmentShape
	// choiceShape is one of its items, it is not known which.
	choiceShape
	// promiseShape keeps its result, once there is one, in rest.
	promiseShape
)

// An object is anything with an identity, known by where it was made.
type object struct {
	shape shape
	// open says that there may be fields or items besides those known.
	open bool
	// counted says that a list is a range of numbers, and cycles that it repeats for ever.
	counted, cycles bool
	// visit marks the object during a walk of the heap.
	visit uint32
	// serial orders objects by their making, and is the same in every scan.
	serial uint32
	table
	items []value
	// rest is what was stored under keys that are not known, if hasRest. In a
	// handle it is the address or path that the handle stands for.
	rest    value
	hasRest bool
	// holds is the taint of all that was ever stored here. It spares calls a
	// walk of their arguments, and is kept current through owner, the object
	// in which this one was last stored.
	holds *Taint
	owner *object
	// parent is an instance's class or prototype.
	parent  *object
	closure *closure
	api     *catalog.API
	module  *module
}

func (m *machine) newObject(s shape) *object {
	m.serials++
	o := m.heap.objects.New(&objectPool)
	o.shape, o.serial, o.born = s, m.serials, m.clock
	return o
}

// newList takes ownership of items.
func (m *machine) newList(items []value) *object {
	list := m.newObject(listShape)
	list.items = items
	for _, item := range items {
		list.hold(item)
	}
	return list
}

func (m *machine) listOf(items ...value) value {
	return m.newList(append(m.roomForValues(len(items)), items...)).value()
}

// openList returns a list of any number of values like item.
func (m *machine) openList(item value) value {
	list := m.newObject(listShape)
	m.storeUnknown(list, item)
	return list.value()
}

func (m *machine) stringList(texts []string) value {
	items := make([]value, len(texts))
	for i, text := range texts {
		items[i] = m.retext(text)
	}
	m.spend(len(items))
	return m.newList(items).value()
}

func (o *object) isSequence() bool {
	return o != nil && (o.shape == listShape || o.shape == bufferShape)
}

func (o *object) isCallable() bool {
	return o != nil && (o.shape == functionShape || o.shape == boundShape || o.shape == classShape || o.shape == apiShape)
}

// isData tells containers, whose content a callee may well use all of, from
// objects with behaviour, of which it uses a part.
func (o *object) isData() bool {
	return o.shape == recordShape || o.isSequence() || o.shape >= handleShape
}

const maxOwnerDepth = 5

// hold notes that v is now part of o.
func (o *object) hold(v value) {
	if child := v.object(); child != nil {
		if !child.isData() {
			return
		}
		child.owner = o
	}
	taint := v.carried()
	if taint.Labels()&^catalog.Uncertain == 0 {
		return
	}
	taint = taint.without(catalog.Uncertain)
	for depth := 0; o != nil && depth < maxOwnerDepth && o.shape != moduleShape; depth++ {
		if !o.isData() {
			taint = taint.weakened(catalog.Traced)
		}
		o.holds = o.holds.union(taint)
		o = o.owner
	}
}

// setField stores v under a known name.
func (m *machine) setField(o *object, name string, v value) {
	o.hold(v)
	if i := o.find(name); i >= 0 {
		m.write(&o.table, i, v)
	} else {
		m.add(&o.table, name, v)
	}
}

// storeUnknown stores v under a key or at a position that is not known.
func (m *machine) storeUnknown(o *object, v value) {
	o.hold(v)
	if o.hasRest {
		v = m.join(o.rest, v)
	}
	o.rest, o.hasRest, o.open = v, true, true
}

// mayChange prepares a change to a list's items, and reports whether to make
// it. Lists have no trail: a change in a dead branch is dropped, and one in a
// doubtful branch leaves the length unknown.
func (m *machine) mayChange(list *object) bool {
	if list.born < m.deadSince {
		return false
	}
	list.open = list.open || list.born < m.branch
	return true
}

// maxItems bounds a list, and maxDoubtfulItems one that grows in doubtful branches.
const (
	maxItems         = 1 << 21
	maxDoubtfulItems = 48
)

func (m *machine) push(list *object, v value) {
	switch {
	case !m.mayChange(list):
	case len(list.items) >= maxDoubtfulItems && list.open && !v.isCharacter(), len(list.items) >= maxItems, !m.allocate(valueBytes):
		m.storeUnknown(list, v)
	default:
		list.hold(v)
		if len(list.items) == cap(list.items) {
			list.items = append(m.roomForValues(max(2*len(list.items), 4)), list.items...)
		}
		list.items = append(list.items, v)
	}
}

// deepTaint returns the taint of what v holds now. It is exact where holds
// also remembers what was overwritten, and too slow for anything but sinks.
func (m *machine) deepTaint(v value) *Taint {
	if v.object() == nil {
		return v.taint
	}
	m.visit++
	return m.gatherTaint(v, 0)
}

func (m *machine) gatherTaint(v value, depth int) *Taint {
	const maxDepth = 8
	o := v.object()
	if o == nil || o.visit == m.visit || !o.isData() && o.shape != instanceShape {
		return v.taint
	}
	o.visit = m.visit
	if depth == maxDepth || o.shape == handleShape || o.shape == environmentShape || o.holds == nil {
		return v.carried()
	}
	taint := o.rest.carried()
	for i := range o.slots {
		taint = taint.union(m.gatherTaint(o.slots[i].value, depth+1))
	}
	for _, item := range o.items {
		taint = taint.union(m.gatherTaint(item, depth+1))
	}
	if o.shape == instanceShape && depth > 1 {
		taint = taint.weakened(catalog.Traced)
	}
	return v.taint.union(taint)
}
