package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

type reviewCommand struct {
	scanCommand
	reportFiles []string
}

func (a *app) reviewCommand() *cobra.Command {
	r := &reviewCommand{scanCommand: scanCommand{app: a, failOn: string(report.Malicious)}}
	command := &cobra.Command{
		Use:   "review TARGET... [--reports FILE...]",
		Short: "Review a file or a package: reports, critiques and a final judgement",
		Long: `Review whatever scan takes: reports on a file, critiques that check those
reports against the code, and a final judgement. Of a package, the files with a
finding or a doubt are reviewed, or else the one that runs first.

With no --model, a built-in reviewer writes from static analysis, and no code
leaves the machine. With --reports, the reports are yours: prose, Markdown, JSON
or JSON Lines. They are checked against one target's worst file.

--format jsonl prints one critique a line; json prints all three stages.
The exit status is that of scan.`,
		Example: `  customs review setup.py
  customs review npm:left-pad@1.3.0
  customs review setup.py --reports first.json second.md --format jsonl
  customs review demo-1.0.tar.gz --model gpt-4.1-nano`,
		RunE: func(command *cobra.Command, args []string) error { return r.run(command.Context(), args) },
	}
	flags := command.Flags()
	flags.StringArrayVar(&r.reportFiles, "reports", nil, "critique the reports in each `FILE`; - is standard input")
	flags.StringVar(&r.targetsFile, "targets", "", "also review the targets in `FILE`, one a line; - is standard input")
	addFailOn(command, &r.failOn)
	a.settings.addScannerFlags(flags)
	a.settings.addModelFlags(command)
	a.settings.addScopeFlag(command)
	a.addBatchFlags(command)
	return command
}

func (r *reviewCommand) run(ctx context.Context, args []string) error {
	targets, err := r.targets(ctx, r.withoutReportFiles(args))
	switch {
	case err != nil:
		return err
	case len(targets) == 0:
		return failure{fmt.Errorf("nothing to review: --targets %s lists no targets", r.targetsFile)}
	case len(targets) > 1 && len(r.reportFiles) > 0:
		return fmt.Errorf("--reports are about one target, and there are %d: review each by itself", len(targets))
	}
	given, err := r.readReports(ctx)
	if err != nil {
		return err
	}
	scanner, err := r.newScanner()
	if err != nil {
		return err
	}
	var results []*report.Report
	for _, target := range targets {
		result := scanner.ReviewTarget(ctx, target, given)
		r.noteStatus(result, r.failOn)
		if err := whyUnreviewed(result); err != nil && len(targets) == 1 {
			return failure{err}
		} else if err != nil {
			r.warn(err.Error())
		} else if r.settings.format == "jsonl" {
			r.warnOfWhatLinesOmit(result)
		}
		results = append(results, result)
	}
	return r.withOutput(slices.Concat(r.reportFiles, targets, []string{r.targetsFile}), func(out io.Writer, style render.Style) error {
		return render.WriteReviews(out, style, r.settings.format, results)
	})
}

func (r *reviewCommand) readReports(ctx context.Context) (given []report.Assessment, err error) {
	for _, name := range r.reportFiles {
		reports, err := readInput(ctx, r.app, name, customs.ReadReports)
		if err != nil {
			return nil, fmt.Errorf("cannot read --reports %s: %w", name, err)
		}
		given = append(given, reports...)
	}
	return given, nil
}

func whyUnreviewed(result *report.Report) error {
	switch {
	case len(result.Reviews) > 0:
		return nil
	case !result.Complete:
		return fmt.Errorf("cannot review %s: %s", result.Target, result.Gaps[0].Detail)
	}
	return fmt.Errorf("nothing to review: %s holds no code", result.Target)
}

// withoutReportFiles returns the target. A flag takes one value, so the rest of
// "--reports a.json b.json" arrives as arguments, before or after it.
func (r *reviewCommand) withoutReportFiles(args []string) []string {
	if len(r.reportFiles) == 0 || len(args) == 0 {
		return args
	}
	isTarget := func(name string) bool {
		return !slices.Contains([]string{".json", ".jsonl", ".ndjson", ".txt", ".md", ".markdown"}, strings.ToLower(filepath.Ext(name))) && name != standardStream
	}
	target := max(slices.IndexFunc(args, isTarget), 0)
	r.reportFiles = slices.Concat(r.reportFiles, args[:target], args[target+1:])
	return args[target : target+1]
}

// warnOfWhatLinesOmit tells what a critique's three keys have no place for.
func (r *reviewCommand) warnOfWhatLinesOmit(result *report.Report) {
	for _, gap := range result.Gaps {
		r.warn(string(gap.Cause) + ": " + gap.Detail)
	}
	if panel := result.Panel; panel != nil {
		for _, review := range result.Reviews {
			r.warn(strings.Join(append([]string{review.File + ":", review.Reason}, review.Notes...), " "))
		}
		r.warn(render.Usage(panel.Usage, panel.DryRun))
	}
}
