package lockfiles

import (
	"encoding/csv"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/project"
)

// environmentFolders are those that a virtual environment makes.
var environmentFolders = []string{"lib", "lib64", "bin", "scripts", "include", "share"}

// otherInstallers take Python packages from channels of their own, where a name can be another project's.
var otherInstallers = []string{"conda", "mamba", "micromamba", "debian", "dpkg", "rpm", "brew"}

var siteFolders = []string{"site-packages", "dist-packages"}

// treeAt knows that an environment may hold more than packages, as one can be made in the project's own folder.
func treeAt(name string, entries []fs.DirEntry, isListing func(string) bool) *project.Tree {
	has := func(matches func(string) bool) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return matches(entry.Name()) })
	}
	site := &project.Tree{Read: func(s *project.Source) { readSitePackages(s, s.Path) }}
	switch {
	case slices.Contains(siteFolders, name):
		return site
	case has(func(name string) bool { return name == "pyvenv.cfg" || name == "conda-meta" }):
		return &project.Tree{Read: readEnvironment, OwnFolders: environmentFolders}
	case has(func(name string) bool { return strings.HasSuffix(name, ".dist-info") }) && !has(isListing):
		return site
	}
	return nil
}

func readEnvironment(s *project.Source) {
	for _, lib := range s.EntriesOf(s.Path) {
		if !lib.IsDir() || !slices.Contains([]string{"lib", "lib64"}, strings.ToLower(lib.Name())) {
			continue
		}
		folder := path.Join(s.Path, lib.Name())
		for _, entry := range s.EntriesOf(folder) {
			if entry.Name() == "site-packages" {
				readSitePackages(s, path.Join(folder, entry.Name()))
			} else if entry.IsDir() && strings.HasPrefix(entry.Name(), "py") {
				readSitePackages(s, path.Join(folder, entry.Name(), "site-packages"))
			}
		}
	}
}

// readSitePackages gives each file to the package whose record lists it. Those
// that none lists, where a dropped .pth file would be, make a package without a name.
func readSitePackages(s *project.Source, folder string) {
	unclaimed := map[string]bool{}
	listFiles(s, folder, "", unclaimed)
	for _, entry := range s.EntriesOf(folder) {
		if extension := path.Ext(entry.Name()); extension == ".dist-info" || extension == ".egg-info" {
			addDistribution(s, folder, entry, unclaimed)
		}
	}
	rest := s.NewPackage("", 0)
	rest.Origin, rest.Location, rest.File = project.Installed, folder, folder
	for file := range unclaimed {
		rest.Members = append(rest.Members, file)
	}
	if slices.Sort(rest.Members); rest.Members != nil {
		s.Add(folder, rest)
	}
}

// listFiles leaves out the bytecode that Python caches for sources, which are read instead.
func listFiles(s *project.Source, top, folder string, into map[string]bool) {
	for _, entry := range s.EntriesOf(path.Join(top, folder)) {
		if name := path.Join(folder, entry.Name()); !entry.IsDir() {
			into[name] = true
		} else if entry.Name() != "__pycache__" {
			listFiles(s, top, name, into)
		}
	}
}

func addDistribution(s *project.Source, folder string, entry fs.DirEntry, unclaimed map[string]bool) {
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
	p := s.NewPackage(name, 0)
	p.Version, p.Origin, p.Location, p.File = version, project.Installed, folder, path.Join(folder, metadata)

	installer, _ := project.ReadText(s.Files, path.Join(folder, info, "INSTALLER")) // many have none
	p.Repackaged = slices.Contains(otherInstallers, strings.ToLower(strings.TrimSpace(installer)))

	var needs []string
	text, _ := project.ReadText(s.Files, p.File) // the folder's name says enough
	headers, _, _ := strings.Cut(text, "\n\n")
	for line := range strings.Lines(headers) {
		switch key, value, _ := strings.Cut(line, ":"); strings.ToLower(key) {
		case "name":
			p.Name = naming.Normalise(strings.TrimSpace(value))
		case "version":
			p.Version = strings.TrimSpace(value)
		case "requires-dist":
			if !strings.Contains(value, "extra ==") {
				needs = append(needs, requirementName(value))
			}
		}
	}

	text, _ = project.ReadText(s.Files, path.Join(folder, info, record)) // without a record, its files stay unclaimed
	rows := csv.NewReader(strings.NewReader(text))
	rows.FieldsPerRecord, rows.LazyQuotes = -1, true
	claim := func(file string) {
		if unclaimed[file] {
			delete(unclaimed, file)
			p.Members = append(p.Members, file)
		}
	}
	p.Members = []string{}
	claim(metadata)
	for row, err := rows.Read(); err == nil; row, err = rows.Read() {
		claim(path.Join(recordBase, strings.ReplaceAll(row[0], `\`, "/")))
	}
	slices.Sort(p.Members)
	s.Add(p.Name, p).Needs = needs
}
