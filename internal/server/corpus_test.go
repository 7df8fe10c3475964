//go:build corpus

package server_test

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/customs/customs/report"
)

// CUSTOMS_REPORTS names what customs scan --format jsonl printed in the folder CUSTOMS_CORPUS.
func TestEachStepOfTheCorpusLinksToItsLine(t *testing.T) {
	reports, err := os.ReadFile(os.Getenv("CUSTOMS_REPORTS"))
	if err != nil {
		t.Skip("set CUSTOMS_CORPUS to a folder, and CUSTOMS_REPORTS to the reports on it")
	}
	s, packages, steps, broken := newSite(t, "").start(), 0, 0, 0
	for line := range strings.Lines(string(reports)) {
		var r report.Report
		if must(0, json.Unmarshal([]byte(line), &r)); !r.Verdict.AtLeast(report.Suspicious) {
			continue
		}
		scan := s.upload(url.QueryEscape(filepath.Base(r.Target)), must(os.ReadFile(filepath.Join(os.Getenv("CUSTOMS_CORPUS"), r.Target))))
		count, faults := s.followSteps(scan)
		if packages, steps, broken = packages+1, steps+count, broken+len(faults); faults != nil {
			t.Errorf("%s: %.400q", r.Target, faults[:min(len(faults), 3)])
		}
		if packages%50 == 0 {
			t.Logf("%d packages so far", packages)
		}
	}
	t.Logf("%d packages, %d steps, %d faults", packages, steps, broken)
}
