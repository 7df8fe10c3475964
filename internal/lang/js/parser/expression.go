package parser

import "github.com/customs/customs/internal/engine/ir"

// A context says which tokens belong to what surrounds an expression.
type context uint8

const (
	beforeIn    context = 1 << iota // in the head of a for loop
	beforeColon                     // in the first arm of a conditional, or a case
)

func (p *parser) expression(c context) *ir.Node {
	start := p.start
	first := p.assignment(c)
	if !p.at(tokComma) {
		return first
	}
	base := len(p.stack)
	for p.push(first); p.accept(tokComma); {
		p.push(p.assignment(c))
	}
	return p.gather(ir.Block, start, base)
}

func (p *parser) assignment(c context) *ir.Node {
	p.descend()
	start := p.start
	p.operandStart, p.operandContext = start, c
	n := p.unary()
	if k := p.kind; k != tokComma && k != tokCloseParen && k != tokSemicolon {
		n = p.infix(start, n, 0, c)
		if p.at(tokQuestion) {
			n = p.conditional(start, n, c)
		} else if p.kind.isAssignment() && p.lastEnd != p.arrowEnd {
			n = p.assignTo(start, n, c)
		}
	}
	p.depth--
	return n
}

// nameAfter gives an anonymous function or class the name that it is stored under.
func nameAfter(target, value *ir.Node) *ir.Node {
	if (value.Op == ir.Function || value.Op == ir.Class) && value.Text == "" &&
		(target.Op == ir.Name || target.Op == ir.Member || target.Op == ir.String) {
		value.Text = target.Text
	}
	return value
}

// conditional reads a chain a ? b : c ? d : e in a loop.
func (p *parser) conditional(start int, condition *ir.Node, c context) *ir.Node {
	base := len(p.stack)
	last := condition
	for p.accept(tokQuestion) {
		if p.typed && (p.at(tokColon) || p.at(tokComma) || p.at(tokCloseParen) || p.at(tokAssign)) {
			break // an optional parameter of an arrow function
		}
		p.push(p.node(ir.If, start, last, p.assignment(beforeColon), nil))
		p.expect(tokColon)
		start = p.start
		p.operandStart, p.operandContext = start, c
		last = p.infix(start, p.unary(), 0, c)
		if p.kind.isAssignment() && p.lastEnd != p.arrowEnd {
			last = p.assignTo(start, last, c)
		}
	}
	return p.chain(base, last)
}

func (p *parser) assignTo(start int, left *ir.Node, c context) *ir.Node {
	operator := infixes[p.kind].operator
	target := p.target(left)
	p.next()
	return p.operation(ir.Assign, operator, start, target, nameAfter(target, p.assignment(c)))
}

// chain pops the Ifs above base, making each the else of the one before.
func (p *parser) chain(base int, last *ir.Node) *ir.Node {
	for i := len(p.stack) - 1; i >= base; i-- {
		branch := p.stack[i]
		branch.Kids[2], branch.Span.End = last, uint32(p.lastEnd)
		last = branch
	}
	p.stack = p.stack[:base]
	return last
}

// infix extends left with every operator that binds tighter than floor.
func (p *parser) infix(start int, left *ir.Node, floor uint8, c context) *ir.Node {
	for {
		infix := infixes[p.kind]
		if infix.precedence <= floor {
			if p.typed && floor < relationPrecedence && p.skipCast() {
				continue
			}
			return left
		}
		if p.lastEnd == p.arrowEnd || p.at(tokIn) && c&beforeIn != 0 {
			return left
		}
		p.next()
		op, tighter := ir.Binary, infix.precedence
		if tighter <= andPrecedence {
			op = ir.Logical
		} else if tighter == powerPrecedence {
			tighter-- // it groups to the right
		}
		rightStart := p.start
		right := p.unary()
		if infixes[p.kind].precedence > tighter || p.typed {
			p.descend()
			right = p.infix(rightStart, right, tighter, c)
			p.depth--
		}
		left = p.operation(op, infix.operator, start, left, right)
	}
}

func (p *parser) unary() *ir.Node {
	start := p.start
	var n *ir.Node
	switch p.kind {
	case tokName:
		if n = p.leaf(ir.Name, p.spelling()); p.at(tokArrow) {
			return p.simpleArrow(start, n, false)
		}
	case tokNot, tokMinus, tokPlus, tokTilde, tokTypeOf, tokVoid, tokDelete:
		operator := prefixes[p.kind]
		p.next()
		return p.operation(ir.Unary, operator, start, p.operand())
	case tokIncrement, tokDecrement:
		step := p.cursor
		p.next()
		return p.update(start, p.operand(), step)
	case tokAwait:
		if p.awaits() {
			p.next()
			return p.operation(ir.Unary, ir.Await, start, p.operand())
		}
		n = p.primary()
	case tokYield:
		if p.scope.generator {
			return p.yield()
		}
		n = p.primary()
	case tokLess:
		if p.typed && (!p.jsx || p.atGenericArrow()) {
			return p.afterTypeParameters()
		}
		n = p.primary()
	default:
		n = p.primary()
	}
	if !continuesOperand[p.kind] || p.lastEnd == p.arrowEnd {
		return n
	}
	n = p.suffixes(start, n, true)
	if (p.at(tokIncrement) || p.at(tokDecrement)) && !p.newline {
		step := p.cursor
		p.next()
		return p.update(start, n, step).With(ir.Postfix)
	}
	return n
}

var continuesOperand = [256]bool{
	tokDot: true, tokQuestionDot: true, tokOpenParen: true, tokOpenBracket: true, tokBacktick: true,
	tokIncrement: true, tokDecrement: true, tokNot: true, tokLess: true, tokShiftLeft: true,
}

func (p *parser) operand() *ir.Node {
	p.descend()
	n := p.unary()
	p.depth--
	return n
}

func (p *parser) update(start int, target *ir.Node, step cursor) *ir.Node {
	operator := ir.Add
	if step.kind == tokDecrement {
		operator = ir.Subtract
	}
	return p.operation(ir.Assign, operator, start, p.target(target), p.build.Number(spanOf(step.start, step.end), 1))
}

// awaits reports whether the current await is the operator and not a name.
func (p *parser) awaits() bool {
	if p.scope.async {
		return true
	}
	next := p.peek()
	switch {
	case next.kind.startsOperand() && !next.newline && !p.isWord(next, "of"):
		p.module = p.module || !p.scope.inFunction
		return true
	case p.scope.inFunction || !next.kind.startsExpression():
		return false
	case !p.module:
		p.awaitRead = true
		p.awaitDivides = p.awaitDivides || next.kind == tokSlash || next.kind == tokSlashAssign
	}
	return p.module
}

func (p *parser) yield() *ir.Node {
	start, c := p.start, p.operandContext
	p.next()
	var value *ir.Node
	if star := p.start; !p.newline && p.accept(tokStar) {
		value = p.node(ir.Spread, star, p.assignment(c))
	} else if !p.newline && p.kind.startsExpression() {
		value = p.assignment(c)
	}
	p.arrowEnd = p.lastEnd // as after an arrow function, no operator can follow
	return p.node(ir.Yield, start, value)
}

// suffixes reads member accesses and templates after n, and calls if they are allowed.
func (p *parser) suffixes(start int, n *ir.Node, calls bool) *ir.Node {
	for {
		switch p.kind {
		case tokDot:
			p.next()
			n = p.named(ir.Member, start, p.word(), n)
		case tokQuestionDot:
			if p.next(); !p.at(tokOpenParen) && !p.at(tokOpenBracket) && !p.at(tokLess) {
				n = p.named(ir.Member, start, p.word(), n)
			}
		case tokOpenBracket:
			p.next()
			key := p.expression(0)
			p.expect(tokCloseBracket)
			n = p.node(ir.Index, start, n, key)
		case tokOpenParen:
			if !calls {
				return n
			}
			n = p.call(start, n)
		case tokBacktick:
			n = p.template(start, n)
		case tokNot:
			if !p.typed || p.newline {
				return n
			}
			p.next()
		case tokLess, tokShiftLeft:
			if !p.typed || !p.attempt(p.skipCallTypeArguments) {
				return n
			}
		default:
			return n
		}
	}
}

func (p *parser) call(start int, callee *ir.Node) *ir.Node {
	base := len(p.stack)
	p.push(callee)
	for p.next(); p.until(tokCloseParen); {
		if p.push(p.item()); !p.accept(tokComma) {
			break
		}
	}
	p.expect(tokCloseParen)
	return p.gather(ir.Call, start, base)
}

// item reads an argument or an element of an array.
func (p *parser) item() *ir.Node {
	if start := p.start; p.accept(tokEllipsis) {
		return p.node(ir.Spread, start, p.assignment(0))
	}
	return p.assignment(0)
}

func (p *parser) primary() *ir.Node {
	switch p.kind {
	case tokString:
		return p.leaf(ir.String, p.stringValue())
	case tokNumber:
		n := p.build.Number(p.tokenSpan(), numberValue(p.text()))
		p.next()
		return n
	case tokThis:
		return p.leaf(ir.This, "")
	case tokNull:
		return p.leaf(ir.Null, "")
	case tokTrue:
		return p.leaf(ir.True, "")
	case tokFalse:
		return p.leaf(ir.False, "")
	case tokSuper:
		return p.leaf(ir.Super, "")
	case tokPrivateName: // #x in object
		return p.leaf(ir.String, p.spelling())
	case tokOpenParen:
		return p.parenthesised(p.start, nil)
	case tokOpenBracket:
		return p.array()
	case tokOpenBrace:
		return p.object()
	case tokBacktick:
		return p.template(p.start, nil)
	case tokSlash, tokSlashAssign:
		return p.regexp()
	case tokFunction:
		return p.functionExpression(p.start, false)
	case tokClass, tokAt:
		return p.class()
	case tokNew:
		return p.construction()
	case tokImport:
		return p.importExpression()
	case tokAsync:
		return p.afterAsync()
	case tokName, tokAwait, tokLet, tokYield, tokUndefined:
		start, isUndefined := p.start, p.at(tokUndefined) && !p.scope.shadowsUndefined
		n := p.name()
		if p.at(tokArrow) {
			return p.simpleArrow(start, n, false)
		}
		if isUndefined {
			n.Op, n.Text = ir.Undefined, ""
		}
		return n
	case tokLess:
		if p.jsx {
			return p.markup()
		}
	}
	return p.missing("expected an expression")
}

func (p *parser) construction() *ir.Node {
	start := p.start
	if p.next(); p.accept(tokDot) {
		p.word()
		return p.node(ir.Opaque, start)
	}
	p.descend()
	calleeStart := p.start
	callee := p.suffixes(calleeStart, p.primary(), false)
	p.depth--
	if p.at(tokOpenParen) {
		return p.call(start, callee).With(ir.New)
	}
	return p.node(ir.Call, start, callee).With(ir.New)
}

func (p *parser) importExpression() *ir.Node {
	n := p.leaf(ir.Name, "import")
	// import.source(x) and import.defer(x) load a module too.
	if p.accept(tokDot) && p.word() == "meta" {
		n.Text, n.Span.End = "import.meta", uint32(p.lastEnd)
	}
	return n
}
