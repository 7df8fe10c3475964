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

func (*driver) Installed(trees []string) map[string]report.Package {
	found := map[string]report.Package{}
	for _, p := range (project.Reader{lockfiles.Conventions}).Read(project.Disk, manager.Glob(trees, "."), project.Options{}).Packages {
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
