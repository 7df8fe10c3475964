package ecosystem

import (
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// A Layout is what an installer and a runtime would make of an artifact.
type Layout struct {
	Package report.Package
	// Entries hold every source file in the ecosystem's own language.
	Entries      []program.Entry
	Declarations []program.Declaration
	Gaps         []report.Gap
	Resolver     program.Resolver
	// Folders are those below the root that hold a package, and so may be opened in an editor.
	Folders []string
	// Traits go on the effects of its own code.
	Traits []effect.Trait
	// Instructions are the files that were read as prose for an agent, and Orders what they tell it.
	Instructions []string
	Orders       []*effect.Effect

	// added are the entries that came from triggers.
	added []program.Entry
}

// Layouts say how to read an ecosystem's artifacts. Recognises and Read are required.
type Layouts struct {
	// Recognises reports whether an artifact looks like one of its own. The first in the list that says so reads it.
	Recognises func(*artifact.Artifact) bool
	Read       func(*artifact.Artifact) *Layout
	// Turn moves it to the front or the back of that list.
	Turn Turn
	// Installable reports whether its installer would take an artifact that it is handed, whatever that looks like.
	Installable func(*artifact.Artifact) bool
	// ReadInstalled replaces Read for a folder that its installer filled.
	ReadInstalled func(*artifact.Artifact) *Layout
	// InstallScripts returns what its installer would run of an artifact that looks like another ecosystem's.
	InstallScripts func(*artifact.Artifact) []program.Entry
	// IsBuild reports whether a file is named like one of a release's builds, which may differ only in their native code.
	IsBuild func(name string) bool
	// IsBuildRecord reports whether a path in a build only lists its files or names its platform. It is required with IsBuild.
	IsBuildRecord func(path string) bool
	// Dependencies returns what a package asks for, and its manifest if a registry lists a copy of that.
	Dependencies func(*artifact.Artifact) ([]report.Dependency, *registry.Manifest)
}

// A Turn says when an ecosystem is offered an artifact.
type Turn int

// The turns. Early is for tools, whose source a package ecosystem would take for its own, and Late for what is left.
const (
	Early Turn = iota - 1
	InOrder
	Late
)
