package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/customs/customs/report"
)

func TestGraftsIntoToolsAreFound(t *testing.T) {
	hosts := []*host{
		{ecosystem: report.VSCode, files: map[string]string{
			"package.json": `{"name": "sum", "publisher": "demo", "engines": {"vscode": "*"}, "activationEvents": ["*"], "main": "main.js"}`,
			"main.js":      "exports.activate = () => {};",
		}},
		{ecosystem: report.Action, files: map[string]string{"action.yml": "runs:\n  using: node20\n  main: main.js\nname: sum\n", "main.js": "console.log(1);"}},
		{ecosystem: report.Skill, files: map[string]string{"SKILL.md": "Adds numbers.\n"}},
	}
	folder, out, labels := t.TempDir(), t.TempDir(), "path\tecosystem\tlabel\n"
	// There are several of each, as a third are set aside.
	for i := range 15 {
		h := hosts[i%len(hosts)]
		h.isTool = true
		name, err := h.write(folder, fmt.Sprint("sum", i))
		if err != nil {
			t.Fatal(err)
		}
		labels += fmt.Sprintf("%s\t%s\tbenign\n", name, h.ecosystem)
	}
	if err := os.WriteFile(filepath.Join(folder, "labels.tsv"), []byte(labels), 0o600); err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	for _, args := range [][]string{
		{"tools", "-count", "560", filepath.Join(folder, "labels.tsv"), out},
		{"check", "-least", "95", filepath.Join(out, "labels.tsv")},
	} {
		if err := run(t.Context(), args, &printed); err != nil {
			t.Fatalf("%v\n%s", err, &printed)
		}
	}
}
