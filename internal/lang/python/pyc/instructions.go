package pyc

import (
	"slices"
	"strconv"
	"strings"
)

func (f *frame) apply(r rewrite) {
	operands := make([]string, r.operands)
	for i := r.operands - 1; i >= 0; i-- {
		operands[i] = f.pop().operand()
	}
	pieces := strings.Split(r.expression+r.statement, "$")
	for i := 1; i < len(pieces); i++ {
		pieces[i] = operands[pieces[i][0]-'0'] + pieces[i][1:]
	}
	if text := strings.Join(pieces, ""); r.expression != "" {
		f.pushCompound(text)
	} else if strings.ContainsAny(text, "([") { // anything less does nothing
		f.write(text)
	}
	for range r.unknowns {
		f.pushUnknown()
	}
}

// entry looks up an argument in one of the tables that instructions index.
func (f *frame) entry(table []string, index int) string {
	if index >= len(table) {
		f.fault()
		return unknown
	}
	f.budget -= len(table[index])
	return table[index]
}

func (f *frame) name(index int) string  { return identifier(f.entry(f.code.names, index)) }
func (f *frame) local(index int) string { return identifier(f.entry(f.code.locals, index)) }
func (f *frame) cell(index int) string  { return identifier(f.entry(f.code.cells, index)) }

func (f *frame) constant(index int) *object {
	if index >= len(f.code.constants) {
		f.fault()
		return none
	}
	return f.code.constants[index]
}

func (f *frame) loadConstant(index int) { f.pushConstant(f.constant(index)) }

func (f *frame) pushConstant(o *object) {
	v := f.push(f.literal(o))
	v.constant = o
	if o.kind == sliceObject {
		v.kind, v.detail = sliceValue, strings.Join(f.literals(o), ":")
	}
}

// literals spells each item of a constant, which may be nil.
func (f *frame) literals(o *object) (texts []string) {
	for i := 0; o != nil && i < len(o.items) && f.budget >= 0; i++ {
		texts = append(texts, f.literal(o.items[i]))
	}
	return texts
}

// access carries out an instruction that loads, stores or imports.
func (f *frame) access(name string, argument int) bool {
	first, second := argument>>4, argument&0xf // of an instruction that does two things
	switch name {
	case "LOAD_CONST":
		f.loadConstant(argument)
	case "LOAD_SMALL_INT":
		f.pushConstant(&object{text: strconv.Itoa(argument)})
	case "LOAD_COMMON_CONSTANT":
		f.push(f.entry(commonConstants, argument))
	case "LOAD_NAME":
		f.push(f.name(argument))
	case "LOAD_GLOBAL":
		f.loadGlobal(argument)
	case "LOAD_FAST", "LOAD_FAST_CHECK", "LOAD_FAST_BORROW", "LOAD_FAST_AND_CLEAR":
		f.push(f.local(argument))
	case "LOAD_FAST_LOAD_FAST", "LOAD_FAST_BORROW_LOAD_FAST_BORROW":
		f.push(f.local(first))
		f.push(f.local(second))
	case "LOAD_DEREF", "LOAD_CLASSDEREF":
		f.push(f.cell(argument))
	case "LOAD_FROM_DICT_OR_DEREF":
		f.pop()
		f.push(f.cell(argument))
	case "LOAD_FROM_DICT_OR_GLOBALS":
		f.pop()
		f.push(f.name(argument))
	case "LOAD_ATTR", "LOAD_METHOD":
		if f.version >= python312 {
			f.loadMember(f.pop().operand(), argument>>1, argument&1 != 0)
		} else {
			f.loadMember(f.pop().operand(), argument, name == "LOAD_METHOD" && f.version == python311)
		}
	case "LOAD_SUPER_ATTR":
		f.popTexts(3)
		f.loadMember("super()", argument>>2, argument&1 != 0)
	case "STORE_NAME":
		f.store(f.name(argument))
	case "STORE_GLOBAL":
		f.declare("global ", f.name(argument))
		f.store(f.name(argument))
	case "STORE_FAST":
		f.store(f.local(argument))
	case "STORE_FAST_LOAD_FAST":
		f.store(f.local(first))
		f.push(f.local(second))
	case "STORE_FAST_STORE_FAST":
		f.store(f.local(first))
		f.store(f.local(second))
	case "STORE_DEREF":
		if argument >= f.code.firstFree {
			f.declare("nonlocal ", f.cell(argument))
		}
		f.store(f.cell(argument))
	case "STORE_ATTR":
		f.write(member(f.pop().operand(), f.name(argument)) + " = " + f.pop().text)
	case "IMPORT_NAME":
		f.importModule(f.entry(f.code.names, argument))
	case "IMPORT_FROM":
		if source := f.peek(1); source.kind == moduleValue {
			f.pushBound("from "+source.detail+" import "+f.name(argument)+" as ", "")
		} else {
			f.settle()
			f.push(member(source.text, f.name(argument)))
		}
	case "IMPORT_STAR":
		f.importStar()
	default:
		return false
	}
	return true
}

func (f *frame) loadGlobal(argument int) {
	if f.version < python311 {
		f.push(f.name(argument))
		return
	}
	isCallee := argument&1 != 0
	if isCallee && f.version < python313 {
		f.pushNull()
	}
	f.push(f.name(argument >> 1))
	if isCallee && f.version >= python313 {
		f.pushNull()
	}
}

func member(owner, name string) string {
	if owner[0] >= '0' && owner[0] <= '9' {
		owner = "(" + owner + ")"
	}
	return owner + "." + name
}

func (f *frame) loadMember(owner string, index int, isCallee bool) {
	if f.push(member(owner, f.name(index))); isCallee {
		f.pushNull()
	}
}

func (f *frame) store(name string) {
	if top := f.peek(1); top.kind != moduleValue && f.isLatest(&top) {
		f.lines[f.take().line].name = name
		f.settle()
	} else {
		f.write(name + " = " + f.pop().text)
	}
}

func (f *frame) declare(keyword, name string) {
	header := &f.lines[f.header].before
	f.budget -= len(*header)
	if declaration := keyword + name + "; "; !strings.Contains(*header, declaration) {
		*header += declaration
	}
}

func (f *frame) importModule(path string) {
	names, level := f.pop(), f.pop()
	var parts []string
	for part := range strings.SplitSeq(path, ".") {
		parts = append(parts, identifier(part))
	}
	dotted := strings.Join(parts, ".")
	if names.constant == none {
		if len(parts) > 1 {
			f.write("import " + dotted + " as " + f.temporary())
		}
		f.pushBound("import "+parts[0]+" as ", "")
		return
	}
	dots, _ := strconv.Atoi(level.text) // 0 unless it is a number
	if dots > 0 && path == "" {
		dotted = ""
	}
	f.place(value{
		kind:   moduleValue,
		text:   "__import__(" + strconv.Quote(path) + `, fromlist=["*"])`,
		detail: strings.Repeat(".", min(max(dots, 0), maxNesting)) + dotted,
	})
}

func (f *frame) importStar() {
	if source := f.take(); source.kind == moduleValue {
		f.write("from " + source.detail + " import *")
	}
}

// compute carries out an operator.
func (f *frame) compute(name string, argument int) bool {
	infix := func(operator string) { f.apply(rewrite{operands: 2, expression: "$0 " + operator + " $1"}) }
	switch name {
	case "POP_TOP", "POP_ITER":
		if f.peek(1).kind == moduleValue {
			f.take()
		} else {
			f.apply(rewrite{operands: 1, statement: "$0"})
		}
	case "BINARY_SUBSCR":
		f.subscript()
	case "BINARY_OP":
		if argument == 2*len(binaryOperators) {
			f.subscript()
		} else {
			infix(binaryOperators[argument%len(binaryOperators)])
		}
	case "COMPARE_OP":
		if f.version >= python313 {
			argument >>= 5
		} else if f.version == python312 {
			argument >>= 4
		}
		if argument >= len(comparisons) {
			return false
		}
		infix(comparisons[argument])
	case "CONTAINS_OP":
		infix([]string{"in", "not in"}[argument&1])
	case "IS_OP":
		infix([]string{"is", "is not"}[argument&1])
	case "FORMAT_VALUE", "FORMAT_WITH_SPEC", "FORMAT_SIMPLE":
		const hasSpecification = 4
		if name == "FORMAT_WITH_SPEC" || name == "FORMAT_VALUE" && argument&hasSpecification != 0 {
			f.take()
		}
		f.push(`f"{ ` + f.pop().operand() + ` }"`)
	case "BUILD_INTERPOLATION":
		f.push(f.popTexts(2 + argument&1)[0])
	case "CALL_INTRINSIC_1": // all but one leave the value much as it was
		if isImportStar := argument == 2; isImportStar {
			f.importStar()
			f.pushUnknown()
		}
	case "SETUP_WITH", "BEFORE_WITH", "BEFORE_ASYNC_WITH":
		manager := f.pop().text
		f.pushUnknown() // __exit__
		f.pushBound("with "+manager+" as ", ": pass")
	case "LOAD_SPECIAL":
		if manager, isExit := f.pop().text, argument&1 != 0; isExit {
			f.pushUnknown()
		} else {
			f.pushBound("with "+manager+" as ", ": pass").kind = enteredValue
		}
		f.pushNull()
	default:
		return false
	}
	return true
}

func (f *frame) subscript() {
	key := f.pop()
	if key.kind == sliceValue {
		key.text = key.detail
	}
	f.push(f.pop().operand() + "[" + key.text + "]")
}

// build carries out an instruction that makes, fills or unpacks a container.
func (f *frame) build(name string, argument int) bool {
	switch name {
	case "BUILD_LIST", "BUILD_SET", "BUILD_TUPLE":
		f.push("[" + strings.Join(f.popTexts(argument), ", ") + "]")
	case "BUILD_LIST_UNPACK", "BUILD_SET_UNPACK", "BUILD_TUPLE_UNPACK", "BUILD_TUPLE_UNPACK_WITH_CALL":
		f.push("[*" + strings.Join(f.popTexts(max(argument, 1)), ", *") + "]")
	case "BUILD_MAP_UNPACK", "BUILD_MAP_UNPACK_WITH_CALL":
		f.push("{**" + strings.Join(f.popTexts(max(argument, 1)), ", **") + "}")
	case "BUILD_STRING":
		f.pushCompound(strings.Join(f.popTexts(max(argument, 1)), " + "))
	case "BUILD_SLICE":
		for range 3 - min(max(argument, 2), 3) {
			f.push("None")
		}
		bounds := f.popTexts(3)
		v := f.push("slice(" + strings.Join(bounds, ", ") + ")")
		v.kind, v.detail = sliceValue, strings.Join(bounds, ":")
	case "BUILD_MAP":
		var entries []string
		for pair := range slices.Chunk(f.popTexts(2*argument), 2) {
			entries = append(entries, pair[0]+": "+pair[len(pair)-1])
		}
		f.push("{" + strings.Join(entries, ", ") + "}")
	case "BUILD_CONST_KEY_MAP":
		keys, entries := f.literals(f.pop().constant), f.popTexts(argument)
		for i := range entries {
			entries[i] = f.entry(keys, i) + ": " + entries[i]
		}
		f.push("{" + strings.Join(entries, ", ") + "}")
	case "LIST_APPEND", "SET_ADD":
		item := f.pop().text
		f.write(f.peek(argument).text + ".append(" + item + ")")
	case "MAP_ADD":
		entry := f.popTexts(2)
		if f.version < python38 {
			slices.Reverse(entry)
		}
		f.write(f.peek(argument).text + "[" + entry[0] + "] = " + entry[1])
	case "LIST_EXTEND", "SET_UPDATE":
		if added, list := f.pop(), f.pop(); list.text == "[]" {
			f.push("[*" + added.text + "]")
		} else {
			f.push("[*" + list.text + ", *" + added.text + "]")
		}
	case "DICT_UPDATE", "DICT_MERGE":
		f.apply(rewrite{operands: 2, expression: "{**$0, **$1}"})
	case "UNPACK_SEQUENCE":
		f.unpack(argument, -1)
	case "UNPACK_EX":
		f.unpack(argument&0xff+1+argument>>8, argument&0xff)
	default:
		return false
	}
	return true
}

func (f *frame) unpack(count, starred int) {
	if count > len(f.code.instructions) { // each item takes an instruction to store
		f.fault()
		return
	}
	source, targets := f.pop().text, make([]string, count)
	for i := count - 1; i >= 0; i-- {
		if targets[i] = f.place(value{text: f.temporary()}).text; i == starred {
			targets[i] = "*" + targets[i]
		}
	}
	f.write("[" + strings.Join(targets, ", ") + "] = " + source)
}

var rotations = map[string]int{"ROT_TWO": 2, "ROT_THREE": 3, "ROT_FOUR": 4}

// shuffle carries out an instruction that only moves values.
func (f *frame) shuffle(name string, argument int) bool {
	switch name {
	case "DUP_TOP", "COPY":
		f.settle()
		if name == "DUP_TOP" {
			argument = 1
		}
		f.place(f.peek(argument))
	case "DUP_TOP_TWO":
		f.settle()
		f.place(f.peek(2))
		f.place(f.peek(2))
	case "SWAP":
		f.rearrange(argument, func(values []value) []value {
			last := len(values) - 1
			values[0], values[last] = values[last], values[0]
			return values
		})
	case "ROT_TWO", "ROT_THREE", "ROT_FOUR", "ROT_N":
		if name != "ROT_N" {
			argument = rotations[name]
		}
		f.rearrange(argument, func(values []value) []value {
			last := len(values) - 1
			return slices.Concat(values[last:], values[:last])
		})
	default:
		return false
	}
	return true
}
