package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

const failNever = "never"

type scanCommand struct {
	*app
	targetsFile, failOn string
}

func (a *app) scanCommand() *cobra.Command {
	s := &scanCommand{app: a, failOn: string(report.Malicious)}
	command := &cobra.Command{
		Use:   "scan TARGET...",
		Short: "Judge packages",
		Long: `Judge packages: each TARGET is an archive, a folder, one source file,
npm:NAME[@VERSION], pypi:NAME[@VERSION] or a purl. Nothing is installed, unpacked
to disk or run. A package given by name is fetched from where your own npm, pip
or uv would fetch it. Otherwise no network is used unless --model names a
language model, which is then sent the flagged code.

An archive or folder may also be a repository, a skill, an editor extension or
an Action. action:OWNER/REPOSITORY@REF is fetched from $CUSTOMS_ACTIONS_URL.

Exit status, the first that applies:
  2  wrong usage
  1  a verdict at or above --fail-on
  3  a target could not be read in full, or there was nothing to judge
  0  otherwise`,
		Example: `  customs scan demo-1.0.tar.gz
  customs scan npm:acorn@8.15.0 pypi:requests
  customs scan --platform linux-x86_64 pypi:numpy@2.2.0
  customs scan --fail-on suspicious dist/*.whl
  customs scan --model gpt-4.1-nano demo-1.0.tar.gz
  find downloads -name '*.whl' | customs scan --targets - --format jsonl`,
		RunE: func(command *cobra.Command, args []string) error { return s.run(command.Context(), args) },
	}
	flags := command.Flags()
	flags.StringVar(&s.targetsFile, "targets", "", "also scan the targets in `FILE`, one a line; - is standard input")
	addFailOn(command, &s.failOn)
	a.settings.addScannerFlags(flags)
	a.settings.addModelFlags(command)
	a.settings.addScopeFlag(command)
	a.addBatchFlags(command)
	return command
}

func (s *scanCommand) run(ctx context.Context, args []string) error {
	targets, err := s.targets(ctx, args)
	if err != nil {
		return err
	}
	scanner, err := s.newScanner()
	if err != nil {
		return err
	}
	format, _ := render.Lookup(s.settings.format) // the flag accepts no other
	return s.withOutput(append([]string{s.targetsFile}, targets...), func(out io.Writer, style render.Style) error {
		progress := s.startProgress(len(targets), out)
		writer := format.New(progress, style)
		unfinished := 0
		hint := ""
		var err error
		for r := range scanner.ScanAll(ctx, targets) {
			if s.noteStatus(r, s.failOn); hint == "" && format.Name == "text" {
				hint = likelyMeant(r)
			}
			if ctx.Err() != nil && wasCutShort(r) {
				// Programs get a report for every target; people would only scroll past them.
				if unfinished++; format.Name == "text" {
					continue
				}
			}
			if err = writer.Write(r); err != nil {
				break
			}
			progress.advance()
		}
		if err = cmp.Or(err, progress.stop(), writer.Close()); hint != "" {
			s.warn(hint)
		}
		switch {
		case err != nil:
			return err
		case unfinished > 0:
			return failure{fmt.Errorf("interrupted: %d of %s not judged", unfinished, render.Count(len(targets), "target"))}
		case len(targets) == 0:
			return failure{fmt.Errorf("nothing to judge: --targets %s lists no targets", s.targetsFile)}
		}
		return nil
	})
}

func (s *scanCommand) targets(ctx context.Context, args []string) ([]string, error) {
	switch {
	case slices.Contains(args, standardStream):
		return nil, errors.New("a package cannot be read from standard input: name its file, or use --targets - for a list of targets")
	case s.targetsFile == "" && len(args) == 0:
		return nil, errors.New("no target: name an archive, a folder or a source file, or list them in --targets FILE")
	case s.targetsFile == "":
		return args, nil
	}
	text, err := readInput(ctx, s.app, s.targetsFile, textfile.Read)
	if err != nil {
		return nil, fmt.Errorf("cannot read --targets %s: %w (it takes a text file with one target a line)", s.targetsFile, err)
	}
	return slices.Concat(args, textfile.Entries(text)), nil
}

func addFailOn(command *cobra.Command, failOn *string) {
	addChoice(command, command.Flags(), failOn, "fail-on", "", "exit with 1 from this `verdict` up",
		[]string{string(report.Malicious), string(report.Suspicious), failNever})
}

func (a *app) noteStatus(r *report.Report, failOn string) {
	switch {
	case failOn != failNever && r.Verdict.AtLeast(report.Verdict(failOn)):
		a.status = statusFlagged
	case !r.Complete && a.status == statusOK:
		a.status = statusIncomplete
	}
}

// wasCutShort reports whether a scan was stopped before it found anything.
func wasCutShort(r *report.Report) bool {
	return r.Verdict == report.Incomplete &&
		slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool { return gap.Cause == report.Interrupted })
}
