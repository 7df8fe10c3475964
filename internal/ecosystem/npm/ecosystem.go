package npm

import (
	_ "embed" // for the popular names
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/npm/lockfiles"
	"github.com/customs/customs/internal/ecosystem/npm/managers"
	"github.com/customs/customs/internal/ecosystem/npm/naming"
	"github.com/customs/customs/internal/ecosystem/npm/protocol"
	"github.com/customs/customs/internal/ecosystem/npm/stored"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

//go:embed popular.txt
var popular string

// Ecosystem describes npm.
var Ecosystem = &ecosystem.Ecosystem{
	Naming: naming.Rules,
	Layouts: ecosystem.Layouts{
		Recognises: Recognises, Read: Read, ReadInstalled: ReadInstalled,
		Installable: hasManifest, InstallScripts: installScripts, Dependencies: dependencies,
	},
	Registry: protocol.Registry,
	Projects: lockfiles.Conventions,
	Gate:     protocol.Gate,
	Feed:     protocol.Feed,
	Managers: managers.Family,
	OnDisk:   stored.Conventions,
	OSVName:  "npm",
	Popular:  popular,
}

func hasManifest(a *artifact.Artifact) bool { return a.File(manifestName) != nil }

func installScripts(a *artifact.Artifact) []program.Entry {
	if !hasManifest(a) {
		return nil
	}
	return slices.DeleteFunc(Read(a).Entries, func(entry program.Entry) bool {
		return entry.Phase != report.Install || entry.File != manifestName || strings.Contains(entry.Trigger, "prepare")
	})
}
