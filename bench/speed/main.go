//go:build unix

// Command speed scans each labelled package on one core, with no cache, and inflates it
// just before, so that a busy machine slows both alike. It prints the time as a multiple
// of that floor, and the ten packages that come nearest to what their size allows.
//
//	speed [-exhaustive] [-reports FILE] LABELS.tsv…
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/customs/customs"
	"github.com/customs/customs/bench/floor/inflate"
	"github.com/customs/customs/internal/eval"
)

// A timing is the CPU seconds of one package, and the megabytes of its source.
type timing struct {
	path                string
	scan, floor, source float64
}

func (t timing) allowed() float64 { return 3 + 0.3*t.source }

func main() {
	exhaustive := flag.Bool("exhaustive", false, "take no shortcuts")
	reports := flag.String("reports", os.DevNull, "write the reports to `FILE`, one a line")
	flag.Parse()
	runtime.GOMAXPROCS(1)
	customs.LimitMemory(0)
	scanner, err := customs.New(customs.Options{Exhaustive: *exhaustive})
	out, outErr := os.Create(*reports)
	if err := errors.Join(err, outErr); err != nil {
		log.Fatal(err)
	}
	for _, labels := range flag.Args() {
		timings, err := measure(scanner, labels, json.NewEncoder(out))
		if err != nil {
			log.Fatal(err)
		}
		printTimings(labels, timings)
	}
	if err := out.Close(); err != nil {
		log.Fatal(err)
	}
}

func measure(scanner *customs.Scanner, labels string, reports *json.Encoder) (timings []timing, err error) {
	table, err := os.Open(labels)
	if err != nil {
		return nil, err
	}
	samples, err := eval.ReadLabels(table, filepath.Dir(labels))
	if err = errors.Join(err, table.Close()); err != nil {
		return nil, err
	}
	for _, sample := range samples {
		start := cpuSeconds()
		if content, err := os.ReadFile(sample.Target); err == nil { // a folder has nothing to inflate
			inflate.Size(content)
		}
		inflated := cpuSeconds()
		r := scanner.Scan(context.Background(), sample.Target)
		t := timing{path: sample.Path, scan: cpuSeconds() - inflated, floor: inflated - start}
		for _, language := range r.Coverage {
			if language.Read {
				t.source += float64(language.Bytes) / 1e6
			}
		}
		timings, r.Target = append(timings, t), sample.Path
		if err := reports.Encode(r); err != nil {
			return nil, err
		}
	}
	return timings, nil
}

func printTimings(labels string, timings []timing) {
	var total timing
	over := 0
	for _, t := range timings {
		total.scan, total.floor, total.source = total.scan+t.scan, total.floor+t.floor, total.source+t.source
		if t.scan > t.allowed() {
			over++
		}
	}
	fmt.Printf("%s: %d packages, %.0f MB of source, %.1f CPU seconds, %.1f times the floor of %.1f; %d over their allowance\n\n",
		labels, len(timings), total.source, total.scan, total.scan/total.floor, total.floor, over)
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.scan/b.allowed(), a.scan/a.allowed()) })
	fmt.Println("| Package | MB of source | CPU seconds | Allowed |\n| --- | --- | --- | --- |")
	for _, t := range timings[:min(len(timings), 10)] {
		fmt.Printf("| %s | %.1f | %.1f | %.1f |\n", filepath.Base(t.path), t.source, t.scan, t.allowed())
	}
	fmt.Println()
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
