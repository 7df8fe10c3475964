package parser

import (
	"unicode"

	"github.com/customs/customs/internal/engine/ir"
)

// maxBlockDepth leaves most of ir.MaxDepth to the expressions inside blocks.
const maxBlockDepth = ir.MaxDepth / 4

// suite pushes the statements after the colon of a header at column indent.
func (p *parser) suite(indent int) {
	p.expect(tokColon)
	if p.retry {
		return
	}
	// A broken header keeps its body, and the rest of its line joins that.
	broken := p.failed
	if broken {
		p.resume()
	}
	if p.depth >= maxBlockDepth {
		p.unread = tooDeep // the enclosing block takes the body
		return
	}
	p.depth++
	inline := !p.atLineEnd()
	p.line()
	if !inline && (p.indent <= indent || p.at(tokEOF)) {
		p.report(p.tokenSpan(), "expected an indented block")
	}
	if !inline || broken {
		p.lines(indent)
	}
	p.depth--
}

func (p *parser) block(indent int) *ir.Node {
	start, base := p.lastEnd, len(p.stack)
	p.suite(indent)
	return p.gather(ir.Block, start, base)
}

// acceptClause consumes a keyword that continues the statement at column indent.
func (p *parser) acceptClause(k kind, indent int) bool { return p.indent >= indent && p.accept(k) }

func (p *parser) ifStatement() {
	indent, base := p.indent, len(p.stack)
	for more := true; more; more = p.at(tokElif) && p.indent >= indent {
		start := p.tok.start
		p.next()
		p.push(p.node(ir.If, start, p.item(), p.block(indent), nil))
	}
	var otherwise *ir.Node
	if p.acceptClause(tokElse, indent) {
		otherwise = p.block(indent)
	}
	p.chainBranches(base, otherwise)
}

// chainBranches makes each If above base the else of the one before it.
func (p *parser) chainBranches(base int, otherwise *ir.Node) {
	for i := len(p.stack) - 1; i >= base; i-- {
		branch := p.stack[i]
		branch.Kids[2], branch.Span = otherwise, p.since(int(branch.Span.Start))
		otherwise = branch
	}
	p.stack = p.stack[:min(base+1, len(p.stack))]
}

func (p *parser) whileStatement() {
	start, indent := p.tok.start, p.indent
	p.next()
	p.push(p.node(ir.Loop, start, p.item(), p.block(indent), nil))
	p.loopElse(indent)
}

func (p *parser) forStatement(start int) {
	indent := p.indent
	p.next()
	target := p.bind(p.tupleOf((*parser).target))
	p.expect(tokIn)
	p.push(p.node(ir.ForEach, start, target, p.values(), p.block(indent)))
	p.loopElse(indent)
}

func (p *parser) loopElse(indent int) {
	if start := p.tok.start; p.acceptClause(tokElse, indent) {
		p.push(p.node(ir.If, start, p.node(ir.Opaque, start), p.block(indent), nil))
	}
}

func (p *parser) tryStatement() {
	start, indent, base := p.tok.start, p.indent, len(p.stack)
	p.next()
	p.push(p.block(indent))
	p.push(nil)
	for p.at(tokExcept) && p.indent >= indent {
		p.push(p.handler(indent))
	}
	if p.acceptClause(tokElse, indent) {
		body, bodyBase := p.stack[base], len(p.stack)
		p.stack = append(p.stack, body.Kids...)
		p.suite(indent)
		body = p.gather(ir.Block, int(body.Span.Start), bodyBase)
		p.stack[base] = body
	}
	if p.acceptClause(tokFinally, indent) {
		finally := p.block(indent)
		p.stack[base+1] = finally
	} else if len(p.stack) == base+2 {
		p.report(p.tokenSpan(), "expected 'except' or 'finally'")
	}
	p.push(p.gather(ir.Try, start, base))
}

func (p *parser) handler(indent int) *ir.Node {
	start, base, effects := p.tok.start, len(p.stack), p.effects
	p.next()
	p.accept(tokStar)
	var target *ir.Node
	if !p.at(tokColon) {
		typesStart := p.tok.start
		p.push(p.expression())
		p.moreItems((*parser).expression)
		if p.accept(tokAs) {
			target = p.bind(p.expression())
		} else if len(p.stack) == base+2 && looksLikeVariable(p.stack[base+1]) {
			target, p.stack = p.bind(p.stack[base+1]), p.stack[:base+1]
		}
		if p.effects == effects {
			p.stack = p.stack[:base]
		} else {
			p.push(p.gather(ir.Opaque, typesStart, base))
		}
	}
	p.suite(indent)
	return p.node(ir.Catch, start, target, p.gather(ir.Block, start, base))
}

// looksLikeVariable tells Python 2's "except A, e" from "except A, B" (PEP 758).
func looksLikeVariable(n *ir.Node) bool {
	if n.Op == ir.List {
		return len(n.Kids) > 0 && looksLikeVariable(n.Kids[0])
	}
	return n.Op == ir.Name && n.Text != "" && !unicode.IsUpper(rune(n.Text[0]))
}

func (p *parser) withStatement(start int) {
	indent, base := p.indent, len(p.stack)
	p.next()
	parenthesised := p.at(tokOpenParen) && p.attempt(func() bool {
		p.next()
		p.withItems()
		return p.accept(tokCloseParen) && p.at(tokColon)
	})
	if !parenthesised {
		p.withItems()
	}
	p.suite(indent)
	p.push(p.gather(ir.Block, start, base))
}

func (p *parser) withItems() {
	for more := true; more; more = p.accept(tokComma) && !p.at(tokCloseParen) {
		start := p.tok.start
		entered := p.operation(ir.Unary, ir.Enter, start, p.expression())
		if p.accept(tokAs) {
			entered = p.node(ir.Assign, start, p.bind(p.target()), entered)
		}
		p.push(entered)
	}
}

// matchStatement reports false, having read nothing, if match is only a name here.
func (p *parser) matchStatement() bool {
	start, indent := p.tok.start, p.indent
	isMatch := p.peek().beginsExpression() && p.attempt(func() bool {
		holder := p.leaf(ir.Name).With(ir.Local)
		holder.Text = matchName
		p.push(p.node(ir.Assign, start, holder, p.tupleOf((*parser).item)))
		return p.accept(tokColon) && p.accept(tokNewline)
	})
	if !isMatch {
		return false
	}
	base := len(p.stack)
	for p.indent > indent && p.atWord("case") {
		caseStart, caseIndent := p.tok.start, p.indent
		p.push(p.node(ir.If, caseStart, p.casePattern(), p.block(caseIndent), nil))
	}
	p.chainBranches(base, nil)
	return true
}

// casePattern lowers a pattern and its guard to an unknown condition. Only the
// values and captures in a pattern matter, so its structure is not parsed.
func (p *parser) casePattern() *ir.Node {
	start, base := p.tok.start, len(p.stack)
	p.next()
	for p.brackets > 0 && p.at(tokColon) || !p.at(tokColon) && !p.at(tokIf) && !p.atLineEnd() {
		switch p.tok.kind {
		case tokName:
			p.patternName()
		case tokString, tokNumber:
			p.push(p.atom())
		case tokOpenParen, tokCloseParen, tokOpenBracket, tokCloseBracket, tokOpenBrace, tokCloseBrace,
			tokComma, tokColon, tokPipe, tokStar, tokPower, tokPlus, tokMinus, tokAs, tokNone, tokTrue, tokFalse:
			p.next()
		default:
			p.fail("expected a pattern")
		}
	}
	if p.accept(tokIf) {
		p.push(p.item())
	}
	return p.gather(ir.Opaque, start, base)
}

func (p *parser) patternName() {
	start, n := p.tok.start, p.name()
	for p.at(tokDot) {
		n = p.member(start, n)
	}
	switch {
	case n.Op == ir.Member || p.at(tokOpenParen):
		p.push(n)
	case !p.accept(tokAssign) && n.Text != "_":
		part := p.node(ir.Opaque, start, p.build.Leaf(ir.Name, n.Span, matchName))
		p.push(p.node(ir.Assign, start, p.bind(n), part))
	}
}
