package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/report"
)

// In Python's lockfiles, keys are names, and "name version" where a name has several.

func (s *source) newLockedPython(name string, entry *document.Node) *Package {
	p := s.newPackage(report.PyPI, name, cmp.Or(entry.Get("name"), entry).Line)
	p.Version = strings.TrimLeft(entry.Text("version"), "=")
	return p
}

// addPython adds a package under its name, which leads to every version of it.
func (s *source) addPython(p *Package) *node {
	name, key := p.Name, p.Name+" "+p.Version
	if p.Origin == Registry && (name == "" || p.Version == "") {
		s.problem(p.Line, name, notUnderstood)
		p = nil
	} else if s.isOwn(p) && p.Location == path.Dir(s.path) {
		return s.addWorkspace(name, ".")
	}
	n := s.add(key, p)
	if first := s.byKey[name]; first == nil {
		s.byKey[name] = n
	} else {
		first.twins = append(first.twins, n)
	}
	return n
}

func (p *Package) addArchive(name, address, hash string) {
	if name == "" && address != "" {
		file, _, _ := strings.Cut(address, "#")
		file, _, _ = strings.Cut(file, "?")
		name = unescaped(path.Base(file))
	}
	p.addHashes(hash)
	if p.Origin == Registry {
		p.Archives = append(p.Archives, Archive{Name: name, URL: address, Hash: cmp.Or(normalHash(hash), hash)})
	}
}

func (p *Package) setRepository(kind, address, revision string) {
	p.Origin, p.Location = Repository, kind+"+"+strings.TrimPrefix(address, kind+"+")
	if revision != "" {
		p.Location += "@" + revision
	}
}

// locateByFields reads the keys that PDM, Pipenv and Poetry's manifest share, and reports whether one was there.
func (s *source) locateByFields(p *Package, entry *document.Node) bool {
	for _, kind := range []string{"git", "hg", "svn", "bzr"} {
		if address := entry.Text(kind); address != "" {
			p.setRepository(kind, address, cmp.Or(entry.Text("revision"), entry.Text("rev"), entry.Text("ref")))
			return true
		}
	}
	address := cmp.Or(entry.Text("url"), entry.Text("file"), entry.Text("path"))
	if address != "" {
		s.locatePython(p, address)
	}
	return address != ""
}

// startAtManifest makes the direct dependencies of the manifest beside the lockfile the start of every chain.
func (s *source) startAtManifest(file string, read func(*source) error) {
	text, err := readText(s.files, s.resolve(file))
	manifest := &source{graph: newGraph(), files: s.files, path: s.resolve(file), text: text}
	if err != nil || read(manifest) != nil {
		return
	}
	root := s.addWorkspace("", ".")
	for _, n := range manifest.nodes {
		if n.pkg != nil {
			root.needs = append(root.needs, n.pkg.Name)
		}
	}
}

func parseTOMLLock(text string, required ...string) (*document.Node, error) {
	root, err := document.ParseTOML(text)
	if err == nil && root.Get(required...) == nil {
		return nil, missing(strings.Join(required, ".") + ", so it is cut short or of another kind")
	}
	return root, err
}

func readPoetryLock(s *source) error {
	root, err := parseTOMLLock(s.text, "metadata")
	if err != nil {
		return err
	}
	s.checkVersion(root.Get("metadata", "lock-version"), 1, 2)
	oldFiles := map[string][]*document.Node{}
	for _, files := range root.All("metadata", "files") {
		oldFiles[pythonName(files.Key)] = files.All()
	}
	for _, entry := range root.All("package") {
		p := s.newLockedPython(entry.Text("name"), entry)
		switch kind, address := strings.ToLower(entry.Text("source", "type")), entry.Text("source", "url"); kind {
		case "", "pypi":
		case "legacy":
			p.Indexes = []string{address}
		case "git", "hg":
			p.setRepository(kind, address, entry.Text("source", "resolved_reference"))
		default:
			s.locatePython(p, address)
		}
		for _, file := range slices.Concat(entry.All("files"), oldFiles[p.Name]) {
			p.addArchive(file.Text("file"), "", file.Text("hash"))
		}
		n := s.addPython(p)
		for _, dependency := range entry.All("dependencies") {
			n.needs = append(n.needs, pythonName(dependency.Key))
		}
	}
	s.startAtManifest("pyproject.toml", readPyproject)
	return nil
}

func readPDMLock(s *source) error {
	root, err := parseTOMLLock(s.text, "metadata")
	if err != nil {
		return err
	}
	s.checkVersion(root.Get("metadata", "lock_version"), 2, 4)
	// PDM keeps the indexes in the manifest.
	indexes := pdmIndexes(s.beside("pyproject.toml", document.ParseTOML))
	for _, entry := range root.All("package") {
		p := s.newLockedPython(entry.Text("name"), entry)
		if !s.locateByFields(p, entry) {
			p.Indexes = indexes
		}
		for _, file := range slices.Concat(entry.All("files"), root.All("metadata", "files", entry.Text("name")+" "+p.Version)) {
			p.addArchive(file.Text("file"), file.Text("url"), file.Text("hash"))
		}
		n := s.addPython(p)
		for _, dependency := range entry.Texts("dependencies") {
			n.needs = append(n.needs, requirementName(dependency))
		}
	}
	s.startAtManifest("pyproject.toml", readPyproject)
	return nil
}

func readUVLock(s *source) error {
	root, err := parseTOMLLock(s.text, "version")
	if err != nil {
		return err
	}
	s.checkVersion(root.Get("version"), 1, 1)
	members := root.Texts("manifest", "members")
	for _, entry := range slices.Concat(root.All("package"), root.All("distribution")) {
		n := s.addUVEntry(entry, members)
		dependencies := slices.Clone(entry.All("dependencies"))
		for _, group := range slices.Concat(entry.All("optional-dependencies"), entry.All("dev-dependencies")) {
			dependencies = append(dependencies, group.All()...)
		}
		n.needs = pythonKeys(dependencies)
	}
	return nil
}

func pythonKeys(dependencies []*document.Node) []string {
	keys := make([]string, len(dependencies))
	for i, d := range dependencies {
		keys[i] = strings.TrimSpace(pythonName(d.Text("name")) + " " + d.Text("version"))
	}
	return keys
}

func (s *source) addUVEntry(entry *document.Node, members []string) *node {
	p, from := s.newLockedPython(entry.Text("name"), entry), entry.Get("source")
	folder := cmp.Or(from.Text("virtual"), from.Text("editable"), from.Text("directory"))
	index := from.Text("registry")
	switch {
	case from.Get("virtual") != nil || folder != "" && slices.Contains(members, p.Name):
		s.names[p.Name] = true
		return s.addWorkspace(p.Name, folder)
	case folder != "":
		p.Origin, p.Location = Local, s.resolve(folder)
	case isWebAddress(index):
		p.Indexes = []string{index}
	case index == "":
		s.locateByFields(p, from)
	}
	files := entry.All("wheels")
	if sdist := entry.Get("sdist"); sdist != nil {
		files = append([]*document.Node{sdist}, files...)
	}
	for _, file := range files {
		if name := file.Text("path"); name != "" && p.Origin == Registry {
			s.addLocalArchive(p, path.Join(index, name), file.Text("hash"))
		} else {
			p.addArchive(file.Text("filename"), file.Text("url"), file.Text("hash"))
		}
	}
	return s.addFetched(p)
}

// addLocalArchive lists a file of a release that lies on disk as a package of its own.
func (s *source) addLocalArchive(release *Package, file, hash string) {
	p := s.newPackage(report.PyPI, release.Name, release.Line)
	p.Version, p.Origin, p.Location = release.Version, Local, s.resolve(file)
	p.addHashes(hash)
	s.addPython(p)
}

// addFetched is addPython, unless the release's files have all been added as local archives.
func (s *source) addFetched(p *Package) *node {
	local := s.byKey[p.Name+" "+p.Version]
	if local != nil && local.pkg != nil && local.pkg.Line == p.Line && p.Origin == Registry && p.Archives == nil {
		return local
	}
	return s.addPython(p)
}

// readPylock reads the standard lockfile of PEP 751.
func readPylock(s *source) error {
	root, err := parseTOMLLock(s.text, "lock-version")
	if err != nil {
		return err
	}
	s.checkVersion(root.Get("lock-version"), 1, 1)
	for _, entry := range root.All("packages") {
		p := s.newLockedPython(entry.Text("name"), entry)
		switch vcs, direct := entry.Get("vcs"), cmp.Or(entry.Get("archive"), entry.Get("directory")); {
		case vcs != nil:
			p.setRepository(vcs.Text("type"), cmp.Or(vcs.Text("url"), vcs.Text("path")), vcs.Text("commit-id"))
		case direct != nil:
			s.locatePython(p, cmp.Or(direct.Text("path"), direct.Text("url")))
			p.addHashes(pylockHash(direct))
		case entry.Text("index") != "":
			p.Indexes = []string{entry.Text("index")}
		}
		for _, file := range append([]*document.Node{entry.Get("sdist")}, entry.All("wheels")...) {
			if address := cmp.Or(file.Text("path"), file.Text("url")); isWebAddress(address) {
				p.addArchive(file.Text("name"), address, pylockHash(file))
			} else if address != "" {
				s.addLocalArchive(p, address, pylockHash(file))
			}
		}
		s.addFetched(p).needs = pythonKeys(entry.All("dependencies"))
	}
	return nil
}

func pylockHash(file *document.Node) string {
	for _, algorithm := range []string{"sha256", "sha512", "sha384", "sha224", "sha1", "md5"} {
		if digits := file.Text("hashes", algorithm); digits != "" {
			return algorithm + ":" + digits
		}
	}
	return ""
}

// readPipfileLock gives no chains, as the file does not say which package needs which.
func readPipfileLock(s *source) error {
	root, err := document.ParseJSON(s.text)
	if err != nil {
		return err
	}
	if root.Get("_meta") == nil && root.Get("default") == nil {
		return missing(`"_meta" and no "default"`)
	}
	s.checkVersion(root.Get("_meta", "pipfile-spec"), 1, 6)
	for _, category := range root.All() {
		if category.Key == "_meta" {
			continue
		}
		for _, entry := range category.All() {
			p := s.newLockedPython(entry.Key, entry)
			if !s.locateByFields(p, entry) {
				p.Indexes = pipenvIndexes(root.All("_meta", "sources"), entry)
			}
			p.addHashes(entry.Texts("hashes")...)
			s.addPython(p)
		}
	}
	return nil
}

// pipenvIndexes returns the source that an entry names, or else the first.
func pipenvIndexes(sources []*document.Node, entry *document.Node) []string {
	if len(sources) == 0 {
		return nil
	}
	named := slices.IndexFunc(sources, func(source *document.Node) bool { return source.Text("name") == entry.Text("index") })
	return []string{sources[max(named, 0)].Text("url")}
}
