package parser

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/textfile"
)

// A cursor is a position in a Windows script. Those languages change their
// tokens with the context, so their parsers read bytes directly.
type cursor struct {
	script
	pos int
}

func newCursor(language ir.Language, source string) cursor {
	source, _ = textfile.FromUTF16(source)
	return cursor{script: newScript(language, source)}
}

func (c *cursor) done() bool { return c.pos >= len(c.text) }

// peek returns the byte that lies ahead by so many, or a line feed past the end.
func (c *cursor) peek(ahead int) byte {
	if c.pos+ahead >= len(c.text) {
		return '\n'
	}
	return c.text[c.pos+ahead]
}

func (c *cursor) at(set string) bool { return strings.IndexByte(set, c.peek(0)) >= 0 }

func (c *cursor) sees(prefix string) bool {
	return len(c.text)-c.pos >= len(prefix) && strings.EqualFold(c.text[c.pos:c.pos+len(prefix)], prefix)
}

func (c *cursor) accept(prefix string) bool {
	seen := c.sees(prefix)
	if seen {
		c.pos += len(prefix)
	}
	return seen
}

// next consumes one byte, if there is one.
func (c *cursor) next() string {
	start := c.pos
	c.pos = min(c.pos+1, len(c.text))
	return c.text[start:c.pos]
}

func (c *cursor) take(wanted func(byte) bool) string {
	start := c.pos
	for !c.done() && wanted(c.text[c.pos]) {
		c.pos++
	}
	return c.text[start:c.pos]
}

func (c *cursor) skipLine() { c.take(func(b byte) bool { return b != '\n' && b != '\r' }) }

func (c *cursor) since(start int) ir.Span { return c.span(start, c.pos) }

func (c *cursor) comment(start int) { c.tree.Comments = append(c.tree.Comments, c.since(start)) }

// abandon gives up on the rest of the script, after enter has refused.
func (c *cursor) abandon() *ir.Node {
	start := c.pos
	c.pos = len(c.text)
	return c.Node(ir.Opaque, c.since(start))
}

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isHex(b byte) bool    { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f' }
func isName(b byte) bool   { return isLetter(b) || isDigit(b) || b == '_' }
