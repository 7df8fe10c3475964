package parser

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// lines pushes the statements of all lines indented further than outer. One
// that is badly indented stays in the innermost block that can hold it.
func (p *parser) lines(outer int) {
	for indent := p.indent; !p.at(tokEOF) && p.indent > outer; {
		if p.indent != indent {
			p.report(p.tokenSpan(), "unexpected indentation")
			indent = p.indent
		}
		p.line()
	}
}

// line pushes statements up to the start of a later line.
func (p *parser) line() {
	for !p.accept(tokNewline) && !p.at(tokEOF) {
		start := p.mark()
		compound := p.statement()
		for p.retry && p.mayReread(p.failedAt.pos-start.tok.start) {
			p.rewind(&start)
			compound = p.statement()
		}
		if p.failed {
			p.skipError(&start)
		} else if compound {
			return
		}
	}
}

func (p *parser) skipError(statement *bookmark) {
	p.resume()
	if p.tok == statement.tok {
		p.stack = p.stack[:statement.stack]
		p.next()
	}
}

// statement pushes what one statement lowers to. A compound statement ends at
// the start of a line, a simple one before its newline.
func (p *parser) statement() (compound bool) {
	start := p.tok.start
	if p.atWord("async") {
		if k := p.peek(); k == tokDef {
			p.definition(start)
			return true
		} else if k == tokFor || k == tokWith {
			p.next()
		}
	}
	switch p.tok.kind {
	case tokIf:
		p.ifStatement()
	case tokFor:
		p.forStatement(start)
	case tokWhile:
		p.whileStatement()
	case tokTry:
		p.tryStatement()
	case tokWith:
		p.withStatement(start)
	case tokDef, tokClass, tokAt:
		p.definition(start)
	default:
		if p.atWord("match") && p.matchStatement() {
			return true
		}
		p.simpleStatement()
		if !p.atLineEnd() && !p.accept(tokSemicolon) {
			p.fail("expected the end of the statement")
		}
		return false
	}
	return true
}

func (p *parser) atLineEnd() bool { return p.tok.kind <= tokNewline }

func (p *parser) simpleStatement() {
	switch start := p.tok.start; p.tok.kind {
	case tokReturn:
		p.next()
		var value *ir.Node
		if p.tok.kind.beginsExpression() {
			value = p.values()
		}
		p.push(p.node(ir.Return, start, value))
	case tokPass:
		p.next()
	case tokBreak:
		p.push(p.leaf(ir.Break))
	case tokContinue:
		p.push(p.leaf(ir.Continue))
	case tokRaise:
		p.raise()
	case tokAssert:
		base := len(p.stack)
		p.next()
		p.push(p.expression())
		p.moreItems((*parser).expression)
		p.push(p.gather(ir.Opaque, start, base))
	case tokDel:
		p.next()
		p.delete(start, p.tupleOf((*parser).target))
	case tokGlobal:
		p.declare(ir.Global)
	case tokImport:
		p.importModules()
	case tokFrom:
		p.importNames()
	default:
		if !p.at(tokName) || !p.softKeywordStatement() {
			p.expressionStatement()
		}
	}
}

// softKeywordStatement reads a statement whose keyword is elsewhere a name.
func (p *parser) softKeywordStatement() bool {
	switch p.text() {
	case "print", "exec":
		return p.legacyStatement()
	case "nonlocal":
		if p.peek() == tokName {
			p.declare(0)
			return true
		}
	case "type":
		if p.peek() == tokName {
			p.typeAlias()
			return true
		}
	case "lazy":
		if k := p.peek(); k == tokImport || k == tokFrom {
			p.next()
			p.simpleStatement()
			return true
		}
	}
	return false
}

// legacyStatement reads Python 2's print or exec as a call. What is valid in
// Python 3 keeps that meaning, except for print >>file.
func (p *parser) legacyStatement() bool {
	isPrint := p.text() == "print"
	switch k := p.peek(); {
	case k == tokOpenBracket || k == tokNot:
		if p.attempt(func() bool { p.expressionStatement(); return true }) {
			return true
		}
	case !k.onlyBeginsExpression() && (k != tokShiftRight || !isPrint):
		return false
	}
	start, base := p.tok.start, len(p.stack)
	p.push(p.name())
	var file *ir.Node
	if arrows := p.tok.start; p.accept(tokShiftRight) {
		file = p.node(ir.Keyword, arrows, p.expression())
		file.Text = "file"
	} else if isPrint {
		p.push(p.expression())
	} else if p.push(p.binary(precBitOr)); p.accept(tokIn) {
		p.push(p.expression())
	}
	p.moreItems((*parser).expression)
	if file != nil {
		p.push(file)
	}
	p.push(p.gather(ir.Call, start, base))
	return true
}

func (p *parser) expressionStatement() {
	start, effects := p.tok.start, p.effects
	first := p.values()
	switch p.tok.kind {
	case tokAssign:
		p.assignment(start, first)
	case tokUpdate:
		operator := infixes[p.tok.updates].operator
		p.next()
		p.push(p.operation(ir.Assign, operator, start, p.bind(first), p.values()))
	case tokColon:
		targetHasEffects := p.effects != effects
		p.next()
		p.annotation()
		if p.at(tokAssign) {
			p.assignment(start, first)
		} else if p.scope.inClass && first.Op == ir.Name && !p.failed { // a field, whose place gives the order of a constructor's arguments
			p.push(p.node(ir.Assign, start, p.bind(first), p.node(ir.Opaque, start)))
		} else if targetHasEffects || p.failed {
			p.push(first)
		}
	default:
		if first.Op == ir.String {
			p.noteDocstring(first.Span)
		}
		p.push(first)
	}
}

func (p *parser) assignment(start int, first *ir.Node) {
	base, value := len(p.stack), first
	for p.accept(tokAssign) {
		p.push(p.bind(value))
		value = p.values()
	}
	for i := len(p.stack) - 1; i >= base; i-- {
		value = p.node(ir.Assign, int(p.stack[i].Span.Start), p.stack[i], value)
	}
	value.Span.Start = uint32(start)
	p.stack = append(p.stack[:base], value)
}

// annotation reads an expression, and pushes it only if it does anything.
func (p *parser) annotation() {
	effects := p.effects
	if n := p.starred(); p.effects != effects {
		p.push(n)
	}
}

// noteDocstring keeps comments in order, though the lexer has already looked ahead.
func (p *parser) noteDocstring(span ir.Span) {
	i := len(p.comments)
	for i > 0 && p.comments[i-1].Start > span.Start {
		i--
	}
	p.comments = slices.Insert(p.comments, i, span)
}

func (p *parser) typeAlias() {
	start := p.tok.start
	p.next()
	alias := p.bind(p.name())
	p.typeParameters()
	p.expect(tokAssign)
	p.annotation()
	p.push(p.node(ir.Assign, start, alias, p.node(ir.Opaque, start)))
}

func (p *parser) raise() {
	start, base := p.tok.start, len(p.stack)
	p.next()
	var value *ir.Node
	if valueStart := p.tok.start; p.tok.kind.beginsExpression() {
		if value = p.expression(); p.at(tokComma) || p.at(tokFrom) {
			p.push(value)
			for p.accept(tokComma) || p.accept(tokFrom) {
				p.push(p.expression())
			}
			value = p.gather(ir.Opaque, valueStart, base)
		}
	}
	p.push(p.node(ir.Throw, start, value))
}

func (p *parser) delete(start int, target *ir.Node) {
	if target.Op != ir.List {
		p.push(p.operation(ir.Unary, ir.Delete, start, target))
		return
	}
	for _, item := range target.Kids {
		p.delete(start, item)
	}
}

func (p *parser) declare(binding ir.Flags) {
	if p.scope.declared == nil {
		p.scope.declared = map[string]ir.Flags{}
	}
	p.next()
	for more := true; more; more = p.accept(tokComma) {
		p.scope.declared[p.identifier()] = binding
	}
}

func (p *parser) importModules() {
	start := p.tok.start
	p.next()
	for more := true; more; more = p.accept(tokComma) {
		nameStart := p.tok.start
		path := p.dottedName()
		if path == "" {
			return
		}
		module := p.build.Leaf(ir.Import, p.since(nameStart), path)
		var target *ir.Node
		if p.accept(tokAs) {
			target = p.name()
		} else {
			outermost, _, _ := strings.Cut(path, ".")
			target = p.build.Leaf(ir.Name, module.Span, outermost)
			module.With(ir.Outermost)
		}
		p.push(p.node(ir.Assign, start, p.bind(target), module))
	}
}

func (p *parser) importNames() {
	start := p.tok.start
	p.next()
	pathStart, dots := p.tok.start, 0
	for ; p.at(tokDot) || p.at(tokEllipsis); p.next() {
		dots += len(p.text())
	}
	path := strings.Repeat(".", dots)
	if dots == 0 || !p.at(tokImport) {
		path += p.dottedName()
	}
	pathSpan := p.since(pathStart)
	p.expect(tokImport)
	if p.accept(tokStar) {
		p.push(p.build.Leaf(ir.Import, p.since(start), path).With(ir.Star))
		return
	}
	parenthesised := p.accept(tokOpenParen)
	for more := !p.failed; more; more = p.accept(tokComma) && !p.at(tokCloseParen) {
		target := p.name()
		if p.failed {
			return
		}
		value := p.build.Named(ir.Member, target.Span, target.Text, p.build.Leaf(ir.Import, pathSpan, path))
		if p.accept(tokAs) {
			target = p.name()
		}
		p.push(p.node(ir.Assign, start, p.bind(target), value))
	}
	if parenthesised {
		p.expect(tokCloseParen)
	}
}

func (p *parser) dottedName() string {
	var path textRun
	path.add(p.identifier(), 0, 0)
	for p.accept(tokDot) {
		path.add(".", 0, 0)
		path.add(p.identifier(), 0, 0)
	}
	return path.text()
}
