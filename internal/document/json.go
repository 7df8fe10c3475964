package document

import (
	"encoding/json"
	"fmt"
	"strings"
)

// ParseJSON reads JSON, with the comments and trailing commas that bun and editors allow.
func ParseJSON(text string) (*Node, error) {
	p := &jsonParser{text: text, line: 1}
	root, err := p.value(0)
	if err == nil && p.skip() {
		err = p.expected("the end of the file")
	}
	if err != nil {
		return nil, err
	}
	return root, nil
}

type jsonParser struct {
	text     string
	at, line int
}

func (p *jsonParser) expected(what string) error {
	if p.at == len(p.text) {
		return &SyntaxError{p.line, "the file ends before " + what}
	}
	return &SyntaxError{p.line, fmt.Sprintf("expected %s, and found %.12q", what, p.text[p.at:])}
}

// skip passes space and comments, and reports whether anything follows.
func (p *jsonParser) skip() bool {
	for p.at < len(p.text) {
		switch rest := p.text[p.at:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			p.at++
		case rest[0] == '\n':
			p.at++
			p.line++
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			p.at += len(comment)
		case strings.HasPrefix(rest, "/*"):
			comment, _, closed := strings.Cut(rest[2:], "*/")
			if !closed {
				return true
			}
			p.at += len(comment) + len("/**/")
			p.line += strings.Count(comment, "\n")
		default:
			return true
		}
	}
	return false
}

func (p *jsonParser) take(c byte) bool {
	if !p.skip() || p.text[p.at] != c {
		return false
	}
	p.at++
	return true
}

func (p *jsonParser) value(depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, &SyntaxError{p.line, "values are nested too deeply"}
	}
	p.skip()
	start := p.at
	n, err := p.valueWithoutSpan(depth)
	if err != nil {
		return nil, err
	}
	n.Span = Span{uint32(start), uint32(p.at)}
	return n, nil
}

func (p *jsonParser) valueWithoutSpan(depth int) (*Node, error) {
	switch {
	case p.take('{'):
		return p.members(Map, '}', depth)
	case p.take('['):
		return p.members(List, ']', depth)
	case p.take('"'):
		text, err := p.restOfString()
		return NewString(text, p.line), err
	}
	word := p.text[p.at:]
	if end := strings.IndexAny(word, ",]}/ \t\r\n"); end >= 0 {
		word = word[:end]
	}
	if !json.Valid([]byte(word)) {
		return nil, p.expected("a value")
	}
	if p.at += len(word); word == "null" {
		word = ""
	}
	return NewScalar(word, p.line), nil
}

func (p *jsonParser) members(kind Kind, closer byte, depth int) (*Node, error) {
	n := &Node{Kind: kind, Line: p.line}
	for !p.take(closer) {
		if err := p.member(n, depth); err != nil {
			return nil, err
		}
		if p.take(closer) {
			break
		}
		if !p.take(',') {
			return nil, p.expected("a comma or " + string(closer))
		}
	}
	return n, nil
}

func (p *jsonParser) member(parent *Node, depth int) error {
	if parent.Kind == List {
		child, err := p.value(depth + 1)
		parent.Append(child)
		return err
	}
	if !p.take('"') {
		return p.expected("a key in double quotes")
	}
	line := p.line
	key, err := p.restOfString()
	if err != nil {
		return err
	}
	if !p.take(':') {
		return p.expected("a colon")
	}
	child, err := p.value(depth + 1)
	if err != nil {
		return err
	}
	child.Line = line
	parent.Set(key, child)
	return nil
}

func (p *jsonParser) restOfString() (string, error) {
	start, escaped := p.at, false
	for i := start; i < len(p.text) && p.text[i] != '\n'; i++ {
		switch p.text[i] {
		case '\\':
			escaped = true
			i++
		case '"':
			p.at = i + 1
			text := p.text[start:i]
			if escaped && json.Unmarshal([]byte(p.text[start-1:p.at]), &text) != nil {
				return "", &SyntaxError{p.line, "a string has a wrong escape"}
			}
			return text, nil
		}
	}
	return "", &SyntaxError{p.line, "a string is not closed"}
}
