package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/customs/customs/internal/testtool"
)

// A meteredCommand runs a build of customs under GNU time, as a child of this process would start with its peak.
type meteredCommand struct{ timer, program, usage string }

type usage struct{ seconds, mebibytes float64 }

func newMeteredCommand(b *testing.B) meteredCommand {
	c := meteredCommand{testtool.Require(b, "time"), filepath.Join(b.TempDir(), "customs"), filepath.Join(b.TempDir(), "usage")}
	must(exec.CommandContext(b.Context(), "go", "build", "-o", c.program, "./cmd/customs").Output())
	return c
}

func (c meteredCommand) run(b *testing.B, words ...string) ([]byte, usage) {
	// The exit status only tells the verdict.
	output, _ := exec.CommandContext(b.Context(), c.timer, append([]string{"-o", c.usage, "-qf", "%M %U %S"}, words...)...).Output()
	var kilobytes, user, system float64
	must(fmt.Sscan(string(must(os.ReadFile(c.usage))), &kilobytes, &user, &system))
	return output, usage{user + system, kilobytes / 1024}
}
