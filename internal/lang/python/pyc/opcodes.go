package pyc

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

// opcodeTable has a row for each name in Python's opcode.opmap, and a column
// for each version from 3.6 on.
//
//go:embed opcodes.txt
var opcodeTable string

var opcodeNames = sync.OnceValue(func() map[version]*[256]string {
	names := map[version]*[256]string{}
	for v := python36; v < pythonNext; v++ {
		names[v] = new([256]string)
	}
	for row := range strings.Lines(opcodeTable) {
		fields := strings.Fields(row)
		for column, field := range fields[1:] {
			if number, err := strconv.ParseUint(field, 10, 8); err == nil {
				names[python36+version(column)][number] = fields[0]
			}
		}
	}
	return names
})

// A rewrite replaces operands on the stack. In its text, $0 is the deepest.
type rewrite struct {
	operands int
	// The text is an expression to push, or else a statement.
	expression, statement string
	// unknowns is the number of further values pushed, which mean nothing to us.
	unknowns int
}

var rewrites = func() map[string]rewrite {
	table := map[string]rewrite{}
	for names, r := range map[string]rewrite{
		"CACHE NOP RESUME PRECALL NOT_TAKEN MAKE_CELL COPY_FREE_VARS SETUP_ANNOTATIONS POP_BLOCK SETUP_LOOP " +
			"SETUP_EXCEPT SETUP_FINALLY GET_ITER GET_AITER GET_AWAITABLE GET_YIELD_FROM_ITER TO_BOOL GEN_START " +
			"CONVERT_VALUE SETUP_ASYNC_WITH LIST_TO_TUPLE ASYNC_GEN_WRAP DELETE_NAME DELETE_FAST DELETE_GLOBAL " +
			"DELETE_DEREF BREAK_LOOP CONTINUE_LOOP CALL_FINALLY": {},
		"RETURN_GENERATOR LOAD_LOCALS LOAD_CLOSURE LOAD_ASSERTION_ERROR GET_LEN GET_ANEXT MATCH_MAPPING " +
			"MATCH_SEQUENCE MATCH_KEYS PUSH_EXC_INFO WITH_EXCEPT_START": {unknowns: 1},
		"PRINT_EXPR STORE_ANNOTATION DELETE_ATTR": {operands: 1, statement: "$0"},
		"CHECK_EXC_MATCH":                         {operands: 1, unknowns: 1},
		"CHECK_EG_MATCH":                          {operands: 2, unknowns: 2},
		"MATCH_CLASS":                             {operands: 3, unknowns: 1},
		"UNARY_NOT":                               {operands: 1, expression: "not $0"},
		"UNARY_NEGATIVE":                          {operands: 1, expression: "-$0"},
		"UNARY_POSITIVE":                          {operands: 1, expression: "+$0"},
		"UNARY_INVERT":                            {operands: 1, expression: "~$0"},
		"YIELD_VALUE":                             {operands: 1, expression: "(yield $0)"},
		"YIELD_FROM":                              {operands: 2, expression: "await $0"},
		"BINARY_SLICE":                            {operands: 3, expression: "$0[$1:$2]"},
		"STORE_SUBSCR":                            {operands: 3, statement: "$1[$2] = $0"},
		"STORE_SLICE":                             {operands: 4, statement: "$1[$2:$3] = $0"},
		"DELETE_SUBSCR":                           {operands: 2, statement: "del $0[$1]"},
		"BUILD_TEMPLATE CALL_INTRINSIC_2 PREP_RERAISE_STAR": {operands: 2, expression: "($0, $1)"},
	} {
		for name := range strings.FieldsSeq(names) {
			table[name] = r
		}
	}
	for name, operator := range namedOperators {
		r := rewrite{operands: 2, expression: "$0 " + operator + " $1"}
		table["BINARY_"+name], table["INPLACE_"+name] = r, r
	}
	return table
}()

var (
	namedOperators = map[string]string{
		"ADD": "+", "AND": "&", "FLOOR_DIVIDE": "//", "LSHIFT": "<<", "MATRIX_MULTIPLY": "@", "MULTIPLY": "*",
		"MODULO": "%", "OR": "|", "POWER": "**", "RSHIFT": ">>", "SUBTRACT": "-", "TRUE_DIVIDE": "/", "XOR": "^",
	}
	// binaryOperators is indexed by BINARY_OP. The in-place forms follow, and then subscription.
	binaryOperators = strings.Fields("+ & // << @ * % | ** >> - / ^")
	comparisons     = []string{"<", "<=", "==", "!=", ">", ">=", "in", "not in", "is", "is not", "=="}
	commonConstants = []string{"AssertionError", "NotImplementedError", "tuple", "all", "any"}
)
