// Package js gives meaning to lowered JavaScript: its objects, imports, built-ins and library.
package js

import (
	_ "embed"

	"github.com/customs/customs/internal/lang"
	"github.com/customs/customs/internal/lang/js/parser"
)

var (
	//go:embed library.yaml
	library string
	//go:embed programs.yaml
	programs string
)

// Language is JavaScript, with TypeScript and JSX.
var Language = &lang.Language{
	Dialect: newDialect(), Extensions: []string{".js", ".cjs", ".mjs"}, Parse: parser.Parse, Programs: programs, Models: models(),
}
