package parser

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

// salvage lowers text[start:end], which does not parse as a whole, in ever
// smaller pieces: lines, then commands, then words.
func (p *shParser) salvage(start, end int) []*ir.Node {
	var statements []*ir.Node
	for start < end {
		next := lineEnd(p.text[:end], start)
		for next < end && strings.HasSuffix(p.text[start:next], "\\\n") {
			next = lineEnd(p.text[:end], next)
		}
		parsed, stop, failure := p.parse(start, next)
		statements = append(statements, parsed...)
		if failure != nil {
			statements = append(statements, p.salvageLine(stop, next)...)
		}
		start = next
	}
	return statements
}

// A token is a word or an operator of a line that does not parse.
type token struct {
	start, end int
	// text is without quotes.
	text     string
	operator bool
}

func (p *shParser) salvageLine(start, end int) []*ir.Node {
	var statements []*ir.Node
	var pending []token
	var input *ir.Node
	for _, t := range append(p.tokens(start, end), token{text: ";", operator: true}) {
		if !t.operator || t.text[0] == '>' || t.text[0] == '<' {
			pending = append(pending, t)
			continue
		}
		if command := p.salvageCommand(pending); command != nil {
			input = p.pipe(input, command)
		}
		if pending = nil; t.text != "|" && input != nil {
			statements, input = append(statements, input), nil
		}
	}
	return statements
}

func (p *shParser) salvageCommand(tokens []token) *ir.Node {
	for len(tokens) > 0 && opensCommand(tokens[0].text) {
		tokens = tokens[1:]
	}
	for len(tokens) > 0 && tokens[len(tokens)-1].text == ")" {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		return nil
	}
	start, end := tokens[0].start, tokens[len(tokens)-1].end
	if parsed, _, failure := p.parse(start, end); failure == nil {
		return p.group(p.span(start, end), parsed)
	}
	var words []*ir.Node
	var redirects []int
	for i, t := range tokens {
		switch {
		case t.operator:
		case i > 0 && tokens[i-1].operator:
			redirects = append(redirects, i)
		default:
			words = append(words, p.salvageWord(t))
		}
	}
	if len(words) == 0 {
		return nil
	}
	n := p.command(p.span(start, end), words)
	for _, i := range redirects {
		switch operator, path := tokens[i-1].text, tokens[i]; {
		case strings.Trim(path.text, "0123456789-") == "":
		case operator[0] == '>':
			n = p.writeTo(n, p.salvageWord(path), operator == ">>")
		case n.Op == ir.Command:
			n = p.feed(p.withContent(nil, p.salvageWord(path)), n)
		}
	}
	return n
}

// opensCommand reports whether text is syntax that stands before or between commands.
func opensCommand(text string) bool {
	switch text {
	case "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}", "(":
		return true
	}
	return strings.HasSuffix(text, ")") && !strings.Contains(text, "(") // a pattern of a case
}

// salvageWord keeps the expansions of a word that is sound by itself.
func (p *shParser) salvageWord(t token) *ir.Node {
	if strings.ContainsAny(p.text[t.start:t.end], "$`~") {
		parsed, _, failure := p.parse(t.start, t.end)
		if failure == nil && len(parsed) == 1 && parsed[0].Op == ir.Command && len(parsed[0].Kids) == 2 {
			return parsed[0].Kids[1]
		}
	}
	return p.Leaf(ir.String, p.span(t.start, t.end), t.text)
}

// tokens splits a line at spaces and operators. Parentheses stay in their
// words: such lines are often meant for Windows, where they are plain text.
func (p *shParser) tokens(start, end int) []token {
	var tokens []token
	line := p.text[:end]
	for i := start; i < end; {
		t := token{start: i, end: i + 1}
		switch c := line[i]; {
		case strings.IndexByte(" \t\r\n", c) >= 0, strings.HasPrefix(line[i:], "\\\n"):
			i++
			continue
		case strings.IndexByte(";&|<>", c) >= 0:
			if t.end < end && (line[t.end] == c || line[t.end] == '&' && (c == '>' || c == '<')) {
				t.end++
			}
			t.text, t.operator = line[i:t.end], true
		case c == '(' && (len(tokens) == 0 || tokens[len(tokens)-1].operator):
			t.text = "("
		default:
			t.text, t.end = looseWord(line, i)
		}
		tokens, i = append(tokens, t), t.end
	}
	return tokens
}

// looseWord reads the word at start, and drops a quote that is never closed.
func looseWord(line string, start int) (text string, end int) {
	var out strings.Builder
	for end = start; end < len(line) && strings.IndexByte(" \t\r\n;&|<>", line[end]) < 0; end++ {
		if c := line[end]; c != '"' && c != '\'' {
			out.WriteByte(c)
		} else if length := strings.IndexByte(line[end+1:], c); length >= 0 {
			quoted := line[end+1 : end+1+length]
			if end > start && strings.IndexByte("(,", line[end-1]) >= 0 {
				quoted = line[end : end+length+2] // the argument of a call in another language
			}
			out.WriteString(quoted)
			end += length + 1
		}
	}
	return out.String(), end
}
