package customs_test

import (
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// TestPublicAPIIsKept allows additions. Add their lines to the listing once they are released.
func TestPublicAPIIsKept(t *testing.T) {
	promised, err := os.ReadFile("testdata/api.txt")
	if err != nil {
		t.Fatal(err)
	}
	current := publicAPI(t)
	for line := range strings.Lines(string(promised)) {
		if line = strings.TrimSpace(line); !slices.Contains(current, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
}

// publicAPI gives a line for each exported name, field and method.
func publicAPI(t *testing.T) (lines []string) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, ".", "./report")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the packages did not load: %v", err)
	}
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				lines = append(lines, describe(object)...)
			}
		}
	}
	return lines
}

func describe(object types.Object) []string {
	short := (*types.Package).Name
	switch object := object.(type) {
	case *types.Const:
		return []string{types.ObjectString(object, short) + " = " + object.Val().ExactString()}
	case *types.TypeName:
		if named, ok := object.Type().(*types.Named); ok {
			return describeType(named, short)
		}
	}
	return []string{types.ObjectString(object, short)}
}

func describeType(named *types.Named, short types.Qualifier) (lines []string) {
	name := types.TypeString(named, short)
	if structure, ok := named.Underlying().(*types.Struct); ok {
		lines = append(lines, "type "+name+" struct")
		for i := range structure.NumFields() {
			if field := structure.Field(i); field.Exported() {
				line := fmt.Sprintf("field %s.%s %s %s", name, field.Name(), types.TypeString(field.Type(), short), structure.Tag(i))
				lines = append(lines, strings.TrimSpace(line))
			}
		}
	} else {
		lines = append(lines, types.ObjectString(named.Obj(), short))
	}
	for method := range named.Methods() {
		if method.Exported() {
			lines = append(lines, types.ObjectString(method, short))
		}
	}
	return lines
}
