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

// ToolFolders hold the state of other tools, and none of the project's lists.
var ToolFolders = []string{".git", ".hg", ".svn", ".jj", ".yarn", ".pnpm-store", ".next", ".nuxt", ".cache", "__pycache__"}

// Read lists the dependencies under each path: a folder, which is searched, or
// one file. Whatever cannot be read is among the inventory's problems.
func (r Reader) Read(files fs.FS, paths []string, options Options) *Inventory {
	f := &finder{
		Options: options, reader: r, files: files, inventory: &Inventory{}, monorepos: map[string]Monorepo{},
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
	reader    Reader
	files     fs.FS
	inventory *Inventory
	// seen holds the paths read, and listed the packages and problems, as files can include each other.
	seen, listed map[string]bool
	// found counts the files and trees met, whether or not they could be read.
	found int
	locks map[workspace]*lock
	// links are those met in installed trees, which also wait until all else is known.
	links []link
	// manifests wait until every lockfile is known.
	manifests []*Source
	monorepos map[string]Monorepo
}

type link struct {
	path        string
	conventions *Conventions
}

func (f *finder) readPath(name string) {
	switch info, err := fs.Stat(f.files, name); {
	case err != nil:
		f.report(ProblemOf(name, err))
	case info.IsDir():
		before := f.found
		if f.search(name, true); f.found == before {
			f.report(NewProblem(report.Empty, name, 0, "there is nothing to audit, as it holds no lockfile, manifest or installed packages: check the path"))
		}
	default:
		f.readFile(name, f.reader.formatNamed(name))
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

func (f *finder) keep(s *Source) {
	for _, file := range append([]string{s.Path}, s.Included...) {
		if f.isNew(file, 0, "") {
			f.inventory.Files = append(f.inventory.Files, file)
		}
	}
	for _, p := range s.packages() {
		if p.Name == "" && p.Location == "" {
			s.AddProblem(p.Line, "@"+p.Version, "names no package: mend or remove the entry")
		} else if f.isNew(p.File, p.Line, p.Identity()) {
			f.inventory.Packages = append(f.inventory.Packages, p)
		}
	}
	f.report(s.Problems...)
	for _, name := range s.Links {
		f.links = append(f.links, link{name, s.conventions})
	}
}

func (f *finder) search(folder string, given bool) {
	entries, err := fs.ReadDir(f.files, folder)
	if err != nil {
		f.report(ProblemOf(folder, err))
	}
	tree, conventions := f.reader.treeAt(folder, entries)
	isRead := tree != nil && (!f.SkipInstalled || given && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" || f.reader.IsListing(e.Name()) }))
	if isRead {
		f.readInstalled(folder, conventions, tree.Read)
	}
	// A mark that anyone can commit must not hide a lockfile from a search that leaves out installed packages.
	if tree != nil && tree.OwnFolders == nil && (isRead || slices.Contains(conventions.InstalledFolders, path.Base(folder))) {
		return
	}
	var folders []string
	for _, entry := range entries {
		name, lower := path.Join(folder, entry.Name()), strings.ToLower(entry.Name())
		switch {
		case f.Skip != nil && f.Skip(name):
		case isRead && slices.Contains(tree.OwnFolders, lower):
		case entry.IsDir() || entry.Type() == fs.ModeSymlink && f.reader.anyHas(func(c *Conventions) bool { return slices.Contains(c.LinkedTrees, lower) }):
			if !slices.Contains(ToolFolders, lower) {
				folders = append(folders, name)
			}
		case f.reader.passesOver(lower, entries):
		default:
			if format := f.reader.formatNamed(name); format != nil {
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

func (f *finder) newSource(name, text string, c *Conventions) *Source {
	return &Source{Graph: newGraph(), Files: f.files, Path: name, Text: text, Monorepos: f.monorepos, conventions: c, reader: f.reader}
}

func (f *finder) readInstalled(folder string, c *Conventions, read func(*Source)) {
	s := f.newSource(folder, "", c)
	read(s)
	f.found++
	f.keep(s)
}

// readLinkedStores reads each installed tree that a link leads into and the search
// did not. Other links lead to the user's own code.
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
		target, c := resolve(f.links[i].path), f.links[i].conventions
		if store, read := c.StoreOf(target); store != "" && !known[target] && !known[store+"/"] {
			known[store+"/"] = true // the slash tells a store from a package
			f.readInstalled(store, c, read)
		}
	}
}

// maxFolderDepth ends a loop of links.
const maxFolderDepth = 128

// readFile goes by the content if format is nil.
func (f *finder) readFile(name string, format *known) {
	if f.found++; f.seen[name] {
		return
	}
	f.seen[name] = true
	if format != nil && format.read == nil {
		f.report(NewProblem(report.Unsupported, name, 0, "this kind of lockfile cannot be read: export it as a CycloneDX or SPDX file, "+
			"or audit what it installed (for bun.lockb, run bun install --save-text-lockfile --lockfile-only)"))
		return
	}
	text, err := ReadText(f.files, name)
	if err != nil {
		f.report(ProblemOf(name, err))
		return
	}
	if format == nil {
		format = f.reader.formatOf(name, text)
	}
	if format == nil {
		f.report(NewProblem(report.Unsupported, name, 0,
			"it is in no known format: name a lockfile, a requirements file, a manifest, or a CycloneDX or SPDX file in JSON"))
		return
	}
	s := f.newSource(name, text, format.conventions)
	if err := format.read(s); err != nil {
		f.report(ProblemOf(name, err))
		return
	}
	switch format.role {
	case Manifest:
		f.manifests = append(f.manifests, s)
		return
	case Lockfile:
		f.noteLock(s)
	}
	f.keep(s)
}
