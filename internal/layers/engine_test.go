package layers

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/customs/customs/"

// importsOf maps each package, by its path below the module, to the module's packages that it imports outside tests.
func importsOf(t *testing.T) map[string][]string {
	t.Helper()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.ImportPath}} {{join .Imports ` `}}", module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	imports := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(listing), module, "./")) {
		paths := strings.Fields(line)
		imports[paths[0]] = slices.DeleteFunc(paths[1:], func(path string) bool { return !strings.HasPrefix(path, "./") })
	}
	return imports
}

func TestImportsRunOneWay(t *testing.T) {
	const engine = "./internal/engine"
	below := func(path string, folders ...string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
	}
	mayImport := map[string][]string{
		engine + "/effect": {engine + "/ir", engine + "/catalog", "./report"},
		engine + "/value":  {engine + "/ir", engine + "/catalog", engine + "/effect"},
		engine + "/interp": {engine + "/ir", engine + "/catalog", engine + "/effect", engine + "/value", engine + "/program", engine + "/slab", "./report"},
	}
	imports := importsOf(t)
	if len(imports[engine+"/interp"]) == 0 {
		t.Fatal("the interpreter was not listed")
	}
	for from, all := range imports {
		fillsInterp := from == engine || below(from, engine+"/builtin", engine+"/world", engine+"/detect", "./internal/lang")
		for _, to := range all {
			if allowed, limited := mayImport[from]; limited && !slices.Contains(allowed, to) {
				t.Errorf("%s imports %s", from, to)
			}
			if below(to, engine+"/interp", engine+"/value") && !fillsInterp && from != engine+"/interp" {
				t.Errorf("%s imports %s: what comes after the interpreter reads package effect", from, to)
			}
			if below(from, engine, "./internal/lang") && below(to, "./internal/ecosystem") {
				t.Errorf("%s imports %s", from, to)
			}
		}
	}
}

func TestTheInterpreterNamesNoLanguage(t *testing.T) {
	name := regexp.MustCompile(`(?i)python|javascript|typescript|powershell|\bjs\b|ir\.(Shell|Batch)\b`)
	files, _ := filepath.Glob("../engine/interp/*.go")
	if len(files) == 0 {
		t.Fatal("the interpreter has no files")
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if found := name.Find(source); found != nil {
			t.Errorf("%s names %s: give the difference a field in Dialect, or a method in ObjectModel", file, found)
		}
	}
}
