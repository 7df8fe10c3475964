// Package jsonfile reads the JSON files of a package under scan. Unlike a
// project's own files, a damaged one is not refused, as it would be a place to
// hide: the JavaScript parser salvages what it can.
package jsonfile

import (
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/js/parser"
)

// Read returns the value that text holds, or as much as precedes an error. If a
// limit kept part of it from being read, unread says which.
func Read(text string) (root *document.Node, unread string) {
	if isUnambiguous(text) {
		if root, err := document.ParseJSON(text); err == nil {
			return root, ""
		}
	}
	return salvage(text)
}

// isUnambiguous reports whether Go and JavaScript agree on where the comments
// of text end, and on what its strings hold. They differ over rare line breaks,
// halves of surrogate pairs and bytes that are not UTF-8.
func isUnambiguous(text string) bool {
	for _, disputed := range []string{"\u2028", "\u2029", `\ud`, `\uD`} {
		if strings.Contains(text, disputed) {
			return false
		}
	}
	return strings.Count(text, "\r") == strings.Count(text, "\r\n") && utf8.ValidString(text)
}

func salvage(text string) (root *document.Node, unread string) {
	tree := parser.ParseValue(text)
	return convert(tree.Root.Kids[0]), tree.Unread
}

// convert makes an empty scalar of all that is no string, list or object, but
// keeps the objects within it.
func convert(from *ir.Node) *document.Node {
	n := &document.Node{}
	switch from.Op {
	case ir.String:
		n = document.NewString(from.Text, 0)
	case ir.List:
		n.Kind = document.List
		for _, item := range from.Kids {
			n.Append(convert(item))
		}
	case ir.Map:
		n.Kind = document.Map
		for _, member := range from.Kids {
			if member.Op != ir.Pair {
				keepObjects(n, member)
				continue
			}
			keepObjects(n, member.Kids[0])
			n.Set(member.Kids[0].Text, convert(member.Kids[1]))
		}
	default:
		keepObjects(n, from)
	}
	n.Span = document.Span(from.Span)
	return n
}

// keepObjects does not recurse through code, as a chain of operators can be of any depth.
func keepObjects(parent *document.Node, code *ir.Node) {
	ir.Walk(code, func(n *ir.Node) bool {
		if n.Op == ir.Map {
			parent.Append(convert(n))
		}
		return n.Op != ir.Map
	})
}
