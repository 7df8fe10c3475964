package pyc

import (
	"math/bits"
	"strings"
)

// invoke carries out an instruction that calls or defines a function.
func (f *frame) invoke(name string, argument int) bool {
	switch name {
	case "PUSH_NULL":
		f.pushNull()
	case "LOAD_BUILD_CLASS":
		f.place(value{kind: classBuilder, text: "__build_class__"})
	case "KW_NAMES":
		f.keywords = f.constant(argument)
	case "CALL", "CALL_FUNCTION", "CALL_METHOD":
		f.call(argument)
	case "CALL_KW", "CALL_FUNCTION_KW":
		f.keywords = f.pop().constant
		f.call(argument)
	case "CALL_FUNCTION_EX":
		var keywords string
		if argument&1 != 0 || f.version >= python314 {
			if v := f.pop(); v.kind != nullValue {
				keywords = ", **" + v.text
			}
		}
		f.finishCall([]string{"*" + f.pop().text + keywords})
	case "MAKE_FUNCTION":
		f.makeFunction(argument)
	case "SET_FUNCTION_ATTRIBUTE":
		function, attribute := f.take(), f.take()
		if function.definition != nil && argument == hasDefaults {
			f.lines[function.line].after = f.signature(function.definition, attribute.constant)
		}
		f.place(function)
	default:
		return false
	}
	return true
}

func (f *frame) call(count int) {
	keywords := f.keywords
	f.keywords = nil
	isClass := count >= 2 && (f.peek(count+1).kind == classBuilder || f.peek(count+2).kind == classBuilder)
	body := f.peek(count)
	arguments := f.popTexts(count)
	if keywords != nil && len(keywords.items) <= len(arguments) {
		named := arguments[len(arguments)-len(keywords.items):]
		for i, keyword := range keywords.items {
			f.budget -= len(keyword.text)
			if f.budget >= 0 {
				named[i] = identifier(keyword.text) + "=" + named[i]
			}
		}
	}
	if !isClass || body.definition == nil || body.definition.flags&isFunction != 0 || len(arguments) < 2 {
		f.finishCall(arguments)
		return
	}
	// The body is already listed as a class, which only lacks its bases.
	if f.take(); f.version >= python311 {
		f.take()
	}
	f.lines[body.line].after = "(" + strings.Join(arguments[2:], ", ") + "):"
	body.definition = nil
	f.place(body)
}

func (f *frame) finishCall(arguments []string) {
	callee := f.pop()
	// From 3.11 there are two slots: a callable and nothing, in either order, or
	// else a callable and its first argument.
	if f.version >= python311 {
		switch lower := f.pop(); {
		case lower.kind == nullValue:
		case callee.kind == nullValue:
			callee = lower
		default:
			callee, arguments = lower, append([]string{callee.text}, arguments...)
		}
	}
	if callee.kind == enteredValue {
		callee.kind = boundValue
		f.place(callee)
		return
	}
	f.push(callee.operand() + "(" + strings.Join(arguments, ", ") + ")")
}

// hasDefaults marks the deepest of the optional operands of MAKE_FUNCTION.
const hasDefaults = 1

func (f *frame) makeFunction(operands int) {
	if f.version < python311 {
		f.pop() // qualified name
	}
	body := f.pop().constant
	var defaults *object
	if f.version < python313 {
		for range bits.OnesCount(uint(operands & 0xf)) {
			if v := f.take(); operands&hasDefaults != 0 {
				defaults = v.constant
			}
		}
	}
	if body == nil || body.kind != codeObject {
		f.fault()
		f.pushUnknown()
		return
	}
	if f.indent() >= maxNesting {
		f.pushUnknown() // its inventory is listed instead
		return
	}
	keyword, signature := "class ", ":"
	if body.code.flags&isFunction != 0 {
		keyword, signature = "def ", f.signature(body.code, defaults)
	}
	defined := f.pushBound(keyword, signature)
	f.decompile(body.code, f.indent()+1)
	defined.definition, defined.end = body.code, len(f.lines)
}

// signature spells the parameters of c, with those defaults that are constant.
func (f *frame) signature(c *code, defaults *object) string {
	var parameters []string
	add := func(prefix string, index int, suffix string) {
		if index >= 0 && index < len(c.locals) && f.budget >= 0 {
			parameters = append(parameters, prefix+identifier(f.entry(c.locals, index))+suffix)
		}
	}
	fallbacks := f.literals(defaults)
	positional := min(max(c.positional, 0), len(c.locals))
	named := positional + min(max(c.keywordOnly, 0), len(c.locals)-positional)
	f.budget -= named
	for i := range positional {
		if fallback := i - positional + len(fallbacks); fallback >= 0 {
			add("", i, "="+fallbacks[fallback])
		} else {
			add("", i, "")
		}
	}
	restKeywords := named
	if c.flags&hasRest != 0 {
		add("*", named, "")
		restKeywords++
	} else if named > positional {
		parameters = append(parameters, "*")
	}
	for i := positional; i < named; i++ {
		add("", i, "")
	}
	if c.flags&hasRestKeywords != 0 {
		add("**", restKeywords, "")
	}
	return "(" + strings.Join(parameters, ", ") + "):"
}
