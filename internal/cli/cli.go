// Package cli is the customs command. It takes its arguments, environment and
// streams as values and returns a status, so that only main touches the process.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"strings"

	"github.com/spf13/cobra"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/render"
)

// The exit statuses are a contract.
const (
	statusOK         = 0
	statusFlagged    = 1
	statusUsage      = 2
	statusIncomplete = 3
)

// An Env is what a command sees of its process.
type Env struct {
	// Args lacks the program's name.
	Args   []string
	Getenv func(string) string
	// Environ is the whole environment, for the programs that guard runs.
	Environ []string
	// Program is the path of this one, for guard to start again. PolicyFile is the machine's policy, if there is one.
	Program, PolicyFile string
	// AccountHome, if set, returns the user's home folder as the system records it, whatever the variables say, or "".
	AccountHome    func() string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// An app is one run of the command.
type app struct {
	Env
	settings settings
	// status is the exit status, unless the usage was wrong.
	status  int
	profile *os.File
	// scanners are closed when the command ends.
	scanners []*customs.Scanner
}

// A failure is an error met after the command line was accepted. Every other
// error is wrong usage.
type failure struct{ error }

// Run runs the command and returns its exit status. When ctx is cancelled, it
// prints what has finished.
func Run(ctx context.Context, env Env) int {
	a := &app{Env: env}
	command, err := a.rootCommand().ExecuteContextC(ctx)
	for _, scanner := range a.scanners {
		_ = scanner.Close() // all that it keeps is already written
	}
	err = errors.Join(err, a.stopProfile())
	if err == nil {
		return a.status
	}
	a.warn(err.Error())
	if errors.As(err, &failure{}) {
		if a.status == statusFlagged {
			return statusFlagged
		}
		return statusIncomplete
	}
	_, _ = fmt.Fprintf(a.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	return statusUsage
}

// warn ignores a failure to write, which there is nowhere left to report.
func (a *app) warn(message string) {
	lines := strings.Split(strings.TrimSpace(message), "\n")
	for i, line := range lines {
		lines[i] = render.Escape(line)
	}
	_, _ = fmt.Fprintf(a.Stderr, "customs: %s\n", strings.Join(lines, "\n"))
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "customs",
		Short: "Tell whether a package is malware before it runs",
		Long: `customs tells whether a package is malware before it runs, and shows the lines
that prove it. It reads the code and never runs it.

Every flag can also be set in the environment: --fail-on is CUSTOMS_FAIL_ON.`,
		Example: `  customs scan demo-1.0.tar.gz
  customs scan --format json --fail-on suspicious dist/*.whl
  customs scan npm:acorn pypi:requests
  customs audit
  customs guard npm install acorn
  customs diff npm:acorn@8.14.0 8.15.0
  customs rules`,
		Version:       customs.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			if err := applyEnvironment(command.Flags(), a.Getenv); err != nil {
				return err
			}
			if err := cmp.Or(a.applyUserConfig(command.Flags()), a.settings.checkFormat(command)); err != nil {
				return err
			}
			customs.LimitMemory(a.settings.maxMemory)
			return a.startProfile()
		},
		// A script whose command came out empty must not pass for a clean scan.
		RunE: func(command *cobra.Command, _ []string) error {
			a.status = statusUsage
			command.SetOut(a.Stderr)
			return command.Help()
		},
	}
	root.SetVersionTemplate("customs {{.Version}}\n")
	root.SetArgs(append([]string{}, a.Args...)) // nil would make cobra read os.Args
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(suggestFlag)
	a.settings.addSharedFlags(root)
	root.AddCommand(
		a.scanCommand(), a.reviewCommand(), a.auditCommand(), a.sweepCommand(), a.diffCommand(), a.guardCommand(), a.serveCommand(),
		a.evalCommand(), a.rulesCommand(), a.dbCommand(), a.doctorCommand(), a.mcpCommand(), a.versionCommand(),
	)
	addHelpAndCompletion(root)
	return root
}

func (a *app) startProfile() error {
	if a.settings.cpuProfile == "" {
		return nil
	}
	file, err := os.Create(a.settings.cpuProfile)
	if err != nil {
		return fmt.Errorf("--cpu-profile: %w", err)
	}
	a.profile = file
	return pprof.StartCPUProfile(file)
}

func (a *app) stopProfile() error {
	if a.profile == nil {
		return nil
	}
	pprof.StopCPUProfile()
	if err := a.profile.Close(); err != nil {
		return failure{fmt.Errorf("--cpu-profile: %w", err)}
	}
	return nil
}

func (a *app) warnOfSkipped(file string, lines []advisory.Line) {
	for _, line := range lines {
		a.warn(fmt.Sprintf("%s:%d: not understood in full: %.80s", file, line.Number, line.Text))
	}
}
