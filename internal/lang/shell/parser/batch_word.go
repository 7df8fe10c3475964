package parser

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// wordEnds holds what ends a word outside quotes.
const wordEnds = " \t\r\n&|<>\x00"

// maxVariableBytes bounds the search for a closing % or !.
const maxVariableBytes = 256

func (p *batchParser) word(ends string) *ir.Node {
	var out word
	start := p.pos
	quoted, innerQuoted := false, false
	for !p.at("\r\n") && (quoted || !p.at(ends) && (p.groups == 0 || !p.at(")"))) {
		switch {
		// Programs read \" as a quote, but in "C:\dir\" it ends the path.
		case p.sees(`\"`) && (innerQuoted || strings.IndexByte(wordEnds, p.peek(2)) < 0):
			p.pos += 2
			out.write(`"`)
			innerQuoted = !innerQuoted
		case quoted && p.accept(`""`):
			out.write(`"`)
		case p.accept(`"`):
			quoted = !quoted
		default:
			p.character(&out, quoted)
		}
	}
	return out.node(&p.script, p.since(start))
}

// setValue reads what follows the = of a set, where spaces do not split. Quotes
// are dropped from around the value, since its uses are not split again.
func (p *batchParser) setValue(quoted bool) *ir.Node {
	var out word
	start := p.pos
	enclosed := quoted
	if !quoted && p.accept(`"`) {
		quoted, enclosed = true, true
	}
	for !p.at("\r\n") && (quoted || !p.atCommandEnd() && !p.at("<>")) {
		if !p.accept(`"`) {
			p.character(&out, quoted)
			continue
		}
		quoted = !quoted
		after := p.pos
		if p.skipSpace(); enclosed && !quoted && (p.atCommandEnd() || p.at("<>")) {
			break
		}
		p.pos = after
		out.write(`"`)
	}
	return out.node(&p.script, p.since(start))
}

// character consumes one character, escape or variable.
func (p *batchParser) character(out *word, quoted bool) {
	if !quoted && p.accept("^") {
		p.accept("\r")
		p.accept("\n")
		out.write(p.next())
	} else if variable := p.variable(); variable != nil {
		out.expand(&p.script, variable)
	} else {
		if p.sees("%%") {
			p.pos++
		}
		out.write(p.next())
	}
}

// variable consumes a variable, or returns nil and consumes nothing.
func (p *batchParser) variable() *ir.Node {
	if !p.at("%!") {
		return nil
	}
	start := p.pos
	if p.accept("%%") {
		if n := p.parameter(start, p.isLoopVariable); n != nil {
			return n
		}
		p.pos = start
		return nil
	}
	mark := p.next()
	if n := p.namedVariable(start, mark); n != nil {
		return n
	}
	// On a command line, %20 is part of an address and no parameter.
	if mark == "%" && (!isDigit(p.peek(0)) || !isHex(p.peek(1))) {
		if n := p.parameter(start, func(b byte) bool { return isDigit(b) || b == '*' || p.isLoopVariable(b) }); n != nil {
			return n
		}
	}
	p.pos = start
	return nil
}

func (p *batchParser) isLoopVariable(b byte) bool { return bytes.IndexByte(p.loopVariables, b) >= 0 }

// parameter reads the 1 of %1, or the ~dp0 of %~dp0.
func (p *batchParser) parameter(start int, isParameter func(byte) bool) *ir.Node {
	from := p.pos
	if p.accept("~") {
		for p.at("fdpnxsatzFDPNXSATZ") && (!isParameter(p.peek(0)) || isParameter(p.peek(1))) {
			p.pos++
		}
	}
	if p.done() || !isParameter(p.peek(0)) {
		return nil
	}
	isFolder := strings.EqualFold(p.text[from:p.pos], "~dp")
	name := strings.ToUpper(p.next())
	if isFolder {
		name += "dir"
	}
	return p.Leaf(ir.Variable, p.since(start), name)
}

// namedVariable reads the rest of %NAME%, %NAME:~1,2% or %NAME:old=new%.
func (p *batchParser) namedVariable(start int, mark string) *ir.Node {
	inside, _, closed := strings.Cut(p.text[p.pos:min(p.pos+maxVariableBytes, len(p.text))], mark)
	name, edit, edited := strings.Cut(inside, ":")
	if !closed || name == "" || isDigit(name[0]) || name[0] == '~' || name[0] == '*' ||
		strings.ContainsAny(name, wordEnds+`"/\=`) || strings.ContainsAny(edit, "\r\n") {
		return nil
	}
	span := p.span(start, p.pos+len(inside)+1)
	n := p.Leaf(ir.Variable, span, strings.ToUpper(name))
	if bounds, ok := strings.CutPrefix(edit, "~"); ok {
		first, second, hasLength := strings.Cut(bounds, ",")
		// As in cmd, what is not a number counts as 0.
		offset, _ := strconv.Atoi(strings.TrimSpace(first))
		length, _ := strconv.Atoi(strings.TrimSpace(second))
		n = p.substring(span, n, offset, length, hasLength)
	} else if old, replacement, ok := strings.Cut(edit, "="); ok {
		n = p.method(span, n, "replace", p.Leaf(ir.String, span, old), p.Leaf(ir.String, span, replacement))
	} else if edited {
		return nil
	}
	p.pos = int(span.End)
	return n
}
