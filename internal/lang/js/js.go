// Package js gives meaning to lowered JavaScript: its objects, imports, built-ins and library.
package js

import (
	_ "embed"
	"regexp"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang"
	"github.com/customs/customs/internal/lang/js/parser"
	"github.com/customs/customs/internal/lang/js/resolver"
)

var (
	//go:embed library.yaml
	library string
	//go:embed clients.yaml
	clients string
	//go:embed servers.yaml
	servers string
	//go:embed hosts.yaml
	hosts string
	//go:embed programs.yaml
	programs string
)

// Language is JavaScript, with TypeScript and JSX.
var Language = &lang.Language{
	Dialect: newDialect(), Parse: parser.Parse, Programs: programs, Models: models(),
	Extensions:   []string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"},
	Declarations: []string{".d.ts", ".d.mts", ".d.cts"},
	Shebang:      regexp.MustCompile(`^#!.*\b(node|nodejs|bun|deno|tsx|zx)\b`),
	NewResolver:  func(members artifact.Members) program.Resolver { return resolver.New(members) },
}
