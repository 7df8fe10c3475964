// Package nuget lists the packages that a .NET project has locked or restored.
package nuget

import (
	"strings"

	"deps.dev/util/semver"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
)

// Ecosystem describes NuGet's packages.
var Ecosystem = ecosystem.Listed{
	Name: "nuget", Title: "NuGet", OSVName: "NuGet", NamePattern: `[\pL\d_.-]*\pL[\pL\d_.-]*`, Versions: semver.NuGet,
	NameEndings: []string{".json", "packages.config"},
	Cache: &ondisk.Cache{
		Top: "/.nuget/packages", Title: "NuGet's cache", Pattern: `^([^/]+)/([^/]+)/[^/]+\.nupkg$`,
	},
	Formats: func() []*project.Format {
		return []*project.Format{
			project.NewFormat(`packages(\.[^/]+)?\.lock\.json`, `"type"\s*:\s*"(Direct|Transitive)"`, project.Lockfile, readLock),
			project.NewFormat(`project\.assets\.json`, `"projectFileDependencyGroups"\s*:`, project.Lockfile, readAssets),
			project.NewFormat(`packages\.config`, `<packages>`, project.Lockfile, readConfig),
		}
	},
}.Ecosystem()

// readLock reads each target framework, as each can have its own versions.
func readLock(s *project.Source) error {
	root, err := document.ParseJSON(s.Text)
	if err != nil {
		return err
	}
	if !root.Get("dependencies").Is(document.Map) {
		return project.Missing(`"dependencies"`)
	}
	s.CheckVersion(root.Get("version"), 1, 3)
	top := s.AddWorkspace("", ".")
	for _, framework := range root.Members("dependencies") {
		key := func(name string) string { return framework.Key + "/" + strings.ToLower(name) }
		if !framework.Is(document.Map) {
			s.AddProblem(framework.Line, framework.Key, project.NotUnderstood)
		}
		for _, entry := range framework.Members() {
			var n *project.Node
			kind := entry.Text("type")
			if kind == "Project" {
				n = s.Add(key(entry.Key), nil)
			} else {
				n = s.AddPinned(key(entry.Key), entry.Key, entry.Text("resolved"), entry.Line)
			}
			if kind == "Project" || kind == "Direct" {
				top.Needs = append(top.Needs, key(entry.Key))
			}
			for _, dependency := range entry.Members("dependencies") {
				n.Needs = append(n.Needs, key(dependency.Key))
			}
		}
	}
	return nil
}

// readAssets reads what a restore leaves in obj, with or without a lockfile.
func readAssets(s *project.Source) error {
	root, err := document.ParseJSON(s.Text)
	if err != nil {
		return err
	}
	if !root.Get("libraries").Is(document.Map) {
		return project.Missing(`"libraries"`)
	}
	for _, entry := range root.Members("libraries") {
		if name, version, _ := strings.Cut(entry.Key, "/"); !strings.EqualFold(entry.Text("type"), "project") {
			s.AddPinned(entry.Key, name, version, entry.Line)
		}
	}
	return nil
}

func readConfig(s *project.Source) error {
	root, err := document.ParseXML(s.Text)
	if err != nil {
		return err
	}
	if root.Key != "packages" {
		return project.Missing("<packages>")
	}
	for _, entry := range root.Elements("package") {
		s.AddPinned("", entry.Text("@id"), entry.Text("@version"), entry.Line)
	}
	return nil
}
