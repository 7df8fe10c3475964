// Package value is what the interpreter knows of run-time values: constants,
// text with holes, objects and unknowns, each with its labels.
package value

import (
	"math"
	"unsafe"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
)

// IsSpecific reports whether v names a text or an object, and so can lead to an effect.
func (v Value) IsSpecific() bool { return v.Kind == ObjectKind || v.IsText() && v.Text() != "" }

// OrUnknown takes a missing argument for an unknown one.
func (v Value) OrUnknown() Value {
	if v.Kind == UndefinedKind {
		return Unknown
	}
	return v
}

// A Kind says how much is known of a value, and of what type it is.
type Kind uint8

// The kinds.
const (
	unknownKind Kind = iota
	NullKind
	UndefinedKind
	BoolKind
	NumberKind
	StringKind
	BytesKind
	// PartialKind is a string with holes; see hole.go.
	PartialKind
	ObjectKind
)

// A Value is what the interpreter knows of a run-time value. The zero value is
// unknown. It is packed into four words because the compiler keeps no larger
// struct in registers; only this file knows the packing.
type Value struct {
	Kind Kind
	// Bits holds a number, a string's length or an unknown's identity.
	Bits uint64
	// ref points at a string's bytes, an object or an unknown's cell.
	ref   unsafe.Pointer
	Taint *effect.Taint
}

// The values that hold nothing.
var (
	Unknown   = Value{}
	Null      = Value{Kind: NullKind}
	Undefined = Value{Kind: UndefinedKind}
)

// Bool returns a constant.
func Bool(b bool) Value {
	if b {
		return Value{Kind: BoolKind, Bits: math.Float64bits(1)}
	}
	return Value{Kind: BoolKind}
}

// Number returns a constant.
func Number(n float64) Value { return Value{Kind: NumberKind, Bits: math.Float64bits(n)} }

// Int returns a constant.
func Int(n int) Value { return Number(float64(n)) }

// String returns a constant.
func String(s string) Value { return Text(StringKind, s) }

// Bytes returns a constant.
func Bytes(s string) Value { return Text(BytesKind, s) }

// Text returns a string, bytes or a string with holes.
func Text(k Kind, s string) Value {
	return Value{Kind: k, Bits: uint64(len(s)), ref: unsafe.Pointer(unsafe.StringData(s))}
}

// Value returns a reference to o.
func (o *Object) Value() Value { return Value{Kind: ObjectKind, ref: unsafe.Pointer(o)} }

// Identified returns an unknown that equals every other with that identity.
func Identified(identity uint64) Value { return Value{Bits: identity} }

// Identity is 0 for a value that is known, or that nothing else is known to equal.
func (v Value) Identity() uint64 {
	if v.Kind != unknownKind {
		return 0
	}
	return v.Bits
}

// IsUnknown reports whether nothing but labels is known of v.
func (v Value) IsUnknown() bool { return v.Kind == unknownKind }

// IsNullish reports whether v is null or undefined.
func (v Value) IsNullish() bool { return v.Kind == NullKind || v.Kind == UndefinedKind }

// IsNumeric reports whether v is a known number or boolean.
func (v Value) IsNumeric() bool { return v.Kind == NumberKind || v.Kind == BoolKind }

// IsText includes strings with holes, which IsKnownText does not.
func (v Value) IsText() bool { return v.Kind >= StringKind && v.Kind <= PartialKind }

// IsKnownText reports whether v is a string or bytes without holes.
func (v Value) IsKnownText() bool { return v.Kind == StringKind || v.Kind == BytesKind }

// IsConstant reports whether v is known exactly, and is no object.
func (v Value) IsConstant() bool { return v.Kind > unknownKind && v.Kind < PartialKind }

// Text is empty for a value that is not text.
func (v Value) Text() string {
	if !v.IsText() {
		return ""
	}
	return unsafe.String((*byte)(v.ref), int(v.Bits))
}

// Number is only meaningful if IsNumeric.
func (v Value) Number() float64 { return math.Float64frombits(v.Bits) }

// Int returns a whole number that is safe to use as an index or count.
func (v Value) Int() (int, bool) {
	n := v.Number()
	if !v.IsNumeric() || !(math.Abs(n) <= MaxExactInteger) {
		return 0, false
	}
	return int(n), true
}

// MaxExactInteger is the largest whole number below which none is skipped.
const MaxExactInteger = 1 << 53

// Object is nil for a value that is not one.
func (v Value) Object() *Object {
	if v.Kind != ObjectKind {
		return nil
	}
	return (*Object)(v.ref)
}

// As returns the object if it is of that kind, else nil.
func (v Value) As(k Shape) *Object {
	if o := v.Object(); o != nil && o.Shape == k {
		return o
	}
	return nil
}

// Same reports whether two values are alike but for their taint.
func (v Value) Same(other Value) bool {
	if v.Kind != other.Kind || v.Bits != other.Bits {
		return false
	}
	return v.ref == other.ref || v.IsText() && v.Text() == other.Text()
}

// With adds taint.
func (v Value) With(taint *effect.Taint) Value {
	if taint != nil && taint != v.Taint {
		v.Taint = v.Taint.Union(taint)
	}
	return v
}

// Bare drops the taint.
func (v Value) Bare() Value {
	v.Taint = nil
	return v
}

// Has reports whether v itself has any of the labels.
func (v Value) Has(labels catalog.Labels) bool { return v.Taint.Labels()&labels != 0 }

// Carried returns the taint of the value and of all that was stored in it.
func (v Value) Carried() *effect.Taint {
	if o := v.Object(); o != nil && o.Holds != nil {
		return v.Taint.Union(o.Holds)
	}
	if v.Kind == unknownKind && v.ref != nil {
		return v.Taint.Union((*Cell)(v.ref).Holds)
	}
	return v.Taint
}

// Derived returns an unknown that is made from v.
func (v Value) Derived() Value { return Value{Taint: v.Carried()} }

// SameBytes reports whether two texts are one and the same piece of memory.
func (v Value) SameBytes(other Value) bool { return v.Bits == other.Bits && v.ref == other.ref }

// IsCharacter reports whether v is the kind of piece that decoders work on.
func (v Value) IsCharacter() bool { return v.Kind == NumberKind || v.IsKnownText() && v.Bits <= 4 }

// IsRowOfCharacters reports whether v is such pieces side by side, as zip and enumerate give.
func (v Value) IsRowOfCharacters() bool {
	row := v.As(ListShape)
	return row != nil && len(row.Items) == 2 && row.Items[0].IsCharacter() && row.Items[1].IsCharacter()
}
