package value

import (
	"unsafe"

	"github.com/customs/customs/internal/engine/effect"
)

// A Cell is the hidden state of something that unknown code made, such as a
// queue, a stream or a logger. Every copy of the value, and all that is read
// from it, shares the cell, so what goes in at one place comes out at another.
type Cell struct {
	// Absorbed is the taint of what its methods were given, and Holds also that of its fields.
	Absorbed, Holds *effect.Taint
	// State is made on demand. Its slots are the fields, and its items listen for new labels.
	State *Object
	owner *Object
	// Serial and Born are as in Object.
	Serial, Born uint32
}

// Library is the cell of unknown modules. It keeps nothing: one call of a
// library seldom has to do with the next.
var Library = &Cell{}

// Cell returns the cell of an unknown or an object, or nil.
func (v Value) Cell() *Cell {
	switch v.Kind {
	case unknownKind:
		return (*Cell)(v.ref)
	case ObjectKind:
		return (*Object)(v.ref).Cell
	}
	return nil
}

// In gives an unknown a cell, which may be nil.
func (v Value) In(cell *Cell) Value {
	if v.Kind == unknownKind {
		v.ref = unsafe.Pointer(cell)
	}
	return v
}

// Hold notes that the cell now has that taint, as do the objects around it.
func (c *Cell) Hold(taint *effect.Taint) {
	c.Holds = c.Holds.Union(taint)
	c.owner.Hold(Value{Taint: taint})
}
