// Package lang describes a programming language to the engine.
package lang

import (
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
)

// A Language is all that customs knows of one. Each has a folder of its own, and a line in package languages.
type Language struct {
	// Dialect names the language, and holds its library, its object model and its module system.
	Dialect *interp.Dialect
	// Extensions are those of its files, in lower case.
	Extensions []string
	// Declarations end the names of files that hold only types.
	Declarations []string
	// Shebang, if set, matches the first line of a script in it.
	Shebang *regexp.Regexp
	// NewResolver, if set, finds its imports wherever the ecosystem gives no resolver for it.
	NewResolver func(artifact.Members) program.Resolver
	// Parse lowers a file's bytes or, if there is no name, text that code has built.
	Parse func(source, name string) *ir.Tree
	// Decode, if set, returns the text that Parse reads from a file's bytes, which positions refer to.
	Decode func(content string) string
	// Programs holds catalog rows for the programs that run it.
	Programs string
	// Models are the builtins that only its own library names.
	Models map[string]interp.Builtin
}

// A List holds languages, of which the first that fits a file counts.
type List []*Language

// Of returns the language that a file's name calls for, or else its first line, or nil.
func (list List) Of(name, head string) *Language {
	extension := artifact.Extension(name)
	for _, language := range list {
		if slices.Contains(language.Extensions, extension) {
			return language
		}
	}
	return list.OfScript(head)
}

// OfScript returns the language that a file's first line calls for, or nil.
func (list List) OfScript(head string) *Language {
	for _, language := range list {
		if language.Shebang != nil && strings.HasPrefix(head, "#!") && language.Shebang.MatchString(head) {
			return language
		}
	}
	return nil
}

// Name returns what entries and reports call the language, and "" for nil.
func (l *Language) Name() ir.Language {
	if l == nil {
		return ""
	}
	return l.Dialect.Language
}

// IsDeclaration reports whether a file of this name holds only types.
func (l *Language) IsDeclaration(name string) bool {
	return slices.ContainsFunc(l.Declarations, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}
