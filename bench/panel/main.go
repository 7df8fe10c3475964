// Command panel measures what would go to a model, and what gets a high security
// risk, in one dry run over a labelled corpus. It sends nothing, and runs nothing.
//
//	panel [-no-payload FILE] [-manifest FILE] [-tuning] [-cpuprofile FILE] CORPUS/labels.tsv
//
// The first file lists, in its first column, the malware that has no harm in its
// source. The second has a row for each package, which starts with the name of its
// folder and, if it is vulnerable, holds the flaw's CWE number.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/pprof"
	"slices"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/eval"
)

func main() {
	customs.LimitMemory(0)
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "panel:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("panel", flag.ContinueOnError)
	noPayload := flags.String("no-payload", "", "leaves out the malware in this file")
	manifest := flags.String("manifest", "", "gives the kinds of flaw")
	tuning := flags.Bool("tuning", false, "skips the third that is set aside, and lists the malware that is missed")
	profile := flags.String("cpuprofile", "", "writes a profile to this file")
	if err := flags.Parse(args); err != nil || flags.NArg() != 1 {
		return errors.New("usage: panel [-no-payload FILE] [-manifest FILE] [-tuning] [-cpuprofile FILE] LABELS")
	}
	t, err := newTally(*noPayload, *manifest)
	if err != nil {
		return err
	}
	samples, err := readSamples(flags.Arg(0))
	if err != nil {
		return err
	}
	if t.listsMisses = *tuning; *tuning {
		samples = slices.DeleteFunc(samples, eval.Sample.HeldOut)
	}
	if *profile != "" {
		file, err := os.Create(*profile)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if err := measure(ctx, samples, t); err != nil {
		return err
	}
	_, err = io.WriteString(out, t.String())
	return err
}

func readSamples(labels string) ([]eval.Sample, error) {
	file, err := os.Open(labels)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return eval.ReadLabels(file, filepath.Dir(labels))
}

func measure(ctx context.Context, samples []eval.Sample, t *tally) error {
	scanner, err := customs.New(customs.Options{Model: customs.ModelOptions{DryRun: true}})
	if err != nil {
		return err
	}
	var targets []string
	for _, sample := range samples {
		targets = append(targets, sample.Target)
	}
	next := 0
	for r := range scanner.ScanAll(ctx, targets) {
		t.add(samples[next], r)
		next++
	}
	return scanner.Close()
}
