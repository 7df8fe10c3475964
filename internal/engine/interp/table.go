package interp

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"unsafe"
)

// A table holds named values in the order of their making.
type table struct {
	slots []slot
	// index is made once a search of slots would be slow. It is a hash table of
	// positions, counted from 1, and at most half full.
	index []int32
	// sieve has a bit for each name, so that most failing searches end at once.
	sieve uint64
	// born is the clock at the making, by which a branch tells what it must undo.
	born uint32
}

type slot struct {
	name  string
	value value
	// logged is the branch whose trail holds the slot's former value.
	logged uint32
}

const maxUnindexedSlots = 12

func sieveBit(name string) uint64 {
	if name == "" {
		return 1
	}
	return 1 << ((uint(name[0]) + uint(name[len(name)-1])*7 + uint(len(name))*13) % 64)
}

// find returns the position of a name, or -1.
func (t *table) find(name string) int {
	if t.sieve&sieveBit(name) == 0 {
		return -1
	}
	return t.search(name)
}

func (t *table) search(name string) int {
	if t.index != nil {
		return int(t.index[t.probe(name)]) - 1
	}
	for i := range t.slots {
		if other := t.slots[i].name; len(other) == len(name) && (name == "" || other[len(other)-1] == name[len(name)-1] && other == name) {
			return i
		}
	}
	return -1
}

func (t *table) get(name string) (value, bool) {
	if i := t.find(name); i >= 0 {
		return t.slots[i].value, true
	}
	return unknown, false
}

// probe returns the place in the index that has a name, or else is free for it.
func (t *table) probe(name string) uint64 {
	mask := uint64(len(t.index) - 1)
	at := hashName(name) & mask
	for t.index[at] != 0 && t.slots[t.index[at]-1].name != name {
		at = (at + 1) & mask
	}
	return at
}

// nameFactor differs between processes, so that no package can choose names that collide.
var nameFactor = maphash.String(textSeed, "") | 1

// hashName is several times as fast as a map's hash on the short names of code.
func hashName(name string) uint64 {
	bytes := unsafe.Slice(unsafe.StringData(name), len(name))
	var head, tail uint64
	switch size := len(name); {
	case size > 16:
		return maphash.String(textSeed, name)
	case size >= 8:
		head, tail = binary.LittleEndian.Uint64(bytes), binary.LittleEndian.Uint64(bytes[size-8:])
	case size >= 4:
		head, tail = uint64(binary.LittleEndian.Uint32(bytes)), uint64(binary.LittleEndian.Uint32(bytes[size-4:]))
	case size > 0:
		head = uint64(name[0]) | uint64(name[size/2])<<8 | uint64(name[size-1])<<16
	}
	high, low := bits.Mul64(head^nameFactor, (tail+uint64(len(name)))^0x9E3779B97F4A7C15)
	return high ^ low
}

// add appends a name that the table does not have.
func (m *machine) add(t *table, name string, v value) {
	if len(t.slots) == cap(t.slots) {
		t.slots = append(m.heap.slots.Take(&slotPool, max(2*len(t.slots), 3))[:0], t.slots...)
	}
	t.sieve |= sieveBit(name)
	t.slots = append(t.slots, slot{name: name, value: v})
	if len(t.slots) <= maxUnindexedSlots {
		return
	}
	from := len(t.slots) - 1
	if len(t.index) < 2*len(t.slots) {
		t.index, from = make([]int32, 4<<bits.Len(uint(len(t.slots)))), 0
	}
	for i := from; i < len(t.slots); i++ {
		t.index[t.probe(t.slots[i].name)] = int32(i + 1)
	}
}
