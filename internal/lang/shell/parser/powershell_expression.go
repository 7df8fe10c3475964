package parser

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// Whether a comma builds a list, or ends an argument of a call.
const (
	withCommas    = true
	withoutCommas = false
)

// The precedences of binary operators, loosest first.
const (
	notAnOperator = iota
	logical
	bitwise
	comparison
	additive
	multiplicative
	formatting
	ranging
)

func precedenceOf(operator string) int {
	switch operator {
	case "and", "or", "xor", "??":
		return logical
	case "band", "bor", "bxor":
		return bitwise
	case "eq", "ne", "lt", "le", "gt", "ge", "like", "notlike", "match", "notmatch", "contains", "notcontains",
		"in", "notin", "is", "isnot", "as", "shl", "shr", "join", "split", "replace":
		return comparison
	case "+", "-":
		return additive
	case "*", "/", "%":
		return multiplicative
	case "f":
		return formatting
	case "..":
		return ranging
	}
	return notAnOperator
}

func (p *psParser) expression(commas bool) *ir.Node { return p.binary(logical, commas) }

func (p *psParser) binary(loosest int, commas bool) *ir.Node {
	left := p.list(commas)
	for {
		start := p.pos
		operator := p.operator()
		precedence := precedenceOf(operator)
		if precedence < loosest {
			p.pos = start
			return left
		}
		left = p.operation(operator, left, p.binary(precedence+1, commas))
	}
}

// operator consumes what may be a binary operator, and returns its plain name.
func (p *psParser) operator() string {
	p.skipSpace()
	if dash := p.dash(); dash > 0 && p.peek(dash) != '=' {
		p.pos += dash
		name := strings.ToLower(p.take(isLetter))
		switch {
		case name == "":
			return "-"
		case precedenceOf(name) == notAnOperator && (name[0] == 'c' || name[0] == 'i'):
			return name[1:] // with or without regard to case
		}
		return name
	}
	if p.accept("..") || p.accept("??") {
		return p.text[p.pos-2 : p.pos]
	}
	if p.at("+*/%") && p.peek(1) != '=' && !p.sees("*>") {
		return p.next()
	}
	return ""
}

func (p *psParser) operation(operator string, left, right *ir.Node) *ir.Node {
	span := cover(left, right)
	switch operator {
	case "+":
		return p.Operation(ir.Binary, ir.Add, span, left, right)
	case "f":
		operator = "format"
	case "join", "split", "replace":
	default:
		return p.Node(ir.Opaque, span, left, right)
	}
	if right.Op == ir.List {
		return p.method(span, left, operator, right.Kids...)
	}
	return p.method(span, left, operator, right)
}

func (p *psParser) list(commas bool) *ir.Node {
	items := []*ir.Node{p.unary()}
	for p.skipSpace(); commas && p.accept(","); p.skipSpace() {
		items = append(items, p.unary())
	}
	if len(items) == 1 {
		return items[0]
	}
	return p.Node(ir.List, cover(items[0], items[len(items)-1]), items...)
}

func (p *psParser) unary() *ir.Node {
	if !p.enter() {
		return p.abandon()
	}
	defer p.leave()
	p.skipLines()
	start := p.pos
	switch {
	case p.at("["):
		return p.typeOrCast()
	case p.accept(","):
		item := p.unary()
		return p.Node(ir.List, p.since(start), item)
	case p.at("!+"):
		p.pos++
		operand := p.unary()
		return p.Node(ir.Opaque, p.since(start), operand)
	case p.dash() > 0:
		p.pos += p.dash()
		operator := strings.ToLower(p.take(isLetter))
		operand := p.unary()
		switch span := p.since(start); {
		case operator == "join":
			return p.method(span, operand, "join", p.Leaf(ir.String, span, ""))
		case operator == "" && operand.Op == ir.Number:
			return p.Number(span, -operand.Number())
		default:
			return p.Node(ir.Opaque, span, operand)
		}
	}
	n := p.postfix(p.primary())
	if n.Op == ir.Variable && (p.accept("++") || p.accept("--")) {
		return p.assign(p.since(start), n.Text, p.Node(ir.Opaque, n.Span, n))
	}
	return n
}

// typeName consumes a type or an attribute, and returns what its brackets hold.
func (p *psParser) typeName() string {
	start := p.pos
	open := 0
	for !p.done() {
		switch p.next() {
		case "[":
			open++
		case "]":
			if open--; open == 0 {
				return p.text[start+1 : p.pos-1]
			}
		case ";", "|", "\n":
			// An attribute's arguments can hold these, but a type cannot.
			if !strings.Contains(p.text[start:min(p.pos, start+64)], "(") {
				p.syntaxError(start, "missing ]")
				p.pos--
				return p.text[start+1 : p.pos]
			}
		}
	}
	p.syntaxError(start, "missing ]")
	p.tree.Unread = "a [ is never closed"
	return ""
}

func (p *psParser) typeNode(span ir.Span, name string) *ir.Node {
	return p.Leaf(ir.Import, span, strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "system."))
}

func (p *psParser) typeOrCast() *ir.Node {
	start := p.pos
	name := p.typeName()
	kind := p.typeNode(p.since(start), name)
	if p.sees("::") || p.at(".") {
		return p.postfix(kind)
	}
	p.skipSpace()
	if !p.at("$([{@!") && !isDigit(p.peek(0)) && p.quoteAt(p.pos) == 0 && !p.sees("__") {
		return kind
	}
	operand := p.unary()
	switch {
	case kind.Text == "char":
		return p.toChar(p.since(start), operand)
	case kind.Text == "char[]" && operand.Op == ir.List:
		for i, item := range operand.Kids {
			if item.Op == ir.Number {
				operand.Kids[i] = p.toChar(item.Span, item)
			}
		}
	}
	return operand
}

func (p *psParser) toChar(span ir.Span, code *ir.Node) *ir.Node {
	return p.method(span, p.Leaf(ir.Import, span, "cast"), "char", code)
}

func (p *psParser) primary() *ir.Node {
	if !p.enter() {
		return p.abandon()
	}
	defer p.leave()
	start := p.pos
	switch {
	case p.atDollar():
		return p.dollar()
	case p.accept("("):
		list := p.statements(")")
		return p.group(p.since(start), list)
	case p.at("{"):
		outer := p.declared
		p.declared = nil
		defer func() { p.declared = outer }()
		return p.block()
	case p.accept("@("):
		items := p.statements(")")
		if len(items) == 1 && items[0].Op == ir.List {
			return items[0]
		}
		return p.Node(ir.List, p.since(start), items...)
	case p.accept("@{"):
		return p.hashTable(start)
	case p.at("@") && p.quoteAt(p.pos+1) != 0:
		return p.hereString()
	case p.quoteAt(p.pos) != 0:
		var out word
		p.quoted(&out)
		return out.node(&p.script, p.since(start))
	}
	if n := p.number(); n != nil {
		return n
	}
	// Text without quotes is an error here, unless it stands for an unknown value.
	if !p.sees("__") {
		p.syntaxError(start, "expected a value")
	}
	return p.bareWord()
}

func (p *psParser) hashTable(start int) *ir.Node {
	var pairs []*ir.Node
	for p.skipLines(); !p.done() && !p.accept("}"); p.skipLines() {
		from := p.pos
		if p.at(";,|&)=") {
			p.pos++
			continue
		}
		var key *ir.Node
		if name := p.take(func(b byte) bool { return isName(b) || b == '-' }); name != "" {
			key = p.Leaf(ir.String, p.since(from), name)
		} else {
			key = p.unary()
		}
		p.skipSpace()
		p.accept("=")
		p.skipLines()
		value := p.statement()
		pairs = append(pairs, p.Node(ir.Pair, p.since(from), key, value))
	}
	return p.Node(ir.Map, p.since(start), pairs...)
}

// postfix parses the members, calls and indexes that follow n without a space.
func (p *psParser) postfix(n *ir.Node) *ir.Node {
	start := int(n.Span.Start)
	for {
		dot := p.pos
		switch {
		case p.accept("["):
			key := p.expression(withCommas)
			if p.skipLines(); !p.accept("]") {
				p.syntaxError(dot, "missing ]")
			}
			n = p.Node(ir.Index, p.since(start), n, key)
		case p.accept("::"), p.accept("."):
			name := p.memberName()
			if name == nil {
				p.pos = dot
				return n
			}
			n = p.member(start, n, name)
		default:
			return n
		}
	}
}

func (p *psParser) memberName() *ir.Node {
	start := p.pos
	if p.at("(") || p.atDollar() || p.quoteAt(p.pos) != 0 {
		return p.primary()
	}
	if name := p.take(func(b byte) bool { return isName(b) || b == '`' }); name != "" {
		return p.Leaf(ir.String, p.since(start), strings.ReplaceAll(name, "`", ""))
	}
	return nil
}

func (p *psParser) member(start int, object, name *ir.Node) *ir.Node {
	var n *ir.Node
	if name.Op == ir.String {
		n = p.Named(ir.Member, p.since(start), strings.ToLower(name.Text), object)
	} else {
		n = p.Node(ir.Index, p.since(start), object, name)
	}
	if p.at("{") { // .ForEach{…}
		block := p.primary()
		return p.Node(ir.Call, p.since(start), n, block)
	}
	if !p.accept("(") {
		return n
	}
	kids := []*ir.Node{n}
	for p.skipLines(); !p.accept(")"); p.skipLines() {
		if p.done() || p.at(";|&}") {
			p.syntaxError(start, "missing )")
			break
		}
		if !p.accept(",") {
			kids = append(kids, p.expression(withoutCommas))
		}
	}
	if object.Op == ir.Import && n.Text == "new" {
		kids[0] = object
		return p.Node(ir.Call, p.since(start), kids...).With(ir.New)
	}
	return p.Node(ir.Call, p.since(start), kids...)
}
