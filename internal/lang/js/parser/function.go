package parser

import (
	"slices"

	"github.com/customs/customs/internal/engine/ir"
)

// enterFunction returns the scope that the caller must restore.
func (p *parser) enterFunction(async, generator bool) scope {
	outer := p.scope
	p.scope = scope{inFunction: true, async: async, generator: generator, shadowsUndefined: outer.shadowsUndefined}
	return outer
}

// functionHead reads the keyword and the name, which is nil if there is none.
func (p *parser) functionHead() (name *ir.Node, generator bool) {
	p.next()
	generator = p.accept(tokStar)
	if p.kind.isIdentifier() {
		name = p.name()
	}
	return name, generator
}

func (p *parser) functionExpression(start int, async bool) *ir.Node {
	name, generator := p.functionHead()
	function, _ := p.function(start, async, generator)
	if name != nil {
		function.With(ir.SelfNamed).Text = name.Text
	}
	return function
}

// functionDeclaration hoists a function and returns its name. It returns a
// function without a name as it is, and nil for a mere signature.
func (p *parser) functionDeclaration() *ir.Node {
	start := p.start
	async := p.accept(tokAsync)
	name, generator := p.functionHead()
	function, hasBody := p.function(start, async, generator)
	switch {
	case !hasBody && !p.failed:
		p.semicolon()
		return nil
	case name == nil:
		return function
	case p.scope.inBlock:
		p.bindVar(name)
	default:
		p.bindLocal(name)
	}
	p.hoisted = append(p.hoisted, p.node(ir.Assign, start, name, nameAfter(name, function)))
	return name
}

func (p *parser) atAsyncFunction() bool {
	if !p.at(tokAsync) {
		return false
	}
	next := p.peek()
	return next.kind == tokFunction && !next.newline
}

// function reads parameters and a body, which a typed signature may lack.
func (p *parser) function(start int, async, generator bool) (function *ir.Node, hasBody bool) {
	outer, base := p.enterFunction(async, generator), len(p.stack)
	p.descend()
	p.push(nil)
	p.skipTypeParameters()
	properties := p.parameters()
	if p.skipAnnotation(); p.typed && p.accept(tokPercent) {
		if p.word(); p.at(tokOpenParen) { // Flow's %checks
			p.condition()
		}
	}
	var body *ir.Node
	if hasBody = !p.typed || p.at(tokOpenBrace); hasBody {
		body = p.functionBody(properties)
	} else {
		body = p.implied(ir.Block)
	}
	p.stack[base], p.scope = body, outer
	p.depth--
	if function = p.gather(ir.Function, start, base).With(asyncFlag(async)); generator {
		function.With(ir.Generator)
	}
	return function, hasBody
}

// parameters pushes Params, and returns the statements that store those which
// are also properties.
func (p *parser) parameters() (properties []*ir.Node) {
	for p.expect(tokOpenParen); p.until(tokCloseParen); {
		start := p.start
		p.readDecorators()
		isProperty := false
		for p.typed && p.atModifier() && p.peek().kind.isIdentifier() {
			isProperty = p.accept(tokName)
		}
		if p.typed && p.accept(tokThis) {
			p.skipAnnotation()
		} else {
			parameter := p.parameter(start)
			p.push(parameter)
			if name := parameter.Kids[0]; isProperty {
				member := p.named(ir.Member, start, name.Text, p.node(ir.This, start))
				properties = append(properties, p.node(ir.Assign, start, member, p.reference(name)))
			}
		}
		if !p.accept(tokComma) {
			break
		}
	}
	p.expect(tokCloseParen)
	return properties
}

func (p *parser) parameter(start int) *ir.Node {
	var flags ir.Flags
	if p.accept(tokEllipsis) {
		flags = ir.Rest
	}
	target := p.bindLocal(p.binding())
	if p.typed {
		p.accept(tokQuestion)
		p.skipAnnotation()
	}
	var fallback *ir.Node
	if p.accept(tokAssign) {
		fallback = p.assignment(0)
	}
	return p.node(ir.Param, start, target, fallback).With(flags)
}

// A bodyStart records how much was pending when a function's body began.
type bodyStart struct{ stack, vars, hoisted int }

func (p *parser) openBody() bodyStart { return bodyStart{len(p.stack), len(p.vars), len(p.hoisted)} }

// closeBody gathers a body's statements behind its variables and functions.
func (p *parser) closeBody(start int, from bodyStart) *ir.Node {
	if vars := p.vars[from.vars:]; len(vars) > 0 {
		span := ir.Span{Start: vars[0].Span.Start, End: max(vars[0].Span.End, vars[len(vars)-1].Span.End)}
		p.hoisted = slices.Insert(p.hoisted, from.hoisted, p.build.Node(ir.Declare, span, vars...))
		p.vars = p.vars[:from.vars]
	}
	p.placeHoisted(from)
	return p.gather(ir.Block, start, from.stack)
}

func (p *parser) placeHoisted(from bodyStart) {
	if len(p.hoisted) > from.hoisted {
		p.stack = slices.Insert(p.stack, from.stack, p.hoisted[from.hoisted:]...)
		p.hoisted = p.hoisted[:from.hoisted]
	}
}

func (p *parser) functionBody(prologue []*ir.Node) *ir.Node {
	start, from := p.start, p.openBody()
	p.stack = append(p.stack, prologue...)
	p.bracedStatements()
	return p.closeBody(start, from)
}

// afterAsync reads an async function of any form, or a use of async as a name.
func (p *parser) afterAsync() *ir.Node {
	start := p.start
	name := p.name()
	switch {
	case p.at(tokArrow):
		return p.simpleArrow(start, name, false)
	case p.newline:
	case p.at(tokFunction):
		return p.functionExpression(start, true)
	case p.kind.isIdentifier() && p.peek().kind == tokArrow:
		return p.simpleArrow(start, p.name(), true)
	case p.at(tokOpenParen),
		p.typed && p.at(tokLess) && p.attempt(func() bool { p.skipTypeParameters(); return p.at(tokOpenParen) }):
		// new async() is no call.
		if start == p.operandStart {
			return p.parenthesised(start, name)
		}
	}
	return name
}

// parenthesised reads a group or an arrow function. With async, the name just
// before it, it reads a call or an async arrow function.
func (p *parser) parenthesised(start int, async *ir.Node) *ir.Node {
	base, c, leads := len(p.stack), p.operandContext, start == p.operandStart
	annotated := false
	for p.next(); p.until(tokCloseParen); {
		itemStart := p.start
		item := p.item()
		if p.typed {
			annotated = p.skipAnnotation() || annotated
			if p.at(tokAssign) {
				item = p.assignTo(itemStart, item, 0)
			}
		}
		if p.push(item); !p.accept(tokComma) {
			break
		}
	}
	p.expect(tokCloseParen)
	if p.at(tokArrow) {
		return p.arrow(start, base, async != nil, c)
	}
	if p.typed && leads && p.at(tokColon) {
		if arrow := p.arrowWithReturnType(start, base, async != nil, c, annotated); arrow != nil {
			return arrow
		}
	}
	switch count := len(p.stack) - base; {
	case async != nil:
		p.stack = slices.Insert(p.stack, base, async)
		return p.gather(ir.Call, start, base)
	case count == 0:
		return p.missing(expectations[tokArrow])
	case count == 1:
		n := p.stack[base]
		p.stack = p.stack[:base]
		return n
	}
	return p.gather(ir.Block, start, base)
}

// arrowWithReturnType returns nil if the current colon belongs to something else.
func (p *parser) arrowWithReturnType(start, base int, async bool, c context, annotated bool) *ir.Node {
	colon := p.start
	returnType := func() bool {
		p.next()
		p.skipTypeIn(beforeArrow)
		return p.at(tokArrow)
	}
	if c&beforeColon != 0 && !annotated {
		// In a ? (b) : c => d, only a further colon makes b a parameter.
		if p.notArrows[colon] || p.rereadBudget < 0 {
			return nil
		}
		before, outer := p.mark(), p.enterFunction(async, false)
		isArrow := returnType() && p.arrowBody(c) != nil && p.at(tokColon)
		p.scope = outer
		if p.rewind(&before); !isArrow {
			if p.notArrows == nil {
				p.notArrows = map[int]bool{}
			}
			p.notArrows[colon] = true
			return nil
		}
	}
	if !p.attempt(returnType) {
		return nil
	}
	return p.arrow(start, base, async, c)
}

func (p *parser) simpleArrow(start int, parameter *ir.Node, async bool) *ir.Node {
	p.push(parameter)
	return p.arrow(start, len(p.stack)-1, async, p.operandContext)
}

// arrow takes the expressions above base as parameters, and reads on from the =>.
func (p *parser) arrow(start, base int, async bool, c context) *ir.Node {
	outer := p.enterFunction(async, false)
	for i, item := range p.stack[base:] {
		var fallback *ir.Node
		var flags ir.Flags
		target := p.patternItem(item)
		switch target.Op {
		case ir.Default:
			target, fallback = target.Kids[0], target.Kids[1]
		case ir.Spread:
			target, flags = target.Kids[0], ir.Rest
		}
		p.stack[base+i] = p.build.Node(ir.Param, item.Span, p.bindLocal(target), fallback).With(flags)
	}
	body := p.arrowBody(c)
	p.stack = slices.Insert(p.stack, base, body)
	p.scope, p.arrowEnd = outer, p.lastEnd
	return p.gather(ir.Function, start, base).With(ir.Arrow | asyncFlag(async))
}

func asyncFlag(async bool) ir.Flags {
	if async {
		return ir.Async
	}
	return 0
}

func (p *parser) arrowBody(c context) *ir.Node {
	if p.next(); p.at(tokOpenBrace) {
		return p.functionBody(nil)
	}
	start := p.start
	return p.node(ir.Block, start, p.node(ir.Return, start, p.assignment(c)))
}
