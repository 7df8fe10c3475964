package parser

import (
	"slices"

	"github.com/customs/customs/internal/engine/ir"
)

// definition pushes a def or class with its decorators, after any annotations
// that run code.
func (p *parser) definition(start int) {
	base := len(p.stack)
	for p.accept(tokAt) {
		p.push(p.item())
		p.expect(tokNewline)
	}
	decorators := len(p.stack)
	var async ir.Flags
	if p.atWord("async") {
		async = ir.Async
		p.next()
	}
	keyword, indent, definitionStart := p.tok.kind, p.indent, p.tok.start
	if keyword != tokDef && keyword != tokClass {
		p.report(p.tokenSpan(), "expected 'def' or 'class'")
		return
	}
	p.next()
	name := p.name()
	p.typeParameters()
	var value *ir.Node
	if keyword == tokDef {
		value = p.function(definitionStart, indent).With(async)
	} else {
		value = p.class(definitionStart, indent)
	}
	value.Text = name.Text
	for _, decorator := range slices.Backward(p.stack[base:decorators]) {
		value = p.build.Node(ir.Call, decorator.Span, decorator, value)
	}
	p.stack = slices.Delete(p.stack, base, decorators)
	p.push(p.node(ir.Assign, start, p.bind(name), value))
}

func (p *parser) typeParameters() {
	if !p.accept(tokOpenBracket) {
		return
	}
	for more := true; more; more = p.accept(tokComma) && !p.at(tokCloseBracket) {
		if p.at(tokStar) || p.at(tokPower) {
			p.next()
		}
		p.identifier()
		if p.accept(tokColon) {
			p.annotation()
		}
		if p.accept(tokAssign) {
			p.annotation()
		}
	}
	p.expect(tokCloseBracket)
}

func (p *parser) class(start, indent int) *ir.Node {
	base := len(p.stack)
	p.push(nil)
	if p.at(tokOpenParen) {
		p.arguments()
	}
	outer := p.enterScope()
	p.scope.inClass = true
	body := p.block(indent)
	p.leaveScope(outer)
	p.stack[base] = body
	return p.gather(ir.Class, start, base)
}

// scopedBlock reads a block with declarations and yields of its own.
func (p *parser) scopedBlock(indent int) (body *ir.Node, generator ir.Flags) {
	outer := p.enterScope()
	body = p.block(indent)
	return body, p.leaveScope(outer)
}

func (p *parser) enterScope() (outer scope) {
	outer, p.scope = p.scope, scope{}
	return outer
}

func (p *parser) leaveScope(outer scope) (generator ir.Flags) {
	if p.scope.yields {
		generator = ir.Generator
	}
	p.scope = outer
	return generator
}

func (p *parser) function(start, indent int) *ir.Node {
	base, effects := len(p.stack), p.effects
	p.push(nil)
	p.expect(tokOpenParen)
	p.parameters(tokCloseParen)
	p.expect(tokCloseParen)
	if p.accept(tokArrow) {
		p.annotation()
	}
	if p.effects != effects {
		base += p.hoistAnnotations(base)
	}
	body, generator := p.scopedBlock(indent)
	p.stack[base] = body
	return p.gather(ir.Function, start, base).With(generator)
}

// hoistAnnotations moves the annotations that were pushed among the kids of a
// Function in front of them, and returns their number.
func (p *parser) hoistAnnotations(base int) int {
	var kids []*ir.Node
	end := base
	for _, n := range p.stack[base:] {
		if n == nil || n.Op == ir.Param {
			kids = append(kids, n)
		} else {
			p.stack[end] = n
			end++
		}
	}
	copy(p.stack[end:], kids)
	return end - base
}

func (p *parser) lambda(result func(*parser) *ir.Node) *ir.Node {
	start, base := p.tok.start, len(p.stack)
	p.next()
	p.push(nil)
	p.parameters(tokColon)
	p.expect(tokColon)
	outer, walruses, bodyStart := p.enterScope(), len(p.walruses), p.tok.start
	body := p.node(ir.Block, bodyStart, p.node(ir.Return, bodyStart, result(p)))
	p.stack[base], p.walruses = body, p.walruses[:min(walruses, len(p.walruses))]
	return p.gather(ir.Function, start, base).With(p.leaveScope(outer))
}

// parameters pushes a Param for each parameter before closer.
func (p *parser) parameters(closer kind) {
	var plain ir.Flags
	for more := true; more && !p.at(closer) && !p.atLineEnd(); more = p.accept(tokComma) {
		start, flags := p.tok.start, plain
		switch {
		case p.accept(tokSlash):
			continue
		case p.accept(tokPower):
			flags = ir.Rest | ir.Keyed
		case p.accept(tokStar):
			flags, plain = ir.Rest, ir.KeywordOnly
			if p.at(tokComma) {
				continue
			}
		}
		var target, fallback *ir.Node
		if p.at(tokOpenParen) { // Python 2 unpacks tuples here
			target = p.parenthesised()
		} else {
			target = p.name()
		}
		if closer != tokColon && p.accept(tokColon) {
			p.annotation()
		}
		if p.accept(tokAssign) {
			fallback = p.expression()
		}
		p.push(p.node(ir.Param, start, p.bindIn(nil, target), fallback).With(flags))
	}
}
