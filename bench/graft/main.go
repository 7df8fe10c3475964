// Command graft measures whether harm is found inside honest code. It puts inert
// payloads into the corpus's modern honest packages, and runs nothing.
//
//	graft make [-seed N] [-count N] CORPUS/labels.tsv OUT
//	graft tools [-seed N] [-count N] [-held-out] TOOLS/labels.tsv OUT
//	graft check [-least PERCENT] OUT/labels.tsv
//
// make writes archives and a labels.tsv that customs eval reads. Another seed
// gives other hosts, places and disguises for the same payloads, for fitting
// weights. tools does the same for extensions, Actions and skills. check fails unless enough grafts are malicious with the graft as the
// first finding.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
)

var errUsage = errors.New("usage: graft make|tools [-seed N] [-count N] LABELS OUT, or graft check [-least PERCENT] LABELS")

func main() {
	if err := run(context.Background(), os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "graft:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if len(args) == 0 {
		return errUsage
	}
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	switch args[0] {
	case "make":
		seed := flags.Uint64("seed", 1, "picks the hosts, places and disguises")
		count := flags.Int("count", 500, "how many grafts to write")
		if flags.Parse(args[1:]) == nil && flags.NArg() == 2 && *count > 0 {
			return makeGrafts(ctx, flags.Arg(0), flags.Arg(1), *seed, *count)
		}
	case "tools":
		seed := flags.Uint64("seed", 1, "picks the hosts, payloads and disguises")
		count := flags.Int("count", 180, "how many grafts to write")
		heldOut := flags.Bool("held-out", false, "take the hosts from the third that is set aside")
		if flags.Parse(args[1:]) == nil && flags.NArg() == 2 && *count > 0 {
			return makeToolGrafts(ctx, flags.Arg(0), flags.Arg(1), *seed, *count, *heldOut)
		}
	case "check":
		least := flags.Float64("least", 97, "the percentage of grafts that must be found")
		if flags.Parse(args[1:]) == nil && flags.NArg() == 1 {
			return check(ctx, flags.Arg(0), *least, out)
		}
	}
	return errUsage
}
