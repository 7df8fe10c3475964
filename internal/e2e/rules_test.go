package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/report"
)

func newScanner(t testing.TB) *customs.Scanner {
	t.Helper()
	scanner, err := customs.New(customs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return scanner
}

func describe(r *report.Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s %+v", r.Verdict, r.Scores)
	for _, f := range r.Findings {
		fmt.Fprintf(&out, "\n\t%s %.2f: %s", f.Rule, f.Scores.Malware, f.Message)
	}
	for _, c := range r.Capabilities {
		fmt.Fprintf(&out, "\n\tcan %s at %s", c.Name, c.Phase)
	}
	for _, g := range r.Gaps {
		fmt.Fprintf(&out, "\n\tgap %s: %s", g.Cause, g.Detail)
	}
	return out.String()
}

func hasFinding(r *report.Report, rule string) bool {
	return slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Rule == rule })
}

func TestEachRuleProvesItself(t *testing.T) {
	scanner := newScanner(t)
	for _, rule := range scanner.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			if len(rule.Matches) == 0 || len(rule.Spares) == 0 || rule.Description == "" {
				t.Error("a rule needs a description, a match and a near miss")
			}
			isFlaw := strings.HasPrefix(rule.ID, "flaw/")
			for i, example := range rule.Matches {
				if r := scanner.ScanFiles(t.Context(), "example", example.Files); !hasFinding(r, rule.ID) {
					t.Errorf("match %d was missed: %s", i+1, describe(r))
				} else if isFlaw && (r.Scores.Malware != 0 || r.Scores.SecurityRisk < report.SuspiciousFrom || len(r.Findings) != 1) {
					t.Errorf("match %d must be one finding that raises only the risk: %s", i+1, describe(r))
				}
			}
			for i, example := range rule.Spares {
				r := scanner.ScanFiles(t.Context(), "example", example.Files)
				if r.Verdict != report.Clean || hasFinding(r, rule.ID) && (rule.Severity == report.Low || isFlaw) {
					t.Errorf("near miss %d was flagged: %s", i+1, describe(r))
				}
			}
		})
	}
}
