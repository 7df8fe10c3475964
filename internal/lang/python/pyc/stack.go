package pyc

import "strings"

// maxInlined bounds an expression that is moved into another, and so both the
// nesting of a listing and the copying that builds it.
const maxInlined = 200

type valueKind uint8

const (
	plainValue    valueKind = iota
	compoundValue           // needs parentheses as an operand
	boundValue              // bound by an import, def, class, for or with
	nullValue               // the empty slot beside a callable
	enteredValue            // __enter__, whose call gives the value of a with
	classBuilder            // __build_class__
	moduleValue             // the source of a from-import; detail is its name
	sliceValue              // detail is its spelling in a subscript
)

// A value is a slot of the simulated stack, linked to the one below so that a
// jump can keep the whole stack at no cost.
//
// Each result is first assigned to a temporary on a line of its own, so no call
// is lost or reordered whatever happens to the stack. A value that is used
// while its line is still the last takes that line back.
type value struct {
	kind     valueKind
	text     string
	detail   string
	constant *object
	// definition is the code of the def or class that binds it.
	definition *code
	// line is the index of the line that binds text, and end the length of the
	// listing after it. Both are 0 if there is no such line.
	line, end int
	below     *value
	height    int
}

func (v *value) size() int {
	if v == nil {
		return 0
	}
	return v.height
}

func (f *frame) place(v value) *value {
	f.budget--
	v.below, v.height = f.top, f.top.size()+1
	f.top = &v
	return f.top
}

func (f *frame) pushUnknown() { f.place(value{text: unknown}) }
func (f *frame) pushNull()    { f.place(value{kind: nullValue, text: unknown}) }

// pushBound writes a statement that binds a new temporary, and pushes that.
func (f *frame) pushBound(before, after string) *value {
	name := f.temporary()
	f.add(line{f.indent(), before, name, after})
	return f.place(value{kind: boundValue, text: name, line: len(f.lines) - 1, end: len(f.lines)})
}

func (f *frame) push(expression string) *value {
	v := f.pushBound("", " = "+expression)
	v.kind = plainValue
	return v
}

func (f *frame) pushCompound(expression string) { f.push(expression).kind = compoundValue }

// take removes the top value and leaves its line alone.
func (f *frame) take() value {
	if f.budget--; f.top == nil {
		if f.tracked {
			f.fault()
		}
		return value{text: unknown}
	}
	v := *f.top
	f.top = v.below
	return v
}

// isLatest reports whether nothing but v can refer to the line that binds it.
func (f *frame) isLatest(v *value) bool { return v.end == len(f.lines) && v.end > f.settled }

// settle keeps the lines so far as they are, since their values may be used twice.
func (f *frame) settle() { f.settled = len(f.lines) }

// pop removes the top value, with its text ready to be used in an expression.
func (f *frame) pop() value {
	v := f.take()
	if v.kind != boundValue && v.kind != enteredValue && f.isLatest(&v) && len(f.lines[v.line].after) <= maxInlined {
		v.text = strings.TrimPrefix(f.lines[v.line].after, " = ")
		f.lines, v.end = f.lines[:v.line], 0
	} else if v.kind == compoundValue {
		v.kind = plainValue
	}
	return v
}

func (v value) operand() string {
	if v.kind == compoundValue || v.text[0] == '-' {
		return "(" + v.text + ")"
	}
	return v.text
}

// popTexts pops count values, and returns their texts from the deepest.
func (f *frame) popTexts(count int) []string {
	texts := make([]string, f.plausible(count))
	for i := len(texts) - 1; i >= 0; i-- {
		texts[i] = f.pop().text
	}
	return texts
}

// plausible bounds a number of operands, allowing for a few that were lost track of.
func (f *frame) plausible(count int) int {
	const slack = 8
	if count > f.top.size()+slack {
		f.fault()
		return f.top.size() + slack
	}
	return count
}

// peek returns the value at depth, where the top is 1.
func (f *frame) peek(depth int) value {
	v := f.top
	for ; depth > 1 && v != nil; depth-- {
		f.budget--
		v = v.below
	}
	if v == nil {
		return value{text: unknown}
	}
	return *v
}

// rearrange replaces the top count values by what change makes of them, the deepest first.
func (f *frame) rearrange(count int, change func([]value) []value) {
	values := make([]value, f.plausible(count))
	for i := len(values) - 1; i >= 0; i-- {
		values[i] = f.take()
	}
	if len(values) > 0 {
		for _, v := range change(values) {
			f.place(v)
		}
	}
}
