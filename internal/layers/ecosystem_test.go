package layers

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
)

// mayNameEcosystems are their own folders, the public constants, the fake registry of the tests,
// and the benchmark that writes packages of each.
var mayNameEcosystems = []string{"internal/ecosystem", "report/terms.go", "internal/registry/registrytest", "bench/graft"}

func TestOnlyItsOwnFolderNamesAnEcosystem(t *testing.T) {
	repository, positions, checked := os.DirFS("../.."), token.NewFileSet(), 0
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		skipped := err == nil && (slices.Contains(mayNameEcosystems, name) || entry.Name() == "testdata" || name == ".git")
		if skipped && entry.IsDir() {
			return fs.SkipDir
		} else if err != nil || skipped || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(repository, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(positions, name, source, parser.SkipObjectResolution)
		checked++
		ast.Inspect(file, func(node ast.Node) bool {
			if namesEcosystem(node) {
				t.Errorf("%s names an ecosystem: ask its description instead", positions.Position(node.Pos()))
			}
			return true
		})
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

// namesEcosystem finds such things as report.NPM, "pypi" and an import from an ecosystem's folder.
func namesEcosystem(node ast.Node) bool {
	isName := func(text string) bool { return slices.Contains(ecosystems.Names(), strings.ToLower(text)) }
	switch node := node.(type) {
	case *ast.SelectorExpr:
		from, ok := node.X.(*ast.Ident)
		return ok && from.Name == "report" && isName(node.Sel.Name)
	case *ast.BasicLit:
		text, _ := strconv.Unquote(node.Value) // a number names nothing
		_, below, _ := strings.Cut(text, "/internal/ecosystem/")
		folder, _, _ := strings.Cut(below, "/")
		isPlainWord := text == "action" || text == "repository"
		return isName(strings.TrimSuffix(text, ":")) && !isPlainWord || isName(folder)
	}
	return false
}
