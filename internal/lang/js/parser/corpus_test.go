//go:build corpus

package parser

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/testtool"
)

// Acorn only parses the files that it is given, which may be malware.
func TestCorpusAgreesWithAcorn(t *testing.T) {
	archives, _ := filepath.Glob(filepath.Join(os.Getenv("CUSTOMS_CORPUS"), "npm", "*", "*"))
	acorn := exec.CommandContext(t.Context(), testtool.Require(t, "node"), "testdata/count-calls.cjs")
	input, _ := acorn.StdinPipe()
	output, _ := acorn.StdoutPipe()
	if err := acorn.Start(); err != nil || len(archives) == 0 {
		t.Fatalf("%d archives below CUSTOMS_CORPUS: %v", len(archives), err)
	}
	reader, answers := artifact.NewReader(artifact.Limits{}, 1<<30), bufio.NewScanner(output)
	var accepted, calls int
	for _, archive := range archives {
		a := reader.Open(t.Context(), archive)
		for _, file := range a.Files {
			if ext := filepath.Ext(file.Path); ext != ".js" && ext != ".cjs" && ext != ".mjs" {
				continue
			}
			source, _ := file.Text()
			source = strings.ToValidUTF8(source, "\ufffd")
			if err := json.NewEncoder(input).Encode(source); err != nil || !answers.Scan() {
				t.Fatalf("acorn gave no answer for %s in %s: %v", file.Path, archive, err)
			}
			if want, _ := strconv.Atoi(answers.Text()); want >= 0 {
				accepted, calls = accepted+1, calls+want
				tree := Parse(source, file.Path)
				if len(tree.Errors) > 0 || tree.Unread != "" || countCalls(tree) != want {
					t.Errorf("%s in %s: %d calls, want %d; errors %v %s", file.Path, archive, countCalls(tree), want, tree.Errors, tree.Unread)
				}
				tree.Builder.Release()
			}
		}
		a.Close()
	}
	input.Close()
	t.Logf("acorn accepts %d files, with %d calls (%v)", accepted, calls, acorn.Wait())
}
