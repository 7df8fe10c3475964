package pyc

import (
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

const (
	// References let a few bytes stand for a huge constant, so the work on a
	// listing is bounded by the size of its input.
	budgetPerByte = 64
	budgetFloor   = 1 << 16
	budgetCeiling = 1 << 28

	maxNesting = 100
	// unknown is a name that nothing binds.
	unknown         = "__unknown__"
	temporaryPrefix = "_t"
)

// A line of a listing reads before, name, after. The name is what it binds, if
// anything, and is kept apart so that it can be changed.
type line struct {
	indent              int
	before, name, after string
}

type listing struct {
	version     version
	lines       []line
	temporaries int
	budget      int // bytes and instructions left
	// doubt counts what compiled code would not do, which exposes a wrong version.
	doubt      int
	understood map[*code]bool
}

func newListing(v version, inputSize int) *listing {
	budget := min(inputSize, budgetCeiling/budgetPerByte)*budgetPerByte + budgetFloor
	return &listing{version: v, budget: budget, understood: map[*code]bool{}}
}

func (l *listing) add(added line) {
	l.budget -= added.indent + len(added.before) + len(added.name) + len(added.after)
	l.lines = append(l.lines, added)
}

func (l *listing) String() string {
	var out strings.Builder
	for _, line := range l.lines {
		if text := line.before + line.name + line.after; text != "" {
			out.WriteString(strings.Repeat("  ", line.indent))
			out.WriteString(text)
			out.WriteByte('\n')
		}
	}
	return out.String()
}

func (l *listing) temporary() string {
	l.temporaries++
	return temporaryPrefix + strconv.Itoa(l.temporaries)
}

func (l *listing) inventory(c *code) {
	names := &object{kind: listObject}
	for _, name := range c.names {
		names.items = append(names.items, &object{kind: stringObject, text: name})
	}
	constants := &object{kind: listObject, items: c.constants}
	if l.budget >= 0 {
		l.add(line{before: "__bytecode__(names=" + l.literal(names) + ", constants=" + l.literal(constants) + ")"})
	}
}

func (l *listing) literal(o *object) string {
	var out strings.Builder
	l.writeLiteral(&out, o, 0)
	return out.String()
}

var brackets = [...][2]string{
	tupleObject: {"(", ")"}, listObject: {"[", "]"}, dictObject: {"{", "}"}, sliceObject: {"slice(", ")"},
}

func (l *listing) writeLiteral(out *strings.Builder, o *object, depth int) {
	if depth > maxMarshalDepth {
		l.budget = -1
	}
	l.budget -= 1 + len(o.text)
	switch {
	case l.budget < 0 || o.kind == codeObject:
		out.WriteString("...")
	case o.kind == scalarObject:
		out.WriteString(o.text)
	case o.kind == stringObject:
		out.WriteString(strconv.Quote(o.text)) // Go's escapes are all Python's too
	case o.kind == bytesObject:
		if l.version != python27 {
			out.WriteByte('b')
		}
		writeQuotedBytes(out, o.text)
	default:
		out.WriteString(brackets[o.kind][0])
		for i := 0; i < len(o.items) && l.budget >= 0; i++ {
			if o.kind == dictObject && i%2 == 1 {
				out.WriteString(": ")
			} else if i > 0 {
				out.WriteString(", ")
			}
			l.writeLiteral(out, o.items[i], depth+1)
		}
		if o.kind == tupleObject && len(o.items) == 1 {
			out.WriteByte(',')
		}
		out.WriteString(brackets[o.kind][1])
	}
}

func writeQuotedBytes(out *strings.Builder, data string) {
	const digits = "0123456789abcdef"
	out.WriteByte('"')
	for i := range len(data) {
		if c := data[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			out.Write([]byte{'\\', 'x', digits[c>>4], digits[c&0xf]})
		} else {
			out.WriteByte(c)
		}
	}
	out.WriteByte('"')
}

var reservedWords = strings.Fields(`None True False and as assert async await break class continue
	def del elif else except finally for from global if import in is lambda nonlocal not or pass
	raise return try while with yield ` + unknown)

// identifier spells name so that it cannot be read as other code or taken for
// a temporary: in bytecode, a name can be any string.
func identifier(name string) string {
	const digits = "0123456789"
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	const escapePrefix = "_x_"
	isPlain := name != "" && strings.Trim(name, letters+digits) == "" && strings.IndexByte(digits, name[0]) < 0
	if isPlain && !slices.Contains(reservedWords, name) && !strings.HasPrefix(name, escapePrefix) &&
		strings.TrimRight(name, digits) != temporaryPrefix {
		return name
	}
	return escapePrefix + hex.EncodeToString([]byte(name))
}
