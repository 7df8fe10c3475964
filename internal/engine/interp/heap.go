package interp

import (
	"github.com/customs/customs/internal/engine/slab"
	"github.com/customs/customs/internal/engine/value"
)

// A heap holds the first few tens of megabytes of a package's objects, all of
// which die when its analysis ends. Nothing in a Result may point into it.
type heap struct {
	objects   slab.Slab[value.Object]
	functions slab.Slab[function]
	scopes    slab.Slab[scope]
	slots     slab.Slab[value.Slot]
	cells     slab.Slab[value.Cell]
	values    slab.Slab[value.Value]
}

var (
	objectPool   = slab.Pool[value.Object]{Size: 32, MaxBlocks: 4096}
	functionPool = slab.Pool[function]{Size: 16, MaxBlocks: 4096}
	scopePool    = slab.Pool[scope]{Size: 32, MaxBlocks: 2048}
	slotPool     = slab.Pool[value.Slot]{Size: 256, MaxBlocks: 2048}
	cellPool     = slab.Pool[value.Cell]{Size: 256, MaxBlocks: 1024}
	valuePool    = slab.Pool[value.Value]{Size: 256, MaxBlocks: 2048}
)

func (h *heap) release() {
	h.objects.Release(&objectPool)
	h.functions.Release(&functionPool)
	h.scopes.Release(&scopePool)
	h.slots.Release(&slotPool)
	h.cells.Release(&cellPool)
	h.values.Release(&valuePool)
}

// roomForValues returns an empty slice that can take count values.
func (m *Machine) roomForValues(count int) []value.Value {
	return m.heap.values.Take(&valuePool, count)[:0]
}

// AddSlot appends a name that the table does not have.
func (m *Machine) AddSlot(t *value.Table, name string, v value.Value) {
	if len(t.Slots) == cap(t.Slots) {
		t.Slots = append(m.heap.slots.Take(&slotPool, max(2*len(t.Slots), 3))[:0], t.Slots...)
	}
	m.noteWrite(t, name, v)
	t.Append(name, v)
}
