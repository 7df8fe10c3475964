package parser

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// bareWordEnds holds what ends a word outside quotes.
const bareWordEnds = " \t\f\v\x00\r\n;|&(){},"

func (p *psParser) atCommandEnd() bool { return p.at("\r\n;|&)}") }

func (p *psParser) pipeline() *ir.Node {
	var n *ir.Node
	for {
		n = p.pipe(n, p.stage())
		if p.skipSpace(); p.sees("||") || !p.accept("|") {
			return n
		}
		p.skipLines()
	}
}

func (p *psParser) stage() *ir.Node {
	start := p.pos
	if p.at("&") || p.at(".") && (strings.IndexByte(" \t({$", p.peek(1)) >= 0 || p.quoteAt(p.pos+1) != 0) {
		p.pos++
		p.skipSpace()
		isBlock := p.at("{")
		called := p.commandFrom(start)
		// What a script block gives is output, and not the name of a command.
		if isBlock && called.Op == ir.Command && len(called.Kids) == 2 {
			return called.Kids[1]
		}
		return called
	}
	if !p.atExpression() {
		return p.commandFrom(start)
	}
	n := p.expression(withCommas)
	if p.skipSpace(); p.at("=") || p.at("+-*/%") && p.peek(1) == '=' {
		return p.assignment(n)
	}
	for p.redirect(&n) {
		p.skipSpace()
	}
	return n
}

// atExpression tells an expression from a command such as 7z, -x or $dir\run.exe.
func (p *psParser) atExpression() bool {
	start := p.pos
	defer func() { p.pos = start }()
	switch {
	case p.at("$") && p.peek(1) != '(':
		p.variable()
		return !p.at(`\`)
	case isDigit(p.peek(0)):
		return p.number() != nil
	}
	return p.at("$([{@!+,") || p.dash() > 0 || p.quoteAt(p.pos) != 0
}

func (p *psParser) assignment(target *ir.Node) *ir.Node {
	operator := p.next()
	if operator != "=" {
		p.pos++
	}
	p.skipLines()
	value := p.statement()
	span := cover(target, value)
	switch {
	case target.Op != ir.Variable && operator != "=", target.Op == ir.Null:
		return p.Node(ir.Opaque, span, target, value)
	case operator == "+":
		value = p.Operation(ir.Binary, ir.Add, span, target, value)
	case operator != "=":
		value = p.Node(ir.Opaque, span, target, value)
	}
	switch target.Op {
	case ir.Variable:
		return p.Node(ir.Assign, span, p.global(target.Span, target.Text), value)
	case ir.Member, ir.Index:
		return p.Node(ir.Assign, span, target, value)
	case ir.List:
		var names []*ir.Node
		for _, item := range target.Kids {
			if item.Op == ir.Variable {
				names = append(names, p.global(item.Span, item.Text))
			}
		}
		return p.Node(ir.Assign, span, p.Node(ir.List, target.Span, names...), value)
	}
	return p.Node(ir.Opaque, span, target, value)
}

func (p *psParser) commandFrom(start int) *ir.Node {
	// Redirections wrap a node that is filled in once its words are known.
	command := p.Node(ir.Opaque, p.since(start))
	n := command
	var words []*ir.Node
	end := p.pos
	for ; !p.atCommandEnd(); p.skipSpace() {
		switch {
		case p.redirect(&n), p.accept(","):
		case p.dash() > 0 && isLetter(p.peek(p.dash())):
			words = append(words, p.parameterName())
		default:
			words = append(words, p.argumentList())
		}
		end = p.pos
	}
	if len(words) == 0 {
		p.syntaxError(start, "expected a command")
		return n
	}
	span := p.span(start, end)
	if object := p.newObject(span, words); object != nil {
		*command = *object
	} else {
		*command = *p.command(span, words)
	}
	return n
}

// parameterName reads -Name, and leaves the value of -Name:value for the next word.
func (p *psParser) parameterName() *ir.Node {
	start := p.pos
	p.pos += p.dash()
	from := p.pos
	if name := p.take(isName); p.accept(":") {
		return p.Leaf(ir.String, p.since(start), "-"+name)
	}
	p.pos = from
	var out word
	out.write("-")
	return p.finishWord(&out, start)
}

// redirect consumes a redirection and applies it to *n.
func (p *psParser) redirect(n **ir.Node) bool {
	if (isDigit(p.peek(0)) || p.at("*")) && p.peek(1) == '>' {
		p.pos++
	}
	if !p.accept(">") {
		return false
	}
	if p.at("&") && isDigit(p.peek(1)) {
		p.pos += 2
		return true
	}
	appending := p.accept(">")
	p.skipSpace()
	*n = p.writeTo(*n, p.argument(), appending)
	return true
}

// newObject lowers New-Object with a literal type, and returns nil for any other command.
func (p *psParser) newObject(span ir.Span, words []*ir.Node) *ir.Node {
	if words[0].Op != ir.String || !strings.EqualFold(words[0].Text, "new-object") {
		return nil
	}
	var operands []*ir.Node
	for _, w := range words[1:] {
		switch {
		case w.Op == ir.String && len(w.Text) > 1 && w.Text[0] == '-' && isLetter(w.Text[1]):
		case w.Op == ir.List && len(operands) > 0:
			operands = append(operands, w.Kids...)
		default:
			operands = append(operands, w)
		}
	}
	if len(operands) == 0 || operands[0].Op != ir.String {
		return nil
	}
	operands[0] = p.typeNode(operands[0].Span, operands[0].Text)
	return p.Node(ir.Call, span, operands...).With(ir.New)
}

func (p *psParser) argumentList() *ir.Node {
	items := []*ir.Node{p.argument()}
	end := p.pos
	for p.skipSpace(); p.accept(","); p.skipSpace() {
		p.skipLines()
		items = append(items, p.argument())
		end = p.pos
	}
	p.pos = end
	if len(items) == 1 {
		return items[0]
	}
	return p.Node(ir.List, cover(items[0], items[len(items)-1]), items...)
}

// argument parses one argument of a command, where text needs no quotes.
func (p *psParser) argument() *ir.Node {
	start := p.pos
	var out word
	switch {
	case p.at("({"), p.at("@") && (strings.IndexByte("({", p.peek(1)) >= 0 || p.quoteAt(p.pos+1) != 0):
		return p.postfix(p.primary())
	case p.quoteAt(p.pos) != 0:
		if n := p.postfix(p.primary()); n.Op == ir.String {
			out.write(n.Text)
		} else {
			out.expand(&p.script, n)
		}
	case p.atDollar():
		out.expand(&p.script, p.postfix(p.primary()))
	case p.at("~") && strings.IndexByte(bareWordEnds+`/\`, p.peek(1)) >= 0:
		p.pos++
		out.expand(&p.script, p.Leaf(ir.Variable, p.since(start), "HOME"))
	}
	return p.finishWord(&out, start)
}

func (p *psParser) bareWord() *ir.Node { return p.finishWord(&word{}, p.pos) }

func (p *psParser) finishWord(out *word, start int) *ir.Node {
	for !p.at(bareWordEnds) && !p.sees("`\n") && !p.sees("`\r") && !p.sees("\u00a0") {
		switch {
		case p.quoteAt(p.pos) != 0:
			p.quoted(out)
		case p.atDollar():
			out.expand(&p.script, p.dollar())
		default:
			p.accept("`")
			out.write(p.next())
		}
	}
	return out.node(&p.script, p.since(start))
}
