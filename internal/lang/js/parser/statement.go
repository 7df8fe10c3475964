package parser

import "github.com/customs/customs/internal/engine/ir"

// statements pushes statements up to a closing brace or a case, and is where
// parsing resumes after an error.
func (p *parser) statements() {
	for p.until(tokCloseBrace) && !p.at(tokCase) && !p.at(tokDefault) {
		start := p.start
		if p.statement(); p.failed {
			p.cursor, p.failed = p.failedAt, false
			if p.start == start || p.at(tokInvalid) {
				p.next()
			}
		}
	}
}

func (p *parser) bracedStatements() {
	if !p.expect(tokOpenBrace) {
		return
	}
	for p.statements(); p.until(tokCloseBrace); p.statements() {
		p.report(p.tokenSpan(), "a case is outside of any switch")
		p.next()
	}
	p.expect(tokCloseBrace)
}

// statement pushes the nodes that one statement lowers to, of any number.
func (p *parser) statement() {
	p.descend()
	start := p.start
	switch p.kind {
	case tokSemicolon:
		p.next()
	case tokOpenBrace:
		p.push(p.block())
	case tokIf:
		p.push(p.ifStatement())
	case tokReturn:
		var value *ir.Node
		if p.next(); !p.atStatementEnd() {
			value = p.expression(0)
		}
		p.push(p.node(ir.Return, start, value))
		p.semicolon()
	case tokThrow:
		p.next()
		p.push(p.node(ir.Throw, start, p.expression(0)))
		p.semicolon()
	case tokFor, tokWhile, tokDo:
		p.loop("")
	case tokBreak, tokContinue:
		p.jump()
	case tokSwitch:
		p.switchStatement()
	case tokTry:
		p.push(p.tryStatement())
	case tokWith:
		p.next()
		p.push(p.node(ir.Block, start, p.operation(ir.Unary, ir.Expose, start, p.condition()), p.requiredBody()).With(ir.Scoped))
	case tokDebugger:
		p.next()
		p.semicolon()
	case tokImport:
		if next := p.peek().kind; next == tokOpenParen || next == tokDot {
			p.expressionStatement()
		} else {
			p.importDeclaration()
		}
	case tokExport:
		p.exportDeclaration()
	default:
		if !p.declaration(nil) {
			p.expressionStatement()
		}
	}
	p.depth--
}

func (p *parser) expressionStatement() {
	start, first := p.start, p.cursor
	n := p.expression(0)
	if p.at(tokColon) && first.kind.isIdentifier() && p.lastEnd == first.end {
		p.next()
		p.labeled(start, unescape(p.src[first.start:first.end]))
		return
	}
	p.push(n)
	p.semicolon()
}

// declaration reads one if it is there, and adds what it binds to names, unless that is nil.
func (p *parser) declaration(names *[]*ir.Node) bool {
	var declared *ir.Node
	switch {
	case p.typed && p.typedDeclaration(&declared):
	case p.atVariables():
		p.variables(0, names)
		p.semicolon()
	case p.at(tokFunction) || p.atAsyncFunction():
		declared = p.functionDeclaration()
	case p.at(tokAt):
		declared = p.decorated()
	case p.at(tokClass):
		declared = p.classDeclaration()
	default:
		return false
	}
	switch {
	case declared == nil:
	case names != nil:
		*names = append(*names, declared)
	case declared.Op != ir.Name:
		p.report(declared.Span, "expected a name")
		p.push(declared)
	}
	return true
}

// decorated reads a class whose decorators may come before export.
func (p *parser) decorated() *ir.Node {
	base := len(p.decorators)
	p.readDecorators()
	p.stack = append(p.stack, p.decorators[base:]...)
	p.decorators = p.decorators[:base]
	if p.at(tokExport) {
		p.statement()
		return nil
	}
	return p.classDeclaration()
}

func (p *parser) atVariables() bool {
	switch p.kind {
	case tokVar, tokConst:
		return true
	case tokLet:
		next := p.peek()
		return next.kind == tokOpenBracket ||
			(next.kind.isIdentifier() || next.kind == tokOpenBrace) && (!next.newline || p.start != p.loneStatement)
	case tokAwait:
		if next := p.peek(); next.newline || !p.isWord(next, "using") {
			return false
		}
		await := p.mark()
		p.next()
		declares := p.atVariables()
		return p.rewind(&await) && declares
	case tokName:
		if p.text() == "using" {
			next := p.peek()
			return next.kind.isIdentifier() && !next.newline && (!p.isWord(next, "of") || p.initialises(next))
		}
	}
	return false
}

// initialises reports whether = follows a token that is still ahead.
func (p *parser) initialises(token cursor) bool {
	current := p.cursor
	p.cursor = token
	next := p.peek()
	p.cursor = current
	return next.kind == tokAssign
}

// variables pushes the assignments of a declaration. In the head of a loop it
// returns the target that in or of follows, if any.
func (p *parser) variables(c context, names *[]*ir.Node) (iterated *ir.Node) {
	lexical := !p.at(tokVar)
	p.scope.lexical = p.scope.lexical || lexical
	p.accept(tokAwait)
	using := p.at(tokName)
	for p.next(); ; {
		start := p.start
		target := p.binding()
		if lexical {
			p.bindLocal(target)
		} else {
			p.bindVar(target)
		}
		if names != nil {
			boundNames(target, func(name *ir.Node) { *names = append(*names, name) })
		}
		if p.typed && !p.newline {
			p.accept(tokNot)
		}
		p.skipAnnotation()
		switch {
		case p.accept(tokAssign):
			value := nameAfter(target, p.assignment(c))
			if using {
				value = p.operation(ir.Unary, ir.Enter, start, value)
			}
			p.push(p.node(ir.Assign, start, target, value))
			if c == beforeIn && p.at(tokIn) && target.Op == ir.Name {
				return p.reference(target)
			}
		case c == beforeIn && p.atIteration():
			return target
		case lexical || target.Op != ir.Name:
			p.push(p.node(ir.Assign, start, target, p.implied(ir.Undefined)))
		}
		if !p.accept(tokComma) {
			return nil
		}
	}
}

// enterBlock returns what leaveBlock needs.
func (p *parser) enterBlock() (scope, bodyStart) {
	outer := p.scope
	p.scope.inBlock, p.scope.lexical = true, false
	return outer, p.openBody()
}

// leaveBlock moves the block's functions to its start, and returns Scoped if it needs a scope.
func (p *parser) leaveBlock(outer scope, from bodyStart) (flags ir.Flags) {
	if p.scope.lexical {
		flags = ir.Scoped
	}
	p.scope = outer
	p.placeHoisted(from)
	return flags
}

func (p *parser) block() *ir.Node {
	start := p.start
	outer, from := p.enterBlock()
	p.bracedStatements()
	flags := p.leaveBlock(outer, from)
	return p.gather(ir.Block, start, from.stack).With(flags)
}

// body reads the statement that another governs, and returns nil if it is empty.
func (p *parser) body() *ir.Node {
	start := p.start
	p.loneStatement = start
	outer, from := p.enterBlock()
	p.statement()
	flags := p.leaveBlock(outer, from)
	switch count := len(p.stack) - from.stack; {
	case count == 0:
		return nil
	case count == 1 && flags == 0:
		n := p.stack[from.stack]
		p.stack = p.stack[:from.stack]
		return n
	}
	return p.gather(ir.Block, start, from.stack).With(flags)
}

func (p *parser) requiredBody() *ir.Node {
	if body := p.body(); body != nil {
		return body
	}
	return p.implied(ir.Block)
}
