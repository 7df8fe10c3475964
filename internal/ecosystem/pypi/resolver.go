package pypi

import (
	"cmp"
	_ "embed"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem"
)

var (
	//go:embed stdlib.txt
	stdlibList string
	//go:embed libraries.txt
	libraryList string

	stdlib    = nameSet(stdlibList)
	libraries = nameSet(libraryList)
)

func nameSet(list string) map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(list) {
		if !isComment(line) {
			names[strings.TrimSpace(line)] = true
		}
	}
	return names
}

// A resolver follows Python's import rules. Once Read returns, it is only read.
type resolver struct {
	projects map[string]*project
	// modules maps a path without extension, such as pkg/sub, to the file that it loads.
	modules map[string]string
	// packages holds the folders with an __init__, and folders all that have modules below them.
	packages, folders map[string]bool
	// containers maps a file in a nested archive to the root of that archive.
	containers map[string]string
	// manifestRoots maps a manifest to where the modules that it names are sought.
	manifestRoots map[string][]string
	// packageRoots holds, for each project, the folders that hold its top packages.
	packageRoots map[*project][]string
}

func newResolver(members ecosystem.Members, projects map[string]*project) *resolver {
	r := &resolver{
		projects: projects, modules: map[string]string{}, packages: map[string]bool{}, folders: map[string]bool{},
		containers: map[string]string{}, manifestRoots: map[string][]string{}, packageRoots: map[*project][]string{},
	}
	// Python prefers a package to a module, and source to bytecode.
	ranks := map[string]int{}
	offer := func(key string, rank int, m ecosystem.Member) {
		if rank > ranks[key] {
			ranks[key], r.modules[key] = rank, m.File.Path
		}
	}
	for _, m := range members {
		rank := slices.Index([]string{".pyc", ".pyw", ".py"}, ecosystem.Extension(m.Name)) + 1
		if rank == 0 {
			continue
		}
		folder, key := ecosystem.FolderOf(m.Name), strings.TrimSuffix(m.Name, path.Ext(m.Name))
		offer(key, rank, m)
		if key == folder+"__init__" {
			r.packages[folder] = true
			offer(strings.TrimSuffix(folder, "/"), 3+rank, m)
		}
		for ; !r.folders[folder]; folder = ecosystem.ParentOf(folder) {
			r.folders[folder] = true
		}
		if at := strings.LastIndex(m.Name, "!/"); m.File.Nested {
			r.containers[m.File.Path] = m.Name[:at+2]
		}
	}
	for _, folder := range slices.SortedFunc(maps.Keys(r.packages), shallowFirst) {
		p, parent := projectOf(projects, folder), ecosystem.ParentOf(folder)
		if roots := r.packageRoots[p]; !r.packages[parent] && len(roots) < maxRoots && !slices.Contains(roots, parent) {
			r.packageRoots[p] = append(roots, parent)
		}
	}
	return r
}

// addManifest lets a manifest name packages wherever package_dir may have put them.
func (r *resolver) addManifest(file string, p *project) {
	if r.manifestRoots[file] == nil {
		r.manifestRoots[file] = slices.Concat(p.roots, r.packageRoots[p])
	}
}

func (r *resolver) searchFirst(manifest string, folders []string) {
	folders = slices.DeleteFunc(folders, func(folder string) bool { return !r.folders[folder] })
	r.manifestRoots[manifest] = append(folders, r.manifestRoots[manifest]...)
}

// resolveHook finds a module that a manifest names, even by a name of the standard library.
func (r *resolver) resolveHook(manifest, name string) (string, bool) {
	return r.findModule(r.manifestRoots[manifest], strings.ReplaceAll(name, ".", "/"))
}

// Resolve implements program.Resolver. from may also be a namespace folder that
// it returned; the root as one is "./". The standard library is never found in
// the package, or a dummy os.py would hide every use of os.
func (r *resolver) Resolve(from, name string) (string, bool) {
	folder := strings.TrimPrefix(ecosystem.FolderOf(from), "./")
	if path.Base(folder) == "__pycache__" {
		folder = ecosystem.ParentOf(folder)
	}
	if strings.HasPrefix(name, ".") {
		return r.resolveRelative(folder, name)
	}
	top, _, _ := strings.Cut(name, ".")
	if name == "" || stdlib[top] {
		return "", false
	}
	relative := strings.ReplaceAll(name, ".", "/")
	p := projectOf(r.projects, folder)
	// Only what really precedes site-packages may stand in for a library.
	external := libraries[top] || p.requires[importName(top)]
	var storage [8]string
	roots := r.appendRoots(storage[:0], from, folder, p, external)
	if file, found := r.findModule(roots, relative); found || external {
		return file, found
	}
	// Python 2 looks beside the importing module.
	if file, found := r.modules[folder+relative]; found && !p.modern && file != from {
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
func (r *resolver) appendRoots(roots []string, from, folder string, p *project, external bool) []string {
	if named, ok := r.manifestRoots[from]; ok && !isModuleName(from) {
		return append(roots, named...)
	}
	above := folder
	for above != p.folder && above != "" && r.packages[above] {
		above = ecosystem.ParentOf(above)
	}
	if !external {
		roots = append(roots, above)
	}
	if container, ok := r.containers[from]; ok {
		roots = append(roots, container)
	}
	return append(roots, p.roots...)
}

func (r *resolver) findModule(roots []string, relative string) (string, bool) {
	for _, root := range roots {
		if file, found := r.modules[root+relative]; found {
			return file, true
		}
	}
	return "", false
}

func (r *resolver) resolveRelative(folder, name string) (string, bool) {
	rest := strings.TrimLeft(name, ".")
	for range len(name) - len(rest) - 1 {
		if folder == "" {
			return "", false
		}
		folder = ecosystem.ParentOf(folder)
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
