package project

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/report"
)

// Options narrow the search of a folder. A path that is given is always read.
type Options struct {
	// SkipInstalled leaves out node_modules and site-packages.
	SkipInstalled bool
	// Skip, if set, says which files and folders to leave out.
	Skip func(path string) bool
}

// toolFolders hold the state of other tools, and none of the project's lists.
var toolFolders = []string{".git", ".hg", ".svn", ".jj", ".yarn", ".pnpm-store", ".next", ".nuxt", ".cache", "__pycache__"}

// Read lists the dependencies under each path: a folder, which is searched, or
// one file. Whatever cannot be read is among the inventory's problems.
func Read(files fs.FS, paths []string, options Options) *Inventory {
	f := &finder{
		Options: options, files: files, inventory: &Inventory{}, monorepos: map[string]monorepo{},
		seen: map[string]bool{}, listed: map[string]bool{}, locks: map[workspace]*lock{},
	}
	for _, name := range paths {
		f.readPath(path.Clean(filepath.ToSlash(name)))
	}
	f.readManifests()
	f.readLinkedStores()
	return f.inventory
}

type finder struct {
	Options
	files     fs.FS
	inventory *Inventory
	// seen holds the paths read, and listed the packages and problems, as files can include each other.
	seen, listed map[string]bool
	// found counts the files and trees met, whether or not they could be read.
	found int
	locks map[workspace]*lock
	// links are those met in node_modules, which also wait until all else is known.
	links []string
	// manifests wait until every lockfile is known.
	manifests []*source
	monorepos map[string]monorepo
}

func (f *finder) readPath(name string) {
	switch info, err := fs.Stat(f.files, name); {
	case err != nil:
		f.report(problemOf(name, err))
	case info.IsDir():
		before := f.found
		if f.search(name, true); f.found == before {
			f.report(newProblem(report.Empty, name, 0, "there is nothing to audit, as it holds no lockfile, manifest or installed packages: check the path"))
		}
	default:
		f.readFile(name, formatNamed(name))
	}
}

func (f *finder) report(problems ...Problem) {
	for _, p := range problems {
		if f.isNew(p.File, p.Line, p.Detail) {
			f.inventory.Problems = append(f.inventory.Problems, p)
		}
	}
}

func (f *finder) isNew(file string, line int, what string) bool {
	key := file + "\x00" + strconv.Itoa(line) + "\x00" + what
	defer func() { f.listed[key] = true }()
	return !f.listed[key]
}

func (f *finder) keep(s *source) {
	for _, file := range append([]string{s.path}, s.included...) {
		if f.isNew(file, 0, "") {
			f.inventory.Files = append(f.inventory.Files, file)
		}
	}
	for _, p := range s.packages() {
		if p.Name == "" && p.Location == "" {
			s.problem(p.Line, "@"+p.Version, "names no package: mend or remove the entry")
		} else if f.isNew(p.File, p.Line, p.Identity()) {
			f.inventory.Packages = append(f.inventory.Packages, p)
		}
	}
	f.report(s.problems...)
	f.links = append(f.links, s.links...)
}

func (f *finder) search(folder string, given bool) {
	entries, err := fs.ReadDir(f.files, folder)
	if err != nil {
		f.report(problemOf(folder, err))
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
	}
	read, onlyInstalled := installedReader(folder, entries)
	isRead := read != nil && (!f.SkipInstalled || given && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" || IsListing(e.Name()) }))
	if isRead {
		f.readInstalled(folder, read)
	}
	// A mark that anyone can commit must not hide a lockfile from a search that leaves out installed packages.
	if onlyInstalled && (isRead || slices.Contains(installedFolders, path.Base(folder))) {
		return
	}
	var folders []string
	for _, entry := range entries {
		name, lower := path.Join(folder, entry.Name()), strings.ToLower(entry.Name())
		switch {
		case f.Skip != nil && f.Skip(name):
		case isRead && slices.Contains(environmentFolders, lower):
		case entry.IsDir() || entry.Type() == fs.ModeSymlink && slices.Contains(linkedTrees, lower):
			if !slices.Contains(toolFolders, lower) {
				folders = append(folders, name)
			}
		case lower == "bun.lockb" && has("bun.lock"):
		case path.Ext(lower) == ".in" && has(strings.TrimSuffix(lower, ".in")+".txt"):
		case strings.HasPrefix(lower, "constraints"), strings.HasPrefix(lower, "._"):
		default:
			if format := formatNamed(name); format != nil {
				f.readFile(name, format)
			}
		}
	}
	for _, name := range folders {
		if info, err := fs.Stat(f.files, name); err == nil && info.IsDir() && strings.Count(name, "/") < maxFolderDepth {
			f.search(name, false)
		}
	}
}

func (f *finder) readInstalled(folder string, read func(*source)) {
	s := &source{graph: newGraph(), files: f.files, path: folder}
	read(s)
	f.found++
	f.keep(s)
}

// readLinkedStores reads each node_modules that a link leads into and the search
// did not, such as pnpm's store above a workspace. Other links lead to the user's own code.
func (f *finder) readLinkedStores() {
	resolve := func(name string) string {
		name, _ = filepath.Abs(name) // a failure leaves a path that is passed over
		name, _ = filepath.EvalSymlinks(name)
		return filepath.ToSlash(name)
	}
	known, resolved := map[string]bool{}, 0
	for i := 0; i < len(f.links) && f.files == Disk; i++ {
		for ; resolved < len(f.inventory.Packages); resolved++ {
			if p := &f.inventory.Packages[resolved]; p.Origin == Installed {
				known[resolve(p.Location)] = true
			}
		}
		target := resolve(f.links[i])
		if end := strings.LastIndex(target, "/"+modulesFolder+"/"); end >= 0 && !known[target] && !known[target[:end+1]] {
			known[target[:end+1]] = true
			f.readInstalled(target[:end+1]+modulesFolder, readModules)
		}
	}
}

// linkedTrees are the only links to folders that a search follows.
var linkedTrees = []string{modulesFolder, ".venv", "venv"}

// maxFolderDepth ends a loop of links.
const maxFolderDepth = 128

// readFile goes by the content if format is nil.
func (f *finder) readFile(name string, format *format) {
	if f.found++; f.seen[name] {
		return
	}
	f.seen[name] = true
	if format != nil && format.read == nil {
		f.report(newProblem(report.Unsupported, name, 0, "this kind of lockfile cannot be read: export it as a CycloneDX or SPDX file, "+
			"or audit what it installed (for bun.lockb, run bun install --save-text-lockfile --lockfile-only)"))
		return
	}
	text, err := readText(f.files, name)
	if err != nil {
		f.report(problemOf(name, err))
		return
	}
	if format == nil {
		format = formatOf(name, text)
	}
	if format == nil {
		f.report(newProblem(report.Unsupported, name, 0,
			"it is in no known format: name a lockfile, a requirements file, a manifest, or a CycloneDX or SPDX file in JSON"))
		return
	}
	s := &source{graph: newGraph(), files: f.files, path: name, text: text, monorepos: f.monorepos}
	if err := format.read(s); err != nil {
		f.report(problemOf(name, err))
		return
	}
	switch format.role {
	case manifest:
		f.manifests = append(f.manifests, s)
		return
	case lockfile:
		f.noteLock(s, format.ecosystem)
	}
	f.keep(s)
}
