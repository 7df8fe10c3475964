package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/customs/customs"
	"github.com/customs/customs/report"
)

// A packageCase is a small package, and what a scan must say of it.
type packageCase struct {
	name string
	// want is a verdict, "flagged" for suspicious or worse, or "not-malicious". After
	// an @ it may name the phase of the worst finding.
	want  string
	files map[string]string
}

// runCases checks the cases of every archive that matches a pattern.
func runCases(t *testing.T, pattern string) {
	archives, err := filepath.Glob(pattern)
	if err != nil || len(archives) == 0 {
		t.Fatalf("no archive matches %s: %v", pattern, err)
	}
	scanner := newScanner(t)
	for _, archive := range archives {
		for _, c := range loadCases(t, archive) {
			t.Run(strings.TrimSuffix(filepath.Base(archive), ".txtar")+"/"+c.name, func(t *testing.T) { c.check(t, scanner) })
		}
	}
}

// loadCases reads a txtar archive whose sections are named case/want/path.
func loadCases(t *testing.T, path string) (cases []packageCase) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, section := range archive.Files {
		parts := strings.SplitN(section.Name, "/", 3)
		if len(parts) < 3 {
			t.Fatalf("%s: section %q is not named case/want/path", path, section.Name)
		}
		name, want, file := parts[0], parts[1], parts[2]
		i := slices.IndexFunc(cases, func(c packageCase) bool { return c.name == name })
		if i < 0 {
			i, cases = len(cases), append(cases, packageCase{name, want, map[string]string{}})
		}
		if _, repeated := cases[i].files[file]; repeated || cases[i].want != want {
			t.Fatalf("%s: section %q clashes with an earlier one of its case", path, section.Name)
		}
		cases[i].files[file] = string(section.Data)
	}
	return cases
}

func (c packageCase) check(t *testing.T, scanner *customs.Scanner) {
	t.Helper()
	r := scanner.ScanFiles(t.Context(), c.name, c.files)
	verdict, phase, _ := strings.Cut(c.want, "@")
	rightVerdict := string(r.Verdict) == verdict || verdict == "flagged" && r.Verdict.AtLeast(report.Suspicious) ||
		verdict == "not-malicious" && r.Complete && r.Verdict != report.Malicious
	rightPhase := phase == "" || len(r.Findings) > 0 && string(r.Findings[0].Phase) == phase
	if !rightVerdict || !rightPhase {
		t.Errorf("want %s, got %s", c.want, describe(r))
	}
}
