package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/customs/customs"
	"github.com/customs/customs/report"
)

// check scans the grafts, and prints each miss and then how many of each kind were found.
func check(ctx context.Context, labels string, least float64, out io.Writer) error {
	records, err := readRecords(labels)
	if err != nil {
		return err
	}
	scanner, err := customs.New(customs.Options{})
	if err != nil {
		return err
	}
	defer func() { _ = scanner.Close() }()
	var targets []string
	for _, r := range records {
		targets = append(targets, filepath.Join(filepath.Dir(labels), r.path))
	}
	var text strings.Builder
	found, total, next := map[string]int{}, map[string]int{}, 0
	for scanned := range scanner.ScanAll(ctx, targets) {
		r := records[next]
		next++
		miss := r.missIn(scanned)
		if miss != "" {
			fmt.Fprintf(&text, "missed %s (%s, %s, %s, %s): %s\n", r.path, r.rule, r.ecosystem, r.place, r.disguise, miss)
		}
		for _, kind := range []string{"all", "ecosystem " + string(r.ecosystem), "place " + string(r.place), "disguise " + r.disguise, "rule " + r.rule} {
			if total[kind]++; miss == "" {
				found[kind]++
			}
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(total)) {
		fmt.Fprintf(&text, "%4d of %4d  %s\n", found[kind], total[kind], kind)
	}
	if _, err := io.WriteString(out, text.String()); err != nil {
		return err
	}
	if share := 100 * float64(found["all"]) / float64(len(records)); share < least {
		return fmt.Errorf("%.1f%% of the grafts were found, which is less than %g%%", share, least)
	}
	return nil
}

// missIn says how a report falls short, or "" if it is malicious and leads with the graft.
func (s site) missIn(r *report.Report) string {
	if len(r.Findings) == 0 {
		return string(r.Verdict) + ", with no finding"
	}
	first := r.Findings[0]
	if !s.holds(first.Location, r.Layers) {
		return fmt.Sprintf("%s, but first for %s at %s:%d", r.Verdict, first.Rule, first.File, first.Line)
	}
	if r.Verdict != report.Malicious {
		return fmt.Sprintf("%s, for %s (%.2f)", r.Verdict, first.Rule, r.Scores.Malware)
	}
	return ""
}

// holds reports whether a location is in the graft, or in code that the graft decoded.
func (s site) holds(at report.Location, layers []report.Layer) bool {
	// A layer comes after the one that it was decoded from.
	for _, layer := range slices.Backward(layers) {
		if layer.ID == at.Layer {
			at = layer.Location
		}
	}
	return at.File == s.file && at.Line >= s.line
}
