// Command weigh sets the weights of the rules and circumstances. It reads packages, and runs none.
//
//	weigh [-write] [-errors] [-store DIR] [-since TIME] [-grafts LABELS] CORPUS/labels.tsv
//
// Run it from the repository's root. It uses the tuning part of the corpus, the
// grafts, the rules' examples and the cases under testdata, and prints how the
// weights in force and the fitted ones do. -write puts the fitted weights, and
// the rates that confidence reports, into the source.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/customs/customs/internal/engine/rules"
)

type options struct {
	labels, grafts, store string
	since                 time.Time
	write, listErrors     bool
}

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "weigh:", err)
		os.Exit(1)
	}
}

func parse(args []string) (o options, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return o, err
	}
	flags := flag.NewFlagSet("weigh", flag.ContinueOnError)
	flags.StringVar(&o.grafts, "grafts", "", "the labels.tsv of grafts, of another seed than the one that is measured")
	flags.StringVar(&o.store, "store", filepath.Join(cache, "customs-weigh"), "the folder that keeps each package's effects")
	flags.TextVar(&o.since, "since", time.Time{}, "when the engine last changed: effects stored before are found again")
	flags.BoolVar(&o.write, "write", false, "write the fitted weights into the source")
	flags.BoolVar(&o.listErrors, "errors", false, "list the packages that the fitted weights misjudge")
	if flags.Parse(args) != nil || flags.NArg() != 1 {
		return o, errors.New("name the corpus's labels.tsv, after the flags")
	}
	o.labels = flags.Arg(0)
	return o, nil
}

func run(ctx context.Context, args []string, out io.Writer) error {
	o, err := parse(args)
	if err != nil {
		return err
	}
	set, err := rules.Load(nil)
	if err != nil {
		return err
	}
	weights, err := withPriors(set.Weights())
	if err != nil {
		return err
	}
	examples, err := gather(ctx, o, set)
	if err != nil {
		return err
	}
	var text strings.Builder
	text.WriteString("With the weights in force\n" + summarise(examples))
	fit(weights, examples)
	text.WriteString("\nFitted\n" + summarise(examples) + "\n" + listMoved(weights))
	if o.listErrors {
		text.WriteString("\n" + listErrors(examples))
	}
	if _, err := io.WriteString(out, text.String()); err != nil || !o.write {
		return err
	}
	return errors.Join(writeWeights(rulesFolder, weights), writeConfidence(confidencePath, examples))
}
