package ir

// An Op says what a Node does. In the layouts below, a kid marked ? may be
// nil but keeps its place, and … stands for any number of kids, none nil.
type Op uint8

// Expressions.
const (
	// Opaque is a value that cannot be known, made from its kids: [operand…].
	// It stands for syntax with no meaning to us, and for what a parser salvaged.
	Opaque Op = iota
	Null
	Undefined
	True
	False
	Number   // see Node.Number
	String   // Text is the value, in UTF-8
	Bytes    // Text is the value, byte for byte
	Regexp   // Text is the literal, slashes and flags included
	Template // [part…], each turned to text and joined
	Name     // Text; as a target, see Local and Global
	This
	Super // the parent class, bound to This

	List   // [item…]: list, tuple, set or array; items may be Spread
	Map    // [Pair or Spread…]
	Pair   // [key, value]; flags Getter, Setter, and in a Class Static, Field
	Spread // [value]; with Keyed, it spreads keyword arguments or map entries

	Member  // [object].Text
	Index   // [object, key]
	Slice   // [object, low?, high?, step?]
	Call    // [callee, argument…]; arguments may be Spread or Keyword; flag New
	Keyword // Text=[value]

	Unary   // Operator [operand]
	Binary  // Operator [left, right]
	Logical // And, Or or Coalesce: [left, right], right evaluated on demand

	// Assign is [target, value], and yields the value. With an Operator it
	// updates the target (x += 1), and with Postfix yields the old value.
	// A target is a Name, Member, Index or Slice, or a pattern: a List or Map
	// whose items or values are targets, Defaults or a Spread of a target.
	Assign
	Default // [target, fallback], in a pattern

	Function // Text is its name, if any: [Block body, Param…]; flags Arrow, Async, Generator, SelfNamed
	Param    // [target, fallback?]; flags Rest, Keyed, KeywordOnly
	// Class is [Block body, base…], named Text. The body runs in a scope of
	// its own: the names that it binds and the Pairs in it become members.
	Class
	// Collect is [body]: runs body in a new scope and lists what it Yields.
	// With Keyed, the items are two-item Lists and the result is a map.
	Collect
	Yield // [value?]; a Spread value yields each item

	// Import yields the module named Text, leading dots or ./ included.
	// With Outermost it loads a.b.c and yields a; with Star it binds every
	// public name of the module.
	Import

	// Command runs a program, cmdlet or shell function and yields its output:
	// [input?, word…], where input is piped in and the first word is the program.
	Command
	// Redirect is [value, path]: writes value to the file; flag Append.
	Redirect
	// ReadFile is [path], and yields the file's content.
	ReadFile
	// Variable is the shell variable Text, or else the environment's. Shell
	// code assigns to a Name, with Global.
	Variable
)

// Statements. Any expression is a statement too, and Block and If have the
// value of what ran last, so they also serve as comma and conditional expressions.
const (
	Block    Op = iota + Variable + 1 // [statement…]; with Scoped it opens a scope
	If                                // [condition, then?, else?]
	Loop                              // [condition?, body, update?]; flag BodyFirst; Text is its label
	ForEach                           // [target, iterable, body]; flag Keyed walks keys; Text is its label
	Switch                            // [subject, Case…]; cases fall through until a Break
	Case                              // [value?, body]; no value means the default
	Labeled                           // [body], which a Break of Text leaves
	Break                             // Text is the label, if any
	Continue                          // Text is the label, if any
	Return                            // [value?]
	Throw                             // [value?]
	Try                               // [body, finally?, Catch…]
	Catch                             // [target?, body]
	Declare                           // [Name…]: binds those not yet bound in this scope to undefined
)

// An Operator refines Unary, Binary, Logical and Assign.
type Operator uint8

// The operators of all languages.
const (
	NoOperator Operator = iota
	Add
	Subtract
	Multiply
	Divide
	FloorDivide
	Modulo
	Power
	MatrixMultiply
	ShiftLeft
	ShiftRight
	ShiftRightUnsigned
	BitAnd
	BitOr
	BitXor
	Equal
	NotEqual
	Identical // is, ===
	NotIdentical
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	In
	NotIn
	InstanceOf
	And
	Or
	Coalesce
	Not
	Negate
	Plus
	BitNot
	TypeOf
	Void
	Delete
	Await
	Enter  // what a block binds of a resource that it later releases
	Expose // makes the members of its operand visible as names, in the innermost scope
)

// Flags refine a Node. Each Op names those that apply to it.
type Flags uint16

// Flags that never meet on one Op share a bit.
const (
	// Local binds a target Name in the innermost scope, and Global in the
	// module's. With neither, the nearest binding is set, or else a global.
	Local Flags = 1 << iota
	Global
	Keyed
	Scoped
	New
	Postfix
	Getter
	Setter
	Static
	Field // evaluated for each instance, with This bound
	Rest  // gathers the other arguments; with Keyed, the other keywords
	KeywordOnly
	Arrow // keeps the This of the code around it
	Generator
	SelfNamed // the function's own name is bound inside it
	BodyFirst

	Outermost = Local
	Star      = Global
	Append    = Postfix
	Async     = Postfix
)
