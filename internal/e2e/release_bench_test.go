package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/report"
)

// BenchmarkReleases shows what fetching and the cache add to the analysis of
// 1,000 of the corpus's benign npm packages, and what the cache then saves.
func BenchmarkReleases(b *testing.B) {
	const count = 1000
	corpus := os.Getenv("CUSTOMS_CORPUS")
	labels, err := os.Open(filepath.Join(corpus, "labels.tsv"))
	if corpus == "" || err != nil {
		b.Skip("CUSTOMS_CORPUS names no folder with a labels.tsv")
	}
	defer func() { _ = labels.Close() }()
	samples, err := eval.ReadLabels(labels, corpus)
	if err != nil {
		b.Fatal(err)
	}
	server := registrytest.New(b)
	var paths []string
	var releases []customs.Release
	for i, sample := range samples {
		if len(paths) == count || sample.Label != eval.Benign || sample.Ecosystem != report.NPM {
			continue
		}
		data, err := os.ReadFile(sample.Target)
		if err != nil {
			continue // a folder
		}
		name := fmt.Sprint("sample-", i)
		archive := server.Add(&registrytest.Archive{FileName: name + "-1.0.0.tgz", Data: data, Package: registrytest.Package{Name: name, Version: "1.0.0"}})
		paths, releases = append(paths, sample.Target), append(releases, pinned(archive))
	}
	timed := func(options customs.Options, scan func(context.Context, *customs.Scanner)) float64 {
		start, scanner := time.Now(), scannerFor(b, server, options)
		scan(b.Context(), scanner)
		_ = scanner.Close()
		return time.Since(start).Seconds()
	}
	fromDisk := func(ctx context.Context, s *customs.Scanner) {
		for range s.ScanAll(ctx, paths) {
		}
	}
	fromRegistry := func(ctx context.Context, s *customs.Scanner) {
		for range s.ScanReleases(ctx, releases) {
		}
	}
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command sets it
	for b.Loop() {
		cached := customs.Options{CacheDir: b.TempDir()}
		disk, cold := timed(customs.Options{}, fromDisk), timed(cached, fromRegistry)
		server.Requests()
		warm := timed(cached, fromRegistry)
		b.ReportMetric(cold, "s-cold")
		b.ReportMetric(warm, "s-warm")
		b.ReportMetric(cold/disk, "cold/disk")
		b.ReportMetric(warm/cold, "warm/cold")
		b.ReportMetric(float64(len(server.Requests())), "warm-requests")
	}
}
