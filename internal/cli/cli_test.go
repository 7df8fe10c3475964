package cli

import (
	"errors"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

func TestSize(t *testing.T) {
	for text, want := range map[string]int64{
		"7": 7, "7B": 7, "10GB": 10e9, "512MiB": 512 << 20, "1.5 kb": 1500, "2g": 2 << 30,
		"": 0, "0": 0, "-1MB": 0, "MB": 0, "1BB": 0, "1iB": 0, "1,5GB": 0, "nan": 0, "9999999TB": 0,
	} {
		var got int64
		if err := (size{&got}).Set(text); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
}

func TestStatusIsTheFirstThatApplies(t *testing.T) {
	unread := &report.Report{Verdict: report.Incomplete}
	suspicious := &report.Report{Verdict: report.Suspicious, Complete: true}
	partlyMalicious := &report.Report{Verdict: report.Malicious}
	for i, c := range []struct {
		failOn  string
		reports []*report.Report
		want    int
	}{
		{"malicious", []*report.Report{suspicious}, 0},
		{"suspicious", []*report.Report{suspicious, unread}, 1},
		{"malicious", []*report.Report{unread, partlyMalicious}, 1},
		{"malicious", []*report.Report{unread, suspicious}, 3},
		{"never", []*report.Report{partlyMalicious}, 3},
	} {
		s := &scanCommand{app: &app{}, failOn: c.failOn}
		for _, r := range c.reports {
			s.noteStatus(r, s.failOn)
		}
		if s.status != c.want {
			t.Errorf("case %d: status %d, want %d", i, s.status, c.want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestWriteErrorIsReported(t *testing.T) {
	var stderr strings.Builder
	got := Run(t.Context(), Env{Args: []string{"version"}, Getenv: func(string) string { return "" }, Stdout: fullDisk{}, Stderr: &stderr})
	if got != statusIncomplete || stderr.String() != "customs: cannot write results to standard output: disk full\n" {
		t.Errorf("status %d, %q", got, stderr.String())
	}
}

var sampleRule = customs.Rule{
	ID: "theft/keys", Severity: report.High, Source: "built-in", Summary: "sends keys", Description: "Keys open\ndoors.\n",
	Advice:  []string{"Rotate them."},
	Matches: []customs.Example{{Files: map[string]string{"a.py": "send(key)\n"}}},
	Spares:  []customs.Example{{Files: map[string]string{"a.py": "sign(key)"}}},
}

func TestExplanation(t *testing.T) {
	const want = `theft/keys (high, built-in)

What it detects
  sends keys

Why it matters
  Keys open doors.

Example
  a.py
    | send(key)

Near miss, which it spares
  a.py
    | sign(key)

What to do
  1. Rotate them.
`
	if got := explanation(sampleRule, render.Style{}); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestCloseRuleIsSuggested(t *testing.T) {
	for _, id := range []string{"theft/kyes", "keys", "theft", "kees"} {
		_, err := findRule([]customs.Rule{{ID: "damage/wiping"}, sampleRule}, id)
		if err == nil || !strings.HasSuffix(err.Error(), "did you mean theft/keys?") {
			t.Errorf("%s: %v", id, err)
		}
	}
}
