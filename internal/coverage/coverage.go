// Package coverage accounts for all the code in an artifact: it finds the source
// that the ecosystem passes over, and says what was read and what was not.
package coverage

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/report"
)

//go:embed unread.yaml
var unreadList []byte

// An unreadTable is unread.yaml, with an index.
type unreadTable struct {
	languages   map[string]struct{ Extensions, Manifests []string }
	byExtension map[string]string
}

var unread = sync.OnceValue(func() unreadTable {
	table := unreadTable{byExtension: map[string]string{}}
	if err := yaml.Unmarshal(unreadList, &table.languages); err != nil {
		panic(err)
	}
	for name, language := range table.languages {
		for _, extension := range language.Extensions {
			table.byExtension[extension] = name
		}
	}
	return table
})

// Of counts an artifact's code. lowered holds the language of each file that was read.
func Of(a *artifact.Artifact, lowered map[string]ir.Language) (all []report.Coverage) {
	for _, f := range a.Files {
		language, read := lowered[f.Path]
		if name := cmp.Or(string(language), languageOf(f)); name != "" {
			all = add(all, report.Coverage{Language: name, Read: read, Files: 1, Bytes: f.Size})
		}
	}
	return Sum(all)
}

// languageOf returns "" for a file that holds no code.
func languageOf(f *artifact.File) string {
	switch {
	case f.Content == artifact.Native:
		return "native"
	case strings.HasPrefix(f.Head(), "\x00asm"):
		return "wasm"
	}
	return cmp.Or(string(readableLanguage(f)), unread().byExtension[artifact.Extension(f.Path)])
}

// readableLanguage returns "" unless a file is code that has a front end.
func readableLanguage(f *artifact.File) ir.Language {
	language := languages.All.Of(f.Path, f.Head())
	// Qt's translations share the extension of TypeScript.
	if language == nil || language.IsDeclaration(f.Path) || strings.HasPrefix(f.Head(), "<?xml") {
		return ""
	}
	return language.Name()
}

func add(all []report.Coverage, more report.Coverage) []report.Coverage {
	for i, c := range all {
		if c.Language == more.Language && c.Read == more.Read {
			all[i].Files, all[i].Bytes = c.Files+more.Files, c.Bytes+more.Bytes
			return all
		}
	}
	return append(all, more)
}

// Sum adds up the coverage of several artifacts, in the order of a report.
func Sum(lists ...[]report.Coverage) (all []report.Coverage) {
	for _, c := range slices.Concat(lists...) {
		all = add(all, c)
	}
	slices.SortFunc(all, func(x, y report.Coverage) int {
		switch {
		case x.Read == y.Read:
			return cmp.Or(cmp.Compare(y.Bytes, x.Bytes), strings.Compare(x.Language, y.Language))
		case x.Read:
			return -1
		}
		return 1
	})
	return all
}
