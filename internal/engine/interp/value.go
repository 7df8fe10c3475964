package interp

import (
	"math"
	"unsafe"

	"github.com/customs/customs/internal/engine/catalog"
)

type kind uint8

const (
	unknownKind kind = iota
	nullKind
	undefinedKind
	boolKind
	numberKind
	stringKind
	bytesKind
	// partialKind is a string with holes; see hole.go.
	partialKind
	objectKind
)

// A value is what the interpreter knows of a run-time value. The zero value is
// unknown. It is packed into four words because the compiler keeps no larger
// struct in registers; only this file knows the packing.
type value struct {
	kind kind
	// bits holds a number, a string's length or an unknown's identity.
	bits uint64
	// ref points at a string's bytes or at an object.
	ref   unsafe.Pointer
	taint *Taint
}

var (
	unknown   = value{}
	null      = value{kind: nullKind}
	undefined = value{kind: undefinedKind}
)

func boolean(b bool) value {
	if b {
		return value{kind: boolKind, bits: math.Float64bits(1)}
	}
	return value{kind: boolKind}
}

func number(n float64) value { return value{kind: numberKind, bits: math.Float64bits(n)} }
func integer(n int) value    { return number(float64(n)) }
func str(s string) value     { return textOf(stringKind, s) }
func bytesOf(s string) value { return textOf(bytesKind, s) }

func textOf(k kind, s string) value {
	return value{kind: k, bits: uint64(len(s)), ref: unsafe.Pointer(unsafe.StringData(s))}
}

func (o *object) value() value { return value{kind: objectKind, ref: unsafe.Pointer(o)} }

// identified returns an unknown that equals every other with that identity.
func identified(identity uint64) value { return value{bits: identity} }

// identity is 0 for a value that is known, or that nothing else is known to equal.
func (v value) identity() uint64 {
	if v.kind != unknownKind {
		return 0
	}
	return v.bits
}

func (v value) isUnknown() bool { return v.kind == unknownKind }
func (v value) isNullish() bool { return v.kind == nullKind || v.kind == undefinedKind }
func (v value) isNumeric() bool { return v.kind == numberKind || v.kind == boolKind }

// isText includes strings with holes, which isKnownText does not.
func (v value) isText() bool      { return v.kind >= stringKind && v.kind <= partialKind }
func (v value) isKnownText() bool { return v.kind == stringKind || v.kind == bytesKind }
func (v value) isConstant() bool  { return v.kind > unknownKind && v.kind < partialKind }

// text is empty for a value that is not text.
func (v value) text() string {
	if !v.isText() {
		return ""
	}
	return unsafe.String((*byte)(v.ref), int(v.bits))
}

// number is only meaningful if isNumeric.
func (v value) number() float64 { return math.Float64frombits(v.bits) }

// int returns a whole number that is safe to use as an index or count.
func (v value) int() (int, bool) {
	n := v.number()
	if !v.isNumeric() || !(math.Abs(n) <= maxExactInteger) {
		return 0, false
	}
	return int(n), true
}

const maxExactInteger = 1 << 53

// object is nil for a value that is not one.
func (v value) object() *object {
	if v.kind != objectKind {
		return nil
	}
	return (*object)(v.ref)
}

// as returns the object if it is of that kind, else nil.
func (v value) as(k shape) *object {
	if o := v.object(); o != nil && o.shape == k {
		return o
	}
	return nil
}

// same reports whether two values are alike but for their taint.
func (v value) same(other value) bool {
	if v.kind != other.kind || v.bits != other.bits {
		return false
	}
	return v.ref == other.ref || v.isText() && v.text() == other.text()
}

// with adds taint.
func (v value) with(taint *Taint) value {
	if taint != nil && taint != v.taint {
		v.taint = v.taint.union(taint)
	}
	return v
}

func (v value) bare() value {
	v.taint = nil
	return v
}

func (v value) has(labels catalog.Labels) bool { return v.taint.Labels()&labels != 0 }

// carried returns the taint of the value and of all that was stored in it.
func (v value) carried() *Taint {
	if o := v.object(); o != nil && o.holds != nil {
		return v.taint.union(o.holds)
	}
	return v.taint
}

// derived returns an unknown that is made from v.
func (v value) derived() value { return value{taint: v.carried()} }

// sameBytes reports whether two texts are one and the same piece of memory.
func (v value) sameBytes(other value) bool { return v.bits == other.bits && v.ref == other.ref }

// isCharacter reports whether v is the kind of piece that decoders work on.
func (v value) isCharacter() bool { return v.kind == numberKind || v.isKnownText() && v.bits <= 4 }

// isRowOfCharacters reports whether v is such pieces side by side, as zip and enumerate give.
func (v value) isRowOfCharacters() bool {
	row := v.as(listShape)
	return row != nil && len(row.items) == 2 && row.items[0].isCharacter() && row.items[1].isCharacter()
}
