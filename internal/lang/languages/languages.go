// Package languages lists the languages.
package languages

import (
	"github.com/customs/customs/internal/lang"
	"github.com/customs/customs/internal/lang/js"
	"github.com/customs/customs/internal/lang/python"
	"github.com/customs/customs/internal/lang/shell"
)

// All is the one list of the languages that customs reads.
var All = lang.List{
	python.Language,
	js.Language,
	shell.Sh,
	shell.PowerShell,
	shell.Batch,
}
