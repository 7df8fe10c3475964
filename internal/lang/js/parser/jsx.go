package parser

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// markup lowers a JSX element to an Opaque of the expressions in it.
func (p *parser) markup() *ir.Node {
	before := p.mark()
	p.element()
	// An element that is never closed has taken the code after it for text.
	if unread := p.unread; p.failed && p.rewind(&before) {
		p.unread = unread
		return p.missing("the element is not well formed")
	}
	if !p.failed {
		p.splitToken()
	}
	return p.gather(ir.Opaque, before.start, before.stack)
}

// element reads from the current < to the last >, which it leaves current
// because text may follow.
func (p *parser) element() {
	p.descend()
	if !p.failed {
		p.splitToken()
		p.markupName()
		p.skipTypeParameters()
		p.attributes()
		if !p.accept(tokSlash) && p.expectTagEnd() {
			p.children()
		}
		p.expectTagEnd()
	}
	p.depth--
}

func (p *parser) expectTagEnd() bool {
	if p.byteAt(p.start) != '>' {
		p.fail(expectations[tokGreater])
	}
	return !p.failed
}

// markupName skips a name, which may have dashes, dots and a namespace.
func (p *parser) markupName() {
	for p.kind.isWord() {
		for c := p.byteAt(p.end); c == '-' || byteClasses[c]&continuesName != 0; c = p.byteAt(p.end) {
			p.end++
		}
		if p.next(); !p.accept(tokDot) && !p.accept(tokColon) {
			return
		}
	}
}

func (p *parser) attributes() {
	for {
		switch {
		case p.at(tokOpenBrace):
			p.embedded()
			p.accept(tokCloseBrace)
		case p.kind.isWord():
			if p.markupName(); p.at(tokAssign) {
				p.attributeValue()
			}
		default:
			return
		}
	}
}

func (p *parser) attributeValue() {
	// These strings have no escapes and may span lines.
	rest := strings.TrimLeft(p.src[p.end:], " \t\r\n")
	if strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		if length := strings.IndexByte(rest[1:], rest[0]); length >= 0 {
			p.end = len(p.src) - len(rest) + length + 2
		}
	}
	if p.next(); p.at(tokLess) {
		if p.element(); !p.failed {
			p.splitToken()
		}
	}
}

// embedded reads an expression in braces, and leaves the closing one current.
func (p *parser) embedded() {
	p.next()
	if p.accept(tokEllipsis); p.until(tokCloseBrace) {
		p.push(p.expression(0))
	}
	if !p.at(tokCloseBrace) {
		p.expect(tokCloseBrace)
	}
}

// children reads from the end of an opening tag to the end of the closing one.
func (p *parser) children() {
	for !p.failed {
		text := p.start + 1
		length := strings.IndexAny(p.src[text:], "<{")
		if length < 0 {
			p.emit(tokEOF, len(p.src), len(p.src))
			p.fail("the element is not closed")
			return
		}
		at := text + length
		p.emit(punctuators[p.src[at]], at, at+1)
		switch {
		case p.at(tokOpenBrace):
			p.embedded()
		case p.peek().kind == tokSlash:
			p.next()
			p.next()
			p.markupName()
			return
		default:
			p.element()
		}
	}
}
