package project

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/report"
)

func readPackageJSON(s *source) error {
	root, err := document.ParseJSON(s.text)
	if err != nil {
		return err
	}
	if !root.Is(document.Map) {
		return missing("object at the top")
	}
	if len(dependenciesOf(root)) == 0 {
		return nil
	}
	repository := s.enclosingMonorepo()
	for _, field := range dependencyFields {
		for _, d := range root.All(field) {
			wanted := strings.TrimSpace(d.Text())
			if catalog, ok := strings.CutPrefix(wanted, "catalog:"); ok {
				wanted = repository.catalogued(catalog, d.Key)
			}
			isPeer := field == "peerDependencies"
			if repository.members[d.Key] && !strings.Contains(wanted, ":") || strings.HasPrefix(wanted, "workspace:") ||
				isPeer && (s.names[d.Key] || root.Text("peerDependenciesMeta", d.Key, "optional") == "true") {
				continue
			}
			n := s.add(d.Key, s.wantedPackage(d, wanted))
			n.alias, n.optional = d.Key, isPeer
		}
	}
	return nil
}

// wantedPackage returns nil for what it reports.
func (s *source) wantedPackage(d *document.Node, wanted string) *Package {
	p := s.newPackage(report.NPM, d.Key, d.Line)
	if alias, ok := strings.CutPrefix(wanted, "npm:"); ok {
		p.Name, wanted = splitNPM(alias)
	}
	switch exact := strings.TrimLeft(wanted, "=v"); {
	case exactVersion.MatchString(exact):
		p.Version = exact
	case s.locateNPM(p, wanted):
	case strings.Contains(wanted, ":") || d.Kind != document.Scalar || p.Name == "":
		s.problem(d.Line, d.Key+"@"+wanted, "is no version, range, address or path: mend it, or audit a lockfile")
		return nil
	default:
		p.Range = wanted
	}
	return p
}

// A monorepo is what a package.json takes from the workspace that it is part of.
type monorepo struct {
	// members holds the names of the project's own packages.
	members map[string]bool
	// settings may each hold catalogs of versions.
	settings []*document.Node
}

func (s *source) enclosingMonorepo() monorepo {
	const maxLevels = 5
	m := monorepo{members: map[string]bool{}}
	for level := range maxLevels {
		up := strings.Repeat("../", level)
		manifest, pnpm := s.beside(up+"package.json", document.ParseJSON), s.beside(up+"pnpm-workspace.yaml", firstYAML)
		patterns := append(workspacePatterns(manifest), pnpm.Texts("packages")...)
		if patterns == nil && pnpm == nil {
			continue
		}
		top := s.resolve(up)
		if s.monorepos[top].members != nil {
			return s.monorepos[top]
		}
		m.settings = []*document.Node{pnpm, manifest, manifest.Get("workspaces")}
		// pnpm takes a sibling from the registry unless it is asked for with workspace:.
		for _, folder := range findWorkspaces(s.files, top, workspacePatterns(manifest)) {
			m.members[s.beside(path.Join(up, folder, "package.json"), document.ParseJSON).Text("name")] = true
		}
		s.monorepos[top] = m
		break
	}
	return m
}

func (m monorepo) catalogued(catalog, name string) string {
	for _, settings := range m.settings {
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
		if pattern, negated := strings.CutPrefix(pattern, "!"); MatchPath(pattern, folder) {
			matched = !negated
		}
	}
	return matched
}

// MatchPath is path.Match in which ** stands for any number of folders.
func MatchPath(pattern, name string) bool {
	parts := strings.Split(name, "/")
	// matched[i] says that the pattern so far matches parts[:i].
	matched := make([]bool, len(parts)+1)
	matched[0] = true
	for piece := range strings.SplitSeq(path.Clean(pattern), "/") {
		next := make([]bool, len(matched))
		for i := range matched {
			if piece == "**" {
				next[i] = matched[i] || i > 0 && next[i-1]
			} else if i > 0 && matched[i-1] {
				next[i], _ = path.Match(piece, parts[i-1]) // a bad pattern matches nothing
			}
		}
		matched = next
	}
	return matched[len(parts)]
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
			if !entry.IsDir() || entry.Name() == modulesFolder || slices.Contains(toolFolders, entry.Name()) {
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
