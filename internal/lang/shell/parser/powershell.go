package parser

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// ParsePowerShell lowers a PowerShell script or command line. The names of
// variables, functions, members and types are lower-cased, and those of
// environment variables upper-cased; command words keep their case.
func ParsePowerShell(source string) *ir.Tree {
	p := &psParser{cursor: newCursor(ir.PowerShell, source)}
	return p.finish(p.statements(""))
}

type psParser struct {
	cursor
	// declared, inside a function, gathers the Params of its param block.
	declared *[]*ir.Node
}

// skipSpace skips blanks, comments and continued lines.
func (p *psParser) skipSpace() {
	for {
		start := p.pos
		switch {
		case p.at(" \t\f\v\x00"):
			p.pos++
		case p.accept("`\r\n"), p.accept("`\n"), p.accept("\u00a0"):
		case p.accept("<#"):
			for !p.done() && !p.accept("#>") {
				p.pos++
			}
			p.lookedAtComment(start)
		case p.at("#"):
			p.skipLine()
			p.lookedAtComment(start)
		default:
			return
		}
	}
}

// lookedAtComment records a comment once, though looking ahead passes it again.
func (p *psParser) lookedAtComment(start int) {
	if comments := p.tree.Comments; len(comments) == 0 || int(comments[len(comments)-1].Start) < start {
		p.comment(start)
	}
}

func (p *psParser) skipLines() {
	for p.skipSpace(); !p.done() && p.at("\r\n"); p.skipSpace() {
		p.pos++
	}
}

// keyword consumes word if it stands alone.
func (p *psParser) keyword(word string) bool {
	return strings.IndexByte(" \t\r\n({[;}", p.peek(len(word))) >= 0 && p.accept(word)
}

// nextKeyword consumes word even on a later line, and otherwise nothing.
func (p *psParser) nextKeyword(word string) bool {
	start := p.pos
	if p.skipLines(); p.keyword(word) {
		return true
	}
	p.pos = start
	return false
}

// statements parses through closer, or to the end if that is empty.
func (p *psParser) statements(closer string) []*ir.Node {
	var list []*ir.Node
	opened := max(p.pos-1, 0)
	for {
		p.skipLines()
		start := p.pos
		switch {
		case closer != "" && p.accept(closer):
			return list
		case p.done():
			if closer != "" {
				p.syntaxError(opened, "missing "+closer)
			}
			return list
		case p.accept(";"):
			continue
		case !p.at(")}|"):
			list = append(list, p.statement())
		}
		if p.pos == start {
			p.syntaxError(start, "unexpected "+p.next())
		}
	}
}

// enclosed parses the statements between two brackets as a node of op.
func (p *psParser) enclosed(op ir.Op, opener, closer string) *ir.Node {
	p.skipLines()
	start := p.pos
	if !p.accept(opener) {
		p.syntaxError(start, "missing "+opener)
		return p.Node(op, p.since(start))
	}
	list := p.statements(closer)
	return p.Node(op, p.since(start), list...)
}

func (p *psParser) block() *ir.Node     { return p.enclosed(ir.Block, "{", "}") }
func (p *psParser) condition() *ir.Node { return p.enclosed(ir.Opaque, "(", ")") }

func (p *psParser) statement() *ir.Node {
	if !p.enter() {
		return p.abandon()
	}
	defer p.leave()
	start := p.pos
	switch {
	case p.keyword("if"):
		return p.ifStatement(start)
	case p.keyword("while"), p.keyword("for"):
		condition, body := p.condition(), p.block()
		return p.Node(ir.Loop, p.since(start), condition, body, nil)
	case p.keyword("do"):
		body := p.block()
		if !p.nextKeyword("while") && !p.nextKeyword("until") {
			return body
		}
		condition := p.condition()
		return p.Node(ir.Loop, p.since(start), condition, body, nil).With(ir.BodyFirst)
	case p.keyword("foreach"):
		return p.forEach(start)
	case p.keyword("switch"):
		return p.switchStatement(start)
	case p.keyword("try"):
		return p.try(start)
	case p.keyword("function"), p.keyword("filter"):
		return p.function(start)
	case p.keyword("param"):
		return p.paramBlock(start)
	case p.keyword("return"):
		// Leaving early would hide what follows a script block, which is lowered in place.
		if p.skipSpace(); p.atCommandEnd() {
			return p.Node(ir.Block, p.since(start))
		}
	}
	steps := []*ir.Node{p.pipeline()}
	for p.accept("&&") || p.accept("||") {
		p.skipLines()
		steps = append(steps, p.perhaps(p.pipeline()))
	}
	if p.at("&") && p.pos > start {
		p.pos++ // a background job
	}
	return p.group(p.since(start), steps)
}

func (p *psParser) ifStatement(start int) *ir.Node {
	var first *ir.Node
	place := &first
	for more := true; more; more = p.nextKeyword("elseif") {
		condition, then := p.condition(), p.block()
		*place = p.Node(ir.If, p.since(start), condition, then, nil)
		place = &(*place).Kids[2]
	}
	if p.nextKeyword("else") {
		*place = p.block()
	}
	return first
}

func (p *psParser) forEach(start int) *ir.Node {
	p.skipLines()
	p.accept("(")
	p.skipLines()
	name := "_"
	if p.at("$") {
		name = p.variable().Text
	}
	target := p.global(p.since(start), name)
	if !p.nextKeyword("in") {
		p.syntaxError(start, "foreach needs ($name in …)")
	}
	items := p.statements(")")
	iterable := p.group(p.since(start), items)
	body := p.block()
	return p.Node(ir.ForEach, p.since(start), target, iterable, body)
}

// switchStatement lowers each arm to an If of its own, since several can match.
func (p *psParser) switchStatement(start int) *ir.Node {
	for p.skipSpace(); p.dash() > 0; p.skipSpace() {
		p.bareWord()
	}
	steps := []*ir.Node{p.condition()}
	p.skipLines()
	if p.accept("{") {
		for p.skipLines(); !p.done() && !p.accept("}"); p.skipLines() {
			if p.at(";)|&,") {
				p.pos++
				continue
			}
			pattern := p.argument()
			body := p.block()
			steps = append(steps, p.Node(ir.If, cover(pattern, body), p.Node(ir.Opaque, pattern.Span, pattern), body, nil))
		}
	}
	return p.Node(ir.Block, p.since(start), steps...)
}

func (p *psParser) try(start int) *ir.Node {
	blocks := []*ir.Node{p.block()}
	for p.nextKeyword("catch") || p.nextKeyword("finally") {
		for p.skipLines(); p.at("[,"); p.skipLines() {
			if !p.accept(",") {
				p.typeName()
			}
		}
		blocks = append(blocks, p.block())
	}
	return p.Node(ir.Block, p.since(start), blocks...)
}

func (p *psParser) function(start int) *ir.Node {
	p.skipSpace()
	name := withoutScope(strings.ToLower(p.bareWord().Text))
	var params []*ir.Node
	if p.skipLines(); p.at("(") {
		params = p.params()
	}
	outer := p.declared
	p.declared = &params
	body := p.block()
	p.declared = outer
	span := p.since(start)
	return p.assign(span, name, p.Named(ir.Function, span, name, append([]*ir.Node{body}, params...)...))
}

// paramBlock hands parameters to the enclosing function. Those of a script get their defaults.
func (p *psParser) paramBlock(start int) *ir.Node {
	p.skipLines()
	var defaults []*ir.Node
	for _, param := range p.params() {
		if p.declared != nil {
			*p.declared = append(*p.declared, param)
		} else if param.Kids[1] != nil {
			defaults = append(defaults, p.Node(ir.Assign, param.Span, param.Kids...))
		}
	}
	return p.Node(ir.Block, p.since(start), defaults...)
}

func (p *psParser) params() []*ir.Node {
	if !p.accept("(") {
		return nil
	}
	var params []*ir.Node
	for p.skipLines(); !p.accept(")"); p.skipLines() {
		start := p.pos
		switch {
		case p.accept(","):
		case p.at("["):
			p.typeName()
		case p.at("$"):
			name := p.variable().Text
			var fallback *ir.Node
			if p.skipSpace(); p.accept("=") {
				fallback = p.expression(withoutCommas)
			}
			params = append(params, p.Node(ir.Param, p.since(start), p.global(p.since(start), name), fallback))
		default:
			p.syntaxError(start, "expected a parameter")
			return params
		}
	}
	return params
}
