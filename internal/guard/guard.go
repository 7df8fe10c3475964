// Package guard runs a package manager so that nothing malicious reaches it.
//
// A project with a lockfile is resolved without running anything, judged, and
// then installed frozen. Any other install goes through a gate on loopback,
// with the manager's cache out of sight. What guard knows of each manager is in its ecosystem's folder.
package guard

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/report"
)

// Options say what to run, and what to let through.
type Options struct {
	// Command is the package manager and its arguments.
	Command []string
	// Environ holds the manager's variables, as NAME=VALUE.
	Environ        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Self, if set, is the command line of this guard up to the manager's name, starting with the program and
	// "guard". It guards the installs in scripts, and restores the project if this process is killed.
	Self []string
	// StateDir, if set, is the folder for the log, and for copies of the project during an install.
	StateDir string
	// Complete, if set, is called to fill in the options below once the command is known to install something.
	Complete func(*Options) error

	Scanner customs.Options
	Config  *config.Config
	// FailOn says whether a suspicious package is blocked when there is no Ask. A malicious one always is.
	FailOn          report.Verdict
	AllowIncomplete bool
	// Ask, if set, returns whether to let a suspicious package through. Calls do not overlap.
	Ask func(*report.Report) bool
	// Trust, if set, returns whether to obey a project's exception that lifts a malicious verdict. Calls do not overlap.
	Trust func(*report.Report) bool
	// Progress, if set, is called before many packages are judged, and returns what to call after each and at the end.
	Progress func(total int) (advance, stop func())
	// MinAge hides younger releases, but for those that are Exempt.
	MinAge time.Duration
	Exempt []report.Package
}

// An Outcome is what came of a command. Its lists are sorted.
type Outcome struct {
	// Guarded is false for a command that installs nothing.
	Guarded bool
	// Status is the manager's exit status, and 0 if it never ran.
	Status int
	// Reports are on all that was judged. Blocked and Doubtful are among them: the
	// latter were let through although they are not clean.
	Reports, Blocked, Doubtful []*report.Report
	// Failures say what could not be fetched.
	Failures []string
	// Unjudged are the packages that were installed without having been judged.
	Unjudged []string
	// HeldBack are the releases that MinAge hid, and Undated the packages that it could not apply to.
	HeldBack, Undated []string
	// Hint may explain why the manager failed.
	Hint string
	// Undone says that an install was begun, and the project then put back as it was.
	Undone bool
}

// A session is one guarded command.
type session struct {
	Options
	manager.Session
	driver manager.Driver
	ledger *ledger
	gates  *gates
	// direct says that the manager has been allowed something that no gate delivers.
	direct bool
	// hint may explain a failure better than the manager's own Hint.
	hint string
	// started says that the manager was let install, and undone that the project was put back afterwards.
	started, undone bool
	// strays were installed without having been judged.
	strays []report.Package
	// lifeline is held by the manager, so that no project is restored while it still runs.
	lifeline []*os.File
}

// Run runs a command. It returns an error, and installs nothing, if the command cannot be covered.
func Run(ctx context.Context, options Options) (*Outcome, error) {
	s := &session{Options: options}
	s.gates = &gates{session: s}
	s.Session = manager.Session{
		Line: options.Command, Env: options.Environ, Gates: s.gates, Output: s.ask, Registries: s.registries, Sealed: s.sealed,
	}
	if err := s.understand(); err != nil {
		return nil, err
	}
	if s.Parsed.Mode == manager.Pass {
		status, err := s.startWithScripts(s.with(s.Pass).before(options.Command[len(s.Launch):]))
		return &Outcome{Status: status}, err
	}
	if s.Complete != nil {
		if err := s.Complete(&s.Options); err != nil {
			return nil, err
		}
	}
	var err error
	if s.Scratch, err = os.MkdirTemp("", "customs-guard-"); err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	defer func() { _ = os.RemoveAll(s.Scratch) }()
	if err := s.saveStreams(); err != nil {
		return nil, err
	}
	w := s.findWorkspace()
	if err := s.readSettings(w); err != nil {
		return nil, err
	}
	s.ledger = newLedger(s.Options)
	defer s.gates.close()

	var status int
	allowed := true
	if present := s.driver.Present(w); present != nil {
		allowed, err = s.judge(ctx, present)
	}
	switch mode := s.Parsed.Mode; {
	case !allowed:
	case mode == manager.Gated, mode == manager.Run, mode == manager.SyncAndRun && !s.driver.SyncsFirst(w):
		status, err = s.throughGate(ctx, w)
	default:
		status, err = s.byLockfile(ctx, w)
	}
	if err != nil {
		return nil, err
	}
	outcome := s.ledger.outcome()
	outcome.Undone = s.undone
	s.log(outcome)
	if outcome.Status = status; status != 0 && outcome.Blocked == nil {
		outcome.Hint = cmp.Or(s.hint, s.Hint)
	}
	return outcome, nil
}

// understand finds the manager, and takes its arguments apart.
func (s *session) understand() error {
	name, length, err := identify(s.Command)
	if err != nil {
		return err
	}
	s.Launch = s.Command[:length]
	if variant := managers()[name].Variant; variant != nil {
		name = variant(name, func() string {
			version, _ := s.ask([]string{"--version"}) // one that fails here will fail again, and say why
			return version
		})
	}
	s.Name, s.Manager = name, managers()[name]
	s.driver = s.NewDriver(&s.Session)
	if s.Folder, err = os.Getwd(); err != nil {
		return err
	}
	if s.Parsed, err = s.Parse(s.Command[length:], s.isScriptTo(s.Manager)); err != nil {
		return err
	}
	if named := s.Parsed.Last(s.Flags.Folder); named != "" {
		s.Folder, s.FolderIsNamed = manager.Absolute(named), true
	}
	if implied := s.driver.ImpliedFlags(); implied != nil && s.Parsed.Mode != manager.Pass && !s.Parsed.Runs() {
		if s.Parsed, err = s.Parse(s.Parsed.Spelled(implied), s.isScriptTo(s.Manager)); err != nil {
			return err
		}
	}
	return s.checkStarted()
}

// checkStarted refuses a command that starts another manager's install, as poetry run pip install does.
func (s *session) checkStarted() error {
	started := slices.Concat(s.Parsed.Operands, s.Parsed.Rest)
	if len(started) > 0 && started[0] == "--" {
		started = started[1:]
	}
	if len(started) == 0 || !s.Parsed.Runs() && !s.Parsed.VerbIn(s.Starting) {
		return nil
	}
	started[0], _, _ = strings.Cut(started[0], "@")
	name, length, _ := identify(started) // most programs are no manager
	if name == "" {
		return nil
	}
	if c, err := managers()[name].Parse(started[length:], s.isScriptTo(managers()[name])); err == nil && c.Mode == manager.Pass {
		return nil
	}
	return fmt.Errorf("guard cannot cover %s when %s starts it: put guard directly before it, as in customs guard %s …", name, s.Name, strings.Join(started[:length], " "))
}

// isScriptTo returns a test of whether a word that is no verb of a manager names something of the project's to run.
func (s *session) isScriptTo(m *manager.Manager) func(word string) bool {
	return func(word string) bool {
		hasIt := func(folder string) bool { return m.HasScript(folder, word) }
		return slices.ContainsFunc(manager.Upward(s.Folder), hasIt) || filepath.Ext(word) != "" && manager.Exists(word) || slices.ContainsFunc(s.findWorkspace().Folders, hasIt)
	}
}

// ask returns what the manager prints for a question that installs nothing.
func (s *session) ask(args []string) (string, error) {
	var output bytes.Buffer
	status, err := s.execute(invocation{args: args, env: s.Env}, nil, &output, io.Discard)
	if err == nil && status != 0 {
		err = fmt.Errorf("%s %s ended with status %d", s.Name, strings.Join(args, " "), status)
	}
	return strings.TrimSpace(output.String()), err
}
