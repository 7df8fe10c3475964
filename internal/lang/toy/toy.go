// Package toy is the smallest language, as a pattern for a new one. Only its test lists it.
package toy

import (
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang"
)

// Language has one statement a line: a function's name, then its arguments. An
// argument with a colon in it is text, and any other is a name.
var Language = &lang.Language{
	Dialect: &interp.Dialect{
		Language: name, Library: catalog.NewLibrary(library), Globals: "builtins",
		Objects: interp.PlainObjects{}, Modules: interp.LibraryModules{}, Arithmetic: builtin.IntegerArithmetic,
	},
	Extensions: []string{".toy"},
	Parse:      parse,
	Programs:   "toy: {model: interpreter, args: {script: 0}, runs: toy}\n",
}

const name ir.Language = "toy"

const library = `
builtins.send: {effect: net.send, target: 0}
builtins.settings: {model: environment, property: true}
`

func parse(source, _ string) *ir.Tree {
	tree := &ir.Tree{Language: name, Source: source}
	var statements []*ir.Node
	var span ir.Span
	for line := range strings.Lines(source) {
		span = ir.Span{Start: span.End, End: span.End + uint32(len(line))}
		var words []*ir.Node
		for word := range strings.FieldsSeq(line) {
			op := ir.Name
			if strings.Contains(word, ":") {
				op = ir.String
			}
			words = append(words, tree.Builder.Leaf(op, span, word))
		}
		if len(words) > 0 {
			statements = append(statements, tree.Builder.Node(ir.Call, span, words...))
		}
	}
	tree.Root = tree.Builder.Node(ir.Block, ir.Span{End: span.End}, statements...)
	return tree
}
