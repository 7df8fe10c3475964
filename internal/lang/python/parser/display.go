package parser

import "github.com/customs/customs/internal/engine/ir"

func (p *parser) parenthesised() *ir.Node {
	start := p.tok.start
	p.next()
	var first *ir.Node
	switch p.tok.kind {
	case tokCloseParen:
		p.next()
		return p.node(ir.List, start)
	case tokYield:
		first = p.yield()
	default:
		first = p.item()
	}
	if p.at(tokComma) || p.atComprehension() {
		return p.sequence(start, first, tokCloseParen)
	}
	p.expect(tokCloseParen)
	return first
}

func (p *parser) list() *ir.Node {
	start := p.tok.start
	p.next()
	if p.accept(tokCloseBracket) {
		return p.node(ir.List, start)
	}
	return p.sequence(start, p.item(), tokCloseBracket)
}

// sequence reads the rest of a tuple, list, set or comprehension.
func (p *parser) sequence(start int, first *ir.Node, closer kind) *ir.Node {
	op, base := ir.List, len(p.stack)
	if p.atComprehension() {
		op = ir.Collect
		p.push(p.comprehension(start, first, closer))
	} else {
		p.push(first)
		p.moreItems((*parser).item)
	}
	p.expect(closer)
	return p.gather(op, start, base)
}

func (p *parser) setOrDict() *ir.Node {
	start := p.tok.start
	p.next()
	if p.accept(tokCloseBrace) {
		return p.node(ir.Map, start)
	}
	var first *ir.Node
	if keyStart := p.tok.start; p.at(tokPower) {
		first = p.entry()
	} else if first = p.item(); p.accept(tokColon) {
		first = p.node(ir.Pair, keyStart, first, p.expression())
	} else {
		return p.sequence(start, first, tokCloseBrace)
	}
	if p.atComprehension() {
		return p.sequence(start, p.entryAsItems(first), tokCloseBrace).With(ir.Keyed)
	}
	base := len(p.stack)
	p.push(first)
	for p.accept(tokComma) && (p.tok.kind.beginsExpression() || p.at(tokPower)) {
		p.push(p.entry())
	}
	p.expect(tokCloseBrace)
	return p.gather(ir.Map, start, base)
}

func (p *parser) entry() *ir.Node {
	start := p.tok.start
	if p.accept(tokPower) {
		return p.node(ir.Spread, start, p.expression()).With(ir.Keyed)
	}
	key := p.expression()
	p.expect(tokColon)
	return p.node(ir.Pair, start, key, p.expression())
}

// entryAsItems turns k: v into [k, v], and **d into *d.items().
func (p *parser) entryAsItems(entry *ir.Node) *ir.Node {
	if entry.Op == ir.Pair {
		entry.Op = ir.List
		return entry
	}
	items := p.build.Named(ir.Member, entry.Span, "items", entry.Kids[0])
	return p.build.Node(ir.Spread, entry.Span, p.build.Node(ir.Call, entry.Span, items))
}

func (p *parser) atComprehension() bool { return p.at(tokFor) || p.atWord("async") }

// comprehension reads the clauses after element, and returns the outermost loop.
func (p *parser) comprehension(start int, element *ir.Node, closer kind) *ir.Node {
	base := len(p.stack)
	for p.atComprehension() || p.at(tokIf) {
		if p.accept(tokIf) {
			p.push(p.node(ir.If, start, p.disjunction(), nil, nil))
			continue
		}
		p.accept(tokName)
		p.expect(tokFor)
		target := p.bindIn(nil, p.tupleOf((*parser).target))
		p.expect(tokIn)
		var iterable *ir.Node
		if closer == tokCloseBracket { // Python 2 allows [x for x in 1, 2]
			iterable = p.tupleOf((*parser).disjunction)
		} else {
			iterable = p.disjunction()
		}
		p.push(p.node(ir.ForEach, start, target, iterable, nil))
	}
	body := p.build.Node(ir.Yield, element.Span, element)
	for i := len(p.stack) - 1; i >= base; i-- {
		clause := p.stack[i]
		if clause.Op == ir.If {
			clause.Kids[1] = body
		} else {
			clause.Kids[2] = body
		}
		clause.Span, body = p.since(start), clause
	}
	p.stack = p.stack[:base]
	p.releaseWalruses(start)
	return body
}

// disjunction reads an expression that stops before the keyword if.
func (p *parser) disjunction() *ir.Node {
	if !p.at(tokLambda) {
		return p.binary(precOr)
	}
	p.descend()
	lambda := p.lambda((*parser).disjunction)
	p.depth--
	return lambda
}

// releaseWalruses lets each := since start bind outside its comprehension.
func (p *parser) releaseWalruses(start int) {
	for last := len(p.walruses) - 1; last >= 0 && int(p.walruses[last].Span.Start) >= start; last-- {
		p.walruses[last].Flags = 0
		p.walruses = p.walruses[:last]
	}
}
