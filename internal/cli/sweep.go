package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/sweep"
	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

type sweepCommand struct {
	*app
	failOn, matchFile string
	exclude           []string
}

func (a *app) sweepCommand() *cobra.Command {
	c := &sweepCommand{app: a, failOn: string(report.Malicious)}
	command := &cobra.Command{
		Use:   "sweep [PATH...]",
		Short: "Find and judge all that is installed or cached on a machine",
		Long: `Find and judge all that is installed or cached below each PATH, by default your
home folder: projects, global installs, the caches of npm, pnpm, Yarn, bun, pip
and uv, loose archives, saved images, extensions, skills and MCP settings.
It uses no network, runs nothing, and names each place that it could not read.

With --match it judges no code and writes nothing. It looks for the packages,
hashes, domains and file names in a list, as pasted from a write-up.

Exit status, the first that applies:
  2  wrong usage
  1  a verdict at or above --fail-on; with --match, by default any hit
  3  a place could not be read, or there were no files
  0  otherwise`,
		Example: `  customs sweep --match outbreak.txt
  customs sweep --match outbreak.txt ~ /usr/local/lib /tmp
  customs sweep --exclude '**/fixtures' --format jsonl`,
		RunE: c.run,
	}
	flags := command.Flags()
	flags.StringVar(&c.matchFile, "match", "", "only look for the packages, hashes, domains and file names in `FILE`; - is standard input")
	flags.StringArrayVar(&c.exclude, "exclude", nil, "leave out the paths that match `PATTERN`, in which ** stands for any folders (repeatable)")
	addFailOn(command, &c.failOn)
	a.settings.addScannerFlags(flags)
	flags.Lookup("platform").Hidden = true // nothing is fetched
	return command
}

func (c *sweepCommand) run(command *cobra.Command, paths []string) (err error) {
	ctx, home, limits := command.Context(), cmp.Or(c.Getenv("HOME"), c.Getenv("USERPROFILE")), c.settings.scanner.Limits
	if len(paths) == 0 {
		paths = []string{home}
	}
	if slices.Contains(paths, "") || slices.Contains(paths, standardStream) {
		return errors.New("there is no folder to sweep: name one, or set HOME")
	}
	options := sweep.Options{
		Paths: paths, Home: absolute(home), Own: []string{absolute(c.matchFile), absolute(c.settings.output), absolute(c.cacheDir())},
		Limits: artifact.Limits{MaxBytes: limits.MaxBytes, MaxFileBytes: limits.MaxFileBytes, MaxFiles: limits.MaxFiles, MaxDepth: limits.MaxDepth},
	}
	if options.Skip, err = c.excluded(); err != nil {
		return err
	}
	if c.matchFile == "" {
		return c.judge(ctx, options)
	}
	if flag := command.Flags().Lookup("fail-on"); !flag.Changed && c.Getenv(variableOf(flag)) == "" {
		c.failOn = string(report.Suspicious)
	}
	return c.match(ctx, options)
}

func absolute(name string) string {
	if name != "" {
		name, _ = filepath.Abs(name) // without a working folder, it matches nothing
	}
	return filepath.ToSlash(name)
}

func (c *sweepCommand) excluded() (func(string) bool, error) {
	var patterns []string
	for _, pattern := range c.exclude {
		if _, err := path.Match(filepath.ToSlash(pattern), ""); err != nil || pattern == "" {
			return nil, fmt.Errorf("--exclude %q is no pattern: write a path, in which * stands for a part of a name", pattern)
		}
		if !strings.HasPrefix(pattern, "**") {
			pattern = absolute(pattern)
		}
		patterns = append(patterns, filepath.ToSlash(pattern))
	}
	if patterns == nil {
		return nil, nil
	}
	return func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return project.MatchPath(pattern, name) })
	}, nil
}

func (c *sweepCommand) match(ctx context.Context, options sweep.Options) error {
	text, err := readInput(ctx, c.app, c.matchFile, textfile.Read)
	if err != nil {
		return fmt.Errorf("cannot read --match %s: %w (it takes a text file of packages, hashes, domains or file names)", c.matchFile, err)
	}
	in := sweep.ParseIndicators(c.matchFile, text)
	c.warnOfSkipped(c.matchFile, in.Skipped)
	addresses, files := in.Addresses(), in.Files()
	if len(in.Records)+len(addresses)+len(files) == 0 {
		return fmt.Errorf("--match %s names nothing to look for: write name@version, a purl, a hash, a domain or a file's name on each line", c.matchFile)
	}
	// A name without a version can look like either.
	if addresses != nil {
		c.warn("taken for addresses: " + escape.ForHosts(addresses).Escape(strings.Join(addresses, ", ")))
	}
	if files != nil {
		c.warn("taken for file names: " + strings.Join(files, ", "))
	}
	options.Indicators = in
	machine := sweep.Search(ctx, options)
	reports, found := machine.Match(ctx, in), 0
	for _, r := range reports {
		if r.Verdict.AtLeast(report.Suspicious) {
			found++
		}
	}
	return c.print(machine, slices.Values(reports), 0, fmt.Sprintf("%d of the list found, in %s", found, extentOf(machine)))
}

func (c *sweepCommand) judge(ctx context.Context, options sweep.Options) error {
	c.settings.offline = true
	scanner, err := c.newScanner()
	if err != nil {
		return err
	}
	var data *advisory.Store
	if folder := c.cacheDir(); folder != "" {
		data = advisory.NewStore(folder)
		defer func() { _ = data.Close() }() // it was only read
	}
	machine := sweep.Search(ctx, options)
	plan := machine.Plan()
	ending := "searched " + extentOf(machine) + "; what is only named, or in the cache of a language that customs does not read, was "
	if _, updated, _ := data.Match(advisory.Subject{}); updated.IsZero() {
		ending += "not checked: run customs db update"
	} else {
		ending += "only looked up in the known-malware data"
	}
	return c.print(machine, plan.Judge(ctx, scanner, data, cmp.Or(c.settings.scanner.Jobs, runtime.GOMAXPROCS(0))), plan.Len(), ending)
}

func (c *sweepCommand) print(machine *sweep.Machine, reports iter.Seq[*report.Report], total int, ending string) error {
	format, _ := render.Lookup(c.settings.format) // the flag accepts no other
	err := c.withOutput([]string{c.matchFile}, func(out io.Writer, style render.Style) (err error) {
		progress := c.startProgress(total, out)
		style.Outbreak, style.NamesAll = c.matchFile != "", true
		writer := format.New(progress, style)
		for r := range reports {
			c.noteStatus(r, c.failOn)
			if err = writer.Write(r); err != nil {
				break
			}
			progress.advance()
		}
		return cmp.Or(err, progress.stop(), writer.Close())
	})
	if c.warn(ending); err == nil && machine.Files == 0 {
		return failure{errors.New("nothing to sweep, as there are no files: check the path")}
	}
	return err
}

func extentOf(m *sweep.Machine) string {
	onDisk := 0
	for _, c := range m.Copies {
		onDisk += min(len(c.Name), 1)
	}
	return fmt.Sprintf("%s, with %s on disk and %d named by projects and settings", render.Count(m.Files, "file"), render.Count(onDisk, "package"), len(m.Projects.Packages))
}
