package pyc

import (
	"math"
	"strings"
)

// A frame decompiles one code object in a single pass. A forward jump opens a
// block if that nests in the open ones. Other jumps are ignored, so their code
// appears to run once.
type frame struct {
	*listing
	code  *code
	depth int // the indentation of its statements
	// header is the line kept for global and nonlocal declarations.
	header  int
	settled int
	faults  int

	keywords *object // the names of the last arguments of the next call

	top *value
	// tracked is false where the stack may hold more than we know, as in an
	// exception handler, and reachable false just after a jump or return.
	tracked, reachable bool
	next               int // the offset of the next instruction
	arrivals           map[int]arrival
	blocks             []block
}

// An arrival is the state that a jump brings to its target.
type arrival struct {
	top     *value
	tracked bool
}

type block struct{ end, firstLine int }

const (
	instructionSize = 2
	faultDoubt      = 10
)

func (f *frame) fault() {
	f.faults++
	f.doubt += faultDoubt
}

func (f *frame) indent() int { return f.depth + len(f.blocks) }

func (f *frame) write(statement string) { f.add(line{indent: f.indent(), before: statement}) }

func (l *listing) decompile(c *code, depth int) {
	f := frame{listing: l, code: c, depth: depth, header: len(l.lines), tracked: true, reachable: true}
	f.arrivals = map[int]arrival{}
	f.write("")
	f.settle()
	names, words, argument := opcodeNames()[l.version], c.instructions, 0
	for f.next+1 < len(words) && l.budget >= 0 {
		l.budget--
		f.arrive()
		name := names[words[f.next]]
		argument = (argument<<8 | int(words[f.next+1])) & (1<<30 - 1)
		f.next += instructionSize
		for l.version >= python311 && f.next+1 < len(words) && words[f.next] == 0 { // inline caches
			f.next += instructionSize
			l.budget--
		}
		if name != "EXTENDED_ARG" {
			f.execute(name, argument)
			argument = 0
		}
	}
	f.closeBlocks(math.MaxInt)
	l.doubt += len(f.arrivals) // these led nowhere
	if depth > 0 && len(l.lines) == f.header+1 {
		f.write("pass")
	}
	l.understood[c] = f.faults == 0
}

func (f *frame) execute(name string, argument int) {
	if r, ok := rewrites[name]; ok {
		f.apply(r)
	} else if !f.access(name, argument) && !f.compute(name, argument) && !f.build(name, argument) &&
		!f.invoke(name, argument) && !f.shuffle(name, argument) && !f.branch(name, argument) {
		f.fault()
	}
}

func (f *frame) openBlock(end int) {
	f.blocks = append(f.blocks, block{end, len(f.lines)})
	f.settle()
}

func (f *frame) canOpenBlock(end int) bool {
	return end > f.next && f.indent() < maxNesting && (len(f.blocks) == 0 || end <= f.blocks[len(f.blocks)-1].end)
}

func (f *frame) closeBlocks(offset int) {
	for last := len(f.blocks) - 1; last >= 0 && f.blocks[last].end <= offset; last-- {
		if f.blocks[last].firstLine == len(f.lines) {
			f.write("pass")
		}
		f.blocks = f.blocks[:last]
		f.settle()
	}
}

// arrive joins the stack of any jump to the next instruction with the current one.
func (f *frame) arrive() {
	f.closeBlocks(f.next)
	jumped, ok := f.arrivals[f.next]
	delete(f.arrivals, f.next)
	switch {
	case !ok && !f.reachable:
		f.top, f.tracked = nil, false
		f.doubt++
	case !ok:
	case !f.reachable || !f.tracked:
		f.top, f.tracked = jumped.top, jumped.tracked
		f.settle()
	default:
		f.join(jumped)
	}
	f.reachable = true
}

// join makes the top value either of two, as after a conditional expression.
func (f *frame) join(other arrival) {
	f.settle()
	if other.top.size() != f.top.size() {
		if other.tracked {
			f.doubt++
		}
	} else if f.top != nil && f.top.text != other.top.text {
		f.pushCompound(other.top.text + " if " + unknown + " else " + f.take().text)
		f.settle()
	}
}

func (f *frame) jump(target int) {
	f.settle()
	if target < 0 || target >= len(f.code.instructions) {
		f.fault()
	}
	if target < f.next {
		return
	}
	fallthroughTop := f.top
	if earlier, ok := f.arrivals[target]; ok && !f.tracked {
		return
	} else if ok {
		f.join(earlier)
	}
	f.arrivals[target], f.top = arrival{f.top, f.tracked}, fallthroughTop
}

func (f *frame) target(name string, argument int) int {
	if f.version >= python310 {
		argument *= instructionSize
	}
	switch {
	case strings.Contains(name, "BACKWARD"):
		return f.next - argument
	case f.version >= python311 || name == "JUMP_FORWARD" || name == "FOR_ITER":
		return f.next + argument
	default:
		return argument
	}
}

// branch carries out an instruction that affects control flow.
func (f *frame) branch(name string, argument int) bool {
	switch target := f.target(name, argument); name {
	case "JUMP_FORWARD", "JUMP_ABSOLUTE", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT":
		f.jump(target)
		f.reachable = false
		// What is jumped over is an else or an exception handler.
		if f.closeBlocks(f.next); f.canOpenBlock(target) {
			f.write("if " + unknown + ":")
			f.openBlock(target)
		}
	case "JUMP_IF_TRUE_OR_POP", "JUMP_IF_FALSE_OR_POP":
		f.jump(target)
		f.take()
	case "JUMP_IF_NOT_EXC_MATCH":
		f.popTexts(2)
		f.jump(target)
	case "FOR_ITER":
		f.loop(target)
	case "END_FOR":
		if f.take(); f.version == python312 {
			f.take()
		}
	case "SEND": // awaiting gives what is awaited
		f.pop()
		if f.version >= python312 {
			f.place(f.peek(1))
		}
		f.jump(target)
		if f.version == python311 {
			f.place(f.peek(1))
		}
	case "END_SEND":
		f.rearrange(2, func(values []value) []value { return values[1:] })
	case "RETURN_CONST":
		f.loadConstant(argument)
		f.leave()
	case "RETURN_VALUE":
		f.leave()
	case "RAISE_VARARGS", "RERAISE":
		if name == "RAISE_VARARGS" && argument > 0 {
			f.write("if " + unknown + ": raise " + strings.Join(f.popTexts(min(argument, 2)), " from "))
		}
		f.reachable = false
	case "POP_EXCEPT", "END_FINALLY", "BEGIN_FINALLY", "POP_FINALLY", "WITH_CLEANUP_START", "WITH_CLEANUP_FINISH",
		"END_ASYNC_FOR", "CLEANUP_THROW", "COPY_DICT_WITHOUT_KEYS":
		f.tracked = false
	default:
		return f.conditionalJump(name, target)
	}
	return true
}

// staysIf holds the conditions on which POP_JUMP_IF_… does not jump.
var staysIf = map[string]string{"FALSE": "$", "TRUE": "not $", "NONE": "$ is not None", "NOT_NONE": "$ is None"}

func (f *frame) conditionalJump(name string, target int) bool {
	_, test, _ := strings.Cut(name, "_IF_")
	form, ok := staysIf[test]
	if !ok {
		return false
	}
	condition := strings.Replace(form, "$", f.pop().operand(), 1)
	if f.canOpenBlock(target) {
		f.write("if " + condition + ":")
		f.openBlock(target)
	} else {
		f.write(condition)
	}
	f.jump(target)
	return true
}

func (f *frame) loop(end int) {
	iterable := f.pop().text
	if f.version < python312 {
		f.jump(end)
		f.pushUnknown()
	} else { // the code at the end pops the iterator and an item
		f.pushUnknown()
		f.pushUnknown()
		f.jump(end)
		f.take()
	}
	if !f.canOpenBlock(end) {
		f.pushBound("for ", " in "+iterable+": pass")
		return
	}
	f.pushBound("for ", " in "+iterable+":")
	f.blocks = append(f.blocks, block{end, len(f.lines)}) // unsettled, so that a store can name the item
}

func (f *frame) leave() {
	result := f.pop()
	f.reachable = false
	switch {
	case result.constant == none:
	case f.code.flags&isFunction == 0:
		f.write(result.text)
	case f.next >= len(f.code.instructions):
		f.write("return " + result.text)
	default: // the blocks are approximate, so the code after this must stay live
		f.write("if " + unknown + ": return " + result.text)
	}
}
