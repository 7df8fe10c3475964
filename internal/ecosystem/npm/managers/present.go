package managers

import (
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
)

// Present knows that a rebuild runs every package's scripts, and that npx prefers an installed program to fetching one.
func (s *driver) Present(w *manager.Workspace) *project.Inventory {
	if s.Parsed.VerbIn(s.Rebuilding) {
		return &project.Inventory{Packages: readTrees(manager.Glob(s.Trees(w, nil), "."))}
	}
	if s.Parsed.Mode != manager.Run || !s.RunsInstalled {
		return nil
	}
	var names []string
	for _, spec := range append(s.Parsed.Values(s.Flags.Spec), s.Parsed.Operands...) {
		name, _ := release.SplitAt(spec)
		if s.Parsed.VerbIn(manager.Words{"create", "init"}) {
			name = path.Join(path.Dir(name), "create-"+path.Base(name))
		}
		names = append(names, name)
	}
	trees := manager.Join(append(manager.Upward(s.Folder), w.Folders...), []string{"node_modules"})
	if !s.Parsed.Has(manager.Words{"-c", "--call"}) {
		trees = append(trees, s.globalTrees(names)...)
	}
	slices.Sort(trees)
	installed := readTrees(slices.Compact(trees))
	if s.Parsed.Has(manager.Words{"-c", "--call"}) { // a line of shell can start any of them
		return &project.Inventory{Packages: installed}
	}
	return &project.Inventory{Packages: neededBy(names, installed)}
}

// globalTrees returns those that have a program of one of the names.
func (s *driver) globalTrees(names []string) (trees []string) {
	for _, name := range names {
		onPath, _ := exec.LookPath(name) // most are not there
		for _, program := range []string{onPath, filepath.Join(s.Env.Get("npm_config_prefix"), "bin", name)} {
			target, _ := filepath.EvalSymlinks(program)
			if top, _, found := strings.Cut(filepath.ToSlash(target), "/node_modules/"); found {
				trees = append(trees, filepath.Join(top, "node_modules"))
			}
		}
	}
	return trees
}

// neededBy returns the packages that have one of the names or a program so called, and all that they depend on.
// It goes by name, and so takes every installed version.
func neededBy(names []string, installed []project.Package) (needed []project.Package) {
	manifests, byName := make([]*document.Node, len(installed)), map[string][]int{}
	var queue []int
	for i, p := range installed {
		folder, _ := p.NameInLocation()
		manifests[i], byName[folder], byName[p.Name] = manager.ReadJSON(p.File), append(byName[folder], i), append(byName[p.Name], i)
		if slices.ContainsFunc(names, func(name string) bool {
			return name == folder || name == p.Name || manifests[i].Get("bin", name) != nil || name == path.Base(p.Name) && manifests[i].Text("bin") != ""
		}) {
			queue = append(queue, i)
		}
	}
	for seen := map[int]bool{}; len(queue) > 0; queue = queue[1:] {
		if i := queue[0]; !seen[i] {
			seen[i], needed = true, append(needed, installed[i])
			for _, field := range []string{"dependencies", "optionalDependencies", "peerDependencies"} {
				for _, dependency := range manifests[i].All(field) {
					queue = append(queue, byName[dependency.Key]...)
				}
			}
		}
	}
	return needed
}
