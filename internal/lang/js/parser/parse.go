// Package parser lowers JavaScript, TypeScript and JSX to the IR.
//
// It accepts scripts and modules alike, checks none of the early errors and
// recovers from every other, since code that it gave up on would be a place to hide.
package parser

import (
	"math"
	"path"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/textfile"
)

const (
	byteOrderMark  = "\ufeff"
	maxSourceBytes = math.MaxInt32
	// Guesses and error recovery may read each byte this many more times.
	rereadFactor = 8
	rereadFloor  = 1 << 20
)

// A dialect settles what the same text means in different kinds of file.
type dialect struct {
	// typed admits the annotations of TypeScript and Flow.
	typed bool
	jsx   bool
	// module makes await an operator at the top level.
	module bool
}

// Parse lowers a source file. The extension of name says which dialect to try
// first; any other name, or none, means JavaScript.
func Parse(source, name string) *ir.Tree {
	if strings.HasPrefix(source, "\xff\xfe") || strings.HasPrefix(source, "\xfe\xff") {
		source, _ = textfile.FromUTF16(source)
	}
	first := dialect{jsx: true}
	switch strings.ToLower(path.Ext(name)) {
	case ".mjs":
		first.module = true
	case ".ts", ".cts", ".mts":
		first = dialect{typed: true, module: true}
	case ".tsx":
		first.typed, first.module = true, true
	}
	best := parse(source, first)
	if best.awaitRead {
		first.module = true
		best = settleAwait(best, parse(source, first))
	}
	// Node runs a file as JavaScript whatever its name, and bundlers strip types from any.
	for _, fallback := range []dialect{{jsx: true}, {typed: true, jsx: true, module: true}} {
		if best.errorCount > 0 && (first.typed != fallback.typed || !first.jsx) {
			best = parse(source, fallback).or(best)
		}
	}
	return best.tree()
}

func (p *parser) tree() *ir.Tree {
	return &ir.Tree{
		Language: ir.JavaScript, Source: p.src, Root: p.root, Builder: p.build,
		Comments: p.comments, Errors: p.errors, Unread: p.unread,
	}
}

func newParser(source string, d dialect) *parser {
	p := &parser{dialect: d, arrowEnd: -1, loneStatement: -1, exportTo: "exports"}
	if len(source) > maxSourceBytes {
		source, p.unread = source[:maxSourceBytes], "source is too large"
	}
	p.src, p.htmlComments, p.rereadBudget = source, !d.typed, rereadFactor*len(source)+rereadFloor
	p.next()
	return p
}

func parse(source string, d dialect) *parser {
	p := newParser(source, d)
	for p.statements(); !p.at(tokEOF); p.statements() {
		p.report(p.tokenSpan(), "unexpected '"+p.text()+"'")
		p.next()
	}
	p.hoisted = append(p.hoisted, p.imports...)
	p.stack = append(append(p.stack, p.decorators...), p.exports...)
	p.root = p.closeBody(0, bodyStart{})
	p.root.Span = spanOf(0, len(p.src))
	return p
}

// or returns the reading with fewer errors, and other if they tie.
func (p *parser) or(other *parser) *parser {
	if p.errorCount < other.errorCount {
		return p
	}
	return other
}

// settleAwait chooses between reading a top-level await as a name and as the operator.
func settleAwait(script, module *parser) *parser {
	switch {
	case script.errorCount+module.errorCount > 0:
		return script.or(module)
	case script.awaitDivides:
		// Either reading can hide the other's code in a literal, and only the
		// package's manifest says which runs, so both are kept.
		script.root.Kids = append(script.root.Kids, module.root.Kids...)
	case script.module || !script.awaitBound:
		return module
	}
	return script
}

// ParseValue lowers one expression, such as a JSON document with or without
// comments. The tree's Root holds it, or as much as precedes an error.
func ParseValue(source string) *ir.Tree {
	p := newParser(source, dialect{})
	p.root = p.node(ir.Block, 0, p.assignment(0))
	if !p.at(tokEOF) {
		p.report(p.tokenSpan(), "expected the end of the text")
	}
	return p.tree()
}
