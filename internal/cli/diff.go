package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

func (a *app) diffCommand() *cobra.Command {
	failOn, failOnChange := string(report.Malicious), ""
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what a new version does that the old one did not",
		Long: `Show what a new version does that the old one did not: findings, capabilities,
entry points, dependencies and addresses, and a change of publisher or lost
provenance. OLD and NEW are targets as for scan. After npm:NAME@VERSION or
pypi:NAME@VERSION, NEW may be just a version, or "latest".

The exit status is that of a scan of NEW, or 3 if OLD could not be read in full.
With --fail-on-change it is 1 for a change of that weight or more.`,
		Example: `  customs diff npm:acorn@8.14.0 8.15.0
  customs diff pypi:requests@2.32.3 latest
  customs diff --format json demo-1.0.tar.gz demo-1.1.tar.gz`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("name two targets, the old version first")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			return a.diff(command.Context(), []string{args[0], withName(args[0], args[1])}, failOn, report.Severity(failOnChange))
		},
	}
	addFailOn(command, &failOn)
	addFailOnChange(command, &failOnChange)
	a.settings.addScannerFlags(command.Flags())
	a.settings.addModelFlags(command)
	a.settings.addScopeFlag(command)
	return command
}

// withName makes a target of a bare version.
func withName(old, version string) string {
	spec, err := ecosystems.ParseSpec(old)
	if _, missing := os.Stat(version); err != nil || missing == nil || version != "latest" && !ecosystems.Naming(spec.Ecosystem).IsExact(version) {
		return version
	}
	return release.Spec{Package: report.Package{Ecosystem: spec.Ecosystem, Name: spec.Name, Version: version}, Registry: spec.Registry}.String()
}

func (a *app) diff(ctx context.Context, targets []string, failOn string, failOnChange report.Severity) error {
	scanner, err := a.newScanner()
	if err != nil {
		return err
	}
	// What a model makes of the old version would be paid for, and never shown.
	modelless := scanner
	if options := a.cachingOptions(); options.Model.Name != "" {
		options.Model = customs.ModelOptions{}
		a.settings.reviewScope = reviewFlagged
		if modelless, err = a.newScannerWith(options); err != nil {
			return err
		}
	}
	format, _ := render.Lookup(a.settings.format) // the flag accepts no other
	return a.withOutput(targets, func(out io.Writer, style render.Style) error {
		var former, current *report.Report
		var scans sync.WaitGroup
		scans.Go(func() { former = modelless.Scan(ctx, targets[0]) })
		scans.Go(func() { current = scanner.Scan(ctx, targets[1]) })
		scans.Wait()
		config.GateChange(customs.Compare(former, current), failOnChange)
		a.noteStatus(former, failNever)
		if a.noteStatus(current, failOn); current.Change.Fails {
			a.status = statusFlagged
		}
		writer := format.New(out, style)
		return cmp.Or(writer.Write(current), writer.Close())
	})
}
