// Package parser lowers Python source, of any version from 2 on, to the IR.
//
// It accepts the union of those grammars and recovers from every error, since
// code that it gave up on would be a place to hide.
package parser

import (
	"math"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/customs/customs/internal/engine/ir"
)

// Parse lowers the bytes of a source file, decoding them as Python would.
func Parse(source string) *ir.Tree { return parse(decodeSource(source)) }

// Decode returns the text of a file, in the encoding that it declares.
func Decode(source string) string { return decodeSource(source).text }

// ParseText lowers text that is already decoded, as exec and eval receive it.
// A coding line has no effect, and the first line may be indented.
func ParseText(text string) *ir.Tree { return parse(decodedSource{text: text}) }

const (
	maxSourceBytes = math.MaxInt32
	// Error recovery may read each byte this many more times.
	rereadFactor = 8
	rereadFloor  = 1 << 16
)

func parse(source decodedSource) *ir.Tree {
	text := source.text
	if len(text) > maxSourceBytes {
		text, source.unread = text[:maxSourceBytes], "source is too large"
	}
	p := parser{rot13: source.rot13, stack: make([]*ir.Node, 0, 64)}
	p.lexer = lexer{
		src:               text,
		unread:            source.unread,
		hasCarriageReturn: strings.IndexByte(text, '\r') >= 0,
		rereadBudget:      rereadFactor*len(text) + rereadFloor,
	}
	p.pos, p.indent = p.skipToCode(len(text) - len(strings.TrimPrefix(text, byteOrderMark)))
	p.next()
	p.lines(-1)
	root := p.build.Node(ir.Block, spanOf(0, len(text)), p.stack...)
	return &ir.Tree{
		Builder:  p.build,
		Language: ir.Python,
		Source:   text,
		Root:     root,
		Comments: p.comments,
		Errors:   p.errors,
		Unread:   p.unread,
	}
}

// A parser reports an error by pretending that the input has ended. Every
// function then returns what it has so far, and the statement loop resumes at
// the offending token.
type parser struct {
	lexer
	build ir.Builder
	// stack holds the kids of all unfinished nodes, statements included.
	stack  []*ir.Node
	scope  scope
	depth  int
	errors []ir.SyntaxError
	// effects counts calls and walruses, which tells whether an expression
	// that would be dropped, such as an annotation, does anything.
	effects int
	// walruses holds the targets of := that a comprehension may yet enclose.
	walruses []*ir.Node
	rot13    bool

	failed      bool
	failedAt    cursor
	retry       bool // the failed statement should be read again
	speculating bool
}

// A scope is what the parser tracks for a module, class or function.
type scope struct {
	// declared maps global and nonlocal names to the flags that bind them.
	declared map[string]ir.Flags
	yields   bool
	inClass  bool
}

type bookmark struct {
	cursor
	stack, comments, errors int
}

func (p *parser) mark() bookmark {
	return bookmark{p.cursor, len(p.stack), len(p.comments), len(p.errors)}
}

func (p *parser) rewind(to *bookmark) {
	p.cursor, p.failed, p.retry = to.cursor, false, false
	p.stack, p.comments, p.errors = p.stack[:to.stack], p.comments[:to.comments], p.errors[:to.errors]
}

// attempt keeps what read parsed if it returns true without an error, and
// otherwise rewinds. Attempts cover no nested statements, so they never nest.
func (p *parser) attempt(read func() bool) bool {
	start := p.mark()
	p.speculating = true
	ok := read() && !p.failed
	p.speculating = false
	if !ok {
		p.rewind(&start)
	}
	return ok
}

// report records an error that parsing can go on from.
func (p *parser) report(span ir.Span, message string) {
	if !p.failed && len(p.errors) < ir.MaxErrors {
		p.errors = append(p.errors, ir.SyntaxError{Span: span, Message: message})
	}
}

// fail records an error at the current token and abandons the statement.
func (p *parser) fail(message string) {
	if p.failed {
		return
	}
	p.report(p.tokenSpan(), message)
	// An unclosed bracket shows only once it has swallowed later statements.
	if p.joined && !p.speculating && p.tok.start > p.unclosedTo {
		p.retry, p.unclosedFrom, p.unclosedTo = true, p.lineStart, p.tok.start
	}
	p.failed, p.failedAt = true, p.cursor
	p.emit(tokEOF, len(p.src), len(p.src))
}

func (p *parser) resume() {
	p.cursor, p.failed, p.retry = p.failedAt, false, false
	p.brackets, p.joined = 0, false
	if k := p.tok.kind; k == tokOpenParen || k == tokOpenBracket || k == tokOpenBrace {
		p.brackets = 1
	}
}

// descend counts a level of recursion, which the caller must take back.
func (p *parser) descend() {
	if p.depth++; p.depth > ir.MaxDepth {
		p.unread = tooDeep
		p.fail(tooDeep)
	}
}

const tooDeep = "code is nested too deeply"

func (p *parser) at(k kind) bool { return p.tok.kind == k }

func (p *parser) atWord(word string) bool { return p.tok.kind == tokName && p.text() == word }

func (p *parser) accept(k kind) bool {
	if p.tok.kind != k {
		return false
	}
	p.next()
	return true
}

var expectations = map[kind]string{
	tokCloseParen: "expected ')'", tokCloseBracket: "expected ']'", tokCloseBrace: "expected '}'",
	tokOpenParen: "expected '('", tokColon: "expected ':'", tokAssign: "expected '='",
	tokBacktick: "expected '`'", tokIn: "expected 'in'", tokElse: "expected 'else'",
	tokFor: "expected 'for'", tokImport: "expected 'import'", tokNewline: "expected the end of the line",
}

func (p *parser) expect(k kind) {
	if !p.accept(k) {
		p.fail(expectations[k])
	}
}

// identifier consumes a name and returns it normalised, as Python compares it.
func (p *parser) identifier() string {
	// None, True and False were names in Python 2.
	if k := p.tok.kind; k != tokName && (k < tokNone || k > tokFalse) {
		p.fail("expected a name")
		return ""
	}
	name := p.text()
	if p.tok.flags&needsDecoding != 0 {
		name = norm.NFKC.String(name)
	}
	p.next()
	return name
}

func (p *parser) name() *ir.Node {
	span := p.tokenSpan()
	return p.build.Leaf(ir.Name, span, p.identifier())
}

func (p *parser) tokenSpan() ir.Span { return spanOf(p.tok.start, p.tok.end) }

// since spans from start to the end of the last token consumed.
func (p *parser) since(start int) ir.Span { return spanOf(start, max(start, p.lastEnd)) }

// leaf consumes the current token as a node.
func (p *parser) leaf(op ir.Op) *ir.Node {
	n := p.build.Leaf(op, p.tokenSpan(), "")
	p.next()
	return n
}

// node returns a node that ends with the last token consumed. Go evaluates the
// kids first, so they may be parsed in the call.
func (p *parser) node(op ir.Op, start int, kids ...*ir.Node) *ir.Node {
	return p.build.Node(op, p.since(start), kids...)
}

func (p *parser) operation(op ir.Op, operator ir.Operator, start int, kids ...*ir.Node) *ir.Node {
	return p.build.Operation(op, operator, p.since(start), kids...)
}

func (p *parser) push(n *ir.Node) { p.stack = append(p.stack, n) }

// gather pops all that was pushed above base as the kids of a new node.
func (p *parser) gather(op ir.Op, start, base int) *ir.Node {
	n := p.build.Node(op, p.since(start), p.stack[base:]...)
	p.stack = p.stack[:base]
	return n
}

// bind marks target as the target of an assignment, and returns it.
func (p *parser) bind(target *ir.Node) *ir.Node { return p.bindIn(p.scope.declared, target) }

func (p *parser) bindIn(declared map[string]ir.Flags, target *ir.Node) *ir.Node {
	switch target.Op {
	case ir.Name:
		flags, isDeclared := declared[target.Text]
		if !isDeclared {
			flags = ir.Local
		}
		return target.With(flags)
	case ir.Member, ir.Index, ir.Slice:
		return target
	case ir.List, ir.Spread:
		for i, item := range target.Kids {
			target.Kids[i] = p.bindIn(declared, item)
		}
		return target
	case ir.True, ir.False: // Python 2 lets them be assigned
		return p.build.Leaf(ir.Name, target.Span, p.src[target.Span.Start:target.Span.End]).With(ir.Local)
	default:
		p.report(target.Span, "cannot assign to this expression")
		// Storing into something unknown is harmless, and keeps the calls in target.
		salvaged := p.build.Node(ir.Opaque, target.Span, target)
		return p.build.Node(ir.Index, target.Span, salvaged, p.build.Leaf(ir.Opaque, target.Span, ""))
	}
}
