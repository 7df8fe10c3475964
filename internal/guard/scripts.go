package guard

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/customs/customs/internal/guard/manager"
)

// shim guards a manager, after taking its own folder off the PATH. The test is for the very command that
// guard started, which a version manager may look up on the PATH once more.
const shim = `#!/bin/sh
folder=%[1]s
PATH=${PATH%%%%"$folder":*}${PATH#*"$folder":}
if [ %[2]s" $*" = %[3]s ] && [ . -ef %[4]s ]; then exec %[2]s "$@"; fi
exec %[5]s -- %[2]s "$@"
`

// guardScripts returns the invocation with a PATH on which each manager is guarded, so that
// an install in one of the project's scripts is too.
func (s *session) guardScripts(i invocation) (_ invocation, remove func(), err error) {
	if s.Self == nil || runtime.GOOS == "windows" {
		return i, func() {}, nil
	}
	folder, err := os.MkdirTemp("", "customs-scripts-")
	if err != nil {
		return i, nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	remove = func() { _ = os.RemoveAll(folder) }
	own := strings.Join(slices.Concat([]string{filepath.Base(s.Launch[0])}, s.Launch[1:], i.args), " ")
	if len(s.Launch)+len(i.args) == 1 {
		own += " "
	}
	for _, program := range shellPrograms() {
		// A script may test for a manager, and must not find one that is not there.
		if _, err := exec.LookPath(program); err != nil {
			continue
		}
		text := fmt.Sprintf(shim, quoted(folder), quoted(program), quoted(own), quoted(manager.Absolute(i.folder)), quoted(s.Self...))
		if err := os.WriteFile(filepath.Join(folder, program), []byte(text), 0o700); err != nil {
			remove()
			return i, nil, err
		}
	}
	i.env = i.env.With("PATH", folder+string(os.PathListSeparator)+i.env.Get("PATH"))
	return i, remove, nil
}

// quoted returns words as a POSIX shell reads them.
func quoted(words ...string) string {
	var all []string
	for _, word := range words {
		all = append(all, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(all, " ")
}
