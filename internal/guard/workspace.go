package guard

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/project"
)

// maxMemberDepth is deeper than monorepos nest their packages.
const maxMemberDepth = 6

func (s *session) findWorkspace() *manager.Workspace {
	w := &manager.Workspace{Manager: s.Manager}
	isMonorepo := false
	for _, folder := range manager.Upward(s.Folder) {
		declares := slices.ContainsFunc(s.Manifests, func(name string) bool {
			return s.DeclaresMembers != nil && s.DeclaresMembers.MatchString(manager.ReadText(filepath.Join(folder, name)))
		})
		isProject := manager.Exists(filepath.Join(folder, s.Manifest))
		if s.ExactFolder {
			isProject = isProject || s.FolderIsNamed || manager.Exists(filepath.Join(folder, "node_modules"))
		}
		if declares || w.Roots == nil && isProject {
			w.Roots, isMonorepo = append(w.Roots, folder), isMonorepo || declares
		}
	}
	if w.Roots == nil {
		w.Roots = []string{s.Folder}
	}
	if w.Folders = slices.Clone(w.Roots); isMonorepo {
		walk(w.Top(), maxMemberDepth, func(file string) {
			if filepath.Base(file) == s.Manifest && !slices.Contains(w.Folders, filepath.Dir(file)) {
				w.Folders = append(w.Folders, filepath.Dir(file))
			}
		})
		w.MembersLock = s.driver.MembersLock(w)
	}
	return w
}

// inventoryOf lists what files of the snapshot depend on.
func inventoryOf(state manager.Snapshot, files []string) *project.Inventory {
	var paths []string
	for _, file := range files {
		if state[file] != nil {
			paths = append(paths, shown(file))
		}
	}
	return ecosystems.Projects().Read(state, paths, project.Options{})
}

// walk visits files, but not those in hidden folders or among installed packages.
func walk(folder string, depth int, visit func(file string)) {
	entries, _ := os.ReadDir(folder) // the manager cannot read it either
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() {
			visit(filepath.Join(folder, name))
		} else if depth > 0 && name[0] != '.' && name != "node_modules" && name != "site-packages" {
			walk(filepath.Join(folder, name), depth-1, visit)
		}
	}
}

// shown returns a path as seen from the current folder.
func shown(file string) string {
	if relative, err := filepath.Rel(manager.Absolute("."), file); err == nil {
		return relative
	}
	return file
}
