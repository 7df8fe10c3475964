// Package pypi works out what pip and Python would run of a package, and when.
package pypi

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/internal/lang/python/resolver"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// Recognises reports whether the artifact has Python metadata or source, or is
// one shell script. An npm package that ships a Python helper passes too.
func Recognises(a *artifact.Artifact) bool {
	return slices.ContainsFunc(a.Files, func(f *artifact.File) bool {
		name := f.InstallPath()
		language := languageOf(name, f)
		return language == ir.Python || a.Kind == artifact.Single && language != "" ||
			isStartupFile(name) && f.Content == artifact.Text || isMetadataFolder(path.Base(artifact.FolderOf(name))) ||
			slices.Contains([]string{"PKG-INFO", "pyproject.toml", "setup.cfg"}, path.Base(name))
	})
}

// A survey is a Layout in the making.
type survey struct {
	artifact *artifact.Artifact
	layout   *ecosystem.Layout
	members  artifact.Members
	projects map[string]*project
	resolver *resolver.Resolver
	tools    *trigger.Tools
	// entered and declared hold what is already in the layout, without spans.
	entered  map[program.Entry]bool
	declared map[program.Declaration]bool
}

// Read returns the layout of a Python package.
func Read(a *artifact.Artifact) *ecosystem.Layout {
	s := &survey{
		artifact: a,
		layout:   &ecosystem.Layout{Package: report.Package{Ecosystem: report.PyPI}},
		members:  artifact.MembersOf(a),
		entered:  map[program.Entry]bool{},
		declared: map[program.Declaration]bool{},
	}
	s.projects = findProjects(a.Name, s.members)
	s.resolver = resolver.ForProjects(s.members, func(folder string) *resolver.Project { return projectOf(s.projects, folder).Project })
	s.layout.Resolver = s.resolver
	s.tools = trigger.NewTools(s.members, func(file string) ir.Language { return languages.All.Of(file, "").Name() })
	for _, folder := range slices.SortedFunc(maps.Keys(s.projects), artifact.ShallowFirst) {
		s.readManifests(s.projects[folder])
		s.layout.Folders = append(s.layout.Folders, folder)
	}
	if a.Kind == artifact.Archive {
		s.identify(splitArchiveName(a.Name))
	}
	for _, m := range s.members {
		s.enterMember(m)
	}
	s.layout.Gaps = append(s.layout.Gaps, ecosystem.NativeGaps(a, func(f *artifact.File) bool { return f.Content == artifact.Native })...)
	slices.SortStableFunc(s.layout.Entries, compareEntries)
	return s.layout
}

func (s *survey) enter(entry program.Entry) {
	key := entry
	key.Span, key.Trigger = ir.Span{}, ""
	if key.Module != "" && !key.Phase.Before(report.Import) {
		// An sdist repeats its entry points in several manifests.
		key.File, _ = s.resolver.Resolve(entry.File, entry.Module)
	}
	if !s.entered[key] {
		s.entered[key] = true
		s.layout.Entries = append(s.layout.Entries, entry)
	}
}

func (s *survey) declare(declaration program.Declaration) {
	key := program.Declaration{Operation: declaration.Operation, Target: declaration.Target}
	if !s.declared[key] {
		s.declared[key] = true
		s.layout.Declarations = append(s.layout.Declarations, declaration)
	}
}

// identify keeps the first name and the first version that it is given.
func (s *survey) identify(name, version string) {
	p := &s.layout.Package
	p.Name, p.Version = cmp.Or(p.Name, name), cmp.Or(p.Version, version)
}

var phases = report.Phases()

// compareEntries follows the order of loading: a package before its modules.
func compareEntries(x, y program.Entry) int {
	rank := func(e program.Entry) int {
		if stem(e.File) == "__init__" {
			return 0
		}
		return 1
	}
	return cmp.Or(
		cmp.Compare(slices.Index(phases, x.Phase), slices.Index(phases, y.Phase)),
		artifact.ShallowFirst(artifact.FolderOf(x.File), artifact.FolderOf(y.File)),
		cmp.Compare(rank(x), rank(y)),
		strings.Compare(x.File, y.File),
	)
}
