package parser

import "github.com/customs/customs/internal/engine/ir"

type precedence uint8

const (
	precOr precedence = iota + 1
	precAnd
	precNot
	precComparison
	precBitOr
	precBitXor
	precBitAnd
	precShift
	precSum
	precProduct
	precUnary
	precPower
	precAwait
)

var infixes = [256]struct {
	precedence precedence
	operator   ir.Operator
}{
	tokOr: {precOr, ir.Or}, tokAnd: {precAnd, ir.And},
	tokEqual: {precComparison, ir.Equal}, tokNotEqual: {precComparison, ir.NotEqual},
	tokLess: {precComparison, ir.Less}, tokLessOrEqual: {precComparison, ir.LessOrEqual},
	tokGreater: {precComparison, ir.Greater}, tokGreaterOrEqual: {precComparison, ir.GreaterOrEqual},
	tokIn: {precComparison, ir.In}, tokNot: {precComparison, ir.NotIn}, tokIs: {precComparison, ir.Identical},
	tokPipe: {precBitOr, ir.BitOr}, tokCaret: {precBitXor, ir.BitXor}, tokAmpersand: {precBitAnd, ir.BitAnd},
	tokShiftLeft: {precShift, ir.ShiftLeft}, tokShiftRight: {precShift, ir.ShiftRight},
	tokPlus: {precSum, ir.Add}, tokMinus: {precSum, ir.Subtract},
	tokStar: {precProduct, ir.Multiply}, tokSlash: {precProduct, ir.Divide},
	tokFloorDivide: {precProduct, ir.FloorDivide}, tokPercent: {precProduct, ir.Modulo},
	tokAt: {precProduct, ir.MatrixMultiply}, tokPower: {precPower, ir.Power},
}

// Synthetic names, which no source can spell.
const (
	comparedName = "<compared>"
	matchName    = "<match>"
)

// values reads what may stand on the right of an assignment.
func (p *parser) values() *ir.Node {
	if p.at(tokYield) {
		return p.yield()
	}
	return p.tupleOf((*parser).starred)
}

// tupleOf reads one item, or several that commas make a List.
func (p *parser) tupleOf(item func(*parser) *ir.Node) *ir.Node {
	start := p.tok.start
	first := item(p)
	if !p.at(tokComma) {
		return first
	}
	base := len(p.stack)
	p.push(first)
	p.moreItems(item)
	return p.gather(ir.List, start, base)
}

func (p *parser) moreItems(item func(*parser) *ir.Node) {
	for p.accept(tokComma) && p.tok.kind.beginsExpression() {
		p.push(item(p))
	}
}

// target reads an expression that stops before the keyword in.
func (p *parser) target() *ir.Node {
	if start := p.tok.start; p.accept(tokStar) {
		return p.node(ir.Spread, start, p.binary(precBitOr))
	}
	return p.binary(precBitOr)
}

func (p *parser) starred() *ir.Node {
	if start := p.tok.start; p.accept(tokStar) {
		return p.node(ir.Spread, start, p.expression())
	}
	return p.expression()
}

// item reads an expression that may be starred or assigned with :=.
func (p *parser) item() *ir.Node {
	start := p.tok.start
	if p.accept(tokStar) {
		return p.node(ir.Spread, start, p.expression())
	}
	n := p.expression()
	if n.Op != ir.Name || !p.accept(tokWalrus) {
		return n
	}
	p.effects++
	p.walruses = append(p.walruses, n)
	return p.node(ir.Assign, start, p.bind(n), p.expression())
}

func (p *parser) yield() *ir.Node {
	start := p.tok.start
	p.next()
	p.scope.yields = true
	var value *ir.Node
	if from := p.tok.start; p.accept(tokFrom) {
		value = p.node(ir.Spread, from, p.expression())
	} else if p.tok.kind.beginsExpression() {
		value = p.values()
	}
	return p.node(ir.Yield, start, value)
}

func (p *parser) expression() *ir.Node {
	start := p.tok.start
	n := p.binary(precOr)
	if !p.accept(tokIf) {
		return n
	}
	condition := p.binary(precOr)
	p.expect(tokElse)
	p.descend()
	otherwise := p.expression()
	p.depth--
	return p.node(ir.If, start, condition, n, otherwise)
}

// binary reads operators that bind at least as tightly as lowest.
func (p *parser) binary(lowest precedence) *ir.Node {
	p.descend()
	start := p.tok.start
	left := p.operand()
	for {
		infix := infixes[p.tok.kind]
		if infix.precedence < lowest {
			p.depth--
			return left
		}
		if infix.precedence == precComparison {
			left = p.comparison(start, left)
			continue
		}
		p.next()
		op, right := ir.Binary, infix.precedence+1
		if infix.precedence == precPower {
			right = precUnary
		} else if infix.precedence <= precAnd {
			op = ir.Logical
		}
		left = p.operation(op, infix.operator, start, left, p.binary(right))
	}
}

func (p *parser) comparison(start int, left *ir.Node) *ir.Node {
	var chain *ir.Node
	for leftStart := start; ; {
		operator := infixes[p.tok.kind].operator
		p.next()
		if operator == ir.NotIn {
			p.expect(tokIn)
		} else if operator == ir.Identical && p.accept(tokNot) {
			operator = ir.NotIdentical
		}
		rightStart := p.tok.start
		right := p.binary(precBitOr)
		link := p.operation(ir.Binary, operator, leftStart, left, right)
		if chain == nil {
			chain = link
		} else {
			chain = p.operation(ir.Logical, ir.And, start, chain, link)
		}
		if infixes[p.tok.kind].precedence != precComparison {
			return chain
		}
		left, leftStart = right, rightStart
		// Sharing a subtree would run its calls twice, and nested chains
		// would take exponential time to walk.
		if len(right.Kids) > 0 {
			held := p.build.Leaf(ir.Name, right.Span, comparedName).With(ir.Local)
			link.Kids[1] = p.build.Node(ir.Assign, right.Span, held, right)
			left = p.build.Leaf(ir.Name, right.Span, comparedName)
		}
	}
}

func (p *parser) prefixed(operator ir.Operator, lowest precedence) *ir.Node {
	start := p.tok.start
	p.next()
	return p.operation(ir.Unary, operator, start, p.binary(lowest))
}

func (p *parser) operand() *ir.Node {
	start := p.tok.start
	var n *ir.Node
	switch p.tok.kind {
	case tokName:
		if p.text() == "await" && p.peek().beginsExpression() {
			return p.prefixed(ir.Await, precAwait)
		}
		n = p.name()
	case tokNot:
		return p.prefixed(ir.Not, precNot)
	case tokMinus:
		return p.prefixed(ir.Negate, precUnary)
	case tokPlus:
		return p.prefixed(ir.Plus, precUnary)
	case tokTilde:
		return p.prefixed(ir.BitNot, precUnary)
	case tokLambda:
		return p.lambda((*parser).expression)
	default:
		n = p.atom()
	}
	for {
		switch p.tok.kind {
		case tokDot:
			n = p.member(start, n)
		case tokOpenParen:
			base := len(p.stack)
			p.push(n)
			p.arguments()
			p.effects++
			n = p.gather(ir.Call, start, base)
		case tokOpenBracket:
			n = p.subscript(start, n)
		default:
			return n
		}
	}
}

func (p *parser) atom() *ir.Node {
	switch p.tok.kind {
	case tokString:
		return p.strings()
	case tokNumber:
		return p.number()
	case tokNone:
		return p.leaf(ir.Null)
	case tokTrue:
		return p.leaf(ir.True)
	case tokFalse:
		return p.leaf(ir.False)
	case tokEllipsis:
		return p.leaf(ir.Opaque)
	case tokOpenParen:
		return p.parenthesised()
	case tokOpenBracket:
		return p.list()
	case tokOpenBrace:
		return p.setOrDict()
	case tokBacktick:
		start, repr := p.tok.start, p.leaf(ir.Name)
		repr.Text = "repr"
		value := p.values()
		p.expect(tokBacktick)
		return p.node(ir.Call, start, repr, value)
	default:
		p.fail("expected an expression")
		return p.node(ir.Opaque, p.lastEnd)
	}
}

func (p *parser) member(start int, object *ir.Node) *ir.Node {
	p.next()
	name := p.identifier()
	return p.build.Named(ir.Member, p.since(start), name, object)
}

// arguments pushes what stands between the parentheses of a call.
func (p *parser) arguments() {
	p.next()
	for !p.at(tokCloseParen) && !p.atLineEnd() {
		p.push(p.argument())
		if !p.accept(tokComma) {
			break
		}
	}
	p.expect(tokCloseParen)
}

func (p *parser) argument() *ir.Node {
	start := p.tok.start
	if p.accept(tokPower) {
		return p.node(ir.Spread, start, p.expression()).With(ir.Keyed)
	}
	n := p.item()
	if n.Op == ir.Name && p.accept(tokAssign) {
		value := p.expression()
		return p.build.Named(ir.Keyword, p.since(start), n.Text, value)
	}
	if p.atComprehension() {
		return p.node(ir.Collect, start, p.comprehension(start, n, tokCloseParen))
	}
	return n
}

func (p *parser) subscript(start int, object *ir.Node) *ir.Node {
	p.next()
	keyStart, base := p.tok.start, len(p.stack)
	bounds, isSlice := p.sliceBounds()
	if !p.at(tokComma) && (isSlice || bounds[0].Op != ir.Spread) {
		p.expect(tokCloseBracket)
		if isSlice {
			return p.node(ir.Slice, start, object, bounds[0], bounds[1], bounds[2])
		}
		return p.node(ir.Index, start, object, bounds[0])
	}
	for itemStart := keyStart; ; bounds, isSlice = p.sliceBounds() {
		itemBase := len(p.stack)
		for _, bound := range bounds {
			if bound != nil {
				p.push(bound)
			}
		}
		if isSlice {
			p.push(p.gather(ir.Opaque, itemStart, itemBase))
		}
		if !p.accept(tokComma) || p.at(tokCloseBracket) {
			break
		}
		itemStart = p.tok.start
	}
	key := p.gather(ir.List, keyStart, base)
	p.expect(tokCloseBracket)
	return p.node(ir.Index, start, object, key)
}

// sliceBounds reads low:high:step, or else a plain key as the first bound.
func (p *parser) sliceBounds() (bounds [3]*ir.Node, isSlice bool) {
	if !p.at(tokColon) {
		bounds[0] = p.item()
	}
	for i := 1; i < len(bounds) && p.accept(tokColon); i++ {
		isSlice = true
		if p.tok.kind.beginsExpression() {
			bounds[i] = p.expression()
		}
	}
	return bounds, isSlice
}
