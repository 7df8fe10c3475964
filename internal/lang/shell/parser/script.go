// Package parser lowers POSIX shell, PowerShell and batch scripts to the IR.
// It knows syntax only: what a program does is the catalog's business.
//
// All three languages share these forms:
//
//	a x | b          Command[Command[nil, a, x], b]
//	a < f > g        Redirect[Command[ReadFile[f], a], g]
//	a && b, a || b   Block[a, If[Opaque, b, nil]]
//	x=v              Assign[Name x with Global, v]
//	$x, %X%          Variable
//
// A word is one value: nothing says whether a variable in it was quoted, so
// splitting its value into more words is left to the reader of the tree.
package parser

import (
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/ir"
)

// A script is a tree under construction, with what the three parsers share.
type script struct {
	ir.Builder
	tree *ir.Tree
	// text is tree.Source made safe to parse, with every offset unchanged.
	text  string
	depth int
}

func newScript(language ir.Language, source string) script {
	return script{tree: &ir.Tree{Language: language, Source: source}, text: parsable(source)}
}

// parsable blanks a byte-order mark and replaces bytes that are not UTF-8,
// which real shells pass over.
func parsable(source string) string {
	for _, mark := range []string{"\ufeff", "\xff\xfe", "\xfe\xff"} {
		if rest, ok := strings.CutPrefix(source, mark); ok {
			source = strings.Repeat(" ", len(mark)) + rest
		}
	}
	if utf8.ValidString(source) {
		return source
	}
	text := []byte(source)
	for i, r := range source {
		if r == utf8.RuneError && !strings.HasPrefix(source[i:], "\ufffd") {
			text[i] = '_'
		}
	}
	return string(text)
}

func (s *script) finish(statements []*ir.Node) *ir.Tree {
	s.tree.Root = s.Node(ir.Block, s.span(0, len(s.text)), statements...)
	s.tree.Builder = s.Builder
	return s.tree
}

func (s *script) span(start, end int) ir.Span {
	end = min(max(start, end), len(s.text))
	return ir.Span{Start: uint32(min(start, end)), End: uint32(end)}
}

func cover(first, last *ir.Node) ir.Span {
	return ir.Span{Start: min(first.Span.Start, last.Span.Start), End: max(first.Span.End, last.Span.End)}
}

func (s *script) syntaxError(at int, message string) {
	if len(s.tree.Errors) < ir.MaxErrors {
		s.tree.Errors = append(s.tree.Errors, ir.SyntaxError{Span: s.span(at, at+1), Message: message})
	}
}

const tooDeep = "commands are nested too deeply"

// enter reports whether there is room for one more level, which leave must then end.
func (s *script) enter() bool {
	if s.depth >= ir.MaxDepth {
		s.tree.Unread = tooDeep
		return false
	}
	s.depth++
	return true
}

func (s *script) leave() { s.depth-- }

// group returns the only statement, or else a Block of them.
func (s *script) group(span ir.Span, statements []*ir.Node) *ir.Node {
	if len(statements) == 1 {
		return statements[0]
	}
	return s.Node(ir.Block, span, statements...)
}

func (s *script) command(span ir.Span, words []*ir.Node) *ir.Node {
	return s.Node(ir.Command, span, append([]*ir.Node{nil}, words...)...)
}

func (s *script) global(span ir.Span, name string) *ir.Node {
	return s.Leaf(ir.Name, span, name).With(ir.Global)
}

func (s *script) assign(span ir.Span, name string, value *ir.Node) *ir.Node {
	return s.Node(ir.Assign, span, s.global(span, name), value)
}

func (s *script) method(span ir.Span, object *ir.Node, name string, arguments ...*ir.Node) *ir.Node {
	return s.Node(ir.Call, span, append([]*ir.Node{s.Named(ir.Member, span, name, object)}, arguments...)...)
}

// perhaps returns the right side of && or ||, which runs or not by an exit status.
func (s *script) perhaps(n *ir.Node) *ir.Node {
	return s.Node(ir.If, n.Span, s.Node(ir.Opaque, n.Span), n, nil)
}

// substring returns the part of value at offset. A negative offset counts from
// the end, and so does a negative length; without one, the part runs to the end.
func (s *script) substring(span ir.Span, value *ir.Node, offset, length int, hasLength bool) *ir.Node {
	var high *ir.Node
	switch {
	case !hasLength, offset < 0 && length >= -offset:
	case length < 0:
		high = s.Number(span, float64(length))
	default:
		high = s.Number(span, float64(offset)+float64(length))
	}
	return s.Node(ir.Slice, span, value, s.Number(span, float64(offset)), high, nil)
}

// pipe makes input the input of the first command in n.
func (s *script) pipe(input, n *ir.Node) *ir.Node {
	if input == nil {
		return n
	}
	if first := firstCommand(n); first != nil {
		first.Kids[0] = input
		return n
	}
	return s.Node(ir.Block, cover(input, n), input, n)
}

// firstCommand returns the first command in n whose input is still free.
func firstCommand(n *ir.Node) (first *ir.Node) {
	ir.Walk(n, func(n *ir.Node) bool {
		switch n.Op {
		case ir.Command:
			for n.Kids[0] != nil && n.Kids[0].Op == ir.Command {
				n = n.Kids[0]
			}
			if first == nil && n.Kids[0] == nil {
				first = n
			}
		case ir.Block, ir.If, ir.Loop, ir.ForEach, ir.Opaque, ir.Redirect:
			return first == nil
		}
		return false
	})
	return first
}

// writeTo redirects the output of n to path, unless that discards it.
func (s *script) writeTo(n, path *ir.Node, appending bool) *ir.Node {
	if isNullDevice(path) {
		return n
	}
	redirect := s.Node(ir.Redirect, cover(n, path), n, path)
	if appending {
		redirect.With(ir.Append)
	}
	return redirect
}

// withContent adds the content of path to inputs, unless it never has any.
func (s *script) withContent(inputs []*ir.Node, path *ir.Node) []*ir.Node {
	if isNullDevice(path) {
		return inputs
	}
	return append(inputs, s.Node(ir.ReadFile, path.Span, path))
}

// feed gives n the last of inputs. The others are still evaluated.
func (s *script) feed(inputs []*ir.Node, n *ir.Node) *ir.Node {
	if len(inputs) == 0 {
		return n
	}
	return s.pipe(s.group(cover(inputs[0], inputs[len(inputs)-1]), inputs), n)
}

func isNullDevice(path *ir.Node) bool {
	return path.Op == ir.Null || path.Op == ir.String && (path.Text == "/dev/null" || strings.EqualFold(path.Text, "nul"))
}

// A word gathers literal text and expansions into one value.
type word struct {
	parts   []*ir.Node
	literal []byte
}

func (w *word) write(text string) { w.literal = append(w.literal, text...) }

func (w *word) expand(s *script, part *ir.Node) {
	w.flush(s, part.Span)
	w.parts = append(w.parts, part)
}

func (w *word) flush(s *script, span ir.Span) {
	if len(w.literal) > 0 {
		w.parts = append(w.parts, s.Leaf(ir.String, span, string(w.literal)))
		w.literal = w.literal[:0]
	}
}

func (w *word) node(s *script, span ir.Span) *ir.Node {
	w.flush(s, span)
	switch len(w.parts) {
	case 0:
		return s.Leaf(ir.String, span, "")
	case 1:
		return w.parts[0]
	}
	return s.Node(ir.Template, span, w.parts...)
}
