package parser

import "github.com/customs/customs/internal/engine/ir"

// A parser reports an error by pretending that the input has ended. Every
// function then returns what it has so far, and the nearest list of statements
// resumes at the offending token.
type parser struct {
	lexer
	dialect
	build ir.Builder
	root  *ir.Node
	// stack holds the kids of all unfinished nodes, statements included.
	stack []*ir.Node
	// vars, hoisted, decorators, imports and exports wait for the end of the
	// function, block, class or file that they move within.
	vars, hoisted, decorators, imports, exports []*ir.Node
	// exportTo names the object that exports are stored in.
	exportTo string
	scope    scope
	depth    int

	errors     []ir.SyntaxError
	errorCount int
	failed     bool
	failedAt   cursor

	// operandStart is where the innermost assignment expression began, which is
	// where an arrow function can, and operandContext is what surrounds it.
	operandStart   int
	operandContext context
	// arrowEnd is where the last arrow function ended; no operator can follow one.
	arrowEnd int
	// loneStatement is where the last body of an if, loop or label began.
	loneStatement int
	// notArrows holds the offsets of colons known to begin no return type.
	notArrows map[int]bool
	// labelAliases maps the outer labels of a statement to the one that it carries.
	labelAliases map[string]string
	// awaitRead says that an ambiguous top-level await was read as a name,
	// awaitDivides that a slash followed one, and awaitBound that the name is declared.
	awaitRead, awaitDivides, awaitBound bool
}

// A scope is what the parser tracks for a function, and for a block within it.
type scope struct {
	inFunction, async, generator bool
	inBlock                      bool
	// lexical says that the block declares a let, const or class.
	lexical bool
	// shadowsUndefined says that undefined is a variable here.
	shadowsUndefined bool
}

// A bookmark is a state that the parser can go back to.
type bookmark struct {
	cursor
	stack, decorators, comments, errors, errorCount, arrowEnd int
	unread                                                    string
}

func (p *parser) mark() bookmark {
	return bookmark{p.cursor, len(p.stack), len(p.decorators), len(p.comments), len(p.errors), p.errorCount, p.arrowEnd, p.unread}
}

// rewind goes back to a bookmark, unless too much has been read twice already.
func (p *parser) rewind(to *bookmark) bool {
	reached := p.end
	if p.failed {
		reached = p.failedAt.end
	}
	if !p.reread(reached - to.end) {
		return false
	}
	p.cursor, p.failed, p.errorCount, p.arrowEnd, p.unread = to.cursor, false, to.errorCount, to.arrowEnd, to.unread
	p.stack, p.decorators = p.stack[:to.stack], p.decorators[:to.decorators]
	p.comments, p.errors = p.comments[:to.comments], p.errors[:to.errors]
	return true
}

// attempt keeps what read consumed if it returns true without an error.
func (p *parser) attempt(read func() bool) bool {
	if p.failed || p.rereadBudget < 0 {
		return false
	}
	start := p.mark()
	if read() && !p.failed {
		return true
	}
	p.rewind(&start)
	return false
}

// report records an error that parsing can go on from.
func (p *parser) report(span ir.Span, message string) {
	if p.failed {
		return
	}
	if p.errorCount++; len(p.errors) < ir.MaxErrors {
		p.errors = append(p.errors, ir.SyntaxError{Span: span, Message: message})
	}
}

// fail records an error at the current token and abandons the statement.
func (p *parser) fail(message string) {
	if !p.failed {
		p.report(p.tokenSpan(), message)
		p.failed, p.failedAt = true, p.cursor
		p.emit(tokEOF, len(p.src), len(p.src))
	}
}

// missing fails, and returns a stand-in for the expression that is not there.
func (p *parser) missing(message string) *ir.Node {
	p.fail(message)
	return p.implied(ir.Opaque)
}

// descend counts a level of recursion, which the caller must take back.
func (p *parser) descend() {
	if p.depth++; p.depth > ir.MaxDepth {
		p.failTooDeep()
	}
}

func (p *parser) failTooDeep() {
	p.unread = "code is nested too deeply"
	p.fail(p.unread)
}

func (p *parser) at(k kind) bool { return p.kind == k }

func (p *parser) atWord(word string) bool { return p.kind == tokName && p.text() == word }

func (p *parser) isWord(token cursor, word string) bool { return p.src[token.start:token.end] == word }

func (p *parser) accept(k kind) bool {
	if p.kind != k {
		return false
	}
	p.next()
	return true
}

func (p *parser) acceptWord(word string) bool { return p.atWord(word) && p.accept(tokName) }

var expectations = func() (messages [256]string) {
	for k, spelling := range spellings {
		if spelling != "" {
			messages[k] = "expected '" + spelling + "'"
		}
	}
	return messages
}()

func (p *parser) expect(k kind) bool {
	if p.kind != k {
		p.fail(expectations[k])
		return false
	}
	p.next()
	return true
}

// until reports whether a list that closer ends goes on.
func (p *parser) until(closer kind) bool { return p.kind != closer && p.kind != tokEOF }

func (p *parser) atStatementEnd() bool {
	return p.newline || p.at(tokSemicolon) || p.at(tokCloseBrace) || p.at(tokEOF)
}

func (p *parser) semicolon() {
	if !p.accept(tokSemicolon) && !p.atStatementEnd() {
		p.report(p.tokenSpan(), expectations[tokSemicolon])
	}
}

// spelling returns the current word with its escapes decoded.
func (p *parser) spelling() string {
	if p.escaped {
		return unescape(p.text())
	}
	return p.text()
}

// word consumes any name, reserved or private ones included.
func (p *parser) word() string {
	if !p.kind.isWord() && !p.at(tokPrivateName) {
		p.fail("expected a name")
		return ""
	}
	word := p.spelling()
	p.next()
	return word
}

func (p *parser) name() *ir.Node {
	if !p.kind.isIdentifier() {
		p.fail("expected a name")
		return p.implied(ir.Name)
	}
	return p.leaf(ir.Name, p.spelling())
}

func (p *parser) tokenSpan() ir.Span { return spanOf(p.start, p.end) }

// since spans from start to the end of the last token consumed.
func (p *parser) since(start int) ir.Span { return spanOf(min(start, p.lastEnd), p.lastEnd) }

// leaf consumes the current token as a node.
func (p *parser) leaf(op ir.Op, text string) *ir.Node {
	n := p.build.Leaf(op, p.tokenSpan(), text)
	p.next()
	return n
}

// implied returns a node that the source does not spell out.
func (p *parser) implied(op ir.Op) *ir.Node {
	return p.build.Leaf(op, spanOf(p.lastEnd, p.lastEnd), "")
}

// node returns a node that ends with the last token consumed. Go evaluates the
// kids first, so they may be parsed in the call.
func (p *parser) node(op ir.Op, start int, kids ...*ir.Node) *ir.Node {
	return p.build.Node(op, p.since(start), kids...)
}

func (p *parser) named(op ir.Op, start int, text string, kids ...*ir.Node) *ir.Node {
	return p.build.Named(op, p.since(start), text, kids...)
}

func (p *parser) operation(op ir.Op, operator ir.Operator, start int, kids ...*ir.Node) *ir.Node {
	return p.build.Operation(op, operator, p.since(start), kids...)
}

// reference returns a new Name for what another node's text names.
func (p *parser) reference(n *ir.Node) *ir.Node { return p.build.Leaf(ir.Name, n.Span, n.Text) }

func (p *parser) push(n *ir.Node) { p.stack = append(p.stack, n) }

// gather pops all that was pushed above base as the kids of a new node.
func (p *parser) gather(op ir.Op, start, base int) *ir.Node {
	n := p.build.Node(op, p.since(start), p.stack[base:]...)
	p.stack = p.stack[:base]
	return n
}
