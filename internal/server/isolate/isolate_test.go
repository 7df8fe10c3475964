package isolate

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/customs/customs/report"
)

const childVariable = "CUSTOMS_TEST_CHILD"

// TestMain plays a child that can only fit a package if it is alone.
func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	_ = Serve(os.Stdin, os.Stdout, func(request Request) *report.Report {
		if request.Alone {
			return &report.Report{Summary: "it fitted"}
		}
		return &report.Report{Gaps: []report.Gap{{Blocking: true, Detail: "Raise --max-memory."}}}
	})
}

func TestAPackageThatOutgrowsItsShareRunsAlone(t *testing.T) {
	pool := &Pool{Limit: time.Minute, Command: func() *exec.Cmd {
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(os.Environ(), childVariable+"=1")
		return child
	}}
	defer pool.Close()
	result, err := pool.Judge(t.Context(), Request{})
	if err != nil || result.Summary != "it fitted" || len(pool.idle) > 0 {
		t.Errorf("got %+v, %v, with %d children left", result, err, len(pool.idle))
	}
}
