package interp

import "github.com/customs/customs/internal/engine/slab"

// A heap holds the first few tens of megabytes of a package's objects, all of
// which die when its analysis ends. Nothing in a Result may point into it.
type heap struct {
	objects   slab.Slab[object]
	functions slab.Slab[function]
	scopes    slab.Slab[scope]
	slots     slab.Slab[slot]
	values    slab.Slab[value]
}

var (
	objectPool   = slab.Pool[object]{Size: 32, MaxBlocks: 4096}
	functionPool = slab.Pool[function]{Size: 16, MaxBlocks: 4096}
	scopePool    = slab.Pool[scope]{Size: 32, MaxBlocks: 2048}
	slotPool     = slab.Pool[slot]{Size: 256, MaxBlocks: 2048}
	valuePool    = slab.Pool[value]{Size: 256, MaxBlocks: 2048}
)

func (h *heap) release() {
	h.objects.Release(&objectPool)
	h.functions.Release(&functionPool)
	h.scopes.Release(&scopePool)
	h.slots.Release(&slotPool)
	h.values.Release(&valuePool)
}

// roomForValues returns an empty slice that can take count values.
func (m *machine) roomForValues(count int) []value { return m.heap.values.Take(&valuePool, count)[:0] }
