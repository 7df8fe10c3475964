// Package python gives meaning to lowered Python: its objects, imports, built-ins and library.
package python

import (
	_ "embed"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang"
	"github.com/customs/customs/internal/lang/python/parser"
	"github.com/customs/customs/internal/lang/python/pyc"
	"github.com/customs/customs/internal/lang/python/resolver"
)

var (
	//go:embed library.yaml
	library string
	//go:embed clients.yaml
	clients string
	//go:embed servers.yaml
	servers string
	//go:embed programs.yaml
	programs string
)

// Language is Python 2 and 3, as source or bytecode.
var Language = &lang.Language{
	Dialect: newDialect(), Extensions: []string{".py", ".pyw", ".pyc"}, Parse: parse, Decode: decode, Programs: programs, Models: models(),
	Shebang:     regexp.MustCompile(`^#!.*(\b(python|pypy|jython)|\buv run)`),
	NewResolver: func(members artifact.Members) program.Resolver { return resolver.New(members) },
}

func mayBeCompiled(source string) bool {
	const headBytes = 32
	return strings.Contains(source[:min(len(source), headBytes)], "\x00")
}

func decode(content string) string {
	if mayBeCompiled(content) {
		if tree, ok := pyc.Lower(content); ok {
			return tree.Source
		}
	}
	return parser.Decode(content)
}

func parse(source, name string) *ir.Tree {
	if mayBeCompiled(source) {
		if tree, ok := pyc.Lower(source); ok {
			return tree
		}
	}
	if name == "" {
		return parser.ParseText(source)
	}
	return parser.Parse(source)
}
