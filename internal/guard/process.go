package guard

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/customs/customs/internal/guard/manager"
)

// An invocation is one run of the manager. Its folder is the current one if empty.
type invocation struct {
	args   []string
	env    manager.Environment
	folder string
	// gated says that all it starts inherits the gate.
	gated bool
}

// with returns the arguments and the environment that setups ask for.
func (s *session) with(setups ...manager.Setup) invocation {
	i := invocation{env: s.Env}
	for _, setup := range setups {
		for _, arg := range setup.Args {
			i.args = append(i.args, strings.ReplaceAll(arg, "{scratch}", s.Scratch))
		}
		for name, value := range setup.Env {
			i.env = i.env.With(name, strings.ReplaceAll(value, "{scratch}", s.Scratch))
		}
	}
	return i
}

func (i invocation) before(args []string) invocation {
	i.args = append(i.args, args...)
	return i
}

func (i invocation) within(c *manager.Command) invocation {
	i.args = c.Spelled(i.args)
	return i
}

// start runs the manager on the user's own streams.
func (s *session) start(i invocation) (int, error) { return s.execute(i, s.Stdin, s.Stdout, s.Stderr) }

// startWithScripts is start for a command that may run the project's scripts.
func (s *session) startWithScripts(i invocation) (int, error) {
	if i.gated {
		return s.start(i)
	}
	i, remove, err := s.guardScripts(i)
	if err != nil {
		return 0, err
	}
	defer remove()
	return s.start(i)
}

// execute passes signals on, and returns the status as a shell would.
func (s *session) execute(i invocation, stdin io.Reader, stdout, stderr io.Writer) (int, error) {
	program, err := exec.LookPath(s.Launch[0])
	if err != nil {
		return 0, fmt.Errorf("cannot run %s (%w): check that it is installed and on the PATH", s.Launch[0], errors.Unwrap(err))
	}
	child := exec.Command(manager.Absolute(program), slices.Concat(s.Launch[1:], i.args)...)
	child.Dir, child.Env = i.folder, append([]string{}, i.env...)
	child.Stdin, child.Stdout, child.Stderr, child.ExtraFiles = stdin, stdout, stderr, s.lifeline
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer close(signals)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", s.Launch[0], err)
	}
	go func() {
		for received := range signals {
			// A terminal sends those of its keys to the manager too, and a second one would mean "at once".
			if fromKey := received == os.Interrupt || received == syscall.SIGQUIT; !fromKey || !s.onTerminal() {
				_ = child.Process.Signal(received) // it may just have ended
			}
		}
	}()
	if err := child.Wait(); child.ProcessState == nil {
		return 0, err
	}
	if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return child.ProcessState.ExitCode(), nil
}

func (s *session) onTerminal() bool {
	file, ok := s.Stdin.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
