package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/audit"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

type auditCommand struct {
	*app
	request                 audit.Request
	failOn, matchFile       string
	failOnChange            string
	list, history, guardLog bool
	policy                  policyFlags
}

func (a *app) auditCommand() *cobra.Command {
	c := &auditCommand{app: a, failOn: string(report.Malicious)}
	command := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Judge all that a project depends on",
		Long: `Judge all that a project depends on. Each PATH, by default the current folder,
is searched for the lockfiles of npm, Yarn, pnpm, bun, uv, Poetry, PDM and
Pipenv, requirements files, pylock.toml, CycloneDX and SPDX files, manifests,
node_modules and virtual environments. A PATH may also be one such file.
The packages that its MCP settings, hooks, Dockerfiles and workflows start count
too, and so do its Actions if CUSTOMS_ACTIONS_URL names their server.
Packages are fetched from where your installer would fetch them, and never run.
Exceptions and settings come from customs.toml, in the folder or above it.

Exit status, the first that applies:
  2  wrong usage, or a mistake in customs.toml
  1  a denied package, or a verdict at or above --fail-on or a change at or above
     --fail-on-change that no exception covers
  3  a file or package could not be read in full, or there was nothing to audit
  0  otherwise`,
		Example: `  customs audit
  customs audit --list requirements.txt
  customs audit --base origin/main --format markdown
  customs audit --base origin/main --fail-on-change high
  customs audit --match outbreak.txt --history ~/code/*
  customs audit --match outbreak.txt --guard-log`,
		RunE: c.run,
	}
	flags := command.Flags()
	flags.BoolVar(&c.list, "list", false, "only print the package URLs, sorted, with no network")
	flags.StringVar(&c.request.Base, "base", "", "judge only what changed since the git revision `REF`, under its exceptions")
	flags.StringVar(&c.matchFile, "match", "", "only look, with no network, for the packages and hashes in `FILE`; - is standard input")
	flags.BoolVar(&c.history, "history", false, "with --match, name the commits that added and removed each package")
	flags.BoolVar(&c.request.SkipInstalled, "skip-installed", false, "leave out node_modules and virtual environments, unless they are named")
	flags.BoolVar(&c.guardLog, "guard-log", false, "with --match, search what guard has installed on this machine, and only the PATHs that are named")
	c.policy.add(flags)
	addFailOn(command, &c.failOn)
	addFailOnChange(command, &c.failOnChange)
	a.settings.addScannerFlags(flags)
	a.settings.addModelFlags(command)
	a.settings.addScopeFlag(command)
	return command
}

func (c *auditCommand) run(command *cobra.Command, paths []string) error {
	ctx := command.Context()
	if err := c.checkUsage(paths, command.Flags()); err != nil {
		return err
	}
	if c.request.Paths, c.request.Getenv = paths, c.Getenv; len(paths) == 0 && !c.guardLog {
		c.request.Paths = []string{"."}
	}
	if c.matchFile == "" { // an outbreak concerns every machine
		c.request.Platform = c.settings.scanner.Registry.Platform
	}
	if c.request.Policy = (&config.Policy{}); c.matchFile == "" && !c.list { // those use no network
		var err error
		if c.request.Policy, _, err = c.loadPolicy(ctx, c.policy); err != nil {
			return err
		}
	}
	projects, err := audit.Open(ctx, c.request)
	if err != nil {
		return err
	}
	defer projects.Close()
	if len(projects) > 0 {
		if err := c.applyConfig(command.Flags(), projects[0].Config); err != nil {
			return err
		}
	}
	pending := projects.Pending()
	switch {
	case c.list:
		return c.printList(pending)
	case c.matchFile != "":
		return c.match(ctx, projects, pending)
	}
	options := c.cachingOptions()
	if err := c.complete(&options); err != nil {
		return err
	}
	c.obey(c.request.Policy, &options)
	c.warnOfUnknownRules(projects, options.RuleDirs)
	plan := projects.Plan()
	plan.FailOnChange = report.Severity(c.failOnChange)
	results, err := plan.Judge(ctx, options, report.Verdict(c.failOn))
	if err != nil {
		return err
	}
	if err := c.print(ctx, pending, results, plan.Len()); err != nil {
		return err
	}
	if c.request.Base != "" && len(pending.Packages) == 0 && c.status == statusOK {
		c.warn("no dependency is new since " + c.request.Base)
		return nil
	}
	return c.requirePackages(pending)
}

func (c *auditCommand) checkUsage(paths []string, flags *pflag.FlagSet) error {
	switch {
	case slices.Contains(paths, standardStream) || slices.Contains(paths, ""):
		return errors.New("a PATH must name a folder or a file: a lockfile cannot be read from standard input")
	case c.history && c.matchFile == "":
		return errors.New("--history needs a list of packages to look for: add --match FILE")
	case c.guardLog && c.matchFile == "":
		return errors.New("--guard-log needs a list of packages to look for: add --match FILE")
	case flags.Changed("fail-on-change") && c.request.Base == "":
		return errors.New("--fail-on-change needs a revision to compare with: add --base REF")
	case c.matchFile != "" && (c.list || c.request.Base != ""):
		return errors.New("--match searches whole projects: leave out --list and --base")
	case c.list && flags.Changed("format") && c.settings.format != render.Names()[0]:
		return errors.New("--list prints one package URL a line: leave out --format")
	}
	return nil
}

// requirePackages keeps a project in which nothing was found from passing as clean.
func (c *auditCommand) requirePackages(inventory *project.Inventory) error {
	if len(inventory.Packages) > 0 || len(inventory.Files) == 0 || c.request.Base != "" {
		return nil
	}
	return failure{fmt.Errorf("nothing to audit: no dependency is listed in %s", strings.Join(inventory.Files[:min(3, len(inventory.Files))], ", "))}
}

func (c *auditCommand) printList(inventory *project.Inventory) error {
	return c.withOutput(inventory.Files, func(out io.Writer, _ render.Style) error {
		for _, problem := range inventory.Problems {
			if c.warn(problem.String()); problem.Blocking {
				c.status = statusIncomplete
			}
		}
		for _, purl := range inventory.PURLs() {
			if _, err := fmt.Fprintln(out, purl); err != nil {
				return err
			}
		}
		return c.requirePackages(inventory)
	})
}

func (c *auditCommand) match(ctx context.Context, projects audit.Projects, inventory *project.Inventory) error {
	text, err := readInput(ctx, c.app, c.matchFile, textfile.Read)
	if err != nil {
		return fmt.Errorf("cannot read --match %s: %w (it takes a text file of name@version, purls or hashes)", c.matchFile, err)
	}
	list := advisory.ParseList(c.matchFile, text)
	c.warnOfSkipped(c.matchFile, list.Skipped)
	if len(list.Records) == 0 {
		return fmt.Errorf("--match %s names no package: write name@version, a purl or a hash on each line", c.matchFile)
	}
	search := audit.Search{List: list, History: c.history, FailOn: report.Verdict(c.failOn)}
	results := search.Find(ctx, projects)
	var among []string
	if len(projects) > 0 {
		among = append(among, render.Count(len(inventory.Packages), "package")+" in "+render.Count(len(inventory.Files), "place"))
	}
	if c.guardLog {
		logged, entries := search.FindInLog(c.stateDir())
		if entries == 0 && logged == nil && len(projects) == 0 {
			return failure{errors.New("nothing to search: guard has logged no install for this user")}
		}
		results, among = append(results, logged...), append(among, render.Count(entries, "command")+" in guard's log")
	}
	if err := c.print(ctx, inventory, slices.Values(results), 0); err != nil {
		return err
	}
	if ctx.Err() != nil {
		return failure{errors.New("interrupted: the search did not finish")}
	}
	found := 0
	for _, result := range results {
		if result.Verdict == report.Malicious {
			found++
		}
	}
	c.warn(fmt.Sprintf("%s of the list found, among %s", render.Count(found, "package"), strings.Join(among, " and ")))
	return c.requirePackages(inventory)
}

// print writes results as they come, and sets the exit status by them.
func (c *auditCommand) print(ctx context.Context, inventory *project.Inventory, results iter.Seq[audit.Result], total int) error {
	format, _ := render.Lookup(c.settings.format) // the flag accepts no other
	return c.withOutput(append([]string{c.matchFile}, inventory.Files...), func(out io.Writer, style render.Style) error {
		progress := c.startProgress(total, out)
		style.Outbreak = c.matchFile != ""
		writer := format.New(progress, style)
		var expired []report.Exception
		unfinished := 0
		var err error
		for result := range results {
			if expired = append(expired, result.Expired...); result.Flagged {
				c.status = statusFlagged
			} else if result.Incomplete && c.status == statusOK {
				c.status = statusIncomplete
			}
			if ctx.Err() != nil && wasCutShort(result.Report) {
				// Programs get a report for every package; people would only scroll past them.
				if unfinished++; format.Name == "text" {
					continue
				}
			}
			if err = writer.Write(result.Report); err != nil {
				break
			}
			progress.advance()
		}
		err = cmp.Or(err, progress.stop(), writer.Close())
		for _, e := range slices.Compact(expired) {
			c.warn(fmt.Sprintf("%s:%d: this exception expired on %s: check the package again, or remove it", e.File, e.Line, e.Expires))
		}
		if err == nil && unfinished > 0 {
			return failure{fmt.Errorf("interrupted: %d of %s not judged; the next run starts from the cache", unfinished, render.Count(total, "target"))}
		}
		return err
	})
}
