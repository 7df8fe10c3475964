// Package lang describes a programming language to the engine.
package lang

import (
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
)

// A Language is all that customs knows of one. Each has a folder of its own, and a line in package languages.
type Language struct {
	// Dialect names the language, and holds its library, its object model and its module system.
	Dialect *interp.Dialect
	// Extensions are those of its files, in lower case.
	Extensions []string
	// Parse lowers a file's bytes or, if there is no name, text that code has built.
	Parse func(source, name string) *ir.Tree
	// Programs holds catalog rows for the programs that run it.
	Programs string
	// Models are the builtins that only its own library names.
	Models map[string]interp.Builtin
}
