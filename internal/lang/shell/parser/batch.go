package parser

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// ParseBatch lowers a batch file or a cmd command line. Variable names are
// upper-cased. Labels are dropped, so every line is taken to run, in order.
func ParseBatch(source string) *ir.Tree {
	p := &batchParser{cursor: newCursor(ir.Batch, source)}
	return p.finish(p.lines())
}

type batchParser struct {
	cursor
	// groups counts the open parentheses. Outside any, ) is plain text.
	groups int
	// loopVariables holds the letters of the enclosing for loops.
	loopVariables []byte
}

func (p *batchParser) skipSpace() {
	for {
		p.take(func(b byte) bool { return b == ' ' || b == '\t' || b == 0 })
		if !p.accept("^\r\n") && !p.accept("^\n") {
			return
		}
	}
}

func (p *batchParser) atCommandEnd() bool { return p.at("\r\n&|") || p.groups > 0 && p.at(")") }

// keyword consumes word if it stands alone.
func (p *batchParser) keyword(word string) bool {
	p.skipSpace()
	return strings.IndexByte(" \t\r\n(/\"", p.peek(len(word))) >= 0 && p.accept(word)
}

// lines parses up to the end of the script, or of the enclosing group.
func (p *batchParser) lines() []*ir.Node {
	var statements []*ir.Node
	for {
		p.take(func(b byte) bool { return strings.IndexByte("\r\n&| \t", b) >= 0 })
		if p.done() || p.groups > 0 && p.at(")") {
			return statements
		}
		statements = append(statements, p.line()...)
	}
}

// line parses commands joined by &, && and ||.
func (p *batchParser) line() []*ir.Node {
	var statements []*ir.Node
	for {
		var steps []*ir.Node
		for more := true; more; more = p.accept("&&") || p.accept("||") {
			if n := p.pipeline(); n != nil && len(steps) > 0 {
				steps = append(steps, p.perhaps(n))
			} else if n != nil {
				steps = append(steps, n)
			}
		}
		if len(steps) > 0 {
			statements = append(statements, p.group(cover(steps[0], steps[len(steps)-1]), steps))
		}
		if !p.accept("&") {
			return statements
		}
	}
}

func (p *batchParser) pipeline() *ir.Node {
	var n *ir.Node
	for {
		if stage := p.stage(); stage != nil {
			n = p.pipe(n, stage)
		}
		if p.skipSpace(); p.sees("||") || !p.accept("|") {
			return n
		}
	}
}

// stage parses one command, and returns nil for a comment, a label or nothing.
func (p *batchParser) stage() *ir.Node {
	if !p.enter() {
		return p.abandon()
	}
	defer p.leave()
	for p.skipSpace(); p.at("@,;"); p.skipSpace() {
		p.pos++
	}
	start := p.pos
	switch {
	case p.keyword("rem"), p.sees("::"):
		p.skipLine()
		p.comment(start)
		return nil
	case p.at(":"):
		p.skipLine()
		return nil
	case p.accept("("):
		p.groups++
		block := p.lines()
		p.closeGroup(start)
		n := p.Node(ir.Block, p.since(start), block...)
		var redirects []batchRedirect
		for p.skipSpace(); p.redirect(&redirects); p.skipSpace() {
		}
		return p.redirected(n, redirects)
	case p.keyword("if"):
		return p.ifCommand(start)
	case p.keyword("for"):
		return p.forCommand(start)
	case p.keyword("set"):
		if n := p.setCommand(start); n != nil {
			return n
		}
		p.pos = start
	}
	return p.simpleCommand()
}

func (p *batchParser) closeGroup(start int) {
	p.groups--
	if !p.accept(")") {
		p.syntaxError(start, "( is never closed")
	}
}

func (p *batchParser) simpleCommand() *ir.Node {
	start, end := p.pos, p.pos
	var words []*ir.Node
	var redirects []batchRedirect
	for ; !p.atCommandEnd(); p.skipSpace() {
		if !p.redirect(&redirects) {
			words = append(words, p.word(wordEnds))
		}
		end = p.pos
	}
	switch {
	case len(words) > 0:
		return p.redirected(p.command(p.span(start, end), words), redirects)
	case len(redirects) > 0:
		return p.redirected(p.Leaf(ir.String, p.span(start, end), ""), redirects)
	}
	return nil
}

type batchRedirect struct {
	path             *ir.Node
	input, appending bool
}

// redirect consumes a redirection, and lists it unless it only joins two streams.
func (p *batchParser) redirect(list *[]batchRedirect) bool {
	if isDigit(p.peek(0)) && (p.peek(1) == '>' || p.peek(1) == '<') {
		p.pos++
	}
	r := batchRedirect{input: p.at("<"), appending: p.sees(">>")}
	if !p.accept(">>") && !p.accept(">") && !p.accept("<") {
		return false
	}
	if p.at("&") && isDigit(p.peek(1)) {
		p.pos += 2
		return true
	}
	p.skipSpace()
	r.path = p.word(wordEnds)
	*list = append(*list, r)
	return true
}

func (p *batchParser) inputs(redirects []batchRedirect) []*ir.Node {
	var inputs []*ir.Node
	for _, r := range redirects {
		if r.input {
			inputs = p.withContent(inputs, r.path)
		}
	}
	return inputs
}

func (p *batchParser) redirected(n *ir.Node, redirects []batchRedirect) *ir.Node {
	n = p.feed(p.inputs(redirects), n)
	for _, r := range redirects {
		if !r.input {
			n = p.writeTo(n, r.path, r.appending)
		}
	}
	return n
}

// body parses the rest of the line, which an if or a for governs.
func (p *batchParser) body() *ir.Node {
	start := p.pos
	statements := p.line()
	if len(statements) == 1 && statements[0].Op == ir.Block {
		return statements[0]
	}
	return p.Node(ir.Block, p.since(start), statements...)
}

func (p *batchParser) ifCommand(start int) *ir.Node {
	p.keyword("/i")
	p.keyword("not")
	unary := p.keyword("exist") || p.keyword("defined") || p.keyword("errorlevel") || p.keyword("cmdextversion")
	p.skipSpace()
	operands := []*ir.Node{p.word(wordEnds + "=")}
	if !unary {
		if p.skipSpace(); !p.accept("==") {
			p.take(isLetter) // equ, neq, lss…
		}
		p.skipSpace()
		operands = append(operands, p.word(wordEnds))
	}
	condition := p.Node(ir.Opaque, p.since(start), operands...)
	then := p.body()
	var otherwise *ir.Node
	if p.keyword("else") {
		otherwise = p.body()
	}
	return p.Node(ir.If, p.since(start), condition, then, otherwise)
}

func (p *batchParser) forCommand(start int) *ir.Node {
	parsesText := p.keyword("/f")
	name := byte('_')
	for p.skipSpace(); !p.atCommandEnd() && !p.keyword("in"); p.skipSpace() {
		from := p.pos
		p.word(" \t\r\n&|\x00")
		if text := p.text[from:p.pos]; len(text) <= len("%%a") && strings.HasPrefix(text, "%") {
			name = text[len(text)-1]
		}
	}
	target := p.global(p.since(start), strings.ToUpper(string(rune(name))))
	var items []*ir.Node
	if p.skipSpace(); p.accept("(") {
		p.groups++
		items = p.loopItems(parsesText)
		p.closeGroup(start)
	}
	list := p.Node(ir.List, p.since(start), items...)
	if !p.keyword("do") {
		p.syntaxError(start, "for needs in (…) and do")
	}
	p.loopVariables = append(p.loopVariables, name)
	body := p.body()
	p.loopVariables = p.loopVariables[:len(p.loopVariables)-1]
	return p.Node(ir.ForEach, p.since(start), target, list, body)
}

func (p *batchParser) loopItems(parsesText bool) []*ir.Node {
	var items []*ir.Node
	for {
		p.take(func(b byte) bool { return strings.IndexByte(wordEnds+",;", b) >= 0 })
		switch {
		case p.done() || p.at(")"):
			return items
		case parsesText && p.at("'`"):
			items = append(items, p.quotedCommand())
		case parsesText && !p.at(`"`):
			path := p.word(wordEnds + ",;")
			items = append(items, p.Node(ir.ReadFile, path.Span, path))
		default:
			items = append(items, p.word(wordEnds+",;"))
		}
	}
}

// quotedCommand parses the 'command' of a for /f, in which operators are
// written with a caret, as a script of its own.
func (p *batchParser) quotedCommand() *ir.Node {
	quote := p.next()
	start := p.pos
	for !p.at("\r\n") && !p.sees(quote+")") && !p.sees(quote+" )") {
		p.pos++
	}
	span := p.since(start)
	text := strings.NewReplacer("^|", "|", "^&", "&", "^>", ">", "^<", "<").Replace(p.text[start:p.pos])
	p.accept(quote)

	inner := &batchParser{cursor: cursor{script: newScript(ir.Batch, text)}, loopVariables: p.loopVariables}
	// Each level copies the line, so few are allowed.
	inner.depth = p.depth + ir.MaxDepth/8
	n := p.group(span, inner.lines())
	if inner.tree.Unread != "" {
		p.tree.Unread = inner.tree.Unread
	}
	ir.Walk(n, func(n *ir.Node) bool {
		n.Span = span
		return true
	})
	return n
}

// setCommand parses an assignment, and returns nil for a set that only prints.
func (p *batchParser) setCommand(start int) *ir.Node {
	computed := p.keyword("/a") || p.keyword("/p")
	p.skipSpace()
	quoted := p.accept(`"`)
	name := p.take(func(b byte) bool { return strings.IndexByte("=\r\n&|<>\"", b) < 0 })
	if name == "" || !p.accept("=") {
		return nil
	}
	value := p.setValue(quoted)
	var redirects []batchRedirect
	for p.skipSpace(); p.redirect(&redirects); p.skipSpace() {
	}
	if computed {
		operands := append([]*ir.Node{value}, p.inputs(redirects)...)
		name, value = strings.TrimRight(name, "+-*/ "), p.Node(ir.Opaque, value.Span, operands...)
	}
	return p.assign(p.since(start), strings.ToUpper(name), value)
}
