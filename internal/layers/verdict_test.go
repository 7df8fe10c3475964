package layers

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"testing"

	"golang.org/x/tools/go/packages"
)

func TestOnlyVerdictWritesVerdicts(t *testing.T) {
	const root = "github.com/customs/customs"
	mode := packages.NeedName | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode}, root+"/...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the packages did not load: %v", err)
	}
	report := loaded[slices.IndexFunc(loaded, func(p *packages.Package) bool { return p.PkgPath == root+"/report" })].Types
	var guarded []types.Object
	for _, name := range []string{"Verdict", "Scores", "Complete", "DecidedBy"} {
		field, _, _ := types.LookupFieldOrMethod(report.Scope().Lookup("Report").Type(), true, report, name)
		guarded = append(guarded, field)
	}
	allowed := 0
	for _, p := range loaded {
		for _, field := range writtenFields(p.Syntax) {
			switch {
			case !slices.Contains(guarded, p.TypesInfo.Uses[field]):
			case p.PkgPath == root+"/internal/verdict":
				allowed++
			default:
				t.Errorf("%s: a report's %s is written outside internal/verdict", p.Fset.Position(field.Pos()), field.Name)
			}
		}
	}
	if allowed == 0 {
		t.Error("even the writes in internal/verdict went unseen")
	}
}

// writtenFields returns the fields that are assigned, set in a literal, or have their
// address taken. To write r.Scores.Malware is to write both.
func writtenFields(files []*ast.File) (fields []*ast.Ident) {
	add := func(target ast.Expr) {
		for {
			selector, ok := ast.Unparen(target).(*ast.SelectorExpr)
			if !ok {
				return
			}
			fields, target = append(fields, selector.Sel), selector.X
		}
	}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.AssignStmt:
				for _, target := range node.Lhs {
					add(target)
				}
			case *ast.IncDecStmt:
				add(node.X)
			case *ast.UnaryExpr:
				if node.Op == token.AND {
					add(node.X)
				}
			case *ast.KeyValueExpr:
				if key, ok := node.Key.(*ast.Ident); ok {
					fields = append(fields, key)
				}
			}
		}
	}
	return fields
}
