package config

import (
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/report"
)

func TestAFingerprintCoversOneFindingInAnyVersion(t *testing.T) {
	c, err := Parse(FileName, "[[exception]]\npackage = 'npm:demo'\nfingerprint = 'ab12'\nreason = 'ours'\n", Project)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name, fingerprints string
		excused            bool
	}{{"demo", "ab12", true}, {"demo", "ab12 cd34", false}, {"other", "ab12", false}} {
		r := &report.Report{Package: report.Package{Ecosystem: report.NPM, Name: test.name, Version: "7.0.0"}, Verdict: report.Malicious}
		for _, fingerprint := range strings.Fields(test.fingerprints) {
			r.Findings = append(r.Findings, report.Finding{Rule: "beacon/host", Fingerprint: fingerprint, Scores: report.Scores{Malware: 1}})
		}
		if d := c.Decide(r, Subject{Package: r.Package}, report.Malicious, time.Now()); d.Excused != test.excused || d.Flagged == test.excused {
			t.Errorf("%+v: got %+v", test, d)
		}
	}
}

func TestDenials(t *testing.T) {
	c, err := Parse(FileName, `deny = ["npm:@old/*", "pypi:Some_Lib<2", "npm:ranged@>=1.2 <2", "both@1.0.0", "pkg:npm/purl", "npm:every@*"]`, Project)
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"npm:@old/a@1.0.0": true, "npm:@older/a@1.0.0": false, "pypi:some.lib@1.9": true, "pypi:some-lib@2.0": false, "pypi:some-lib": true,
		"npm:ranged@1.5.0": true, "npm:ranged@1.5.0-beta.1": true, "npm:ranged@2.0.0": false, "npm:both@1.0.0": true, "pypi:both@1.0": true, "npm:both@1.0.1": false,
		"npm:purl@3.0.0": true, "pypi:purl@3.0.0": false, "npm:every@1.0.0-rc.1": true,
	} {
		spec, _ := ecosystems.ParseSpec(text)
		if got := c.DenialOf(spec.Package); (got != "") != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestWhatAPolicyLetsAProjectExcuse(t *testing.T) {
	p := report.Package{Ecosystem: report.NPM, Name: "demo", Version: "1.0.0"}
	reports := []*report.Report{
		{Package: p, Verdict: report.Malicious}, {Package: p, Verdict: report.Suspicious},
		{Package: p, Verdict: report.Incomplete, Gaps: []report.Gap{{Cause: report.Limit, Blocking: true}}},
	}
	for text, want := range map[string]string{
		"": "suspicious", "allow-incomplete = true": "suspicious incomplete", "allow-incomplete = true\nproject-exceptions = false": "",
		"[[exception]]\npackage = 'npm:demo@1.0.0'\nreason = 'ours'": "malicious suspicious incomplete",
	} {
		policy, err := ParsePolicy("policy.toml", "fail-on = 'suspicious'\n"+text)
		if err != nil {
			t.Fatal(err)
		}
		c := &Config{Exceptions: []Exception{{Package: p}}}
		c.Obey(policy)
		var excused []string
		for _, r := range reports {
			if d := c.Decide(r, Subject{Package: p}, Never, time.Now()); !d.Flagged && !d.Incomplete {
				excused = append(excused, string(r.Verdict))
			}
		}
		if got := strings.Join(excused, " "); got != want {
			t.Errorf("under %q, got %q", text, got)
		}
	}
}

func TestAWrongPolicyNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"min-age = 14": "with its unit", "deny = ['left pad!']": "names no package", "jobs = 2": "unknown key", "server = 'nowhere'": "not an address",
		"project-exceptions = 'no'": "true or false", "deny = [{name = 'a'}]": "unknown key", "fail-on-change = 'any'": "low, medium",
	} {
		if _, err := ParsePolicy("policy.toml", "\n"+text); err == nil || !strings.HasPrefix(err.Error(), "policy.toml:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestNoVariableMovesTheAccountsHome(t *testing.T) {
	before, moved := AccountHome(), t.TempDir()
	t.Setenv("HOME", moved)
	if got := AccountHome(); got != before || got == moved {
		t.Errorf("it was %q, and is %q", before, got)
	}
}
