package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/report"
)

var references = []struct {
	path  string
	phase report.Phase
	url   string
	// trace holds parts of the lines that the trace must show, in order.
	trace []string
}{
	{
		"testdata/python/env-stealer/setup.py", report.Install, "https://example-invalid.ngrok.app/builds",
		[]string{"cmdclass", "register_build()", "os.environ", "urlopen"},
	},
	{
		"testdata/python/trojaned-framework/app.py", report.Import, "https://files.example.invalid/helper.exe",
		[]string{"b64decode", "urlretrieve", "Popen"},
	},
}

func TestReferenceCasesAreProved(t *testing.T) {
	scanner := newScanner(t)
	for _, reference := range references {
		t.Run(reference.path, func(t *testing.T) {
			r := scanner.Scan(t.Context(), reference.path)
			if r.Verdict != report.Malicious || !r.Complete || r.Findings[0].Phase != reference.phase {
				t.Fatalf("want malicious at %s, got %s", reference.phase, describe(r))
			}
			if s := r.Scores; s.Malware < 0.9 || s.SecurityRisk < 0.9 || s.Obfuscated > 0.1 {
				t.Errorf("scores are %+v", s)
			}
			if !slices.Contains(r.Indicators, report.Indicator{Kind: "url", Value: reference.url}) {
				t.Errorf("%s is not among %v", reference.url, r.Indicators)
			}
			unseen := reference.trace
			for _, step := range r.Findings[0].Trace {
				if len(unseen) > 0 && strings.Contains(step.Code, unseen[0]) {
					unseen = unseen[1:]
				}
			}
			if len(unseen) > 0 {
				t.Errorf("the trace lacks %q: %+v", unseen, r.Findings[0].Trace)
			}
		})
	}
}

func TestReferenceCasesAreCleanWithoutTheirPayloads(t *testing.T) {
	payload := regexp.MustCompile(`(?s)# begin payload.*# end payload`)
	scanner := newScanner(t)
	for _, reference := range references {
		twin := payload.ReplaceAllString(string(must(os.ReadFile(reference.path))), "")
		packageCase{reference.path, "clean", map[string]string{filepath.Base(reference.path): twin}}.check(t, scanner)
	}
}

func TestReportsDoNotDependOnJobs(t *testing.T) {
	targets := []string{references[0].path, "missing.whl", references[1].path}
	for _, archive := range must(filepath.Glob("testdata/python/*.txtar")) {
		for _, c := range loadCases(t, archive) {
			targets = append(targets, writeFolder(t, c.files))
		}
	}
	reports := func(jobs int) (lines []string) {
		for r := range must(customs.New(customs.Options{Jobs: jobs})).ScanAll(t.Context(), targets) {
			lines = append(lines, string(must(json.Marshal(r))))
		}
		return lines
	}
	alone, together := reports(1), reports(8)
	for i := range targets {
		if alone[i] != together[i] {
			t.Errorf("with one job:\n%s\nwith eight:\n%s", alone[i], together[i])
		}
	}
}

func writeFolder(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}
