// Package ecosystem describes what a package runs and when. Its subpackages
// work that out for each kind of package.
package ecosystem

import (
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

// A Layout is what an installer and a runtime would make of an artifact.
type Layout struct {
	Package report.Package
	// Entries hold every source file of the package, earliest phase first.
	Entries      []program.Entry
	Declarations []program.Declaration
	Gaps         []report.Gap
	Resolver     program.Resolver
}
