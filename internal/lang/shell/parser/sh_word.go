package parser

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/customs/customs/internal/engine/ir"
)

// The characters that a backslash escapes, by context.
const (
	escapesAll        = ""
	escapesInQuotes   = "$`\"\\"
	escapesInDocument = "$`\\"
)

// words lowers arguments. A bare $IFS separates words as a space would, which
// is how commands are written where spaces would stand out.
func (p *shParser) words(list []*syntax.Word) []*ir.Node {
	nodes := make([]*ir.Node, 0, len(list))
	for _, w := range list {
		start := 0
		for i := 0; i <= len(w.Parts); i++ {
			if i < len(w.Parts) && !isSeparator(w.Parts[i]) {
				continue
			}
			if i > start {
				nodes = append(nodes, p.word(&syntax.Word{Parts: w.Parts[start:i]}))
			}
			start = i + 1
		}
	}
	if len(nodes) == 0 && len(list) > 0 {
		return append(nodes, p.word(list[0])) // a command needs a first word
	}
	return nodes
}

func isSeparator(part syntax.WordPart) bool {
	e, ok := part.(*syntax.ParamExp)
	return ok && e.Param != nil && e.Param.Value == "IFS" && isPlain(e)
}

func isPlain(e *syntax.ParamExp) bool {
	return !e.Excl && !e.Length && e.Index == nil && e.Slice == nil && e.Repl == nil && e.Exp == nil
}

func (p *shParser) word(w *syntax.Word) *ir.Node {
	var out word
	parts := w.Parts
	if first, ok := parts[0].(*syntax.Lit); ok && (first.Value == "~" || strings.HasPrefix(first.Value, "~/")) {
		out.expand(&p.script, p.Leaf(ir.Variable, p.spanOf(first), "HOME"))
		out.write(unescape(first.Value[1:], escapesAll))
		parts = parts[1:]
	}
	p.parts(&out, parts, escapesAll)
	return out.node(&p.script, p.spanOf(w))
}

func (p *shParser) hereDocument(r *syntax.Redirect) *ir.Node {
	if r.Hdoc == nil {
		return p.Leaf(ir.String, p.spanOf(r.Word), "")
	}
	var out word
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		out.write(r.Hdoc.Lit()) // a quoted delimiter turns expansion off
	} else {
		p.parts(&out, r.Hdoc.Parts, escapesInDocument)
	}
	document := out.node(&p.script, p.spanOf(r.Hdoc))
	if r.Op == syntax.DashHdoc {
		for i, part := range out.parts {
			if part.Op == ir.String {
				part.Text = stripTabs(part.Text, i == 0)
			}
		}
	}
	return document
}

func stripTabs(text string, startsLine bool) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if startsLine {
			line = strings.TrimLeft(line, "\t")
		}
		out.WriteString(line)
		startsLine = true
	}
	return out.String()
}

func (p *shParser) parts(out *word, parts []syntax.WordPart, escapes string) {
	if !p.enter() {
		return
	}
	defer p.leave()
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.write(unescape(part.Value, escapes))
		case *syntax.SglQuoted:
			if part.Dollar {
				out.write(unescapeC(part.Value))
			} else {
				out.write(part.Value)
			}
		case *syntax.DblQuoted:
			p.parts(out, part.Parts, escapesInQuotes)
		case *syntax.ExtGlob:
			out.write(part.Op.String() + part.Pattern.Value + ")")
		default:
			out.expand(&p.script, p.expansion(part))
		}
	}
}

func (p *shParser) expansion(part syntax.WordPart) *ir.Node {
	span := p.spanOf(part)
	switch part := part.(type) {
	case *syntax.ParamExp:
		return p.parameter(span, part)
	case *syntax.CmdSubst:
		if len(part.Stmts) == 1 {
			if s := part.Stmts[0]; s.Cmd == nil && len(s.Redirs) == 1 && s.Redirs[0].Op == syntax.RdrIn {
				return p.Node(ir.ReadFile, span, p.word(s.Redirs[0].Word))
			}
		}
		return p.group(span, p.statements(part.Stmts))
	case *syntax.ProcSubst:
		return p.Node(ir.Call, span, p.Leaf(ir.Name, span, "__pipe__"), p.group(span, p.statements(part.Stmts)))
	}
	return p.opaque(span, part)
}

func (p *shParser) parameter(span ir.Span, e *syntax.ParamExp) *ir.Node {
	if e.Param == nil {
		return p.opaque(span, e)
	}
	variable := p.Leaf(ir.Variable, span, e.Param.Value)
	switch {
	case isPlain(e):
		return variable
	case e.Excl || e.Length:
	case e.Index != nil:
		if index := literalOf(e.Index); (index == "@" || index == "*") && e.Exp == nil && e.Repl == nil && e.Slice == nil {
			return variable
		}
	case e.Slice != nil:
		offset, offsetErr := strconv.Atoi(literalOf(e.Slice.Offset))
		length, lengthErr := strconv.Atoi(literalOf(e.Slice.Length))
		if offsetErr == nil && (lengthErr == nil || e.Slice.Length == nil) {
			return p.substring(span, variable, offset, length, e.Slice.Length != nil)
		}
	case e.Exp != nil:
		switch e.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			if e.Exp.Word == nil {
				return variable
			}
			return p.Operation(ir.Logical, ir.Or, span, variable, p.word(e.Exp.Word))
		}
	}
	operands := []*ir.Node{variable}
	if e.Slice != nil { // which syntax.Walk passes over
		for _, bound := range []syntax.ArithmExpr{e.Slice.Offset, e.Slice.Length} {
			if bound != nil {
				operands = append(operands, p.expansionsIn(bound)...)
			}
		}
		return p.Node(ir.Opaque, span, operands...)
	}
	return p.Node(ir.Opaque, span, append(operands, p.expansionsIn(e)...)...)
}

func literalOf(e syntax.ArithmExpr) string {
	if w, ok := e.(*syntax.Word); ok {
		return w.Lit()
	}
	return ""
}

// opaque lowers a test, arithmetic or the like to the expansions in it.
func (p *shParser) opaque(span ir.Span, n syntax.Node) *ir.Node {
	return p.Node(ir.Opaque, span, p.expansionsIn(n)...)
}

func (p *shParser) expansionsIn(root syntax.Node) []*ir.Node {
	var found []*ir.Node
	syntax.Walk(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case nil:
			p.leave()
			return false
		case *syntax.Word:
			if value := p.word(n); value.Op != ir.String {
				found = append(found, value)
			}
			return false
		}
		return p.enter()
	})
	return found
}

func unescape(text, escapes string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapes == escapesAll || strings.IndexByte(escapes, text[i+1]) >= 0) {
			i++
		}
		out = append(out, text[i])
	}
	return string(out)
}

// unescapeC resolves the escapes of $'…'.
func unescapeC(text string) string {
	const letters, meanings = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found || after == "" {
			return out.String() + text
		}
		out.WriteString(before)
		if i := strings.IndexByte(letters, after[0]); i >= 0 {
			out.WriteByte(meanings[i])
			text = after[1:]
			continue
		}
		digits, base, width := after[1:], 16, 2
		switch after[0] {
		case 'x':
		case 'u':
			width = 4
		case 'U':
			width = 8
		default:
			digits, base, width = after, 8, 3
		}
		n := 0
		for n < min(width, len(digits)) && isHex(digits[n]) && (base == 16 || digits[n] < '8') {
			n++
		}
		code, err := strconv.ParseUint(digits[:n], base, 32)
		text = digits[n:]
		switch {
		case err != nil:
			out.WriteByte('\\')
			text = after
		case width > 3:
			out.WriteRune(rune(code))
		default:
			out.WriteByte(byte(code))
		}
	}
}
