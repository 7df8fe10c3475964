// Package naming knows how npm spells names and versions.
package naming

import (
	"regexp"
	"strings"
	"sync"

	"deps.dev/util/semver"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Rules are npm's. It tells letter case apart.
var Rules = &release.Naming{
	Ecosystem: report.NPM, Title: "npm",
	ValidName: ValidName, Normalise: func(name string) string { return name },
	IsExact: IsExact, Compare: Compare, Satisfies: Satisfies,
	NameEnds: "@", AliasPrefix: "npm:", CaseSensitiveVersions: true,
}

var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(@[\w~!*'()-][\w.~!*'()-]*/\.?)?[\w~!*'()-][\w.~!*'()-]*$`)
})

// ValidName reports whether a registry could hold the name.
func ValidName(name string) bool { return namePattern().MatchString(name) }

func parse(version string) (*semver.Version, bool) {
	parsed, err := semver.NPM.Parse(strings.TrimPrefix(version, "v"))
	return parsed, err == nil && !parsed.IsWildcard()
}

// IsExact reports whether version names one release, and no range or tag.
func IsExact(version string) bool {
	_, ok := parse(version)
	return ok && len(release.Numbers(version)) == 3
}

// Compare orders versions.
func Compare(a, b string) int { return release.Parser(parse).Compare(a, b) }

// IsPrerelease reports whether installers pass a version over unless asked for it.
func IsPrerelease(version string) bool {
	public, _, _ := strings.Cut(version, "+")
	return strings.Contains(public, "-")
}

// Satisfies reports whether a version is within a range.
func Satisfies(version, wanted string) bool {
	constraint, err := semver.NPM.ParseConstraint(wanted)
	return err == nil && constraint.Match(version)
}
