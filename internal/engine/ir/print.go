package ir

import (
	"strconv"
	"strings"
)

var opNames = [...]string{
	Opaque: "opaque", Null: "null", Undefined: "undefined", True: "true", False: "false",
	Regexp: "regexp", Template: "template", This: "this", Super: "super", List: "list", Map: "map",
	Pair: "pair", Spread: "spread", Member: "member", Index: "index", Slice: "slice", Call: "call",
	Keyword: "keyword", Assign: "=", Default: "default", Function: "function", Param: "param",
	Class: "class", Collect: "collect", Yield: "yield", Import: "import", Command: "command",
	Redirect: "redirect", ReadFile: "read", Variable: "variable", Block: "block", If: "if",
	Loop: "loop", ForEach: "each", Switch: "switch", Case: "case", Labeled: "labeled", Break: "break",
	Continue: "continue", Return: "return", Throw: "throw", Try: "try", Catch: "catch", Declare: "declare",
}

var operatorNames = [...]string{
	Add: "+", Subtract: "-", Multiply: "*", Divide: "/", FloorDivide: "//", Modulo: "%", Power: "**",
	MatrixMultiply: "@", ShiftLeft: "<<", ShiftRight: ">>", ShiftRightUnsigned: ">>>", BitAnd: "&",
	BitOr: "|", BitXor: "^", Equal: "==", NotEqual: "!=", Identical: "===", NotIdentical: "!==",
	Less: "<", LessOrEqual: "<=", Greater: ">", GreaterOrEqual: ">=", In: "in", NotIn: "not-in",
	InstanceOf: "instanceof", And: "and", Or: "or", Coalesce: "??", Not: "not", Negate: "negate",
	Plus: "plus", BitNot: "~", TypeOf: "typeof", Void: "void", Delete: "delete", Await: "await", Enter: "enter", Expose: "expose",
}

var flagNames = [...]string{
	"local", "global", "keyed", "scoped", "new", "postfix", "getter", "setter", "static", "field",
	"rest", "keyword-only", "arrow", "generator", "self-named", "body-first",
}

var sharedFlagNames = map[Op]map[Flags]string{
	Import:   {Outermost: "outermost", Star: "star"},
	Function: {Async: "async"},
	Redirect: {Append: "append"},
}

// String prints the tree as an S-expression, for tests and debugging:
// os.system("id") is (call (member system os) "id"), and a nil kid is _.
func (n *Node) String() string {
	var out strings.Builder
	n.print(&out)
	return out.String()
}

func (n *Node) print(out *strings.Builder) {
	if n == nil {
		out.WriteByte('_')
		return
	}
	switch n.Op {
	case Number:
		out.WriteString(strconv.FormatFloat(n.Number(), 'g', -1, 64))
	case String:
		out.WriteString(strconv.Quote(n.Text))
	case Bytes:
		out.WriteString("b" + strconv.Quote(n.Text))
	case Name:
		out.WriteString(n.Text)
		n.printFlags(out)
	case Null, Undefined, True, False, This, Super:
		out.WriteString(opNames[n.Op])
	default:
		out.WriteString("(" + operatorNames[n.Operator] + opNames[n.Op])
		n.printFlags(out)
		if n.Text != "" {
			out.WriteString(" " + n.Text)
		}
		for _, kid := range n.Kids {
			out.WriteByte(' ')
			kid.print(out)
		}
		out.WriteByte(')')
	}
}

func (n *Node) printFlags(out *strings.Builder) {
	for bit, name := range flagNames {
		if flag := Flags(1) << bit; n.Has(flag) {
			if shared, ok := sharedFlagNames[n.Op][flag]; ok {
				name = shared
			}
			out.WriteString(":" + name)
		}
	}
}
