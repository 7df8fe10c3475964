// Package naming knows how PyPI spells names, versions and the files of a release.
package naming

import (
	"regexp"
	"sync"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Rules are those of PEP 503 and PEP 440.
var Rules = &release.Naming{
	Ecosystem: report.PyPI, Title: "PyPI",
	ValidName: ValidName, Normalise: Normalise,
	IsExact: IsExact, Compare: Compare, Satisfies: Satisfies,
	NameEnds: "@=<>!~[ ", PinOperator: "==",
}

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`) })

// ValidName reports whether an index could hold the name.
func ValidName(name string) bool { return namePattern().MatchString(name) }

// Normalise returns the spelling by which an index knows a name.
func Normalise(name string) string { return release.Fold(name) }
