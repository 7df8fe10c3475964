package parser

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// A quoting describes the formatted string being read.
type quoting struct {
	closing string
	flags   tokenFlags
}

// formatted reads an f-string or t-string, whose opening quote is the current
// token. Text goes to run, and all that is complete to the stack. Fields are
// read by the ordinary lexer, so they may hold any quotes (PEP 701).
func (p *parser) formatted(run *textRun) {
	q := quoting{closing: p.src[p.tok.end-1 : p.tok.end], flags: p.tok.flags}
	if q.flags&tripleQuoted != 0 {
		q.closing = p.src[p.tok.end-3 : p.tok.end]
	}
	for i := p.tok.end; !p.failed; {
		end := p.skipFormattedText(i, q)
		run.add(unescape(p.src[i:end], q.flags), i, end)
		switch c := p.byteAt(end); {
		case strings.HasPrefix(p.src[end:], q.closing):
			p.emit(tokString, end, end+len(q.closing))
			p.next()
			return
		case c != '{' && c != '}':
			p.emit(tokInvalid, i, p.afterUnterminated(i, end))
			p.fail("unterminated string")
		case p.byteAt(end+1) == c:
			run.add(p.src[end:end+1], end, end+2)
			i = end + 2
		case c == '}':
			p.report(spanOf(end, end+1), "single '}' in a formatted string")
			i = end + 1
		default:
			i = p.field(end, q, run)
		}
	}
}

var endsFormattedText = byteSet("{}'\"\\\n\r")

// skipFormattedText finds the next brace, or else where the string ends.
func (p *parser) skipFormattedText(i int, q quoting) int {
	for src := p.src; i < len(src); {
		switch c := src[i]; {
		case !endsFormattedText[c]:
			i++
		case c == '\\':
			if next := p.byteAt(i + 1); next == '{' || next == '}' {
				i++
			} else if name, ok := bracedName(src[i+1:]); ok && q.flags&rawString == 0 {
				i += len(`\N{}`) + len(name)
			} else {
				i = p.afterEscaped(i)
			}
		case c == '{', c == '}', isNewline(c) && q.flags&tripleQuoted == 0, strings.HasPrefix(src[i:], q.closing):
			return i
		default:
			i++
		}
	}
	return len(p.src)
}

// field pushes the value of the field that opens at brace, and returns its end.
// Inside a format specification, whose text is dropped, run is nil.
func (p *parser) field(brace int, q quoting, run *textRun) (end int) {
	outer, comments := p.brackets, len(p.comments)
	p.descend()
	if !p.failed {
		p.brackets++
		p.emit(tokOpenBrace, brace, brace+1)
		p.next()
	}
	value := p.values()
	if p.accept(tokAssign) && run != nil {
		p.echoField(run, brace+1, p.comments[comments:])
	}
	if p.accept(tokBang) {
		p.identifier()
	}
	if run != nil {
		p.flush(run)
	}
	base := len(p.stack)
	if p.at(tokColon) || p.at(tokWalrus) {
		p.formatSpec(p.tok.start+1, q)
	}
	if !p.at(tokCloseBrace) {
		p.fail(expectations[tokCloseBrace])
	}
	p.push(value)
	if len(p.stack) > base+1 {
		p.push(p.gather(ir.Block, brace, base))
	}
	p.brackets = outer
	p.depth--
	return p.tok.end
}

// echoField adds the source that {x=} shows before its value.
func (p *parser) echoField(run *textRun, start int, comments []ir.Span) {
	if !p.mayReread(p.tok.start - start) {
		return // nested fields would each copy the same text
	}
	for _, comment := range comments {
		run.add(p.src[start:comment.Start], start, int(comment.Start))
		start = int(comment.End)
	}
	run.add(p.src[start:p.tok.start], start, p.tok.start)
}

// formatSpec pushes the fields in a format specification, and stops on the
// token after it.
func (p *parser) formatSpec(i int, q quoting) {
	for {
		i = p.skipFormattedText(i, q)
		if p.byteAt(i) != '{' {
			p.pos = i
			p.next()
			return
		}
		if i = p.field(i, q, nil); p.failed {
			return
		}
	}
}
