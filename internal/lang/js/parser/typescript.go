package parser

import "github.com/customs/customs/internal/engine/ir"

// typedDeclaration reads a declaration that only typed code has, if one is
// there, and sets declared to what it binds at run time.
func (p *parser) typedDeclaration(declared **ir.Node) bool {
	if p.at(tokConst) && p.isWord(p.peek(), "enum") {
		p.next()
	}
	word := p.text()
	switch word {
	case "type", "opaque", "interface", "enum", "namespace", "module", "abstract", "declare", "global":
	default:
		return false
	}
	next := p.peek()
	named := next.kind.isIdentifier()
	switch {
	case next.newline && word != "enum":
		return false
	case word == "type" && named, word == "opaque" && p.isWord(next, "type"):
		p.skipTypeAlias()
	case word == "interface" && named:
		p.skipInterface()
	case word == "enum" && named:
		*declared = p.enum()
	case (word == "namespace" || word == "module") && named:
		p.next()
		*declared = p.namespace()
	case word == "module" && next.kind == tokString, word == "global" && next.kind == tokOpenBrace:
		p.next()
		if p.accept(tokString); p.at(tokOpenBrace) {
			p.erase(p.bracedStatements)
		}
	case word == "abstract" && next.kind == tokClass:
		*declared = p.classDeclaration()
	case word == "declare" && next.kind.isWord() && next.kind.startsOperand():
		p.next()
		p.erase(p.statement)
	default:
		return false
	}
	return true
}

// erase drops what read lowers, unless an error makes it doubtful that it is only types.
func (p *parser) erase(read func()) {
	from, imports, exports, errors, outer := p.openBody(), len(p.imports), len(p.exports), p.errorCount, p.scope
	if read(); p.errorCount == errors {
		p.stack, p.vars, p.hoisted = p.stack[:from.stack], p.vars[:from.vars], p.hoisted[:from.hoisted]
		p.imports, p.exports, p.scope = p.imports[:imports], p.exports[:exports], outer
	}
}

func (p *parser) skipTypeAlias() {
	p.acceptWord("opaque")
	p.next()
	p.word()
	p.skipTypeParameters()
	if p.skipAnnotation(); p.accept(tokAssign) {
		p.skipType()
	}
	p.semicolon()
}

func (p *parser) skipInterface() {
	p.next()
	p.word()
	p.skipTypeParameters()
	for p.accept(tokExtends) || p.accept(tokComma) {
		p.skipType()
	}
	p.skipObjectType()
}

// enum lowers to an object, and returns its name.
func (p *parser) enum() *ir.Node {
	start, base := p.start, len(p.stack)
	p.next()
	name := p.name()
	if p.acceptWord("of") {
		p.word() // Flow names the type of the members
	}
	count := 0.0
	for p.expect(tokOpenBrace); p.until(tokCloseBrace); count++ {
		memberStart := p.start
		key := p.key()
		value := p.build.Number(key.Span, count)
		if p.accept(tokAssign) {
			if value = p.assignment(0); value.Op == ir.Number {
				count = value.Number()
			}
		}
		if p.push(p.node(ir.Pair, memberStart, key, value)); !p.accept(tokComma) {
			break
		}
	}
	p.expect(tokCloseBrace)
	p.scope.lexical = true
	p.push(p.node(ir.Assign, start, p.bindLocal(name), p.gather(ir.Map, start, base)))
	return name
}

// namespace lowers N {…} to N ||= {} and a function, called at once, that exports to N.
func (p *parser) namespace() *ir.Node {
	p.descend()
	start := p.start
	name := p.bindVar(p.name())
	p.push(p.operation(ir.Assign, ir.Or, start, name, p.implied(ir.Map)))
	outer, exportTo, exports := p.enterFunction(false, false), p.exportTo, len(p.exports)
	p.exportTo = name.Text
	from := p.openBody()
	if p.accept(tokDot) {
		inner := p.namespace()
		p.push(p.exported(start, inner.Text, p.reference(inner)))
	} else {
		p.bracedStatements()
	}
	p.stack = append(p.stack, p.exports[exports:]...)
	function := p.node(ir.Function, start, p.closeBody(start, from)).With(ir.Arrow)
	p.scope, p.exportTo, p.exports = outer, exportTo, p.exports[:exports]
	p.push(p.node(ir.Call, start, function))
	p.depth--
	return name
}

// skipCast skips as T or satisfies T, if it is there.
func (p *parser) skipCast() bool {
	if p.newline || !p.acceptWord("as") && !p.acceptWord("satisfies") {
		return false
	}
	p.skipType()
	return true
}

// afterTypeParameters reads a generic arrow function or the cast <T>x.
func (p *parser) afterTypeParameters() *ir.Node {
	start, leads := p.start, p.start == p.operandStart
	if p.skipTypeParameters(); leads {
		p.operandStart = p.start
	}
	inner := p.start
	n := p.operand()
	if n.Op == ir.Function && n.Has(ir.Arrow) && int(n.Span.Start) == inner {
		n.Span.Start = uint32(start)
	}
	return n
}

// atGenericArrow tells <T>(x) => y from an element.
func (p *parser) atGenericArrow() (generic bool) {
	p.attempt(func() bool {
		p.next()
		p.accept(tokConst)
		if !p.accept(tokName) {
			return false
		}
		switch {
		case p.accept(tokExtends):
			generic = !p.at(tokAssign) && !p.at(tokGreater) && !p.at(tokSlash)
		case p.accept(tokGreater):
			if p.at(tokOpenParen) {
				p.skipTypeList(tokCloseParen)
				generic = p.at(tokArrow) || p.at(tokColon)
			}
		case p.accept(tokColon): // a bound in Flow, or else a name with a namespace
			generic = p.start > p.lastEnd
		default:
			generic = p.at(tokComma) || p.at(tokAssign)
		}
		return false
	})
	return generic
}
