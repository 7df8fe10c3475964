package parser

import "github.com/customs/customs/internal/engine/ir"

func (p *parser) array() *ir.Node {
	start, base := p.start, len(p.stack)
	for p.next(); p.until(tokCloseBracket); {
		if p.at(tokComma) {
			p.push(p.implied(ir.Undefined))
		} else {
			p.push(p.item())
		}
		if !p.accept(tokComma) {
			break
		}
	}
	p.expect(tokCloseBracket)
	return p.gather(ir.List, start, base)
}

func (p *parser) object() *ir.Node {
	start, base := p.start, len(p.stack)
	for p.next(); p.until(tokCloseBrace); {
		if p.push(p.property()); !p.accept(tokComma) {
			break
		}
	}
	p.expect(tokCloseBrace)
	return p.gather(ir.Map, start, base)
}

func (p *parser) property() *ir.Node {
	start, first := p.start, p.kind
	if first == tokEllipsis {
		return p.item().With(ir.Keyed)
	}
	head := p.memberHead()
	var value *ir.Node
	switch {
	case p.accept(tokColon):
		value = p.assignment(0)
	case p.at(tokOpenParen) || p.at(tokLess) || !first.isIdentifier() || int(head.key.Span.Start) != start:
		value, _ = p.function(start, head.async, head.generator)
	default:
		// An initialiser is only valid if the object turns out to be a pattern.
		if value = p.reference(head.key); p.at(tokAssign) {
			value = p.assignTo(start, value, 0)
		}
	}
	return p.node(ir.Pair, start, head.key, nameAfter(head.key, value)).With(head.accessor)
}

// A memberHead is what precedes the value of a property or class member.
type memberHead struct {
	key              *ir.Node
	accessor         ir.Flags
	async, generator bool
}

func (p *parser) memberHead() (head memberHead) {
	if p.at(tokAsync) {
		next := p.peek()
		head.async = !next.newline && (next.kind.startsKey() || next.kind == tokStar) && p.accept(tokAsync)
	} else if p.end-p.start == len("get") && (p.atWord("get") || p.atWord("set")) && p.peek().kind.startsKey() {
		if head.accessor = ir.Setter; p.word() == "get" {
			head.accessor = ir.Getter
		}
	}
	head.generator = p.accept(tokStar)
	head.key = p.key()
	return head
}

func (p *parser) key() *ir.Node {
	switch {
	case p.kind.isWord() || p.at(tokPrivateName):
		return p.leaf(ir.String, p.spelling())
	case p.at(tokString):
		return p.leaf(ir.String, p.stringValue())
	case p.at(tokNumber):
		return p.leaf(ir.String, numberKey(numberValue(p.text())))
	case p.accept(tokOpenBracket):
		key := p.assignment(0)
		p.skipAnnotation() // of an index signature
		p.expect(tokCloseBracket)
		return key
	}
	return p.missing("expected the name of a property")
}
