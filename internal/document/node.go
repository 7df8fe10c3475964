// Package document reads JSON, YAML and TOML into one tree that knows the line
// of every value, which the usual decoders throw away.
package document

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

// maxDepth keeps a hostile file from exhausting the stack.
const maxDepth = 200

// A Kind is the shape of a Node.
type Kind uint8

// The kinds. Numbers, dates and booleans are scalars, spelled as in the file.
const (
	Scalar Kind = iota
	List
	Map
)

// A Node is a value. Its methods accept nil and find nothing in a node of the
// wrong kind, so a path of them needs no checks on the way.
type Node struct {
	Kind Kind
	// quoted tells a JSON string from a number or a boolean.
	quoted bool
	// Key is set in the members of a map, and Line is then that of the key.
	Key  string
	Line int
	// Span is where the value is written. Only JSON sets it.
	Span Span

	text     string
	children []*Node
	// ignored holds values that are written in n, but that no key or index leads to.
	ignored []*Node
	// places indexes a large map by key.
	places map[string]int
}

// A Span is a range of bytes in the text that was read.
type Span struct{ Start, End uint32 }

// A SyntaxError is text that the format does not allow. Line is 0 if unknown.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// NewScalar returns a scalar on a line.
func NewScalar(text string, line int) *Node { return &Node{text: text, Line: line} }

// NewString returns a scalar that was written in quotes.
func NewString(text string, line int) *Node { return &Node{text: text, Line: line, quoted: true} }

// Get follows keys through nested maps.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		i := n.place(key)
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

// Text returns the scalar at the end of keys, or "".
func (n *Node) Text(keys ...string) string {
	if n = n.Get(keys...); n == nil {
		return ""
	}
	return n.text
}

// Quoted is Text for JSON strings alone: a number or a boolean gives "".
func (n *Node) Quoted(keys ...string) string {
	if n = n.Get(keys...); n == nil || !n.quoted {
		return ""
	}
	return n.text
}

// Members is All for maps alone.
func (n *Node) Members(keys ...string) []*Node { return n.Get(keys...).allIf(Map) }

// Items is All for lists alone.
func (n *Node) Items(keys ...string) []*Node { return n.Get(keys...).allIf(List) }

func (n *Node) allIf(kind Kind) []*Node {
	if !n.Is(kind) {
		return nil
	}
	return n.children
}

// Walk visits n and every value written within it, in the file's order. That
// includes the earlier values of a repeated key.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	within := slices.Concat(n.children, n.ignored)
	slices.SortStableFunc(within, func(x, y *Node) int { return cmp.Compare(x.Span.Start, y.Span.Start) })
	for _, child := range within {
		child.Walk(visit)
	}
}

// All returns the members of the map or list at the end of keys, in the file's order.
func (n *Node) All(keys ...string) []*Node {
	if n = n.Get(keys...); n == nil {
		return nil
	}
	return n.children
}

// Texts returns the scalars in the list at the end of keys.
func (n *Node) Texts(keys ...string) []string {
	var texts []string
	for _, child := range n.All(keys...) {
		if child.Kind == Scalar {
			texts = append(texts, child.text)
		}
	}
	return texts
}

// Is reports whether n is there and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Append adds child to the list n. In any other node, only Walk will find it.
func (n *Node) Append(child *Node) {
	if n.Kind == List {
		n.children = append(n.children, child)
	} else {
		n.ignored = append(n.ignored, child)
	}
}

// Set puts child in the map n. The last value of a repeated key wins, as it does for installers.
func (n *Node) Set(key string, child *Node) {
	const indexedFrom = 16
	child.Key = key
	if i := n.place(key); i >= 0 {
		n.ignored, n.children[i] = append(n.ignored, n.children[i]), child
		return
	}
	n.children = append(n.children, child)
	if len(n.children) == indexedFrom {
		n.places = map[string]int{}
		for i, child := range n.children {
			n.places[child.Key] = i
		}
	} else if n.places != nil {
		n.places[key] = len(n.children) - 1
	}
}

func (n *Node) place(key string) int {
	if !n.Is(Map) {
		return -1
	}
	if n.places != nil {
		if i, ok := n.places[key]; ok {
			return i
		}
		return -1
	}
	for i, child := range n.children {
		if child.Key == key {
			return i
		}
	}
	return -1
}

// lineEnds holds the offset of each line feed of a text.
type lineEnds []int

func lineEndsOf(text string) lineEnds {
	var ends lineEnds
	for i := range len(text) {
		if text[i] == '\n' {
			ends = append(ends, i)
		}
	}
	return ends
}

func (ends lineEnds) lineAt(offset int) int { return sort.SearchInts(ends, offset) + 1 }
