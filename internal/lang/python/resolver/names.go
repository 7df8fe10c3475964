package resolver

import (
	_ "embed"
	"strings"

	"github.com/customs/customs/internal/artifact"
)

var (
	//go:embed stdlib.txt
	stdlibList string
	//go:embed libraries.txt
	libraryList string

	stdlib    = nameSet(stdlibList)
	libraries = nameSet(libraryList)
)

func nameSet(list string) map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(list) {
		if name := strings.TrimSpace(line); name != "" && name[0] != '#' {
			names[name] = true
		}
	}
	return names
}

// IsBytecodeName reports whether a file is named like compiled Python.
func IsBytecodeName(name string) bool {
	return artifact.Extension(name) == ".pyc" || artifact.Extension(name) == ".pyo"
}

// IsModuleName reports whether Python would import a file of that name.
func IsModuleName(name string) bool {
	return artifact.Extension(name) == ".py" || artifact.Extension(name) == ".pyw" || IsBytecodeName(name)
}

var separators = strings.NewReplacer("-", "_", ".", "_")

// ImportName is the name that a project is usually imported by, in lower case.
func ImportName(project string) string { return separators.Replace(strings.ToLower(project)) }
