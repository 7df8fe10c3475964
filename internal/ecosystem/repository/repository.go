// Package repository takes a source tree that holds no package, but has settings, hooks,
// workflows or instructions that something would run. Package trigger reads those.
package repository

import (
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// Ecosystem describes such trees, and such files by themselves. They have no names.
var Ecosystem = &ecosystem.Ecosystem{
	Naming:  ecosystem.PlainNaming(report.Repository, "Repositories", `^\b$`),
	Layouts: ecosystem.Layouts{Recognises: trigger.Holds, Read: read, Turn: ecosystem.Late},
}

func read(a *artifact.Artifact) *ecosystem.Layout {
	layout := &ecosystem.Layout{
		Package: report.Package{Ecosystem: report.Repository},
		Gaps:    ecosystem.NativeGaps(a, func(f *artifact.File) bool { return f.Content == artifact.Native }),
	}
	layout.EnterSources(a)
	return layout
}
