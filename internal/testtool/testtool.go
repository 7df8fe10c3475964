// Package testtool finds the programs that tests compare customs with or drive.
package testtool

import (
	"os"
	"os/exec"
	"testing"
)

// Require returns the path of a program. A test without it is skipped.
func Require(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program+" is not on the PATH")
	}
	return path
}

// Missing skips a test that lacks something, or fails it if CUSTOMS_TEST_ALL is
// set, so that CI cannot pass by skipping.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CUSTOMS_TEST_ALL") != "" {
		t.Fatalf("%s, and CUSTOMS_TEST_ALL allows no skipping", what)
	}
	t.Skipf("%s: .ci/run installs it", what)
}
