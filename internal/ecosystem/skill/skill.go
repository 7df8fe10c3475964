// Package skill names the skills of coding agents. Package trigger reads them, as they also come within packages and repositories.
package skill

import (
	"cmp"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/npm"
	"github.com/customs/customs/internal/ecosystem/pypi"
	"github.com/customs/customs/internal/lang/prose"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// Ecosystem describes skills: a folder with a SKILL.md, or an archive of one.
var Ecosystem = &ecosystem.Ecosystem{
	Naming:  ecosystem.PlainNaming(report.Skill, "Skills", `^[A-Za-z0-9][\w.-]*$`),
	OnDisk:  stored,
	Layouts: ecosystem.Layouts{Recognises: recognises, Read: read, Turn: ecosystem.Early},
}

func manifestOf(a *artifact.Artifact) *artifact.File {
	if i := slices.IndexFunc(a.Files, func(f *artifact.File) bool { return trigger.IsSkill(f.Path) && artifact.FolderOf(f.Path) == "" }); i >= 0 {
		return a.Files[i]
	}
	return nil
}

func recognises(a *artifact.Artifact) bool {
	return manifestOf(a) != nil && !trigger.HasPackageMarks(a)
}

// read keeps all that an installer would run of a skill that is a package too.
func read(a *artifact.Artifact) *ecosystem.Layout {
	layout := &ecosystem.Layout{Gaps: ecosystem.NativeGaps(a, func(f *artifact.File) bool { return f.Content == artifact.Native })}
	switch {
	case a.File("setup.py") != nil || a.File("pyproject.toml") != nil:
		layout = pypi.Read(a)
	case a.File("package.json") != nil:
		layout = npm.Read(a)
	}
	layout.EnterSources(a)
	layout.Package = report.Package{Ecosystem: report.Skill}
	if manifest := manifestOf(a); manifest != nil {
		text, _ := manifest.Text() // the trigger reports a file that is unread
		layout.Package = describedBy(text)
	}
	return layout
}

func describedBy(manifest string) report.Package {
	p := report.Package{Ecosystem: report.Skill}
	yaml, _ := prose.FrontMatter(manifest)
	if fields, err := document.ParseYAML(yaml); err == nil && len(fields) > 0 {
		p.Name, p.Version = fields[0].Text("name"), cmp.Or(fields[0].Text("version"), fields[0].Text("metadata", "version"))
	}
	return p
}
