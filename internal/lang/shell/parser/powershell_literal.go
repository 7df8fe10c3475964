package parser

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/ir"
)

// quoteAt returns the plain form of the quote at offset, or 0. PowerShell takes
// typographic quotes for plain ones.
func (p *psParser) quoteAt(offset int) byte {
	switch r, _ := utf8.DecodeRuneInString(p.text[min(offset, len(p.text)):]); r {
	case '\'', '‘', '’', '‚', '‛':
		return '\''
	case '"', '“', '”', '„':
		return '"'
	}
	return 0
}

// dash returns the bytes in the dash ahead, of whatever kind, or 0.
func (p *psParser) dash() int {
	switch r, size := utf8.DecodeRuneInString(p.text[p.pos:]); r {
	case '-', '–', '—', '―':
		return size
	}
	return 0
}

func (p *psParser) nextRune() string {
	_, size := utf8.DecodeRuneInString(p.text[p.pos:])
	p.pos += size
	return p.text[p.pos-size : p.pos]
}

func (p *psParser) quoted(out *word) {
	start := p.pos
	quote := p.quoteAt(start)
	p.nextRune()
	for !p.done() {
		if p.quoteAt(p.pos) != quote {
			p.stringCharacter(out, quote)
			continue
		}
		if p.nextRune(); p.quoteAt(p.pos) != quote {
			return
		}
		out.write(p.nextRune())
	}
	p.syntaxError(start, "the string is never closed")
}

func (p *psParser) stringCharacter(out *word, quote byte) {
	const letters, meanings = "0abfnrtv", "\x00\a\b\f\n\r\t\v"
	switch {
	case quote == '"' && p.atDollar():
		out.expand(&p.script, p.dollar())
	case quote == '"' && p.accept("`") && p.at(letters):
		i := strings.Index(letters, p.next())
		out.write(meanings[i : i+1])
	default:
		out.write(p.nextRune())
	}
}

func (p *psParser) hereString() *ir.Node {
	start := p.pos
	p.pos++
	quote := p.quoteAt(p.pos)
	p.nextRune()
	p.take(func(b byte) bool { return b == ' ' || b == '\t' })
	closer := "\n" + string(rune(quote)) + "@"
	closed := func() bool { return p.accept("\r"+closer) || p.accept(closer) }
	var out word
	if !closed() {
		p.accept("\r")
		p.accept("\n")
		for !closed() {
			if p.done() {
				p.syntaxError(start, "the here-string is never closed")
				break
			}
			p.stringCharacter(&out, quote)
		}
	}
	return out.node(&p.script, p.since(start))
}

func (p *psParser) atDollar() bool {
	if !p.at("$") {
		return false
	}
	r, _ := utf8.DecodeRuneInString(p.text[p.pos+1:])
	return isVariableRune(r) || strings.ContainsRune("({?", r)
}

func isVariableRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// dollar parses a variable or a $(…).
func (p *psParser) dollar() *ir.Node {
	start := p.pos
	if p.accept("$(") {
		list := p.statements(")")
		return p.group(p.since(start), list)
	}
	return p.variable()
}

func (p *psParser) variable() *ir.Node {
	start := p.pos
	p.pos++
	name := strings.ToLower(p.variableName())
	span := p.since(start)
	if environment, ok := strings.CutPrefix(name, "env:"); ok {
		return p.Leaf(ir.Variable, span, strings.ToUpper(environment))
	}
	switch name {
	case "null":
		return p.Leaf(ir.Null, span, "")
	case "true":
		return p.Leaf(ir.True, span, "")
	case "false":
		return p.Leaf(ir.False, span, "")
	case "home":
		name = "HOME"
	}
	return p.Leaf(ir.Variable, span, withoutScope(name))
}

func (p *psParser) variableName() string {
	if p.accept("{") {
		name := p.take(func(b byte) bool { return b != '}' && b != '\n' })
		p.accept("}")
		return strings.ReplaceAll(name, "`", "")
	}
	if p.at("?") {
		return p.next()
	}
	start := p.pos
	for scoped := false; ; p.nextRune() {
		r, _ := utf8.DecodeRuneInString(p.text[p.pos:])
		if r == ':' && !scoped && isName(p.peek(1)) {
			scoped = true
		} else if !isVariableRune(r) {
			return p.text[start:p.pos]
		}
	}
}

func withoutScope(name string) string {
	switch scope, rest, found := strings.Cut(name, ":"); scope {
	case "global", "script", "local", "private", "using", "variable":
		if found {
			return rest
		}
	}
	return name
}

// number consumes a number, or returns nil and consumes nothing.
func (p *psParser) number() *ir.Node {
	start := p.pos
	if !isDigit(p.peek(0)) {
		return nil
	}
	p.take(isName)
	if p.at(".") && isDigit(p.peek(1)) {
		p.pos++
		p.take(isName)
	}
	text := strings.ToLower(p.text[start:p.pos])
	scale := 1.0
	if strings.HasPrefix(text, "0x") {
		text += "p0" // ParseFloat reads hexadecimal only with an exponent
	} else if n := len(text); n > 2 && text[n-1] == 'b' && strings.Contains("kmgt", text[n-2:n-1]) {
		scale = float64(int64(1024) << (10 * strings.Index("kmgt", text[n-2:n-1])))
		text = text[:n-2]
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || p.at(".") && isLetter(p.peek(1)) { // 1.exe is a command
		p.pos = start
		return nil
	}
	return p.Number(p.since(start), value*scale)
}
