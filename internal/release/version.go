package release

import (
	"slices"
	"strconv"
	"strings"

	"deps.dev/util/semver"

	"github.com/customs/customs/report"
)

// A Parser reads a version, and returns false for a range or anything else.
type Parser func(version string) (*semver.Version, bool)

// Compare orders versions. One that cannot be parsed comes before all that can.
func (parse Parser) Compare(a, b string) int {
	x, xValid := parse(a)
	y, yValid := parse(b)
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

// Epoch returns the 2 of 2!1.0, or "" for a version without one.
func Epoch(version string) string {
	if before, _, found := strings.Cut(version, "!"); found {
		return strings.TrimLeft(before, "0")
	}
	return ""
}

// Numbers returns the dotted numbers that a version starts with, after any epoch.
func Numbers(version string) []int {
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

// StartsWith reports whether a version's numbers, padded with zeros, start with prefix.
func StartsWith(version string, prefix []int) bool {
	padded := append(Numbers(version), make([]int, len(prefix))...)
	return slices.Equal(padded[:len(prefix)], prefix)
}

// Bump says how far apart two versions are.
func Bump(from, to string) report.Bump {
	old := append(Numbers(from), 0, 0)
	switch {
	case len(Numbers(from)) == 0 || len(Numbers(to)) == 0:
		return report.UnknownBump
	case Epoch(from) != Epoch(to) || !StartsWith(to, old[:1]):
		return report.Major
	case !StartsWith(to, old[:2]):
		return report.Minor
	}
	return report.Patch
}
