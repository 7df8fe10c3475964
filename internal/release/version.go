package release

import (
	"slices"
	"strconv"
	"strings"

	"deps.dev/util/semver"

	"github.com/customs/customs/report"
)

func parse(ecosystem report.Ecosystem, version string) (*semver.Version, bool) {
	system := semver.NPM
	if ecosystem == report.PyPI {
		system, version = semver.PyPI, strings.ToLower(version)
	}
	parsed, err := system.Parse(strings.TrimPrefix(version, "v"))
	return parsed, err == nil && !parsed.IsWildcard()
}

// IsExact reports whether version names one release, and no range or tag.
func IsExact(ecosystem report.Ecosystem, version string) bool {
	_, ok := parse(ecosystem, version)
	return ok && (ecosystem != report.NPM || len(numbers(version)) == 3)
}

// Compare orders versions. One that cannot be parsed comes before all that can.
func Compare(ecosystem report.Ecosystem, a, b string) int {
	x, xValid := parse(ecosystem, a)
	y, yValid := parse(ecosystem, b)
	switch {
	case xValid && yValid:
		return x.Compare(y)
	case xValid:
		return 1
	case yValid:
		return -1
	}
	return strings.Compare(a, b)
}

// IsPrerelease reports whether installers pass a version over unless asked for it.
func IsPrerelease(ecosystem report.Ecosystem, version string) bool {
	public, _, _ := strings.Cut(strings.ToLower(version), "+")
	if ecosystem == report.NPM {
		return strings.Contains(public, "-")
	}
	return strings.ContainsAny(public, "abcd") || strings.Contains(public, "pre")
}

// Satisfies reports whether a version is within an npm range or a list of PEP
// 440 specifiers. On PyPI, whether to take a prerelease is left to the caller.
func Satisfies(ecosystem report.Ecosystem, version, wanted string) bool {
	if ecosystem == report.NPM {
		constraint, err := semver.NPM.ParseConstraint(wanted)
		return err == nil && constraint.Match(version)
	}
	// The library's own PyPI ranges mishandle epochs.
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
	order, prefix := Compare(report.PyPI, version, bound), numbers(bound)
	equal := order == 0 || wildcard && epoch(version) == epoch(bound) && startsWith(version, prefix)
	sameRelease := epoch(version) == epoch(bound) && startsWith(version, prefix) && startsWith(bound, numbers(version))
	switch operator {
	case "", "==":
		return equal
	case "===":
		return strings.EqualFold(version, bound)
	case "!=":
		return !equal
	}
	if !IsExact(report.PyPI, bound) {
		return false
	}
	switch operator {
	case "~=":
		return order >= 0 && len(prefix) > 1 && epoch(version) == epoch(bound) && startsWith(version, prefix[:len(prefix)-1])
	case ">=":
		return order >= 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0 && (!sameRelease || !strings.Contains(version, "post") || strings.Contains(bound, "post"))
	case "<":
		return order < 0 && (!sameRelease || !IsPrerelease(report.PyPI, version) || IsPrerelease(report.PyPI, bound))
	}
	return false
}

func epoch(version string) string {
	if before, _, found := strings.Cut(version, "!"); found {
		return strings.TrimLeft(before, "0")
	}
	return ""
}

// numbers returns the dotted numbers that a version starts with, after any epoch.
func numbers(version string) []int {
	var found []int
	version = strings.TrimPrefix(version[strings.IndexByte(version, '!')+1:], "v")
	for part := range strings.SplitSeq(version, ".") {
		rest := strings.TrimLeft(part, "0123456789")
		n, err := strconv.Atoi(strings.TrimSuffix(part, rest))
		if err == nil {
			found = append(found, n)
		}
		if err != nil || rest != "" {
			break
		}
	}
	return found
}

func startsWith(version string, prefix []int) bool {
	padded := append(numbers(version), make([]int, len(prefix))...)
	return slices.Equal(padded[:len(prefix)], prefix)
}

// Bump says how far apart two versions are.
func Bump(from, to string) report.Bump {
	old := append(numbers(from), 0, 0)
	switch {
	case len(numbers(from)) == 0 || len(numbers(to)) == 0:
		return report.UnknownBump
	case epoch(from) != epoch(to) || !startsWith(to, old[:1]):
		return report.Major
	case !startsWith(to, old[:2]):
		return report.Minor
	}
	return report.Patch
}
