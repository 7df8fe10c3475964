package manager

import (
	"path/filepath"
	"slices"
)

// A Workspace is where a manager keeps a project's manifests and lockfiles.
type Workspace struct {
	*Manager
	// Roots are the nearest project and the monorepos above it, any of which may hold the lockfile.
	Roots []string
	// Folders are the roots and, in a monorepo, each below them that has a manifest.
	Folders []string
	// MembersLock says that members have lockfiles of their own, beside the root's.
	MembersLock bool
}

// Top returns the outermost root.
func (w *Workspace) Top() string { return w.Roots[len(w.Roots)-1] }

// ManifestFiles returns those of each folder, whether or not they exist.
func (w *Workspace) ManifestFiles() []string { return Join(w.Folders, w.Manifests) }

// Files returns each that the manager may write, whether or not it exists.
func (w *Workspace) Files() []string {
	return append(w.ManifestFiles(), Join(w.Folders, w.Lockfiles)...)
}

// LockfilesIn returns those of the roots or, if those do not cover them, of the members too.
func (w *Workspace) LockfilesIn(state Snapshot) (files []string) {
	for _, folders := range [][]string{w.Roots, w.Folders} {
		if files = slices.DeleteFunc(Join(folders, w.Lockfiles), func(file string) bool { return state[file] == nil }); len(files) > 0 && !w.MembersLock {
			break
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		newer := w.Superseded[filepath.Base(file)]
		return newer != "" && state[filepath.Join(filepath.Dir(file), newer)] != nil
	})
}
