package ecosystem

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"deps.dev/util/semver"

	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// A Listed describes an ecosystem whose packages are listed and looked up by name, and whose code is not read.
type Listed struct {
	// Name is the type of its purls, and Title what sentences call it.
	Name           report.Ecosystem
	Title, OSVName string
	// NamePattern matches a whole name, and Separator ends the namespace in one, if not a slash.
	NamePattern, Separator string
	// Normalise defaults to lower case.
	Normalise func(string) string
	Versions  semver.System
	// Formats is called once, on first use.
	Formats     func() []*project.Format
	NameEndings []string
	IsRedundant func(name string, beside func(name string) bool) bool
	// Cache, if set, is where its manager keeps what it has fetched.
	Cache *ondisk.Cache
}

// Ecosystem returns it with no Layouts.
func (l Listed) Ecosystem() *Ecosystem {
	pattern := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(` + l.NamePattern + `)$`) })
	naming := &release.Naming{
		Ecosystem: l.Name, Title: l.Title, Separator: l.Separator, NameEnds: "@", Normalise: l.Normalise,
		ValidName: func(name string) bool { return pattern().MatchString(name) },
		IsExact:   isPlainVersion, Compare: l.compare, Satisfies: l.satisfies,
	}
	if l.Normalise == nil {
		naming.Normalise = strings.ToLower
	}
	e := &Ecosystem{Naming: naming, OSVName: l.OSVName, Projects: &project.Conventions{
		Naming: naming, ListedOnly: true, Formats: sync.OnceValue(l.Formats), NameEndings: l.NameEndings, IsRedundant: l.IsRedundant,
	}}
	if l.Cache != nil {
		e.OnDisk = l.Cache.Of(l.Name)
	}
	return e
}

func isPlainVersion(version string) bool {
	const allowed = "0123456789abcdefghijklmnopqrstuvwxyz.+-_"
	version = strings.TrimPrefix(strings.ToLower(version), "v")
	return strings.IndexAny(version, "0123456789") == 0 && strings.Trim(version, allowed) == "" && !strings.HasSuffix(version, ".x") && !strings.HasSuffix(version, ".+")
}

// spelled evens out the v, which lockfiles, OSV and write-ups each keep or drop.
func (l Listed) spelled(version string) string {
	if version = strings.TrimPrefix(strings.ToLower(version), "v"); l.Versions == semver.Go {
		return "v" + version
	}
	return version
}

func (l Listed) compare(a, b string) int {
	return release.Parser(func(version string) (*semver.Version, bool) {
		parsed, err := l.Versions.Parse(version)
		return parsed, err == nil
	}).Compare(l.spelled(a), l.spelled(b))
}

// orders holds the results of a comparison that each operator allows.
var orders = map[string][]int{"": {0}, "=": {0}, "==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

// satisfies takes comparisons, which write-ups use for every ecosystem, as well as the ecosystem's own ranges.
func (l Listed) satisfies(version, wanted string) bool {
	bound := strings.TrimLeft(wanted, "=!<>")
	if isPlainVersion(bound) {
		return slices.Contains(orders[strings.TrimSuffix(wanted, bound)], max(-1, min(1, l.compare(version, bound))))
	}
	constraint, err := l.Versions.ParseConstraint(wanted)
	return err == nil && constraint.Match(l.spelled(version))
}
