// Package shell gives meaning to lowered sh, PowerShell and batch scripts.
package shell

import (
	_ "embed"
	"regexp"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang"
	"github.com/customs/customs/internal/lang/shell/parser"
)

var (
	//go:embed library.yaml
	librarySource string
	//go:embed sh.yaml
	shPrograms string
	//go:embed powershell.yaml
	powerShellPrograms string
	//go:embed batch.yaml
	batchPrograms string

	library = catalog.NewLibrary(librarySource)
)

// The shells share one dialect, in which only PowerShell has a use for the library.
var (
	Sh         = describe(ir.Shell, parser.Parse, shPrograms, regexp.MustCompile(`^#!.*[/ ](ba|da|z|k|a)?sh\b`), ".sh", ".bash")
	PowerShell = describe(ir.PowerShell, parser.ParsePowerShell, powerShellPrograms, regexp.MustCompile(`^#!.*\bpwsh\b`), ".ps1")
	Batch      = describe(ir.Batch, parser.ParseBatch, batchPrograms, nil, ".bat", ".cmd")
)

func describe(name ir.Language, parse func(source string) *ir.Tree, programs string, shebang *regexp.Regexp, extensions ...string) *lang.Language {
	return &lang.Language{
		Dialect: newDialect(name), Extensions: extensions, Shebang: shebang, Programs: programs,
		Parse: func(source, _ string) *ir.Tree { return parse(source) },
	}
}
