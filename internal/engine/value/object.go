package value

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
)

// Awaited returns what a promise resolves to.
func Awaited(v Value) Value {
	for depth := 0; v.As(PromiseShape) != nil && depth < MaxWrappers; depth++ {
		v = v.Object().Rest.With(v.Taint)
	}
	return v
}

// PathOf returns the path that a path or file object stands for.
func PathOf(v Value) Value {
	for depth := 0; v.As(HandleShape) != nil && depth < MaxWrappers; depth++ {
		v = v.Object().Rest.With(v.Taint.Only(^catalog.Traced))
	}
	return v
}

// A Shape says what kind of thing an object is.
type Shape uint8

// The shapes.
const (
	// RecordShape is a dictionary or a plain object.
	RecordShape Shape = iota
	InstanceShape
	ModuleShape
	ListShape
	// BufferShape is a list of bytes that can change.
	BufferShape
	FunctionShape
	// BoundShape is a function with a receiver: items are the function, the
	// receiver and any leading arguments.
	BoundShape
	// ClassShape keeps its bases in items.
	ClassShape
	// SuperShape looks past the class in its items, on behalf of the receiver after it.
	SuperShape
	// AccessorShape is a property: items are its getter and setter.
	AccessorShape
	// APIShape is an API of the catalog, and handleShape a value of one of its types.
	APIShape
	HandleShape
	// EnvironmentShape is the environment, or a copy of it.
	EnvironmentShape
	// ChoiceShape is one of its items, it is not known which.
	ChoiceShape
	// PromiseShape keeps its result, once there is one, in Rest, and in Items what waits for it.
	PromiseShape
	// ResumeShape is the rest of a function that waits, as its definition says.
	ResumeShape
)

// An Object is anything with an identity, known by where it was made.
type Object struct {
	Shape Shape
	// Open says that there may be fields or items besides those known.
	Open bool
	// Counted says that a list is a range of numbers, and Cycles that it repeats for ever.
	Counted, Cycles bool
	// Follows says that a promise takes its outcome from another.
	Follows bool
	// Visit marks the object during a walk of the heap.
	Visit uint32
	// Serial orders objects by their making, and is the same in every scan.
	Serial uint32
	Table
	Items []Value
	// Rest is what was stored under keys that are not known, if HasRest. In a
	// handle it is the address or path that the handle stands for.
	Rest    Value
	HasRest bool
	// Holds is the taint of all that was ever stored here. It spares calls a
	// walk of their arguments, and is kept current through owner, the object
	// in which this one was last stored.
	Holds *effect.Taint
	owner *Object
	// Parent is an instance's class or prototype.
	Parent *Object
	API    *catalog.API
	// Cell is made once unknown code keeps something in the object.
	Cell *Cell
	// Definition is the code of a function, class or module.
	Definition definition
}

// A definition is the interpreter's record of a function, class or module.
type definition interface {
	// Site returns where it is written.
	Site() effect.Site
}

// IsSequence reports whether o is a list or a buffer. It may be nil.
func (o *Object) IsSequence() bool {
	return o != nil && (o.Shape == ListShape || o.Shape == BufferShape)
}

// IsCallable reports whether o is known to be a function, class or API. It may be nil.
func (o *Object) IsCallable() bool {
	return o != nil && (o.Shape == FunctionShape || o.Shape == BoundShape || o.Shape == ClassShape || o.Shape == APIShape)
}

// IsData tells containers, whose content a callee may well use all of, from
// objects with behaviour, of which it uses a part.
func (o *Object) IsData() bool {
	return o.Shape == RecordShape || o.IsSequence() || o.Shape >= HandleShape
}

const (
	// maxOwnerDepth bounds how far up a store's labels are noted.
	maxOwnerDepth = 5
	// MaxWrappers bounds a chain of handles or promises, each standing for the next. It may be a ring.
	MaxWrappers = 5
)

// Hold notes that v is now part of o.
func (o *Object) Hold(v Value) {
	if child := v.Object(); child != nil {
		if !child.IsData() && child.Shape != InstanceShape {
			return
		}
		child.owner = o
	} else if cell := v.Cell(); cell != nil && cell != Library && o != nil {
		cell.owner = o
	}
	taint := v.Carried()
	if taint.Labels()&^catalog.Uncertain == 0 {
		return
	}
	taint = taint.Without(catalog.Uncertain)
	for depth := 0; o != nil && depth < maxOwnerDepth && o.Shape != ModuleShape; depth++ {
		if !o.IsData() {
			taint = taint.Weakened(catalog.Traced)
		}
		o.Holds = o.Holds.Union(taint)
		o = o.owner
	}
}

// Owner returns the object in which o was last stored, or nil.
func (o *Object) Owner() *Object { return o.owner }
