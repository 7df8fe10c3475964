package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

type evalCommand struct {
	*app
	ecosystem string
	limits    []eval.Limit
}

func (a *app) evalCommand() *cobra.Command {
	e := &evalCommand{app: a, limits: eval.Limits()}
	command := &cobra.Command{
		Use:   "eval LABELS.tsv",
		Short: "Measure recall, false alarms and speed on labelled packages",
		Long: `Measure recall, false alarms and speed on labelled packages.

LABELS.tsv has a header row that names these columns, in any order:
  path       the package, relative to the labels file
  ecosystem  pypi, npm, skill, vscode, action or repository
  label      malicious or benign
  group      any name, to break the totals down by (optional)

A third of the packages, chosen by the SHA-256 of their path as written, are held
out: they are counted but never named. Tune on the rest, and see whether it carries over.

With --model, the verdicts with and without it are shown side by side. With
--dry-run, so is the share of packages that would cause a call.

The exit status is 0 once the packages are measured, whatever their verdicts,
and 1 if they go past a limit such as --max-false-blocks.`,
		Example: `  customs eval corpus/labels.tsv
  customs eval corpus/labels.tsv --ecosystem pypi --format json
  customs eval corpus/labels.tsv --rules ours --max-false-blocks 0
  customs eval corpus/labels.tsv --model gpt-4.1-nano --max-tokens 2000000`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("eval takes one labels file, and got %d", len(args))
			}
			return e.run(command.Context(), args[0])
		},
	}
	addChoice(command, command.Flags(), &e.ecosystem, "ecosystem", "", "measure only this `ecosystem`", eval.Ecosystems())
	for i := range e.limits {
		limit := &e.limits[i]
		command.Flags().Func(limit.Name, "fail if there are more than `N` "+limit.Counts, func(text string) (err error) {
			if limit.Most, err = strconv.Atoi(text); err != nil || limit.Most < 0 {
				return errors.New("give a whole number, from 0")
			}
			return nil
		})
	}
	a.settings.addScannerFlags(command.Flags())
	a.settings.addModelFlags(command)
	a.settings.addScopeFlag(command)
	return command
}

func (e *evalCommand) run(ctx context.Context, labels string) error {
	if format := e.settings.format; !slices.Contains([]string{"text", "json", "jsonl"}, format) {
		return fmt.Errorf("eval has no %s form: use --format text, json or jsonl", format)
	}
	samples, err := e.samples(ctx, labels)
	if err != nil {
		return err
	}
	scanner, err := e.newBareScanner()
	if err != nil {
		return err
	}
	targets := make([]string, len(samples))
	for i, sample := range samples {
		targets[i] = sample.Target
	}
	return e.withOutput(append([]string{labels}, targets...), func(out io.Writer, style render.Style) error {
		progress := e.startProgress(len(targets), out)
		result := eval.Measure(samples, func(yield func(*report.Report) bool) {
			for r := range scanner.ScanAll(ctx, targets) {
				if ctx.Err() != nil || !yield(r) {
					return
				}
				progress.advance()
			}
		})
		if err := progress.stop(); err != nil {
			return err
		}
		if e.settings.format == "text" {
			err = result.WriteText(out, style)
		} else {
			err = render.WriteJSON(out, result, e.settings.format == "json")
		}
		if measured := result.Speed.Packages; err == nil && measured < len(samples) {
			return failure{fmt.Errorf("interrupted: the figures cover only the first %d of %d packages", measured, len(samples))}
		}
		for _, limit := range e.limits {
			if past := limit.Check(result); past != nil {
				e.warn(past.Error())
				e.status = statusFlagged
			}
		}
		return err
	})
}

func (e *evalCommand) samples(ctx context.Context, labels string) ([]eval.Sample, error) {
	samples, err := readInput(ctx, e.app, labels, func(r io.Reader) ([]eval.Sample, error) {
		return eval.ReadLabels(r, filepath.Dir(labels))
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", labels, err)
	}
	noun := "packages"
	if e.ecosystem != "" {
		noun = e.ecosystem + " packages"
		samples = slices.DeleteFunc(samples, func(s eval.Sample) bool { return string(s.Ecosystem) != e.ecosystem })
	}
	var missingLines []int
	for _, sample := range samples {
		if _, err := os.Stat(sample.Target); errors.Is(err, os.ErrNotExist) {
			missingLines = append(missingLines, sample.Line)
		}
	}
	switch {
	case len(samples) == 0:
		return nil, failure{fmt.Errorf("nothing to judge: %s lists no %s", labels, noun)}
	case len(missingLines) == len(samples):
		return nil, failure{fmt.Errorf("nothing to judge: no path in %s exists; they are taken from that file's folder", labels)}
	case len(missingLines) > 0:
		e.warn(fmt.Sprintf("%s: %s not found and counted as incomplete, the first on line %d",
			labels, render.Count(len(missingLines), "path"), missingLines[0]))
	}
	return samples, nil
}
