// Package toy is the smallest ecosystem, for tests and as an example. A package
// has a file TOY that holds its name and version, and runs install.sh when it is installed.
package toy

import (
	"regexp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

const name report.Ecosystem = "toy"

// Ecosystem has only the parts that are required.
var Ecosystem = &ecosystem.Ecosystem{
	Naming: &release.Naming{
		Ecosystem: name, Title: "Toy", NameEnds: "@",
		ValidName: regexp.MustCompile(`^[A-Za-z]+$`).MatchString,
		Normalise: strings.ToLower,
		IsExact:   regexp.MustCompile(`^\d$`).MatchString,
		Compare:   strings.Compare,
		Satisfies: func(version, wanted string) bool { return version == wanted },
	},
	Layouts: ecosystem.Layouts{
		Recognises: func(a *artifact.Artifact) bool { return a.File("TOY") != nil },
		Read:       read,
	},
}

func read(a *artifact.Artifact) *ecosystem.Layout {
	layout := &ecosystem.Layout{Package: report.Package{Ecosystem: name}}
	if manifest := a.File("TOY"); manifest != nil {
		text, err := manifest.Text()
		if err != nil {
			layout.Gaps = append(layout.Gaps, ecosystem.UnreadGap(manifest, err, true))
		}
		layout.Package.Name, layout.Package.Version, _ = strings.Cut(strings.TrimSpace(text), " ")
	}
	if a.File("install.sh") != nil {
		layout.Entries = []program.Entry{{Phase: report.Install, File: "install.sh", Language: ir.Shell, Trigger: "toy runs install.sh"}}
	}
	return layout
}
