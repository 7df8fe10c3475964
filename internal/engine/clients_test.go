package engine_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/lang/languages"
)

func TestClientsHaveTheirEffects(t *testing.T) {
	for table, source := range map[string]struct{ file, preamble string }{
		"python.tsv":     {"a.py", `import os; U = "https://a.invalid/x"; H = "a.invalid"; D = str(os.environ); K = "/root/.ssh/id_rsa"`},
		"javascript.tsv": {"a.js", `const U = "https://a.invalid/x", H = "a.invalid", D = JSON.stringify(process.env), K = "/root/.ssh/id_rsa";`},
		"programs.tsv":   {"a.sh", "#!/bin/sh"},
	} {
		rows, err := os.ReadFile(filepath.Join("testdata", "clients", table))
		if err != nil {
			t.Fatal(err)
		}
		for row := range strings.Lines(string(rows)) {
			if strings.HasPrefix(row, "#") {
				continue
			}
			cells := strings.Split(row, "\t")
			if len(cells) != 4 {
				t.Fatalf("%s: %q does not have four columns", table, row)
			}
			operation, target, code := catalog.Operation(cells[0]), cells[1], cells[3]
			var labels catalog.Labels
			for name := range strings.FieldsSeq(cells[2]) {
				if labels |= catalog.LabelsNamed(name); name != "none" && catalog.LabelsNamed(name) == 0 {
					t.Fatalf("%s: there is no label %q", table, name)
				}
			}
			analysis := analyse(t, languages.All, source.file, map[string]string{source.file: source.preamble + "\n" + code})
			if !slices.ContainsFunc(analysis.Effects, func(e *effect.Effect) bool {
				return e.Operation == operation && e.Target.Text == target && e.Data.Taint.Firm()&catalog.Traced == labels
			}) {
				t.Errorf("%swant %s %q with %s, got\n%s", code, operation, target, cells[2], describe(analysis))
			}
		}
	}
}

// A scan loads the library of each language that it meets.
func BenchmarkLoadingALibrary(b *testing.B) {
	libraries := map[string]*catalog.Library{"programs": catalog.NewPrograms()}
	for _, language := range languages.All {
		libraries[string(language.Dialect.Language)] = language.Dialect.Library
	}
	for name, library := range libraries {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				catalog.NewLibrary(library.Source()).Root()
			}
		})
	}
}
