package pyc

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"
	"strconv"
)

const (
	maxMarshalDepth = 2000 // CPython's own limit
	maxObjects      = 1 << 22
	referenceFlag   = 0x80
)

type objectKind uint8

const (
	scalarObject objectKind = iota // text is its spelling in Python
	stringObject
	bytesObject
	tupleObject
	listObject // or set
	dictObject // items alternate between key and value
	sliceObject
	codeObject
)

type object struct {
	kind  objectKind
	text  string
	items []*object
	code  *code
}

var (
	none       = &object{text: "None"}
	endOfDict  = &object{text: "None"}
	singletons = map[byte]*object{
		'0': endOfDict, 'N': none, 'F': {text: "False"}, 'T': {text: "True"},
		'S': {text: "StopIteration"}, '.': {text: "..."},
	}
)

// A code is a code object: one module, class body or function.
type code struct {
	name                    string
	positional, keywordOnly int
	flags                   int
	instructions            string
	constants               []*object
	names, locals           []string
	// cells is what the DEREF instructions index. From firstFree on, they
	// belong to an enclosing function.
	cells     []string
	firstFree int
}

// Flags of a code.
const (
	isFunction      = 1 << 0
	hasRest         = 1 << 2
	hasRestKeywords = 1 << 3
)

// An unmarshaller reads zeros once it has failed, so only loops check for that.
type unmarshaller struct {
	data       string
	version    version
	references []*object
	codes      []*code
	objects    int
	failed     bool
}

// unmarshal reads a code object as version lays it out, and lists all code
// objects in it, the outermost last. It returns nil if data is anything else.
func unmarshal(data string, v version) []*code {
	u := unmarshaller{data: data, version: v}
	if top := u.object(0); u.failed || top.kind != codeObject {
		return nil
	}
	return u.codes
}

func (u *unmarshaller) take(length int) string {
	if u.failed || length < 0 || length > len(u.data) {
		u.failed = true
		return ""
	}
	taken := u.data[:length]
	u.data = u.data[length:]
	return taken
}

func (u *unmarshaller) fixed(length int) uint64 {
	var buffer [8]byte
	copy(buffer[:], u.take(length))
	return binary.LittleEndian.Uint64(buffer[:])
}

func (u *unmarshaller) uint8() int { return int(u.fixed(1)) }
func (u *unmarshaller) int32() int { return int(int32(u.fixed(4))) }

func (u *unmarshaller) object(depth int) *object {
	tag := byte(u.uint8())
	if u.objects++; u.failed || depth > maxMarshalDepth || u.objects > maxObjects {
		u.failed = true
		return none
	}
	kind := tag &^ referenceFlag
	if singleton, ok := singletons[kind]; ok {
		return singleton
	}
	if kind == 'r' || kind == 'R' {
		if i := u.int32(); i >= 0 && i < len(u.references) {
			return u.references[i]
		}
		u.failed = true
		return none
	}
	// Python 2 refers back to interned strings only. The slot holds None until
	// its object is complete, so there can be no cycle.
	slot := len(u.references)
	isShared := tag&referenceFlag != 0 || kind == 't' && u.version == python27
	if isShared {
		u.references = append(u.references, none)
	}
	o := u.content(kind, depth+1)
	if isShared {
		u.references[slot] = &o
	}
	return &o
}

func (u *unmarshaller) content(kind byte, depth int) object {
	switch kind {
	case 'i':
		return object{text: strconv.Itoa(u.int32())}
	case 'I':
		return object{text: strconv.FormatInt(int64(u.fixed(8)), 10)}
	case 'l':
		return object{text: u.long()}
	case 'g', 'f':
		return object{text: u.float(kind == 'g')}
	case 'y', 'x':
		return object{text: "complex(" + u.float(kind == 'y') + ", " + u.float(kind == 'y') + ")"}
	case 's':
		return object{kind: bytesObject, text: u.take(u.int32())}
	case 'u', 't', 'a', 'A':
		return object{kind: stringObject, text: u.take(u.int32())}
	case 'z', 'Z':
		return object{kind: stringObject, text: u.take(u.uint8())}
	case ')':
		return object{kind: tupleObject, items: u.items(u.uint8(), depth)}
	case '(':
		return object{kind: tupleObject, items: u.items(u.int32(), depth)}
	case '[', '<', '>':
		return object{kind: listObject, items: u.items(u.int32(), depth)}
	case ':':
		return object{kind: sliceObject, items: u.items(3, depth)}
	case '{':
		dict := object{kind: dictObject}
		for key := u.object(depth); key != endOfDict && !u.failed; key = u.object(depth) {
			dict.items = append(dict.items, key, u.object(depth))
		}
		return dict
	case 'c':
		return object{kind: codeObject, code: u.code(depth)}
	default:
		u.failed = true
		return *none
	}
}

func (u *unmarshaller) items(count, depth int) (items []*object) {
	for ; count > 0 && !u.failed; count-- {
		items = append(items, u.object(depth))
	}
	return items
}

func (u *unmarshaller) float(isBinary bool) string {
	var value float64
	if isBinary {
		value = math.Float64frombits(u.fixed(8))
	} else {
		value, _ = strconv.ParseFloat(u.take(u.uint8()), 64) // a bad one reads as zero
	}
	text := strconv.FormatFloat(value, 'g', -1, 64)
	if math.IsInf(value, 0) || math.IsNaN(value) {
		return "float('" + text + "')"
	}
	return text
}

// long reads an integer of 15-bit digits, the least significant first.
func (u *unmarshaller) long() string {
	count, sign := u.int32(), ""
	if count < 0 {
		count, sign = -count, "-"
	}
	var packed []byte
	bits, held := 0, 0
	for digits := u.take(2 * count); digits != ""; digits = digits[2:] {
		bits |= (int(digits[0]) | int(digits[1]&0x7f)<<8) << held
		for held += 15; held >= 8; held -= 8 {
			packed, bits = append(packed, byte(bits)), bits>>8
		}
	}
	packed = append(packed, byte(bits))
	slices.Reverse(packed)
	return sign + "0x" + new(big.Int).SetBytes(packed).Text(16)
}

func (u *unmarshaller) expect(kind objectKind, depth int) *object {
	o := u.object(depth)
	u.failed = u.failed || o.kind != kind
	return o
}

func (u *unmarshaller) names(depth int) (names []string) {
	items := u.expect(tupleObject, depth).items
	// One tuple can be shared by many code objects, and costs each of them.
	if u.objects += len(items); u.objects > maxObjects {
		u.failed = true
		return nil
	}
	for _, item := range items {
		names = append(names, item.text)
	}
	return names
}

func (u *unmarshaller) code(depth int) *code {
	c := &code{positional: u.int32()}
	if u.version >= python38 {
		u.int32() // how many of those are positional only
	}
	if u.version > python27 {
		c.keywordOnly = u.int32()
	}
	if u.version < python311 {
		u.int32() // number of locals
	}
	u.int32() // stack size
	c.flags = u.int32()
	c.instructions = u.expect(bytesObject, depth).text
	c.constants = u.expect(tupleObject, depth).items
	c.names, c.locals = u.names(depth), u.names(depth)
	if u.version < python311 {
		free, own := u.names(depth), u.names(depth)
		c.cells, c.firstFree = append(own, free...), len(own)
	} else {
		const isFree = 0x80
		kinds := u.expect(bytesObject, depth).text
		c.cells, c.firstFree = c.locals, min(len(kinds), len(c.locals))
		for c.firstFree > 0 && kinds[c.firstFree-1]&isFree != 0 {
			c.firstFree--
		}
	}
	u.object(depth) // file name
	c.name = u.object(depth).text
	if u.version >= python311 {
		u.object(depth) // qualified name
	}
	u.int32()       // first line
	u.object(depth) // line table
	if u.version >= python311 {
		u.object(depth) // exception table
	}
	u.codes = append(u.codes, c)
	return c
}
