package lockfiles

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
)

func readPackageJSON(s *project.Source) error {
	root, err := document.ParseJSON(s.Text)
	if err != nil {
		return err
	}
	if !root.Is(document.Map) {
		return project.Missing("object at the top")
	}
	if len(dependenciesOf(root)) == 0 {
		return nil
	}
	repository := enclosingMonorepo(s)
	for _, field := range dependencyFields {
		for _, d := range root.All(field) {
			wanted := strings.TrimSpace(d.Text())
			if catalog, ok := strings.CutPrefix(wanted, "catalog:"); ok {
				wanted = catalogued(repository, catalog, d.Key)
			}
			isPeer := field == "peerDependencies"
			if repository.Members[d.Key] && !strings.Contains(wanted, ":") || strings.HasPrefix(wanted, "workspace:") ||
				isPeer && (s.Names[d.Key] || root.Text("peerDependenciesMeta", d.Key, "optional") == "true") {
				continue
			}
			n := s.Add(d.Key, wantedPackage(s, d, wanted))
			n.Alias, n.Optional = d.Key, isPeer
		}
	}
	return nil
}

// wantedPackage returns nil for what it reports.
func wantedPackage(s *project.Source, d *document.Node, wanted string) *project.Package {
	p := s.NewPackage(d.Key, d.Line)
	if alias, ok := strings.CutPrefix(wanted, "npm:"); ok {
		p.Name, wanted = release.SplitAt(alias)
	}
	switch exact := strings.TrimLeft(wanted, "=v"); {
	case exactVersion.MatchString(exact):
		p.Version = exact
	case locate(s, p, wanted):
	case strings.Contains(wanted, ":") || d.Kind != document.Scalar || p.Name == "":
		s.AddProblem(d.Line, d.Key+"@"+wanted, "is no version, range, address or path: mend it, or audit a lockfile")
		return nil
	default:
		p.Range = wanted
	}
	return p
}

func enclosingMonorepo(s *project.Source) project.Monorepo {
	const maxLevels = 5
	m := project.Monorepo{Members: map[string]bool{}}
	for level := range maxLevels {
		up := strings.Repeat("../", level)
		manifest, pnpm := s.Beside(up+"package.json", document.ParseJSON), s.Beside(up+"pnpm-workspace.yaml", firstYAML)
		patterns := append(workspacePatterns(manifest), pnpm.Texts("packages")...)
		if patterns == nil && pnpm == nil {
			continue
		}
		top := s.Resolve(up)
		if s.Monorepos[top].Members != nil {
			return s.Monorepos[top]
		}
		m.Settings = []*document.Node{pnpm, manifest, manifest.Get("workspaces")}
		// pnpm takes a sibling from the registry unless it is asked for with workspace:.
		for _, folder := range findWorkspaces(s.Files, top, workspacePatterns(manifest)) {
			m.Members[s.Beside(path.Join(up, folder, "package.json"), document.ParseJSON).Text("name")] = true
		}
		s.Monorepos[top] = m
		break
	}
	return m
}

func catalogued(m project.Monorepo, catalog, name string) string {
	for _, settings := range m.Settings {
		wanted := settings.Text("catalogs", cmp.Or(catalog, "default"), name)
		if catalog == "" || catalog == "default" {
			wanted = cmp.Or(wanted, settings.Text("catalog", name))
		}
		if wanted != "" {
			return wanted
		}
	}
	return "catalog:" + catalog
}

func firstYAML(text string) (*document.Node, error) {
	documents, err := document.ParseYAML(text)
	if len(documents) == 0 {
		return nil, err
	}
	return documents[0], nil
}

func workspacePatterns(manifest *document.Node) []string {
	if manifest.Get("workspaces").Is(document.Map) {
		return manifest.Texts("workspaces", "packages")
	}
	return manifest.Texts("workspaces")
}

// matchesWorkspace applies patterns in order; one that starts with ! takes a match back.
func matchesWorkspace(patterns []string, folder string) bool {
	matched := false
	for _, pattern := range patterns {
		if pattern, negated := strings.CutPrefix(pattern, "!"); project.MatchPath(pattern, folder) {
			matched = !negated
		}
	}
	return matched
}

// findWorkspaces returns the folders under top that match, relative to it.
func findWorkspaces(files fs.FS, top string, patterns []string) []string {
	depth := 0
	for _, pattern := range patterns {
		const deepest = 8
		depth = max(depth, min(strings.Count(pattern, "/")+1+deepest*strings.Count(pattern, "**"), deepest))
	}
	var found []string
	var search func(folder string, depth int)
	search = func(folder string, depth int) {
		if depth == 0 {
			return
		}
		entries, _ := fs.ReadDir(files, path.Join(top, folder)) // the search for lockfiles reports it
		for _, entry := range entries {
			if !entry.IsDir() || entry.Name() == modulesFolder || slices.Contains(project.ToolFolders, entry.Name()) {
				continue
			}
			child := path.Join(folder, entry.Name())
			if matchesWorkspace(patterns, child) {
				found = append(found, child)
			}
			search(child, depth-1)
		}
	}
	search(".", depth)
	return found
}
