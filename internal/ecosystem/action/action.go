// Package action works out what a runner would start of a GitHub Action, and where to fetch one.
package action

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/npm"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// Ecosystem describes Actions. A name is OWNER/REPOSITORY, and a version a tag, a branch or a commit.
var Ecosystem = &ecosystem.Ecosystem{
	Naming:   names,
	Layouts:  ecosystem.Layouts{Recognises: recognises, Read: read, Turn: ecosystem.Early, Installable: holdsActions, Dependencies: dependencies},
	Registry: protocol,
}

var names = ecosystem.PlainNaming(report.Action, "Actions", `^[A-Za-z0-9][\w-]*/[\w-][\w.-]*$`)

// recognises leaves a Python project that is also an Action to PyPI.
func recognises(a *artifact.Artifact) bool {
	isOwn := func(f *artifact.File) bool { return trigger.IsAction(f.Path) && artifact.FolderOf(f.Path) == "" }
	return slices.ContainsFunc(a.Files, isOwn) && !trigger.HasPackageMarks(a) && a.File("setup.py") == nil && a.File("pyproject.toml") == nil
}

// holdsActions takes any folder of a repository, as uses: may name one.
func holdsActions(a *artifact.Artifact) bool {
	return slices.ContainsFunc(a.Files, func(f *artifact.File) bool {
		return trigger.IsAction(f.Path) || strings.HasPrefix(f.Path, ".github/workflows/")
	})
}

func read(a *artifact.Artifact) *ecosystem.Layout {
	members := artifact.MembersOf(a)
	var found trigger.Found
	for _, m := range members {
		if trigger.IsAction(m.Name) && !m.File.Nested && (artifact.FolderOf(m.Name) == "" || trigger.IsPublished(a) && !trigger.IsAside(m.Name)) {
			found.Join(trigger.Action(members, m))
		}
	}
	found.Join(trigger.SharedWorkflows(members))
	layout := npm.Read(a).Hosted(report.Action, found.Entries)
	layout.Package.Name, layout.Package.Version = "", "" // package.json does not say which repository it is
	layout.Gaps = append(layout.Gaps, found.Gaps...)
	return layout
}
