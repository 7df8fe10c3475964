package parser

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/testtool"
)

const tools = "../../../../testdata/tools/node_modules"

func requireTools(t testing.TB) {
	if _, err := os.Stat(tools); err != nil {
		testtool.Missing(t, "the JavaScript tools in testdata/tools are not installed")
	}
}

func readTool(t testing.TB, name string) string {
	requireTools(t)
	source, err := os.ReadFile(filepath.Join(tools, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

func TestReadsTypeScriptItself(t *testing.T) {
	requireTools(t)
	files := 0
	err := fs.WalkDir(os.DirFS(tools), "typescript", func(name string, _ fs.DirEntry, err error) error {
		if ext := filepath.Ext(name); ext == ".js" || ext == ".ts" {
			files++
			if tree := Parse(readTool(t, name), name); len(tree.Errors) > 0 || tree.Unread != "" {
				t.Errorf("%s: %v %s", name, tree.Errors, tree.Unread)
			}
		}
		return err
	})
	if err != nil || files < 50 {
		t.Errorf("read %d files: %v", files, err)
	}
}

func countCalls(tree *ir.Tree) (calls int) {
	ir.Walk(tree.Root, func(n *ir.Node) bool {
		if n.Op == ir.Call {
			calls++
		}
		return true
	})
	return calls
}

// mutations deletes each byte of source in turn, and breaks the line before each.
func mutations(source string) (sources []string) {
	for i := range source {
		sources = append(sources, source[:i]+source[i+1:], source[:i]+"\n"+source[i:])
	}
	return sources
}

func TestFindsTheCallsThatAcornFinds(t *testing.T) {
	node := testtool.Require(t, "node")
	sources := []string{readTool(t, "acorn/dist/acorn.mjs"), readTool(t, ordinaryTool), readTool(t, minifiedTool)}
	for _, c := range scriptCases {
		sources = append(append(sources, c.source), mutations(c.source)...)
	}
	var input bytes.Buffer
	for i, source := range sources {
		sources[i] = strings.ToValidUTF8(source, "\ufffd")
		if err := json.NewEncoder(&input).Encode(sources[i]); err != nil {
			t.Fatal(err)
		}
	}
	acorn := exec.CommandContext(t.Context(), node, "testdata/count-calls.cjs")
	acorn.Stdin = &input
	output, err := acorn.Output()
	answers := strings.Fields(string(output))
	if err != nil || len(answers) != len(sources) {
		t.Fatalf("%d answers for %d sources: %v", len(answers), len(sources), err)
	}
	accepted := 0
	for i, source := range sources {
		if want, _ := strconv.Atoi(answers[i]); want >= 0 {
			accepted++
			if tree := Parse(source, "a.js"); countCalls(tree) != want || len(tree.Errors) > 0 {
				t.Errorf("%.200q: %d calls, want %d; errors %v", source, countCalls(tree), want, tree.Errors)
			}
		}
	}
	if accepted < len(scriptCases) {
		t.Errorf("acorn accepted only %d sources", accepted)
	}
}

const (
	ordinaryTool = "terser/dist/bundle.min.js" // which is not minified
	minifiedTool = "javascript-obfuscator/dist/index.browser.js"
)

func BenchmarkParse(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command does
	for _, c := range []struct{ about, name string }{
		{"ordinary", "typescript/lib/typescript.js"},
		{"bundled", ordinaryTool},
		{"minified", minifiedTool},
		{"dense", "class-validator/bundles/class-validator.umd.min.js"},
		{"types", "typescript/lib/lib.dom.d.ts"},
	} {
		b.Run(c.about, func(b *testing.B) {
			source := readTool(b, c.name)
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			for b.Loop() {
				Parse(source, c.name).Builder.Release() // as a scan does
			}
		})
	}
}
