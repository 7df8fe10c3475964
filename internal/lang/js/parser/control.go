package parser

import "github.com/customs/customs/internal/engine/ir"

func (p *parser) condition() *ir.Node {
	p.expect(tokOpenParen)
	n := p.expression(0)
	p.expect(tokCloseParen)
	return n
}

func (p *parser) ifStatement() *ir.Node {
	base := len(p.stack)
	for {
		start := p.start
		p.next()
		p.push(p.node(ir.If, start, p.condition(), p.body(), nil))
		if !p.accept(tokElse) {
			return p.chain(base, nil)
		}
		if !p.at(tokIf) {
			return p.chain(base, p.body())
		}
	}
}

func (p *parser) atLoop() bool { return p.at(tokFor) || p.at(tokWhile) || p.at(tokDo) }

// labeled reads what follows a label and its colon.
func (p *parser) labeled(start int, label string) {
	var outer []string
	for p.kind.isIdentifier() && p.peek().kind == tokColon {
		outer = append(outer, label)
		label = p.word()
		p.next()
	}
	// A node has one label, so jumps to the others are redirected to it.
	if p.labelAliases == nil && outer != nil {
		p.labelAliases = map[string]string{}
	}
	delete(p.labelAliases, label)
	for _, other := range outer {
		p.labelAliases[other] = label
	}
	switch {
	case p.atLoop():
		p.loop(label)
	case p.at(tokFunction):
		p.statement()
	default:
		p.push(p.named(ir.Labeled, start, label, p.requiredBody()))
	}
	for _, other := range outer {
		delete(p.labelAliases, other)
	}
}

func (p *parser) jump() {
	start, op, label := p.start, ir.Break, ""
	if p.at(tokContinue) {
		op = ir.Continue
	}
	if p.next(); p.kind.isIdentifier() && !p.newline {
		label = p.word()
		if carried, ok := p.labelAliases[label]; ok {
			label = carried
		}
	}
	p.push(p.named(op, start, label))
	p.semicolon()
}

func (p *parser) loop(label string) {
	start, keyword := p.start, p.kind
	switch p.next(); keyword {
	case tokWhile:
		p.push(p.named(ir.Loop, start, label, p.condition(), p.requiredBody(), nil))
	case tokDo:
		body := p.requiredBody()
		p.expect(tokWhile)
		p.push(p.named(ir.Loop, start, label, p.condition(), body, nil).With(ir.BodyFirst))
		p.accept(tokSemicolon)
	default:
		outer, from := p.enterBlock()
		p.push(p.forLoop(start, label))
		if flags := p.leaveBlock(outer, from); flags != 0 {
			p.push(p.gather(ir.Block, start, from.stack).With(flags))
		}
	}
}

func (p *parser) atIteration() bool { return p.at(tokIn) || p.atWord("of") }

// forLoop pushes the initialisers and returns the loop.
func (p *parser) forLoop(start int, label string) *ir.Node {
	p.accept(tokAwait)
	p.expect(tokOpenParen)
	var target *ir.Node
	if p.atVariables() {
		target = p.variables(beforeIn, nil)
	} else if !p.at(tokSemicolon) {
		if first := p.expression(beforeIn); p.atIteration() {
			target = p.target(first)
		} else {
			p.push(first)
		}
	}
	if target != nil {
		var flags ir.Flags
		if p.at(tokIn) {
			flags = ir.Keyed
		}
		p.next()
		iterable := p.expression(0)
		p.expect(tokCloseParen)
		return p.named(ir.ForEach, start, label, target, iterable, p.requiredBody()).With(flags)
	}
	p.expect(tokSemicolon)
	condition := p.clause(tokSemicolon)
	update := p.clause(tokCloseParen)
	return p.named(ir.Loop, start, label, condition, p.requiredBody(), update)
}

// clause reads an optional expression and the token that ends it.
func (p *parser) clause(closer kind) (n *ir.Node) {
	if p.until(closer) {
		n = p.expression(0)
	}
	p.expect(closer)
	return n
}

func (p *parser) switchStatement() {
	start := p.start
	p.next()
	outer, from := p.enterBlock()
	p.push(p.condition())
	for p.expect(tokOpenBrace); p.at(tokCase) || p.at(tokDefault); {
		caseStart := p.start
		var test *ir.Node
		if !p.accept(tokDefault) {
			p.next()
			test = p.expression(beforeColon)
		}
		p.expect(tokColon)
		bodyStart, base := p.start, len(p.stack)
		p.statements()
		p.push(p.node(ir.Case, caseStart, test, p.gather(ir.Block, bodyStart, base)))
	}
	p.expect(tokCloseBrace)
	p.push(p.gather(ir.Switch, start, from.stack))
	if flags := p.leaveBlock(outer, from); flags != 0 {
		p.push(p.gather(ir.Block, start, from.stack).With(flags))
	}
}

func (p *parser) tryStatement() *ir.Node {
	start := p.start
	p.next()
	body := p.block()
	var catch, finally *ir.Node
	if catchStart := p.start; p.accept(tokCatch) {
		var target *ir.Node
		if p.accept(tokOpenParen) {
			target = p.bindLocal(p.binding())
			p.skipAnnotation()
			p.expect(tokCloseParen)
		}
		catch = p.node(ir.Catch, catchStart, target, p.block())
	}
	if p.accept(tokFinally) {
		finally = p.block()
	}
	if catch == nil {
		return p.node(ir.Try, start, body, finally)
	}
	return p.node(ir.Try, start, body, finally, catch)
}
