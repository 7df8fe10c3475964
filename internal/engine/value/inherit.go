package value

import (
	"github.com/customs/customs/internal/engine/catalog"
)

// Inherited looks in an object's class, prototypes or bases.
func Inherited(o *Object, name string) (Value, bool) {
	return inheritedWithin(o, name, new(int))
}

func inheritedWithin(o *Object, name string, visited *int) (Value, bool) {
	const maxVisited = 64 // prototypes can form a ring
	look := func(parent *Object) (Value, bool) {
		if *visited++; parent == nil || *visited > maxVisited {
			return Unknown, false
		}
		if found, ok := parent.Get(name); ok {
			return found, true
		}
		return inheritedWithin(parent, name, visited)
	}
	if o == nil {
		return Unknown, false
	}
	if o.Shape == ClassShape {
		for _, base := range o.Items {
			if found, ok := look(base.Object()); ok {
				return found, true
			}
		}
	}
	return look(o.Parent)
}

// TypeOf returns the catalog type of a handle, or the one that a class extends.
func TypeOf(o *Object) *catalog.API {
	switch o.Shape {
	case HandleShape:
		return o.API
	case InstanceShape:
		if o.Parent != nil {
			return o.Parent.API
		}
	case SuperShape:
		return o.Items[0].Object().API
	}
	return nil
}

// HasUnknownBase reports whether o is an instance of a class that extends one whose code is not known.
func (o *Object) HasUnknownBase() bool {
	return o.Shape == InstanceShape && o.Parent != nil && o.Parent.Shape == ClassShape && o.Parent.Open
}
