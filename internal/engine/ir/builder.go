package ir

import (
	"math"
	"strconv"

	"github.com/customs/customs/internal/engine/slab"
)

// Blocks are small, since most files and nearly all decoded layers are.
var (
	nodePool = slab.Pool[Node]{Size: 64, MaxBlocks: math.MaxInt}
	kidPool  = slab.Pool[*Node]{Size: 128, MaxBlocks: math.MaxInt}
)

// A Builder allocates nodes and kid lists. The zero value is ready.
type Builder struct {
	nodes slab.Slab[Node]
	kids  slab.Slab[*Node]
}

// Release lets other trees have the memory of all nodes built so far. It is optional.
func (b *Builder) Release() {
	b.nodes.Release(&nodePool)
	b.kids.Release(&kidPool)
}

// Size returns how many nodes there is memory for.
func (b *Builder) Size() int { return b.nodes.Blocks() * nodePool.Size }

// Leaf returns a node without kids.
func (b *Builder) Leaf(op Op, span Span, text string) *Node {
	n := b.nodes.New(&nodePool)
	n.Op, n.Span, n.Text = op, span, text
	return n
}

// Node returns a node with a copy of kids, so callers can reuse their slice.
func (b *Builder) Node(op Op, span Span, kids ...*Node) *Node {
	n := b.nodes.New(&nodePool)
	n.Op, n.Span, n.Kids = op, span, b.kids.Take(&kidPool, len(kids))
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
