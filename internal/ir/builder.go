package ir

import "strconv"

// Slabs start small, since most files are, and grow to a size at which
// allocating them no longer shows in a profile.
const (
	firstSlab   = 64
	largestSlab = 2048
)

// A Builder allocates nodes and kid lists in slabs. The zero value is ready.
type Builder struct {
	nodes    []Node
	kids     []*Node
	nodeSlab int
	kidSlab  int
}

// Leaf returns a node without kids.
func (b *Builder) Leaf(op Op, span Span, text string) *Node {
	if len(b.nodes) == 0 {
		b.nodeSlab = nextSlab(b.nodeSlab)
		b.nodes = make([]Node, b.nodeSlab)
	}
	n := &b.nodes[0]
	b.nodes = b.nodes[1:]
	n.Op, n.Span, n.Text = op, span, text
	return n
}

// Node returns a node with a copy of kids, so callers can reuse their slice.
func (b *Builder) Node(op Op, span Span, kids ...*Node) *Node {
	n := b.Leaf(op, span, "")
	count := len(kids)
	if count > len(b.kids) {
		b.kidSlab = nextSlab(b.kidSlab)
		b.kids = make([]*Node, max(b.kidSlab, count))
	}
	n.Kids, b.kids = b.kids[:count:count], b.kids[count:]
	for i, kid := range kids { //nolint:staticcheck // faster than copy for the usual one to three kids
		n.Kids[i] = kid
	}
	return n
}

// Named returns a node with both text and kids.
func (b *Builder) Named(op Op, span Span, text string, kids ...*Node) *Node {
	n := b.Node(op, span, kids...)
	n.Text = text
	return n
}

// Operation returns a Unary, Binary, Logical or updating Assign node.
func (b *Builder) Operation(op Op, operator Operator, span Span, kids ...*Node) *Node {
	n := b.Node(op, span, kids...)
	n.Operator = operator
	return n
}

// Number returns a Number node.
func (b *Builder) Number(span Span, value float64) *Node {
	n := b.Leaf(Number, span, "")
	if small := int32(value); float64(small) == value {
		n.small = small
	} else {
		n.Text = strconv.FormatFloat(value, 'g', -1, 64)
	}
	return n
}

func nextSlab(last int) int { return min(max(2*last, firstSlab), largestSlab) }
