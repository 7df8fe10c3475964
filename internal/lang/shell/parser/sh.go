package parser

import (
	"cmp"
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/customs/customs/internal/engine/ir"
)

// Parse lowers a POSIX or bash script. After a syntax error it reads the broken
// part line by line, or word by word, and carries on.
func Parse(source string) *ir.Tree {
	p := &shParser{script: newScript(ir.Shell, source), parser: syntax.NewParser(syntax.KeepComments(true))}
	var statements []*ir.Node
	for start := 0; start < len(p.text); {
		parsed, stop, failure := p.parse(start, len(p.text))
		statements = append(statements, parsed...)
		if failure == nil {
			break
		}
		p.syntaxError(failure.at, failure.message)
		start = lineEnd(p.text, max(stop, failure.at))
		// An unclosed construct on every line would have the rest read again for each.
		if p.bytesRead > 4*len(p.text)+1<<16 || p.tree.Unread != "" {
			start = len(p.text)
		}
		statements = append(statements, p.salvage(stop, start)...)
	}
	slices.SortFunc(p.tree.Comments, func(a, b ir.Span) int { return cmp.Compare(a.Start, b.Start) })
	p.tree.Comments = slices.Compact(p.tree.Comments)
	return p.finish(statements)
}

type shParser struct {
	script
	parser *syntax.Parser
	// base is the offset in text of what parser was last given.
	base      int
	bytesRead int
}

type parseFailure struct {
	at      int
	message string
}

// parse lowers the statements of text[start:end] that come before the first
// error, and returns the offset at which they stop.
func (p *shParser) parse(start, end int) (lowered []*ir.Node, stop int, failure *parseFailure) {
	stop = start
	defer func() {
		// The parser was not written for hostile input. What it trips over is salvaged.
		if recover() != nil {
			p.depth = 0
			failure = &parseFailure{at: stop, message: "the statement could not be parsed"}
		}
	}()
	p.base = start
	// Statements are lowered last, since a here-document is filled in after its line.
	var statements []*syntax.Stmt
	for statement, err := range p.parser.StmtsSeq(&depthGuard{rest: p.text[start:end], bytesRead: &p.bytesRead}) {
		if err == nil && failure == nil {
			statements = append(statements, statement)
		} else if failure == nil {
			failure = p.failureOf(err)
		}
	}
	for _, statement := range statements {
		lowered = append(lowered, p.statement(statement))
		stop = min(max(stop, p.offset(statement.End())), end)
	}
	if failure == nil {
		p.trailingComments(stop, end)
	}
	return lowered, stop, failure
}

func (p *shParser) failureOf(err error) *parseFailure {
	if syntaxErr, ok := errors.AsType[syntax.ParseError](err); ok {
		return &parseFailure{at: p.offset(syntaxErr.Pos), message: syntaxErr.Text}
	}
	if dialectErr, ok := errors.AsType[syntax.LangError](err); ok {
		return &parseFailure{at: p.offset(dialectErr.Pos), message: dialectErr.Feature + " is not bash"}
	}
	p.tree.Unread = tooDeep // the only error that depthGuard returns
	return &parseFailure{at: p.base, message: tooDeep}
}

// trailingComments records the comments that no statement follows.
func (p *shParser) trailingComments(start, end int) {
	for line := range strings.Lines(p.text[start:end]) {
		if hash := strings.IndexByte(line, '#'); hash >= 0 {
			p.tree.Comments = append(p.tree.Comments, p.span(start+hash, start+len(strings.TrimRight(line, "\r\n"))))
		}
		start += len(line)
	}
}

func (p *shParser) offset(pos syntax.Pos) int { return min(p.base+int(pos.Offset()), len(p.text)) }

func (p *shParser) spanOf(n syntax.Node) ir.Span { return p.span(p.offset(n.Pos()), p.offset(n.End())) }

// lineEnd returns the offset after the line that holds offset.
func lineEnd(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}

// A depthGuard feeds the parser, which has no bound on its recursion and whose
// stack overflow could not be recovered from. The parser reads a kilobyte at a
// time from wherever it is, so each read is a chance to look at the stack.
type depthGuard struct {
	rest      string
	bytesRead *int
	served    int
	maxFrames int
}

// framesPerLevel is about how many calls the parser makes for one level of nesting.
const framesPerLevel = 8

func (g *depthGuard) Read(buffer []byte) (int, error) {
	if g.rest == "" {
		return 0, io.EOF
	}
	if g.maxFrames == 0 && len(g.rest) > ir.MaxDepth {
		// The caller may be deep already; a power of two above its depth is near enough.
		for g.maxFrames = 64; stackExceeds(g.maxFrames); g.maxFrames *= 2 {
		}
		g.maxFrames += framesPerLevel * ir.MaxDepth
	}
	if g.maxFrames > 0 && g.served > ir.MaxDepth && stackExceeds(g.maxFrames) {
		return 0, errors.New(tooDeep)
	}
	n := copy(buffer, g.rest)
	g.rest = g.rest[n:]
	g.served += n
	*g.bytesRead += n
	return n, nil
}

func stackExceeds(frames int) bool {
	var frame [1]uintptr
	return runtime.Callers(frames, frame[:]) > 0
}
