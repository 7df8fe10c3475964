package naming

import (
	"strings"

	"deps.dev/util/semver"

	"github.com/customs/customs/internal/release"
)

func parse(version string) (*semver.Version, bool) {
	parsed, err := semver.PyPI.Parse(strings.TrimPrefix(strings.ToLower(version), "v"))
	return parsed, err == nil && !parsed.IsWildcard()
}

// IsExact reports whether version names one release, and no range.
func IsExact(version string) bool {
	_, ok := parse(version)
	return ok
}

// Compare orders versions.
func Compare(a, b string) int { return release.Parser(parse).Compare(a, b) }

// IsPrerelease reports whether installers pass a version over unless asked for it.
func IsPrerelease(version string) bool {
	public, _, _ := strings.Cut(strings.ToLower(version), "+")
	return strings.ContainsAny(public, "abcd") || strings.Contains(public, "pre")
}

// Satisfies reports whether a version meets a list of specifiers. Whether to take a prerelease is left to the caller.
func Satisfies(version, wanted string) bool {
	// The library's own ranges mishandle epochs.
	for clause := range strings.SplitSeq(strings.ReplaceAll(wanted, " ", ""), ",") {
		if clause != "" && clause != "*" && !meets(version, clause) {
			return false
		}
	}
	return true
}

func meets(version, clause string) bool {
	bound := strings.TrimLeft(clause, "=<>!~")
	operator := strings.TrimSuffix(clause, bound)
	if !strings.Contains(bound, "+") && operator != "===" {
		version, _, _ = strings.Cut(version, "+")
	}
	bound, wildcard := strings.CutSuffix(bound, ".*")
	order, prefix := Compare(version, bound), release.Numbers(bound)
	equal := order == 0 || wildcard && release.Epoch(version) == release.Epoch(bound) && release.StartsWith(version, prefix)
	sameRelease := release.Epoch(version) == release.Epoch(bound) && release.StartsWith(version, prefix) && release.StartsWith(bound, release.Numbers(version))
	switch operator {
	case "", "==":
		return equal
	case "===":
		return strings.EqualFold(version, bound)
	case "!=":
		return !equal
	}
	if !IsExact(bound) {
		return false
	}
	switch operator {
	case "~=":
		return order >= 0 && len(prefix) > 1 && release.Epoch(version) == release.Epoch(bound) && release.StartsWith(version, prefix[:len(prefix)-1])
	case ">=":
		return order >= 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0 && (!sameRelease || !strings.Contains(version, "post") || strings.Contains(bound, "post"))
	case "<":
		return order < 0 && (!sameRelease || !IsPrerelease(version) || IsPrerelease(bound))
	}
	return false
}
