package scan

import (
	"errors"
	"fmt"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
	js "github.com/customs/customs/internal/lang/js/parser"
	python "github.com/customs/customs/internal/lang/python/parser"
	"github.com/customs/customs/internal/lang/python/pyc"
	shell "github.com/customs/customs/internal/lang/shell/parser"
	"github.com/customs/customs/report"
)

// A loader wires an artifact and the front ends to the interpreter, and keeps
// the gaps that reading source leaves.
type loader struct {
	layout    *ecosystem.Layout
	artifact  *artifact.Artifact
	gaps      []report.Gap
	badSyntax int
	skipped   int
	// read holds the files that the code has read as data.
	read  []string
	trees []*ir.Tree
	// spareNodes is how much more code may be parsed.
	spareNodes int
}

// maxSyntaxGaps keeps a folder of templates from filling the report.
const maxSyntaxGaps = 10

func (l *loader) LowerFile(language ir.Language, name string) *ir.Tree {
	file := l.artifact.File(name)
	if file == nil || file.Content == artifact.Native {
		return nil
	}
	source, err := file.Text()
	if err != nil {
		if !errors.Is(err, artifact.ErrTooLarge) { // which the artifact has reported
			l.addGap(report.Unreadable, true, name, err.Error())
		}
		return nil
	}
	if !l.hasRoomFor(source, name) {
		return nil
	}
	tree := l.keep(lower(language, source, name))
	switch {
	case tree.Unread != "":
		l.addGap(report.Limit, true, name, "Not all of it could be read: "+tree.Unread+". Read the file by hand.")
	case file.Content == artifact.Bytecode:
		l.addGap(report.Bytecode, false, name, "It is compiled Python, and was judged from an approximate listing.")
	case len(tree.Errors) > 0 && l.badSyntax < maxSyntaxGaps:
		l.badSyntax++
		first := tree.Errors[0]
		line := 1 + strings.Count(tree.Source[:min(int(first.Span.Start), len(tree.Source))], "\n")
		l.addGap(report.BadSyntax, false, name, fmt.Sprintf("Line %d: %s. The code around it was judged.", line, first.Message))
	}
	return tree
}

func (l *loader) LowerText(language ir.Language, text string) *ir.Tree {
	if !l.hasRoomFor(text, "") {
		text = ""
	}
	return l.keep(lower(language, text, ""))
}

// hasRoomFor reports whether source is sure to fit the limit on nodes, and leaves a gap if not.
func (l *loader) hasRoomFor(source, name string) bool {
	const mostNamed = 10
	if len(source) <= l.spareNodes {
		return true
	}
	// Nearly every node comes with a mark of punctuation or a line of its own.
	marks := 0
	for _, mark := range "\n!$%&(*+,-./:;<=>?@[^`{|~" {
		marks += strings.Count(source, string(mark))
	}
	if 2*marks < l.spareNodes {
		return true
	}
	if l.skipped++; l.skipped <= mostNamed {
		l.addGap(report.Limit, true, name, "There is more code than the limit on nodes allows. Raise --max-nodes to read it all.")
	}
	return false
}

// keep notes a tree for release, unless there are so many that the collector
// had better take those that are done with.
func (l *loader) keep(tree *ir.Tree) *ir.Tree {
	const mostTrees = 5000
	if l.spareNodes -= tree.Builder.Size(); len(l.trees) < mostTrees {
		l.trees = append(l.trees, tree)
	}
	return tree
}

// release ends the life of all trees. Effects refer to source, never to nodes.
func (l *loader) release() {
	for _, tree := range l.trees {
		tree.Builder.Release()
	}
	l.trees = nil
}

// lower parses a file's bytes or, if there is no name, text that code has built.
func lower(language ir.Language, source, name string) *ir.Tree {
	switch language {
	case ir.JavaScript:
		return js.Parse(source, name)
	case ir.Shell:
		return shell.Parse(source)
	case ir.PowerShell:
		return shell.ParsePowerShell(source)
	case ir.Batch:
		return shell.ParseBatch(source)
	}
	if strings.Contains(source[:min(len(source), 32)], "\x00") {
		if tree, ok := pyc.Lower(source); ok {
			return tree
		}
	}
	if name == "" {
		return python.ParseText(source)
	}
	return python.Parse(source)
}

// Resolve only knows the imports of the ecosystem's own language.
func (l *loader) Resolve(language ir.Language, from, name string) (string, bool) {
	if l.layout.Resolver == nil || (language == ir.JavaScript) != (l.layout.Package.Ecosystem == report.NPM) {
		return "", false
	}
	return l.layout.Resolver.Resolve(from, name)
}

func (l *loader) Stat(name string) (found, native bool) {
	file := l.artifact.File(name)
	return file != nil, file != nil && file.Content == artifact.Native
}

func (l *loader) Read(name string) (string, bool) {
	file := l.artifact.File(name)
	if file == nil {
		return "", false
	}
	l.read = append(l.read, file.Path)
	content, err := file.Text()
	return content, err == nil
}

func (l *loader) addGap(cause report.Cause, blocking bool, file, detail string) {
	l.gaps = append(l.gaps, report.Gap{Cause: cause, Blocking: blocking, File: file, Detail: detail})
}
