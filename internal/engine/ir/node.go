// Package ir is the one tree that every front end produces and the interpreter
// walks. What differs between languages is settled while lowering: scoping
// becomes flags on names, and sugar becomes the few operations listed here.
package ir

import "strconv"

// A Language names a front end, and the built-ins that its code sees.
type Language string

// The languages that can be lowered.
const (
	Python     Language = "python"
	JavaScript Language = "javascript"
	Shell      Language = "shell"
	PowerShell Language = "powershell"
	Batch      Language = "batch"
)

// A Span is a half-open range of bytes in a Tree's Source.
type Span struct{ Start, End uint32 }

// A Tree is one lowered source text.
type Tree struct {
	Language Language
	// Source is the text that spans refer to: the input itself, unless that
	// had to be transcoded to UTF-8.
	Source string
	// Root is a Block, and never nil.
	Root *Node
	// Comments holds comments and docstrings, in source order.
	Comments []Span
	// Errors lists, up to MaxErrors, the places where the parser recovered.
	// The code around them is still in Root.
	Errors []SyntaxError
	// Unread says why some code is missing from Root, such as nesting past
	// MaxDepth. It is empty when all of the source was read.
	Unread string
	// Builder owns the nodes, if it is set.
	Builder Builder
}

// A SyntaxError is input that the language's own parser would reject.
type SyntaxError struct {
	Span    Span
	Message string
}

const (
	// MaxDepth bounds a parser's recursion. Chains that a parser builds in a
	// loop (a+b+c, a.b.c) can be deeper, so walkers need a bound of their own.
	MaxDepth = 4000
	// MaxErrors bounds Tree.Errors.
	MaxErrors = 100
)

// A Node is an expression or a statement. Each Op documents its Text and Kids.
type Node struct {
	Op       Op
	Operator Operator
	Flags    Flags
	// small holds a Number that fits it, which spares every node a float,
	// and any other node's Mark.
	small int32
	Span  Span
	Text  string
	Kids  []*Node
}

// Has reports whether any of the flags is set.
func (n *Node) Has(flags Flags) bool { return n.Flags&flags != 0 }

// With sets flags and returns n.
func (n *Node) With(flags Flags) *Node {
	n.Flags |= flags
	return n
}

// Number returns the value of a Number node.
func (n *Node) Number() float64 {
	if n.Text == "" {
		return float64(n.small)
	}
	value, _ := strconv.ParseFloat(n.Text, 64) // Builder.Number wrote it
	return value
}

// Fold turns a node whose operands are all numbers into its result, if that is a small whole one.
func (n *Node) Fold(result float64) {
	if small := int32(result); float64(small) == result && n.Kids[0].Op == Number && n.Kids[len(n.Kids)-1].Op == Number {
		*n = Node{Op: Number, Span: n.Span, small: small}
	}
}

// Mark returns what SetMark stored, at first 0.
func (n *Node) Mark() int32 {
	if n.Op == Number {
		return 0
	}
	return n.small
}

// SetMark lets a tree's one user note its progress without a map of nodes.
// A Number takes no mark.
func (n *Node) SetMark(mark int32) {
	if n.Op != Number {
		n.small = mark
	}
}

// Walk visits n and its descendants in source order, skipping what lies below
// a node for which visit returns false. It does not recurse, so any depth is safe.
func Walk(n *Node, visit func(*Node) bool) {
	pending := []*Node{n}
	for len(pending) > 0 {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if next == nil || !visit(next) {
			continue
		}
		for i := len(next.Kids) - 1; i >= 0; i-- {
			pending = append(pending, next.Kids[i])
		}
	}
}
