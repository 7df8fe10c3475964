package managers

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/npm/lockfiles"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

var bundles = regexp.MustCompile(`"bundled?Dependencies"`)

// Trees returns patterns for node_modules folders.
func (s *driver) Trees(w *manager.Workspace, patterns []string) []string {
	switch {
	case s.Parsed.Has(s.Flags.Global):
		c := manager.Command{Verb: s.GlobalTree, Flags: s.Parsed.Only(s.Flags.Folder)}
		if tree, err := s.Output(c.Spelled(nil)); err == nil {
			return []string{manager.Literal(tree)}
		}
	case s.Parsed.Mode != manager.Run:
		for _, tree := range manager.Join(w.Folders, []string{"node_modules"}) {
			patterns = append(patterns, manager.Literal(tree))
		}
	}
	return patterns
}

// Changes leaves out global packages, which are no part of a project.
func (s *driver) Changes(w *manager.Workspace) []string {
	if s.Parsed.Has(s.Flags.Global) {
		return nil
	}
	return manager.Join(w.Folders, []string{"node_modules"})
}

func readTrees(trees []string) []project.Package {
	return project.Reader{lockfiles.Conventions}.Read(project.Disk, slices.DeleteFunc(trees, func(tree string) bool { return !manager.Exists(tree) }), project.Options{}).Packages
}

func (*driver) Installed(trees []string) map[string]report.Package {
	found := map[string]report.Package{}
	for _, p := range readTrees(manager.Glob(trees, ".")) {
		if p.Version != "" {
			found[p.Location] = report.Package{Ecosystem: report.NPM, Name: p.Name, Version: p.Version}
		}
	}
	return found
}

func (*driver) IsAccountedFor(place string) bool {
	return slices.ContainsFunc(manager.Upward(filepath.Dir(place)), func(folder string) bool {
		return strings.Contains(filepath.Dir(folder), "node_modules") && bundles.MatchString(manager.ReadText(filepath.Join(folder, "package.json")))
	})
}
