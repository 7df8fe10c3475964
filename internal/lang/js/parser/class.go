package parser

import "github.com/customs/customs/internal/engine/ir"

// classDeclaration binds a class and returns its name, or the class if it has none.
func (p *parser) classDeclaration() *ir.Node {
	start := p.start
	class := p.class()
	if class.Text == "" {
		return class
	}
	name := p.bindLocal(p.reference(class))
	p.scope.lexical = true
	p.push(p.node(ir.Assign, start, name, class))
	return name
}

func (p *parser) class() *ir.Node {
	p.descend()
	decorators := len(p.decorators)
	p.readDecorators()
	if p.typed {
		p.acceptWord("abstract")
	}
	start, name := p.start, ""
	if p.expect(tokClass); p.kind.isIdentifier() && (!p.typed || !p.atWord("implements")) {
		name = p.word()
	}
	p.skipTypeParameters()
	var parent *ir.Node
	if p.accept(tokExtends) {
		parentStart := p.start
		parent = p.suffixes(parentStart, p.primary(), true)
		p.skipTypeParameters()
	}
	if p.typed && p.acceptWord("implements") {
		for p.skipType(); p.accept(tokComma); {
			p.skipType()
		}
	}
	bodyStart, base := p.start, len(p.stack)
	for p.expect(tokOpenBrace); p.until(tokCloseBrace); {
		if !p.accept(tokSemicolon) {
			p.classMember()
		}
	}
	p.expect(tokCloseBrace)
	// Decorators run once, when the class is defined, as a static block does.
	if len(p.decorators) > decorators {
		p.push(p.node(ir.Block, start, p.decorators[decorators:]...))
		p.decorators = p.decorators[:decorators]
	}
	body := p.gather(ir.Block, bodyStart, base)
	p.depth--
	if parent == nil {
		return p.named(ir.Class, start, name, body)
	}
	return p.named(ir.Class, start, name, body, parent)
}

// readDecorators queues a call of each decorator for the class being read.
func (p *parser) readDecorators() {
	for p.at(tokAt) {
		start := p.start
		p.next()
		p.descend()
		decorator := p.primary()
		// An index would be the computed name of the member that is decorated.
		for more := true; more; {
			switch {
			case p.accept(tokDot):
				decorator = p.named(ir.Member, start, p.word(), decorator)
			case p.at(tokOpenParen):
				decorator = p.call(start, decorator)
			case p.typed && p.at(tokLess):
				p.skipTypeParameters()
			default:
				more = p.typed && p.accept(tokNot)
			}
		}
		p.depth--
		p.decorators = append(p.decorators, p.node(ir.Call, start, decorator))
	}
}

// atModifier reports whether the current word can modify a typed member.
func (p *parser) atModifier() bool {
	switch p.text() {
	case "public", "private", "protected", "readonly", "override", "abstract", "declare":
		return true
	}
	return false
}

// memberModifiers returns Static or nothing, and whether the member is only a type.
func (p *parser) memberModifiers() (flags ir.Flags, erased bool) {
	for p.atWord("static") && flags == 0 || p.atWord("accessor") || p.typed && p.atModifier() {
		word, next := p.text(), p.peek()
		modifies := next.kind.startsKey() || next.kind == tokStar || next.kind == tokOpenBrace || next.kind == tokPlus
		if !modifies || next.newline && word != "static" {
			break
		}
		if p.next(); word == "static" {
			flags = ir.Static
		}
		erased = erased || word == "declare" || word == "abstract"
	}
	if p.typed && (p.at(tokPlus) || p.at(tokMinus)) {
		p.next() // Flow's variance
	}
	return flags, erased
}

func (p *parser) classMember() {
	p.readDecorators()
	start := p.start
	flags, erased := p.memberModifiers()
	if flags == ir.Static && p.at(tokOpenBrace) {
		outer := p.enterFunction(false, false)
		p.push(p.functionBody(nil).With(ir.Scoped))
		p.scope = outer
		return
	}
	methodStart := p.start
	head := p.memberHead()
	if p.typed && !p.accept(tokQuestion) {
		p.accept(tokNot)
	}
	if p.at(tokOpenParen) || p.at(tokLess) {
		if method, hasBody := p.function(methodStart, head.async, head.generator); hasBody || p.failed {
			p.push(p.node(ir.Pair, start, head.key, nameAfter(head.key, method)).With(flags | head.accessor))
		} else {
			p.accept(tokComma)
		}
		return
	}
	p.skipAnnotation()
	var value *ir.Node
	if !p.accept(tokAssign) {
		value = p.implied(ir.Undefined)
	} else {
		outer := p.enterFunction(false, false)
		value, erased = nameAfter(head.key, p.assignment(0)), false
		p.scope = outer
	}
	if !erased {
		p.push(p.node(ir.Pair, start, head.key, value).With(flags | ir.Field))
	}
	if !p.typed || !p.accept(tokComma) {
		p.semicolon()
	}
}
