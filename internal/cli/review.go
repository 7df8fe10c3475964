package cli

import (
	"context"
	"errors"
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
	*app
	reportFiles []string
	failOn      string
}

func (a *app) reviewCommand() *cobra.Command {
	r := &reviewCommand{app: a, failOn: string(report.Malicious)}
	command := &cobra.Command{
		Use:   "review FILE [--reports FILE...]",
		Short: "Review one source file: reports, critiques and a final judgement",
		Long: `Review one source file: reports on it, critiques that check those reports
against the code, and a final judgement.

With no --model, a built-in reviewer writes from static analysis, and nothing
leaves the machine. With --reports, the reports are yours: JSON, an array or
JSON Lines, with scores nested or flat.

--format jsonl prints one critique a line; json prints all three stages.
The exit status is that of scan.`,
		Example: `  customs review setup.py
  customs review setup.py --reports first.json second.json --format jsonl
  customs review setup.py --model gpt-4.1-nano`,
		RunE: func(command *cobra.Command, args []string) error { return r.run(command.Context(), args) },
	}
	flags := command.Flags()
	flags.StringArrayVar(&r.reportFiles, "reports", nil, "critique the reports in each `FILE`; - is standard input")
	addFailOn(command, &r.failOn)
	a.settings.addScannerFlags(flags)
	a.settings.addModelFlags(command)
	return command
}

func (r *reviewCommand) run(ctx context.Context, args []string) error {
	file, err := r.sortArguments(args)
	if err != nil {
		return err
	}
	var given []report.Assessment
	for _, name := range r.reportFiles {
		reports, err := readInput(ctx, r.app, name, customs.ReadReports)
		if err != nil {
			return fmt.Errorf("cannot read --reports %s: %w", name, err)
		}
		given = append(given, reports...)
	}
	scanner, err := r.newScanner()
	if err != nil {
		return err
	}
	result, err := scanner.Review(ctx, file, given)
	if err != nil {
		return fmt.Errorf("%w: name a file in it, or use customs scan", err)
	}
	r.noteStatus(result, r.failOn)
	if len(result.Reviews) == 0 && result.Complete {
		return failure{fmt.Errorf("nothing to review: %s holds no code", file)}
	}
	if len(result.Reviews) == 0 {
		return failure{fmt.Errorf("cannot review %s: %s", file, result.Gaps[0].Detail)}
	}
	if r.settings.format == "jsonl" {
		r.warnOfWhatLinesOmit(result)
	}
	return r.withOutput(append(r.reportFiles, file), func(out io.Writer, style render.Style) error {
		return render.WriteReview(out, style, r.settings.format, result)
	})
}

// sortArguments returns the source file. A flag takes one value, so the rest of
// "--reports a.json b.json" arrives as arguments, before or after the source.
func (r *reviewCommand) sortArguments(args []string) (string, error) {
	isSource := func(name string) bool {
		return !slices.Contains([]string{".json", ".jsonl", ".ndjson", ".txt", ".md"}, strings.ToLower(filepath.Ext(name))) && name != standardStream
	}
	if len(args) == 0 || len(args) > 1 && len(r.reportFiles) == 0 {
		return "", fmt.Errorf("review takes one source file, and got %d: use scan for many", len(args))
	}
	source := max(slices.IndexFunc(args, isSource), 0)
	if args[source] == standardStream {
		return "", errors.New("source cannot be read from standard input, as its name tells its language: name the file")
	}
	r.reportFiles = slices.Concat(r.reportFiles, args[:source], args[source+1:])
	return args[source], nil
}

// warnOfWhatLinesOmit tells what a critique's three keys have no place for.
func (r *reviewCommand) warnOfWhatLinesOmit(result *report.Report) {
	for _, gap := range result.Gaps {
		r.warn(string(gap.Cause) + ": " + gap.Detail)
	}
	if panel := result.Panel; panel != nil {
		review := result.Reviews[0]
		r.warn(strings.Join(append([]string{review.Reason, render.Usage(panel.Usage, panel.DryRun)}, review.Notes...), " "))
	}
}
