package lockfiles

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/project"
)

// In Python's lockfiles, keys are names, and "name version" where a name has several.

func newLocked(s *project.Source, name string, entry *document.Node) *project.Package {
	p := s.NewPackage(name, cmp.Or(entry.Get("name"), entry).Line)
	p.Version = strings.TrimLeft(entry.Text("version"), "=")
	return p
}

// addLocked adds a package under its name, which leads to every version of it.
func addLocked(s *project.Source, p *project.Package) *project.Node {
	name, key := p.Name, p.Name+" "+p.Version
	if p.Origin == project.Registry && (name == "" || p.Version == "") {
		s.AddProblem(p.Line, name, project.NotUnderstood)
		p = nil
	} else if isOwn(s, p) && p.Location == path.Dir(s.Path) {
		return s.AddWorkspace(name, ".")
	}
	n := s.Add(key, p)
	if first := s.ByKey[name]; first == nil {
		s.ByKey[name] = n
	} else {
		first.OtherVersions = append(first.OtherVersions, n)
	}
	return n
}

func addArchive(p *project.Package, name, address, hash string) {
	if name == "" && address != "" {
		file, _, _ := strings.Cut(address, "#")
		file, _, _ = strings.Cut(file, "?")
		name = project.Unescaped(path.Base(file))
	}
	p.AddHashes(hash)
	if p.Origin == project.Registry {
		p.Archives = append(p.Archives, project.Archive{Name: name, URL: address, Hash: cmp.Or(project.NormalHash(hash), hash)})
	}
}

func setRepository(p *project.Package, kind, address, revision string) {
	p.Origin, p.Location = project.Repository, kind+"+"+strings.TrimPrefix(address, kind+"+")
	if revision != "" {
		p.Location += "@" + revision
	}
}

// locateByFields reads the keys that PDM, Pipenv and Poetry's manifest share, and reports whether one was there.
func locateByFields(s *project.Source, p *project.Package, entry *document.Node) bool {
	for _, kind := range []string{"git", "hg", "svn", "bzr"} {
		if address := entry.Text(kind); address != "" {
			setRepository(p, kind, address, cmp.Or(entry.Text("revision"), entry.Text("rev"), entry.Text("ref")))
			return true
		}
	}
	address := cmp.Or(entry.Text("url"), entry.Text("file"), entry.Text("path"))
	if address != "" {
		locate(s, p, address)
	}
	return address != ""
}

// startAtManifest makes the direct dependencies of the manifest beside the lockfile the start of every chain.
func startAtManifest(s *project.Source, file string, read func(*project.Source) error) {
	text, err := project.ReadText(s.Files, s.Resolve(file))
	manifest := s.Another(s.Resolve(file), text)
	if err != nil || read(manifest) != nil {
		return
	}
	root := s.AddWorkspace("", ".")
	for _, n := range manifest.Nodes {
		if n.Package != nil {
			root.Needs = append(root.Needs, n.Package.Name)
		}
	}
}

func parseTOMLLock(text string, required ...string) (*document.Node, error) {
	root, err := document.ParseTOML(text)
	if err == nil && root.Get(required...) == nil {
		return nil, project.Missing(strings.Join(required, ".") + ", so it is cut short or of another kind")
	}
	return root, err
}

func readPoetryLock(s *project.Source) error {
	root, err := parseTOMLLock(s.Text, "metadata")
	if err != nil {
		return err
	}
	s.CheckVersion(root.Get("metadata", "lock-version"), 1, 2)
	oldFiles := map[string][]*document.Node{}
	for _, files := range root.All("metadata", "files") {
		oldFiles[naming.Normalise(files.Key)] = files.All()
	}
	for _, entry := range root.All("package") {
		p := newLocked(s, entry.Text("name"), entry)
		switch kind, address := strings.ToLower(entry.Text("source", "type")), entry.Text("source", "url"); kind {
		case "", "pypi":
		case "legacy":
			p.Indexes = []string{address}
		case "git", "hg":
			setRepository(p, kind, address, entry.Text("source", "resolved_reference"))
		default:
			locate(s, p, address)
		}
		for _, file := range slices.Concat(entry.All("files"), oldFiles[p.Name]) {
			addArchive(p, file.Text("file"), "", file.Text("hash"))
		}
		n := addLocked(s, p)
		for _, dependency := range entry.All("dependencies") {
			n.Needs = append(n.Needs, naming.Normalise(dependency.Key))
		}
	}
	startAtManifest(s, "pyproject.toml", readPyproject)
	return nil
}

func readPDMLock(s *project.Source) error {
	root, err := parseTOMLLock(s.Text, "metadata")
	if err != nil {
		return err
	}
	s.CheckVersion(root.Get("metadata", "lock_version"), 2, 4)
	// PDM keeps the indexes in the manifest.
	indexes := pdmIndexes(s.Beside("pyproject.toml", document.ParseTOML))
	for _, entry := range root.All("package") {
		p := newLocked(s, entry.Text("name"), entry)
		if !locateByFields(s, p, entry) {
			p.Indexes = indexes
		}
		for _, file := range slices.Concat(entry.All("files"), root.All("metadata", "files", entry.Text("name")+" "+p.Version)) {
			addArchive(p, file.Text("file"), file.Text("url"), file.Text("hash"))
		}
		n := addLocked(s, p)
		for _, dependency := range entry.Texts("dependencies") {
			n.Needs = append(n.Needs, requirementName(dependency))
		}
	}
	startAtManifest(s, "pyproject.toml", readPyproject)
	return nil
}

func readUVLock(s *project.Source) error {
	root, err := parseTOMLLock(s.Text, "version")
	if err != nil {
		return err
	}
	s.CheckVersion(root.Get("version"), 1, 1)
	members := root.Texts("manifest", "members")
	for _, entry := range slices.Concat(root.All("package"), root.All("distribution")) {
		n := addUVEntry(s, entry, members)
		dependencies := slices.Clone(entry.All("dependencies"))
		for _, group := range slices.Concat(entry.All("optional-dependencies"), entry.All("dev-dependencies")) {
			dependencies = append(dependencies, group.All()...)
		}
		n.Needs = pythonKeys(dependencies)
	}
	return nil
}

func pythonKeys(dependencies []*document.Node) []string {
	keys := make([]string, len(dependencies))
	for i, d := range dependencies {
		keys[i] = strings.TrimSpace(naming.Normalise(d.Text("name")) + " " + d.Text("version"))
	}
	return keys
}

func addUVEntry(s *project.Source, entry *document.Node, members []string) *project.Node {
	p, from := newLocked(s, entry.Text("name"), entry), entry.Get("source")
	folder := cmp.Or(from.Text("virtual"), from.Text("editable"), from.Text("directory"))
	index := from.Text("registry")
	switch {
	case from.Get("virtual") != nil || folder != "" && slices.Contains(members, p.Name):
		s.Names[p.Name] = true
		return s.AddWorkspace(p.Name, folder)
	case folder != "":
		p.Origin, p.Location = project.Local, s.Resolve(folder)
	case project.IsWebAddress(index):
		p.Indexes = []string{index}
	case index == "":
		locateByFields(s, p, from)
	}
	files := entry.All("wheels")
	if sdist := entry.Get("sdist"); sdist != nil {
		files = append([]*document.Node{sdist}, files...)
	}
	for _, file := range files {
		if name := file.Text("path"); name != "" && p.Origin == project.Registry {
			addLocalArchive(s, p, path.Join(index, name), file.Text("hash"))
		} else {
			addArchive(p, file.Text("filename"), file.Text("url"), file.Text("hash"))
		}
	}
	return addFetched(s, p)
}

// addLocalArchive lists a file of a release that lies on disk as a package of its own.
func addLocalArchive(s *project.Source, release *project.Package, file, hash string) {
	p := s.NewPackage(release.Name, release.Line)
	p.Version, p.Origin, p.Location = release.Version, project.Local, s.Resolve(file)
	p.AddHashes(hash)
	addLocked(s, p)
}

// addFetched is addLocked, unless the release's files have all been added as local archives.
func addFetched(s *project.Source, p *project.Package) *project.Node {
	local := s.ByKey[p.Name+" "+p.Version]
	if local != nil && local.Package != nil && local.Package.Line == p.Line && p.Origin == project.Registry && p.Archives == nil {
		return local
	}
	return addLocked(s, p)
}

// readPylock reads the standard lockfile of PEP 751.
func readPylock(s *project.Source) error {
	root, err := parseTOMLLock(s.Text, "lock-version")
	if err != nil {
		return err
	}
	s.CheckVersion(root.Get("lock-version"), 1, 1)
	for _, entry := range root.All("packages") {
		p := newLocked(s, entry.Text("name"), entry)
		switch vcs, direct := entry.Get("vcs"), cmp.Or(entry.Get("archive"), entry.Get("directory")); {
		case vcs != nil:
			setRepository(p, vcs.Text("type"), cmp.Or(vcs.Text("url"), vcs.Text("path")), vcs.Text("commit-id"))
		case direct != nil:
			locate(s, p, cmp.Or(direct.Text("path"), direct.Text("url")))
			p.AddHashes(pylockHash(direct))
		case entry.Text("index") != "":
			p.Indexes = []string{entry.Text("index")}
		}
		for _, file := range append([]*document.Node{entry.Get("sdist")}, entry.All("wheels")...) {
			if address := cmp.Or(file.Text("path"), file.Text("url")); project.IsWebAddress(address) {
				addArchive(p, file.Text("name"), address, pylockHash(file))
			} else if address != "" {
				addLocalArchive(s, p, address, pylockHash(file))
			}
		}
		addFetched(s, p).Needs = pythonKeys(entry.All("dependencies"))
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
func readPipfileLock(s *project.Source) error {
	root, err := document.ParseJSON(s.Text)
	if err != nil {
		return err
	}
	if root.Get("_meta") == nil && root.Get("default") == nil {
		return project.Missing(`"_meta" and no "default"`)
	}
	s.CheckVersion(root.Get("_meta", "pipfile-spec"), 1, 6)
	for _, category := range root.All() {
		if category.Key == "_meta" {
			continue
		}
		for _, entry := range category.All() {
			p := newLocked(s, entry.Key, entry)
			if !locateByFields(s, p, entry) {
				p.Indexes = pipenvIndexes(root.All("_meta", "sources"), entry)
			}
			p.AddHashes(entry.Texts("hashes")...)
			addLocked(s, p)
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
