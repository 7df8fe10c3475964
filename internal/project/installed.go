package project

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/report"
)

// environmentFolders are those that a virtual environment makes.
var environmentFolders = []string{"lib", "lib64", "bin", "scripts", "include", "share"}

var installedFolders = []string{modulesFolder, "site-packages", "dist-packages"}

// installedReader returns the reader for a folder that an installer filled, or nil.
// An environment may hold more than that, as one can be made in the project's own folder.
func installedReader(folder string, entries []fs.DirEntry) (read func(*source), onlyInstalled bool) {
	readSite := func(s *source) { s.readSitePackages(s.path) }
	has := func(matches func(string) bool) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return matches(entry.Name()) })
	}
	// Only the full path tells what "." is called.
	absolute, _ := filepath.Abs(folder)
	switch name := filepath.Base(absolute); {
	case name == modulesFolder:
		return readModules, true
	case slices.Contains(installedFolders, name):
		return readSite, true
	case has(func(name string) bool { return name == "pyvenv.cfg" || name == "conda-meta" }):
		return readEnvironment, false
	case has(func(name string) bool { return strings.HasSuffix(name, ".dist-info") }) && !has(IsListing):
		return readSite, true
	}
	return nil, false
}

func (s *source) entriesOf(folder string) []fs.DirEntry {
	entries, err := fs.ReadDir(s.files, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.problems = append(s.problems, problemOf(folder, err))
	}
	return entries
}

// InstalledFiles returns the files of a package on disk, relative to its
// Location and without those of the packages installed inside it. A folder that
// cannot be listed is among them, so that reading it fails in turn.
func (p *Package) InstalledFiles(files fs.FS) []string {
	if p.members != nil {
		return p.members
	}
	names := []string{}
	_ = fs.WalkDir(files, p.Location, func(name string, entry fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(name, p.Location+"/")
		switch {
		case err != nil || !entry.IsDir():
			names = append(names, relative)
		case relative == modulesFolder:
			return fs.SkipDir
		}
		return nil
	})
	return names
}

// readModules lists a node_modules folder. Keys are folders.
func readModules(s *source) {
	manifests := map[*node]*document.Node{s.addWorkspace("", "."): s.beside("package.json", document.ParseJSON)}
	s.addModules(s.path, manifests)
	byName := map[string]string{}
	for _, n := range slices.Backward(s.nodes[1:]) {
		byName[n.pkg.Name] = n.pkg.Location
	}
	for n, manifest := range manifests {
		from := path.Dir(s.path)
		if n.pkg != nil {
			from = n.pkg.Location
		}
		for _, d := range dependenciesOf(manifest) {
			if n.pkg == nil || manifest.Get("devDependencies", d.Key) != d {
				n.needs = append(n.needs, cmp.Or(s.nearestInstalled(from, d.Key), byName[d.Key]))
			}
		}
	}
}

func (s *source) nearestInstalled(folder, name string) string {
	for {
		if key := path.Join(folder, modulesFolder, name); s.byKey[key] != nil {
			return key
		}
		if path.Dir(folder) == folder {
			return ""
		}
		folder = path.Dir(folder)
	}
}

func (s *source) addModules(folder string, manifests map[*node]*document.Node) {
	for _, entry := range s.entriesOf(folder) {
		name, child := entry.Name(), path.Join(folder, entry.Name())
		switch {
		case entry.Type().IsRegular() && slices.Contains([]string{".js", ".cjs", ".mjs", ".node"}, path.Ext(name)) && name[0] != '.':
			// Node takes a lone file for a package, and even prefers it to the folder of that name.
			p := s.newPackage(report.NPM, name, 0)
			p.Origin, p.Location, p.File, p.members = Installed, folder, child, []string{name}
			s.add(child, p)
		case entry.Type() == fs.ModeSymlink:
			s.links = append(s.links, child)
		case !entry.IsDir():
		case name == ".pnpm" || name == ".bun" || name == ".store" || name == ".deno":
			for _, stored := range s.entriesOf(child) {
				if !stored.IsDir() {
					continue
				}
				s.addModules(path.Join(child, stored.Name(), modulesFolder), manifests)
				// Yarn's store keeps the package beside its node_modules.
				if info, err := fs.Stat(s.files, path.Join(child, stored.Name(), "package")); name == ".store" && err == nil && info.IsDir() {
					s.addModule(path.Join(child, stored.Name(), "package"), manifests)
				}
			}
		case name[0] == '.':
		case name[0] == '@':
			s.addModules(child, manifests)
		default:
			s.addModule(child, manifests)
		}
	}
}

// addModule lists a folder whatever its manifest says, as Node loads one without any.
func (s *source) addModule(folder string, manifests map[*node]*document.Node) {
	file := path.Join(folder, "package.json")
	text, _ := readText(s.files, file) // the scan reports a broken manifest
	manifest, _ := document.ParseJSON(text)
	name := moduleName(folder)
	p := s.newPackage(report.NPM, cmp.Or(manifest.Text("name"), name), 0)
	p.Version, p.Origin, p.Location, p.File = manifest.Text("version"), Installed, folder, file
	manifests[s.add(folder, p)] = manifest
	s.addModules(path.Join(folder, modulesFolder), manifests)
}

// moduleName returns the name by which Node loads a folder.
func moduleName(folder string) string {
	if scope := path.Base(path.Dir(folder)); strings.HasPrefix(scope, "@") {
		return scope + "/" + path.Base(folder)
	}
	return path.Base(folder)
}

func readEnvironment(s *source) {
	for _, lib := range s.entriesOf(s.path) {
		if !lib.IsDir() || !slices.Contains([]string{"lib", "lib64"}, strings.ToLower(lib.Name())) {
			continue
		}
		folder := path.Join(s.path, lib.Name())
		for _, entry := range s.entriesOf(folder) {
			if entry.Name() == "site-packages" {
				s.readSitePackages(path.Join(folder, entry.Name()))
			} else if entry.IsDir() && strings.HasPrefix(entry.Name(), "py") {
				s.readSitePackages(path.Join(folder, entry.Name(), "site-packages"))
			}
		}
	}
}

// readSitePackages gives each file to the package whose record lists it. Those
// that none lists, where a dropped .pth file would be, make a package without a name.
func (s *source) readSitePackages(folder string) {
	unclaimed := map[string]bool{}
	s.listFiles(folder, "", unclaimed)
	for _, entry := range s.entriesOf(folder) {
		if extension := path.Ext(entry.Name()); extension == ".dist-info" || extension == ".egg-info" {
			s.addDistribution(folder, entry, unclaimed)
		}
	}
	rest := &Package{Ecosystem: report.PyPI, Origin: Installed, Location: folder, File: folder}
	for file := range unclaimed {
		rest.members = append(rest.members, file)
	}
	if slices.Sort(rest.members); rest.members != nil {
		s.add(folder, rest)
	}
}

// listFiles leaves out the bytecode that Python caches for sources, which are read instead.
func (s *source) listFiles(top, folder string, into map[string]bool) {
	for _, entry := range s.entriesOf(path.Join(top, folder)) {
		if name := path.Join(folder, entry.Name()); !entry.IsDir() {
			into[name] = true
		} else if entry.Name() != "__pycache__" {
			s.listFiles(top, name, into)
		}
	}
}

func (s *source) addDistribution(folder string, entry fs.DirEntry, unclaimed map[string]bool) {
	info := entry.Name()
	metadata, record, recordBase := path.Join(info, "METADATA"), "RECORD", ""
	if path.Ext(info) == ".egg-info" {
		metadata, record, recordBase = path.Join(info, "PKG-INFO"), "installed-files.txt", info
		if !entry.IsDir() {
			metadata = info
		}
	}
	name, version, _ := strings.Cut(strings.TrimSuffix(info, path.Ext(info)), "-")
	version, _, _ = strings.Cut(version, "-")
	p := s.newPackage(report.PyPI, name, 0)
	p.Version, p.Origin, p.Location, p.File = version, Installed, folder, path.Join(folder, metadata)

	var needs []string
	text, _ := readText(s.files, p.File) // the folder's name says enough
	headers, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.Lines(headers) {
		switch key, value, _ := strings.Cut(line, ":"); strings.ToLower(key) {
		case "name":
			p.Name = pythonName(strings.TrimSpace(value))
		case "version":
			p.Version = strings.TrimSpace(value)
		case "requires-dist":
			if !strings.Contains(value, "extra ==") {
				needs = append(needs, requirementName(value))
			}
		}
	}

	text, _ = readText(s.files, path.Join(folder, info, record)) // without a record, its files stay unclaimed
	rows := csv.NewReader(strings.NewReader(text))
	rows.FieldsPerRecord, rows.LazyQuotes = -1, true
	claim := func(file string) {
		if unclaimed[file] {
			delete(unclaimed, file)
			p.members = append(p.members, file)
		}
	}
	p.members = []string{}
	claim(metadata)
	for row, err := rows.Read(); err == nil; row, err = rows.Read() {
		claim(path.Join(recordBase, strings.ReplaceAll(row[0], `\`, "/")))
	}
	slices.Sort(p.members)
	s.add(p.Name, p).needs = needs
}
