package ecosystems

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/report"
)

func TestParseSpec(t *testing.T) {
	for text, want := range map[string]string{
		"npm:left-pad":                  "npm left-pad ",
		"NPM:JSONStream@1.3.5":          "npm JSONStream 1.3.5",
		"npm:@a/b@^1.2":                 "npm @a/b ^1.2",
		"npm:@a/b@next":                 "npm @a/b next",
		"pkg:npm/%40a/b@1.0.0%2Bbuild":  "npm @a/b 1.0.0+build",
		"pkg:npm/@a/b":                  "npm @a/b ",
		"pkg:npm/JSONStream@1.3.5":      "npm JSONStream 1.3.5",
		"pypi:Demo_Kit==1.0":            "pypi Demo_Kit 1.0",
		"pypi:demo[socks] >= 1, <2":     "pypi demo >= 1, <2",
		"pypi:demo==1.*":                "pypi demo ==1.*",
		"pkg:pypi/demo@1!2.0.post1":     "pypi demo 1!2.0.post1",
		"npm:":                          "error",
		"npm:a/b":                       "error",
		"npm:@a/..":                     "error",
		"npm:a?b":                       "error",
		"pypi:../x":                     "error",
		"pkg:golang/example.com/m@v1.0": "error",
	} {
		spec, err := ParseSpec(text)
		got := fmt.Sprint(spec.Ecosystem, " ", spec.Name, " ", spec.Version)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: got %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestVersionsAreOrdered(t *testing.T) {
	for ecosystem, ascending := range map[report.Ecosystem]string{
		report.NPM:  "junk 0.0.0-a 0.9.0 1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0 1.2.0 1.10.0",
		report.PyPI: "junk 0.9 1.0.dev1 1.0a1.dev1 1.0a1 1.0b2 1.0rc1 1.0 1.0+cpu 1.0.post1.dev1 1.0.post1 1.0.1 1.2.3.4 1.10 2024.1 1!0.1",
	} {
		versions := strings.Fields(ascending)
		for i, a := range versions {
			for _, b := range versions[i+1:] {
				if Naming(ecosystem).Compare(a, b) >= 0 || Naming(ecosystem).Compare(b, a) <= 0 {
					t.Errorf("%s: %s does not come before %s", ecosystem, a, b)
				}
			}
		}
	}
}

func TestSatisfies(t *testing.T) {
	for _, c := range []struct {
		ecosystem       report.Ecosystem
		wanted, yes, no string
	}{
		{report.NPM, "^1.2.0", "1.2.0 1.9.9", "1.1.0 2.0.0 1.3.0-beta"},
		{report.NPM, "1.x || >=3", "1.5.0 3.0.0", "2.0.0"},
		{report.NPM, "1.2", "1.2.9", "1.3.0"},
		{report.NPM, "nightly", "", "1.0.0"},
		{report.PyPI, "1.0", "1.0 1.0.0 1.0+cpu", "1.0.1 1.0.post1 1!1.0"},
		{report.PyPI, "==1.0+cpu", "1.0+cpu", "1.0 1.0+gpu"},
		{report.PyPI, ">=1, <2, !=1.5.*", "1.0 1.6", "0.9 1.5.2 2.0 2.0rc1 1!1.2"},
		{report.PyPI, "~=1.4.2", "1.4.2 1.4.9", "1.4.1 1.5"},
		{report.PyPI, ">2024", "2024.1 1!0.1", "2024 2024.post1"},
		{report.PyPI, ">=junk", "", "1.0"},
	} {
		for _, version := range strings.Fields(c.yes + " " + c.no) {
			if want := slices.Contains(strings.Fields(c.yes), version); Naming(c.ecosystem).Satisfies(version, c.wanted) != want {
				t.Errorf("%s %s within %s: want %v", c.ecosystem, version, c.wanted, want)
			}
		}
	}
}
