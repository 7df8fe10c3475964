package advisory

import (
	"strings"
	"testing"

	"github.com/customs/customs/report"
)

func TestListsNamePackagesWhoseCodeIsNotRead(t *testing.T) {
	for _, c := range []struct{ text, matches, spares string }{
		{"a.example/Big/kit v1.3.1", "golang a.example/Big/kit v1.3.1", "golang a.example/Big/kit v1.3.0"},
		{"go:a.example/kit@v0.0.0-20240102030405-0123456789ab", "golang a.example/kit v0.0.0-20240102030405-0123456789ab", "golang a.example/kit v0.0.0-20240102030406-0123456789ab"},
		{"pkg:golang/a.example/Big/kit", "golang a.example/Big/kit v9.0.0+incompatible", "golang a.example/kit v9.0.0"},
		{"cargo:fast_log@1.7.8", "cargo fast-log 1.7.8", "npm fast_log 1.7.8"},
		{"fast_log 1.7.8", "cargo fast_log 1.7.8", "cargo fast_log 1.7.9"},
		{"Ecosystem,Package,Version\ncrates.io,kit,1.0.0", "cargo kit 1.0.0", "npm kit 1.0.0"},
		{"RubyGems kit 1.6.10 - 1.6.13", "gem kit 1.6.12", "gem kit 1.6.14"},
		{"example.acme:kit:2.0.Final", "maven example.acme:kit 2.0.Final", "maven example.other:kit 2.0.Final"},
		{"example.acme:kit:jar:2.0:compile", "maven example.acme:kit 2.0", "maven example.acme:kit 2.1"},
		{"- example.acme:kit >=2.0 <2.3", "maven example.acme:kit 2.2.RELEASE", "maven example.acme:kit 2.10"},
		{"pkg:maven/tester/tester@4.13", "maven tester:tester 4.13", "maven tester:tester 4.12"},
		{"nuget:acme.kit@1.0", "nuget Acme.Kit 1.0.0", "nuget Acme.Kit 1.0.0.1"},
		{"acme/kit 2.1.0", "composer acme/kit v2.1.0", "composer acme/kit v2.1.1"},
		// None of these may narrow a record to such an ecosystem.
		{"acme/kit 2.1.0", "npm @acme/kit 2.1.0", "npm kit 2.1.0"},
		{"composer 1.0.0 1.0.1", "npm composer 1.0.1", "npm composer 1.0.2"},
		{"gem v1.0.0 v1.0.1", "npm gem 1.0.1", "npm gem 1.0.2"},
		{"gem:1.0.0", "npm gem 1.0.0", "npm gem 1.0.2"},
		{"Go remove kit@1.0.0", "npm kit 1.0.0", "npm kit 1.0.2"},
	} {
		list := ParseList("list", c.text)
		for subject, want := range map[string]bool{c.matches: true, c.spares: false} {
			words := strings.Fields(subject)
			got := list.Match(Subject{Package: report.Package{Ecosystem: report.Ecosystem(words[0]), Name: words[1], Version: words[2]}})
			if (got != nil) != want || list.Skipped != nil {
				t.Errorf("%q and %s: got %v of %+v, and skipped %v", c.text, subject, got, list.Records, list.Skipped)
			}
		}
	}
}
