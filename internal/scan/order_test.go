package scan

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/customs/customs/report"
)

func TestSlowTargetKeepsItsPlaceAndBlocksNoOther(t *testing.T) {
	targets := []string{"slow", "a", "b", "c", "last"}
	lastScanned := make(chan struct{})
	var got []string
	for r := range inOrder(t.Context(), targets, 2, func(_ context.Context, target string) *report.Report {
		switch target {
		case "slow":
			<-lastScanned
		case "last":
			close(lastScanned)
		}
		return &report.Report{Target: target}
	}) {
		got = append(got, r.Target)
	}
	if !slices.Equal(got, targets) {
		t.Errorf("got %q", got)
	}
}

func TestLeavingTheLoopStopsWorkers(t *testing.T) {
	var started atomic.Int32
	for range inOrder(t.Context(), []string{"quick", "a", "b", "c", "d", "e"}, 2, func(ctx context.Context, target string) *report.Report {
		if started.Add(1); target != "quick" {
			<-ctx.Done()
		}
		return &report.Report{}
	}) {
		break
	}
	if n := started.Load(); n > 3 {
		t.Errorf("%d scans started", n)
	}
}

func TestCancelledTargetsStillGetReports(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	reports := slices.Collect(inOrder(ctx, []string{"a", "b", "c"}, 2, func(context.Context, string) *report.Report {
		return &report.Report{}
	}))
	if len(reports) != 3 {
		t.Errorf("got %d reports", len(reports))
	}
}

func TestTheLargestFewStartFirst(t *testing.T) {
	var paths []string
	for i, mebibytes := range []int64{0, 1, 0, 3, 2, 5, 4} {
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i)))
		if err := errors.Join(os.WriteFile(paths[i], nil, 0o600), os.Truncate(paths[i], mebibytes<<20)); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := largestFirst(paths, 2), []int{5, 6, 3, 4, 0, 1, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
