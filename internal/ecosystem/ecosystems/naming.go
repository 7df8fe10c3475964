package ecosystems

import (
	"cmp"
	"strings"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Naming returns how an ecosystem spells names and versions. A scanned file may
// belong to none, and then no name is valid and no version exact.
func Naming(name report.Ecosystem) *release.Naming {
	if e, err := Named(name); err == nil {
		return e.Naming
	}
	return cmp.Or(ListedAs(string(name)), noNaming)
}

var noNaming = &release.Naming{
	ValidName: func(string) bool { return false },
	Normalise: func(name string) string { return name },
	IsExact:   func(string) bool { return false },
	Compare:   strings.Compare,
	Satisfies: func(string, string) bool { return false },
}

// FindNaming returns the first that fits, or nil. It is for text that does not say which ecosystem it is about.
func FindNaming(fits func(*release.Naming) bool) *release.Naming {
	for _, e := range All {
		if fits(e.Naming) {
			return e.Naming
		}
	}
	return nil
}

// Split parts a name from its version, in the spelling of whichever ecosystem takes the most away.
func Split(text string) (name, version string) {
	name = text
	for _, e := range All {
		if n, v := e.Naming.Split(text); cmp.Or(len(n)-len(name), len(v)-len(version)) < 0 {
			name, version = n, v
		}
	}
	return name, version
}
