// Package resolver finds the file that a Python import loads within a package.
package resolver

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
)

// A Resolver follows Python's import rules.
type Resolver struct {
	// projectOf returns the innermost project around a folder.
	projectOf func(folder string) *Project
	// modules maps a path without extension, such as pkg/sub, to the file that it loads.
	modules map[string]string
	// packages holds the folders with an __init__, and folders all that have modules below them.
	packages, folders map[string]bool
	// containers maps a file in a nested archive to the root of that archive.
	containers map[string]string
	// manifestRoots maps a manifest to where the modules that it names are sought.
	manifestRoots map[string][]string
	// packageRoots holds, for each project, the folders that hold its top packages.
	packageRoots map[*Project][]string
}

// New returns a Resolver that takes all the members for one project.
func New(members artifact.Members) *Resolver {
	whole := NewProject("")
	return ForProjects(members, func(string) *Project { return whole })
}

// ForProjects is New for a caller who knows which project holds each folder.
// The projects may gain detail until the first import is resolved.
func ForProjects(members artifact.Members, projectOf func(folder string) *Project) *Resolver {
	r := &Resolver{
		projectOf: projectOf, modules: map[string]string{}, packages: map[string]bool{}, folders: map[string]bool{},
		containers: map[string]string{}, manifestRoots: map[string][]string{}, packageRoots: map[*Project][]string{},
	}
	// Python prefers a package to a module, and source to bytecode.
	ranks := map[string]int{}
	offer := func(key string, rank int, m artifact.Member) {
		if rank > ranks[key] {
			ranks[key], r.modules[key] = rank, m.File.Path
		}
	}
	for _, m := range members {
		rank := slices.Index([]string{".pyc", ".pyw", ".py"}, artifact.Extension(m.Name)) + 1
		if rank == 0 {
			continue
		}
		folder, key := artifact.FolderOf(m.Name), strings.TrimSuffix(m.Name, path.Ext(m.Name))
		offer(key, rank, m)
		if key == folder+"__init__" {
			r.packages[folder] = true
			offer(strings.TrimSuffix(folder, "/"), 3+rank, m)
		}
		for ; !r.folders[folder]; folder = artifact.ParentOf(folder) {
			r.folders[folder] = true
		}
		if at := strings.LastIndex(m.Name, "!/"); m.File.Nested {
			r.containers[m.File.Path] = m.Name[:at+2]
		}
	}
	for _, folder := range slices.SortedFunc(maps.Keys(r.packages), artifact.ShallowFirst) {
		p, parent := r.projectOf(folder), artifact.ParentOf(folder)
		if roots := r.packageRoots[p]; !r.packages[parent] && len(roots) < MaxRoots && !slices.Contains(roots, parent) {
			r.packageRoots[p] = append(roots, parent)
		}
	}
	return r
}

// IsPackage reports whether a folder has an __init__ module.
func (r *Resolver) IsPackage(folder string) bool { return r.packages[folder] }

// AddManifest lets a manifest name packages wherever package_dir may have put them.
func (r *Resolver) AddManifest(file string, p *Project) {
	if r.manifestRoots[file] == nil {
		r.manifestRoots[file] = slices.Concat(p.Roots, r.packageRoots[p])
	}
}

// SearchFirst puts folders before the others in which a manifest's modules are sought.
func (r *Resolver) SearchFirst(manifest string, folders []string) {
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !r.folders[folder] })
	r.manifestRoots[manifest] = append(folders, r.manifestRoots[manifest]...)
}

// ResolveHook finds a module that a manifest names, even by a name of the standard library.
func (r *Resolver) ResolveHook(manifest, name string) (string, bool) {
	return r.findModule(r.manifestRoots[manifest], strings.ReplaceAll(name, ".", "/"))
}

// Language implements program.Resolver.
func (*Resolver) Language() ir.Language { return ir.Python }

// Resolve implements program.Resolver. from may also be a namespace folder that
// it returned; the root as one is "./". The standard library is never found in
// the package, or a dummy os.py would hide every use of os.
func (r *Resolver) Resolve(from, name string) (string, bool) {
	folder := strings.TrimPrefix(artifact.FolderOf(from), "./")
	if path.Base(folder) == "__pycache__" {
		folder = artifact.ParentOf(folder)
	}
	if strings.HasPrefix(name, ".") {
		return r.resolveRelative(folder, name)
	}
	top, _, _ := strings.Cut(name, ".")
	if name == "" || stdlib[top] {
		return "", false
	}
	relative := strings.ReplaceAll(name, ".", "/")
	p := r.projectOf(folder)
	// Only what really precedes site-packages may stand in for a library.
	external := libraries[top] || p.Requires[ImportName(top)]
	var storage [8]string
	roots := r.appendRoots(storage[:0], from, folder, p, external)
	if file, found := r.findModule(roots, relative); found || external {
		return file, found
	}
	// Python 2 looks beside the importing module.
	if file, found := r.modules[folder+relative]; found && !p.Python3 && file != from {
		return file, true
	}
	for _, root := range roots {
		if r.folders[root+relative+"/"] {
			return root + relative + "/", true
		}
	}
	return "", false
}

// appendRoots adds the folders that absolute imports in a file are sought in, in order.
func (r *Resolver) appendRoots(roots []string, from, folder string, p *Project, external bool) []string {
	if named, ok := r.manifestRoots[from]; ok && !IsModuleName(from) {
		return append(roots, named...)
	}
	above := folder
	for above != p.Folder && above != "" && r.packages[above] {
		above = artifact.ParentOf(above)
	}
	if !external {
		roots = append(roots, above)
	}
	if container, ok := r.containers[from]; ok {
		roots = append(roots, container)
	}
	return append(roots, p.Roots...)
}

func (r *Resolver) findModule(roots []string, relative string) (string, bool) {
	for _, root := range roots {
		if file, found := r.modules[root+relative]; found {
			return file, true
		}
	}
	return "", false
}

func (r *Resolver) resolveRelative(folder, name string) (string, bool) {
	rest := strings.TrimLeft(name, ".")
	for range len(name) - len(rest) - 1 {
		if folder == "" {
			return "", false
		}
		folder = artifact.ParentOf(folder)
	}
	key := folder + "__init__"
	if rest != "" {
		key = folder + strings.ReplaceAll(rest, ".", "/")
		folder = key + "/"
	}
	if file, found := r.modules[key]; found {
		return file, true
	}
	if r.folders[folder] {
		return cmp.Or(folder, "./"), true
	}
	return "", false
}
