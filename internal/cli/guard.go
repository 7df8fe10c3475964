package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/customs/customs/internal/company"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/guard"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

type guardCommand struct {
	*app
	options   guard.Options
	failOn    string
	exempt    []string
	shellInit bool
	undo      string
	policy    policyFlags
	// servers are told of blocks.
	servers []*company.Client
}

func (a *app) guardCommand() *cobra.Command {
	c := &guardCommand{app: a, failOn: string(report.Malicious)}
	command := &cobra.Command{
		Use:   "guard [flags] COMMAND...",
		Short: "Run a package manager so that nothing malicious reaches it",
		Long: `Run a package manager so that no package's code runs, or lands in the project,
until it has been judged. COMMAND starts with npm, npx, pnpm, yarn, bun, bunx,
pip, python -m pip, uv, uvx, pipx, poetry or pdm. Flags for customs come before it.

A malicious package is blocked, and so is one that could not be read in full.
For a suspicious one guard asks on a terminal, and otherwise follows --fail-on.
Exceptions come from customs.toml, as far as a policy allows them. The summary
goes to standard error; --output also writes every report to a file.

Exit status, the first that applies:
  2  wrong usage, or a command that cannot be covered
  1  a package was blocked
  3  something was installed that had not been judged
     the manager's own, if that is not 0
  3  a registry failed
  0  otherwise`,
		Example: `  customs guard npm install left-pad
  customs guard --min-age 48h pnpm update
  customs guard --fail-on suspicious uv sync --frozen
  customs guard --server https://customs.example npm ci
  eval "$(customs guard --shell-init)"`,
		RunE: c.run,
	}
	flags := command.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&c.shellInit, "shell-init", false, "print shell functions that put guard before each manager")
	flags.BoolVar(&c.options.AllowIncomplete, "allow-incomplete", false, "let through what could not be read in full, git dependencies included")
	flags.Var(duration{&c.options.MinAge}, "min-age", "hide releases younger than `TIME`, such as 48h or 14d")
	flags.StringSliceVar(&c.exempt, "min-age-exempt", nil, "never hide these `PACKAGES`: NAME, NAME@VERSION or PREFIX*, parted by commas")
	flags.StringVar(&c.undo, guard.UndoFlag, "", "restore a project from the copies in `DIR`, which a guard that was killed left")
	flags.Lookup(guard.UndoFlag).Hidden = true
	c.policy.add(flags)
	addFailOn(command, &c.failOn)
	flags.Lookup("fail-on").Usage = "without a terminal, block from this `verdict` up: malicious or suspicious"
	a.settings.addScannerFlags(flags)
	a.settings.addModelFlags(command)
	a.settings.addScopeFlag(command)
	return command
}

func (c *guardCommand) run(command *cobra.Command, args []string) error {
	switch {
	case c.undo != "" && len(args) == 0:
		if err := guard.Undo(c.undo); err != nil {
			return failure{err}
		}
		c.warn("guard was killed, so the project was put back as it was")
		return nil
	case c.shellInit && len(args) == 0:
		_, err := io.WriteString(c.Stdout, guard.ShellInit(filepath.Base(c.Getenv("SHELL")) == "fish"))
		return writeFailure("standard output", err)
	case len(args) == 0:
		return errors.New("no command: name a package manager and its arguments, as in customs guard npm install")
	}
	if err := c.prepare(command, args); err != nil {
		return err
	}
	outcome, err := guard.Run(command.Context(), c.options)
	if errors.Is(err, context.Canceled) {
		return failure{errors.New("interrupted: nothing was installed")}
	} else if err != nil {
		return err
	}
	switch c.status = outcome.Status; {
	case !outcome.Guarded:
		return nil
	case outcome.Blocked != nil:
		c.status = statusFlagged
	case outcome.Unjudged != nil, outcome.Failures != nil && outcome.Status == 0:
		c.status = statusIncomplete
	}
	c.tell(command.Context(), outcome.Blocked)
	c.summarise(outcome)
	return c.save(outcome.Reports)
}

// govern fills in what may be let through. A command that installs nothing does not wait for it.
func (c *guardCommand) govern(ctx context.Context, o *guard.Options) error {
	policy, servers, err := c.loadPolicy(ctx, c.policy)
	if err != nil {
		return err
	}
	c.servers = servers
	o.Config.Obey(policy)
	if c.obey(policy, &o.Scanner); !policy.InForce() {
		return nil
	}
	overruled := func(what string) { c.warn(what + " is overruled by " + policy.Name()) }
	if o.AllowIncomplete && !policy.AllowsIncomplete() {
		o.AllowIncomplete = false
		overruled("--allow-incomplete")
	}
	// The manager would still pick the files for this machine.
	if platform := &o.Scanner.Registry.Platform; *platform != "" && *platform != "all" {
		*platform = ""
		overruled("--platform")
	}
	if policy.MinAge > 0 {
		if o.Exempt != nil {
			overruled("min-age-exempt")
		}
		o.MinAge, o.Exempt = max(o.MinAge, policy.MinAge), policy.Exempt
	}
	if o.FailOn, o.Trust = policy.Threshold(o.FailOn), nil; policy.FailOn == report.Suspicious {
		o.Ask = nil
	}
	return nil
}

func (c *guardCommand) prepare(command *cobra.Command, args []string) (err error) {
	o := &c.options
	if o.Config, err = config.Load(project.Disk, ".", c.Getenv); err != nil {
		return err
	}
	if err := c.applyConfig(command.Flags(), o.Config); err != nil {
		return err
	}
	o.Scanner = c.cachingOptions()
	if err := c.complete(&o.Scanner); err != nil {
		return err
	}
	// The exemptions in a file are for the cooldown in that file.
	if flag := command.Flags().Lookup("min-age"); !flag.Changed && c.Getenv(variableOf(flag)) == "" {
		o.Exempt = o.Config.Exempt
	}
	for _, text := range c.exempt {
		p, _ := config.ParsePattern(text) // one that names nothing exempts nothing
		o.Exempt = append(o.Exempt, p)
	}
	o.Command, o.Environ, o.FailOn = args, c.Environ, report.Verdict(c.failOn)
	o.Stdin, o.Stdout, o.Stderr = c.Stdin, c.Stdout, c.Stderr
	o.Self, o.StateDir = c.self(command.Flags()), c.stateDir()
	o.Complete = func(o *guard.Options) error { return c.govern(command.Context(), o) }
	o.Progress = func(total int) (advance, stop func()) {
		p := c.startProgress(total, io.Discard)
		return p.advance, func() { _ = p.stop() } // it has no results to fail to write
	}
	if input, ok := c.Stdin.(*os.File); ok && term.IsTerminal(int(input.Fd())) && c.terminalOf(c.Stderr) != nil {
		o.Ask = func(r *report.Report) bool { return c.ask(command.Context(), r, "Install %s anyway?") }
		o.Trust = func(r *report.Report) bool {
			return c.ask(command.Context(), r, "This project's own customs.toml excuses %s, which is malicious.\nTrust that exception, now and from now on?")
		}
	}
	return nil
}

// self returns the command line that guards another command in the same way, from any folder.
func (c *guardCommand) self(flags *pflag.FlagSet) []string {
	if c.Program == "" {
		return nil
	}
	line := []string{c.Program, "guard"}
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if kind, _ := pflag.UnquoteUsage(flag); (kind == "DIR" || kind == "FILE") && value != "" {
				value, _ = filepath.Abs(value) // guard stops anyway without a current folder
			}
			if flag.Name != "output" && flag.Name != "cpu-profile" {
				line = append(line, "--"+flag.Name+"="+value)
			}
		}
	})
	return line
}

func (c *guardCommand) ask(ctx context.Context, r *report.Report, question string) bool {
	c.show(r)
	_, _ = fmt.Fprintf(c.Stderr, "\n"+question+" [y/N] ", render.Escape(r.Target))
	answer, _ := readInput(ctx, c.app, standardStream, func(input io.Reader) (string, error) { return bufio.NewReader(input).ReadString('\n') })
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// tell reports blocks to the servers, even after Ctrl-C.
func (c *guardCommand) tell(ctx context.Context, blocked []*report.Report) {
	var blocks []company.GuardBlock
	for _, r := range blocked {
		blocks = append(blocks, company.BlockOf(r, time.Now()))
	}
	for _, server := range c.servers {
		if err := server.Report(context.WithoutCancel(ctx), blocks); err != nil {
			c.warn(err.Error())
		}
	}
}

// show prints the evidence, without the totals that end a scan.
func (c *guardCommand) show(r *report.Report) {
	text, _ := render.Lookup("text")
	_, _ = fmt.Fprintln(c.Stderr)
	style := c.styleOf(c.Stderr)
	style.Ungrouped = true
	_ = text.New(c.Stderr, style).Write(r) // there is nowhere left to report a failure
}

func (c *guardCommand) summarise(o *guard.Outcome) {
	for _, r := range o.Blocked {
		c.show(r)
	}
	if o.Blocked != nil {
		_, _ = fmt.Fprintln(c.Stderr)
	}
	for _, r := range o.Doubtful {
		how := "let through"
		if r.Project.Excused {
			how = "let through by an exception"
		}
		c.warn(fmt.Sprintf("%s is %s, and was %s: %s %s", r.Target, r.Verdict, how, r.Summary, render.PrecedentSummary(r.Project.Precedent)))
	}
	c.list("held back by --min-age; --min-age-exempt lets one through", o.HeldBack)
	c.list("--min-age was not applied where the registry gives no time", o.Undated)
	c.list("a registry failed", o.Failures)
	c.list("installed without having been judged; run customs audit before you use them", o.Unjudged)
	if o.Status != 0 && o.Blocked == nil && o.Failures == nil && o.Hint != "" {
		c.warn(o.Hint)
	}
	if o.Undone {
		c.warn("the project was put back as it was")
	}
	blocked := "none"
	if o.Blocked != nil {
		blocked = fmt.Sprint(len(o.Blocked))
	}
	c.warn(fmt.Sprintf("checked %s, blocked %s", render.Count(len(o.Reports), "package"), blocked))
}

func (c *guardCommand) list(heading string, lines []string) {
	if len(lines) > 0 {
		c.warn(heading + ":\n  " + strings.Join(lines, "\n  "))
	}
}

// save writes only to a file, as standard output is the manager's.
func (c *guardCommand) save(reports []*report.Report) error {
	if c.settings.output == "" {
		return nil
	}
	format, _ := render.Lookup(c.settings.format) // the flag accepts no other
	return c.withOutput(nil, func(out io.Writer, style render.Style) (err error) {
		writer := format.New(out, style)
		for _, r := range reports {
			err = cmp.Or(err, writer.Write(r))
		}
		return cmp.Or(err, writer.Close())
	})
}
