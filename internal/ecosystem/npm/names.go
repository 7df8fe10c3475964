package npm

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/lang"
	"github.com/customs/customs/internal/lang/js"
	"github.com/customs/customs/internal/lang/js/resolver"
)

const (
	manifestName  = "package.json"
	modulesFolder = "node_modules/"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// assetExtensions are those that packages export for bundlers and not for Node.
	assetExtensions = setOf(".css .scss .sass .less .styl .svg .png .jpg .gif .woff .woff2 .ttf .html .md .txt .map .yaml .yml .vue .svelte .astro")
	sideFolders     = setOf(`test tests __tests__ __test__ spec specs __mocks__ fixture fixtures __fixtures__ e2e
		example examples demo demos sample samples doc docs bench benchmark benchmarks coverage`)
)

func isSource(name string, f *artifact.File) bool {
	if f.Content == artifact.Native {
		return false
	}
	return lang.List{js.Language}.Of(name, f.Head()) != nil
}

func isDeclaration(name string) bool { return js.Language.IsDeclaration(name) }

func isNative(f *artifact.File) bool {
	return f.Content == artifact.Native || strings.HasPrefix(f.Head(), "\x00asm") ||
		artifact.Extension(f.Path) == ".node" && f.Content != artifact.Text
}

// withinDependency returns a name relative to the bundled dependency that holds it, if any.
func withinDependency(name string) (rest string, bundled bool) {
	at := strings.LastIndex("/"+name, "/"+modulesFolder)
	if at < 0 {
		return name, false
	}
	_, rest = resolver.SplitPackage(name[at+len(modulesFolder):])
	return rest, true
}

// isSideFile reports whether a name, relative to its package, is that of a test, example or the like.
func isSideFile(name string) bool {
	name, _ = withinDependency(strings.ToLower(name))
	if slices.ContainsFunc(strings.Split(artifact.FolderOf(name), "/"), func(folder string) bool { return sideFolders[folder] }) {
		return true
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	return slices.Contains([]string{"test", "tests", "example", "bench", "benchmark"}, stem) ||
		slices.Contains([]string{".test", ".spec", ".bench", ".test-d"}, path.Ext(stem))
}
