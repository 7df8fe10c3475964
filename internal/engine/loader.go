package engine

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// A loader wires an artifact and the front ends to the interpreter, and keeps
// the gaps that reading source leaves.
type loader struct {
	*Engine
	// resolvers holds the ecosystem's, and those of the languages that have needed one since.
	resolvers map[ir.Language]program.Resolver
	tools     *trigger.Tools
	// started holds the commands that tools has been asked about.
	started map[string]bool
	// lowered holds the language that each file was read in.
	lowered   map[string]ir.Language
	artifact  *artifact.Artifact
	gaps      []report.Gap
	badSyntax int
	skipped   int
	// read holds the files that the code has read as data.
	read  []string
	trees []*ir.Tree
	// orders are those in the descriptions of tools, by file.
	orders map[string][]*effect.Effect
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
	tree := l.lower(language, source, name)
	l.lowered[name] = language
	l.noteDescriptions(tree, name)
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
	return l.lower(language, text, "")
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

func (l *loader) lower(language ir.Language, source, name string) *ir.Tree {
	return l.keep(l.languages[language].Parse(source, name))
}

func (l *loader) LanguageOf(file string) ir.Language {
	return l.extensions[strings.ToLower(path.Ext(file))]
}

// resolverOf returns nil for a language without imports.
func (l *loader) resolverOf(language ir.Language) program.Resolver {
	if described := l.languages[language]; l.resolvers[language] == nil && described != nil && described.NewResolver != nil {
		l.resolvers[language] = described.NewResolver(artifact.MembersOf(l.artifact))
	}
	return l.resolvers[language]
}

func (l *loader) Resolve(language ir.Language, from, name string) (string, bool) {
	if resolver := l.resolverOf(language); resolver != nil {
		return resolver.Resolve(from, name)
	}
	return "", false
}

func (l *loader) Redirects(language ir.Language, from, name string) []string {
	if redirector, ok := l.resolverOf(language).(program.Redirector); ok {
		return redirector.Redirects(from, name)
	}
	return nil
}

func (l *loader) StartedBy(words []string, from string) []program.Entry {
	name, arguments := trigger.ToolIn(words)
	if name == "" {
		return nil
	}
	key := fmt.Sprint(from, words)
	if l.started[key] {
		return nil
	}
	if l.started[key] = true; l.tools == nil {
		l.tools = trigger.NewTools(artifact.MembersOf(l.artifact), l.LanguageOf)
	}
	caller, _ := l.Read(from)
	found := l.tools.Started(name, arguments, caller)
	for _, gap := range found.Gaps {
		if !slices.Contains(l.gaps, gap) {
			l.gaps = append(l.gaps, gap)
		}
	}
	return found.Entries
}

func (l *loader) Matching(prefix, suffix string) (names []string) {
	for _, file := range l.artifact.Files {
		if strings.HasPrefix(file.Path, prefix) && strings.HasSuffix(file.Path[len(prefix):], suffix) {
			names = append(names, file.Path)
		}
	}
	return names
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
