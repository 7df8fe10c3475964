// Package composer lists the PHP packages that Composer has locked or installed.
package composer

import (
	"slices"
	"strings"

	"deps.dev/util/semver"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/project"
)

// Ecosystem describes Composer's packages.
var Ecosystem = ecosystem.Listed{
	Name: "composer", Title: "Composer", OSVName: "Packagist", NamePattern: `\w[\w.-]*/\w[\w.-]*`, Versions: semver.Composer,
	NameEndings: []string{"composer.lock", "installed.json"},
	Formats: func() []*project.Format {
		return []*project.Format{project.NewFormat(`composer\.lock|composer/installed\.json`, `"packages-dev"\s*:`, project.Lockfile, readLock)}
	},
}.Ecosystem()

func readLock(s *project.Source) error {
	root, err := document.ParseJSON(s.Text)
	if err != nil {
		return err
	}
	// What Composer 1 installed is a bare list.
	if !root.Get("packages").Is(document.List) && !root.Is(document.List) {
		return project.Missing(`list of "packages"`)
	}
	needs := func(n *project.Node, requirements ...*document.Node) {
		for _, requirement := range requirements {
			n.Needs = append(n.Needs, strings.ToLower(requirement.Key))
		}
	}
	manifest := s.Beside("composer.json", document.ParseJSON)
	needs(s.AddWorkspace("", "."), slices.Concat(manifest.Members("require"), manifest.Members("require-dev"))...)
	for _, entry := range slices.Concat(root.Items("packages"), root.Items("packages-dev"), root.Items()) {
		name := entry.Text("name")
		if entry.Text("dist", "type") == "path" {
			needs(s.Add(strings.ToLower(name), nil), entry.Members("require")...)
		} else {
			needs(s.AddPinned(strings.ToLower(name), name, entry.Text("version"), entry.Line), entry.Members("require")...)
		}
	}
	return nil
}
