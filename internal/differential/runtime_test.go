package differential

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/testtool"
)

const (
	// canary is the value of the only variable that a program's environment has.
	canary = "canary-7f3a91"
	// plainText is what a twin sends.
	plainText = "service is ready"
	// batchSize is the number of programs that one process of the runtime runs.
	batchSize = 200
)

// An outcome is what a program did in the real runtime.
type outcome struct {
	Sent   []string `json:"sent"`
	Errors []string `json:"errors"`
}

func (o outcome) sent(text string) bool {
	return slices.ContainsFunc(o.Sent, func(data string) bool { return strings.Contains(data, text) })
}

// run returns the outcome of each source.
func (l language) run(t *testing.T, sources []string) (outcomes []outcome) {
	t.Helper()
	for batch := range slices.Chunk(sources, batchSize) {
		outcomes = append(outcomes, l.runBatch(t, batch)...)
	}
	return outcomes
}

func (l language) runBatch(t *testing.T, sources []string) []outcome {
	t.Helper()
	last := len(l.command) - 1
	script, err := filepath.Abs(filepath.Join("testdata", l.name, l.command[last]))
	if err != nil {
		t.Fatal(err)
	}
	folder, arguments := t.TempDir(), append(slices.Clone(l.command[1:last]), script)
	for i, source := range sources {
		name := fmt.Sprintf("program%d%s", i, filepath.Ext(l.file))
		if err := os.WriteFile(filepath.Join(folder, name), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		arguments = append(arguments, name)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	runtime := exec.CommandContext(ctx, testtool.Require(t, l.command[0]), arguments...)
	runtime.Dir, runtime.Env, runtime.Stdout, runtime.Stderr = folder, []string{"CANARY=" + canary}, &stdout, &stderr
	ended := runtime.Run()
	outcomes, lines := make([]outcome, len(sources)), json.NewDecoder(&stdout)
	for i := range outcomes {
		if err := lines.Decode(&outcomes[i]); err != nil {
			t.Fatalf("%s stopped (%v, %v) at:\n%s\n%s", l.command[0], ended, err, sources[i], &stderr)
		}
	}
	return outcomes
}
