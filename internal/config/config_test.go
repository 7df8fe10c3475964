package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

func TestMistakesNameTheirLine(t *testing.T) {
	const start = "[[exception]]\npackage = 'npm:a@1.0.0'\n"
	for text, want := range map[string]string{
		"\nfail_on = 'never'":                          `c.toml:2: unknown key "fail_on": the keys here are exception, exclude, fail-on`,
		"\n\n[[exceptions]]":                           `c.toml:3: unknown key "exceptions"`,
		start + "reson = 'x'":                          `c.toml:3: unknown key "reson"`,
		start + "reason = 'x'\nexpires = '31/01/2030'": `c.toml:4: expires "31/01/2030" is not a date`,
		start + "reason = ''":                          "c.toml:3: the reason is empty",
		start + "reason = 'x'\nreason = 'y'":           `c.toml:4: this is not valid TOML: the key "reason" is given twice`,
		start + "sha256 = 'abc'":                       "c.toml:3: sha256 takes",
		start + "reason = x\n\n":                       "c.toml:3: this is not valid TOML",
		start:                                          "c.toml:1: the exception gives no reason",
		"[[exception]]\nreason = 'x'":                  "c.toml:1: the exception does not say what it is for",
		"[[exception]]\npackage = 'npm:a@^1'":          `c.toml:2: package "npm:a@^1" names no single version`,
		"[exception]":                                  "c.toml:1: start each exception with [[exception]]",
		"npm-registry = 'http://x.invalid'":            "c.toml:1: a project may not set npm-registry",
		"exclude = [\n'a',\n'[']":                      "c.toml:3: exclude takes",
	} {
		if _, err := Parse("c.toml", text, Project); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestTheDocumentedFileIsValid(t *testing.T) {
	page, err := os.ReadFile("../../docs/audit.md")
	_, text, _ := strings.Cut(string(page), "```toml")
	text, _, _ = strings.Cut(text, "```")
	if c, parseErr := Parse(FileName, text, Project); err != nil || parseErr != nil || len(c.Exceptions) != 1 {
		t.Errorf("%v, %v", err, parseErr)
	}
}

func TestLoadPutsTheProjectOverTheUser(t *testing.T) {
	top := t.TempDir()
	for name, text := range map[string]string{
		"home/customs/customs.toml":        "jobs = 1\nnpm-registry = 'http://registry.invalid'",
		"customs.toml":                     "jobs = 9",
		"repo/.git":                        "",
		"repo/customs.toml":                "\ufeffjobs = 2\r\nexclude = ['**/fixtures']\r\n",
		"repo/node_modules/a/customs.toml": "jobs = 9",
		"other/.git":                       "",
	} {
		name = filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	getenv := func(name string) string { return map[string]string{"XDG_CONFIG_HOME": top + "/home"}[name] }
	for folder, jobs := range map[string]string{"repo": "12", "repo/node_modules/a": "12", "other": "1"} {
		c, err := Load(project.Disk, filepath.Join(top, folder), getenv)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, setting := range c.Settings {
			if setting.Name == "jobs" {
				got += setting.Value
			}
		}
		if got != jobs || c.Excludes(top+"/repo/test/fixtures") != (folder != "other") || c.Excludes(top+"/repo/test") {
			t.Errorf("%s: jobs %s, want %s; exclusions %v", folder, got, jobs, c.Exclusions)
		}
	}
}

var (
	sumA, sumB = strings.Repeat("a", 64), strings.Repeat("b", 64)
	demo       = Subject{Package: report.Package{Ecosystem: report.PyPI, Name: "demo-pkg", Version: "1.0.0"}}
	today      = time.Date(2030, 1, 31, 23, 0, 0, 0, time.UTC)
)

func flagged(gaps ...report.Cause) *report.Report {
	r := &report.Report{
		Verdict:   report.Malicious,
		Artifacts: []report.Artifact{{Name: "a.whl", SHA256: sumA}, {Name: "b.whl", SHA256: sumB}},
		Findings: []report.Finding{
			{Rule: "bad/one", Scores: report.Scores{Malware: 0.9}, Location: report.Location{Artifact: "a.whl"}},
			{Rule: "odd/two", Scores: report.Scores{Malware: 0.6}, Location: report.Location{Artifact: "a.whl"}},
		},
	}
	for _, cause := range gaps {
		r.Gaps = append(r.Gaps, report.Gap{Cause: cause, Blocking: true})
	}
	return r
}

func TestDecide(t *testing.T) {
	const named = "package = 'pypi:Demo_Pkg@1.0'\n"
	fromAddress := Subject{Package: demo.Package, Source: "https://x.invalid/demo.whl"}
	for _, c := range []struct {
		exception           string
		report              *report.Report
		subject             Subject
		failOn              report.Verdict
		flagged, incomplete bool
	}{
		{named, flagged(report.Limit), demo, report.Malicious, false, false},
		{"package = 'pkg:pypi/demo-pkg@1.0.1'", flagged(), demo, report.Malicious, true, false},
		{"package = 'npm:demo-pkg@1.0.0'", flagged(), demo, report.Malicious, true, false},
		{named + "rule = 'bad/one'", flagged(report.Limit), demo, report.Malicious, false, true},
		{named + "rule = 'bad/one'", flagged(), demo, report.Suspicious, true, false},
		{named + "gap = 'limit'", flagged(report.Limit), demo, report.Malicious, true, false},
		{named + "gap = 'hash-mismatch'", flagged(report.HashMismatch), demo, Never, false, true},
		{named + "expires = 2030-01-31", flagged(), demo, report.Malicious, false, false},
		{named + "expires = 2030-01-30", flagged(), demo, report.Malicious, true, false},
		{named, flagged(), Subject{Package: demo.Package, Replaced: true}, report.Malicious, true, false},
		{named + "sha256 = '" + sumB + "'", flagged(), Subject{Package: demo.Package, Installed: true}, report.Malicious, false, false},
		{named, flagged(), fromAddress, report.Malicious, true, false},
		{"source = '" + fromAddress.Source + "'", flagged(), fromAddress, report.Malicious, false, false},
		{"sha256 = '" + sumA + "'", flagged(), fromAddress, report.Malicious, false, false},
		{"sha256 = '" + sumB + "'", flagged(), demo, report.Malicious, true, false},
	} {
		config, err := Parse("c.toml", "[[exception]]\nreason = 'read it'\n"+c.exception, Project)
		if err != nil {
			t.Fatal(err)
		}
		if d := config.Decide(c.report, c.subject, c.failOn, today); d.Flagged != c.flagged || d.Incomplete != c.incomplete {
			t.Errorf("%s at %s: %+v", c.exception, c.failOn, d)
		}
	}
}

func TestLiftLiftsOnceGivenAReason(t *testing.T) {
	raised := flagged(report.Limit)
	raised.Findings = nil
	subjects := []Subject{demo, {Source: "git+https://x.invalid/\"\n\x1b"}, {Path: "sub/deno.lock"}}
	for _, r := range []*report.Report{flagged(), flagged(report.Limit, report.Budget, report.Corrupt), raised} {
		for _, subject := range subjects {
			lift := (&Config{Path: FileName}).Decide(r, subject, report.Suspicious, today).Lift
			if _, err := Parse(FileName, lift, Project); err == nil {
				t.Errorf("accepted without a reason:\n%s", lift)
			}
			c, err := Parse(FileName, strings.ReplaceAll(lift, `reason = ""`, `reason = "read it"`), Project)
			if err != nil {
				t.Fatalf("%v in\n%s", err, lift)
			}
			if d := c.Decide(r, subject, report.Suspicious, today); !d.Excused || d.Lift != "" || len(d.Used) == 0 {
				t.Errorf("%+v after\n%s", d, lift)
			}
		}
	}
}
