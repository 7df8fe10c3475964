package value

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"strconv"
	"strings"
	"unsafe"
)

// NumberKey marks a dictionary key that is a number, in languages where 1 and "1" differ.
const NumberKey = "\x00#"

// KeyValue returns the key that a name in a table stands for.
func KeyValue(name string) Value {
	if digits, ok := strings.CutPrefix(name, NumberKey); ok {
		n, _ := strconv.ParseFloat(digits, 64)
		return Number(n)
	}
	return String(name)
}

// A Table holds named values in the order of their making.
type Table struct {
	Slots []Slot
	// index is made once a search of slots would be slow. It is a hash table of
	// positions, counted from 1, and at most half full.
	index []int32
	// Sieve has a bit for each name, so that most failing searches end at once.
	Sieve uint64
	// Born is the clock at the making, by which a branch tells what it must undo.
	Born uint32
	// Watch is not 0 once a remembered call has read from the table.
	Watch uint8
}

// A Slot is one named value.
type Slot struct {
	Name  string
	Value Value
	// Logged is the branch whose trail holds the slot's former value.
	Logged uint32
}

const maxUnindexedSlots = 12

// SieveBit returns the bit that a name sets in a table's Sieve.
func SieveBit(name string) uint64 {
	if name == "" {
		return 1
	}
	return 1 << ((uint(name[0]) + uint(name[len(name)-1])*7 + uint(len(name))*13) % 64)
}

// Find returns the position of a name, or -1.
func (t *Table) Find(name string) int {
	if t.Sieve&SieveBit(name) == 0 {
		return -1
	}
	return t.Search(name)
}

// Search is Find, for a caller that has tested the sieve.
func (t *Table) Search(name string) int {
	if t.index != nil {
		return int(t.index[t.probe(name)]) - 1
	}
	for i := range t.Slots {
		if other := t.Slots[i].Name; len(other) == len(name) && (name == "" || other[len(other)-1] == name[len(name)-1] && other == name) {
			return i
		}
	}
	return -1
}

// Get returns the value of a name.
func (t *Table) Get(name string) (Value, bool) {
	if i := t.Find(name); i >= 0 {
		return t.Slots[i].Value, true
	}
	return Unknown, false
}

// probe returns the place in the index that has a name, or else is free for it.
func (t *Table) probe(name string) uint64 {
	mask := uint64(len(t.index) - 1)
	at := hashName(name) & mask
	for t.index[at] != 0 && t.Slots[t.index[at]-1].Name != name {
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

// Append adds a name that the table does not have.
func (t *Table) Append(name string, v Value) {
	t.Sieve |= SieveBit(name)
	t.Slots = append(t.Slots, Slot{Name: name, Value: v})
	if len(t.Slots) <= maxUnindexedSlots {
		return
	}
	from := len(t.Slots) - 1
	if len(t.index) < 2*len(t.Slots) {
		t.index, from = make([]int32, 4<<bits.Len(uint(len(t.Slots)))), 0
	}
	for i := from; i < len(t.Slots); i++ {
		t.index[t.probe(t.Slots[i].Name)] = int32(i + 1)
	}
}

var textSeed = maphash.MakeSeed()
