package project

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/report"
)

const modulesFolder = "node_modules"

var dependencyFields = []string{"dependencies", "optionalDependencies", "devDependencies", "peerDependencies"}

// dependenciesOf returns the members of every kind of dependency map in entry.
func dependenciesOf(entry *document.Node) []*document.Node {
	var all []*document.Node
	for _, field := range dependencyFields {
		all = append(all, entry.All(field)...)
	}
	return all
}

// splitNPM splits "@scope/name@rest" at the right @.
func splitNPM(text string) (name, rest string) {
	if i := strings.Index(text[min(1, len(text)):], "@"); i >= 0 {
		return text[:i+1], text[i+2:]
	}
	return text, ""
}

var (
	exactVersion = regexp.MustCompile(`^\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$`)
	// A repository has a scheme of its own, ends in .git, or is just "owner/name".
	repositoryAddress = regexp.MustCompile(`^(git[+:@]|(ssh|github|gitlab|bitbucket|gist):)|^https?://[^#]*(\.git(#|$)|#commit=)|^\w[\w.-]*/[\w.-]+(#|$)`)
	localPath         = regexp.MustCompile(`^((file|link|portal):|\.{0,2}/|~/|\.{1,2}$)|^[^:]*\.(tgz|tar|tar\.gz)$`)
)

// locateNPM sets the origin from an address or path, and reports whether it is one.
func (s *source) locateNPM(p *Package, address string) bool {
	switch {
	case localPath.MatchString(address):
		address, _, _ = strings.Cut(address, "#")
		p.Origin, p.Location = Local, s.resolve(strings.TrimPrefix(strings.TrimPrefix(address, "link:"), "portal:"))
	case repositoryAddress.MatchString(address):
		p.Origin, p.Location = Repository, address
	case isWebAddress(address):
		address, fragment, _ := strings.Cut(address, "#")
		if len(p.Hashes) == 0 {
			p.addHashes(normalHash("sha1:" + fragment))
		}
		p.Origin, p.Location = Remote, address
		// An address that names another package is the oldest trick to play on a lockfile.
		if file, _, _ := strings.Cut(unescaped(address), "?"); strings.Contains(file, "/"+p.Name+"/-/") &&
			strings.HasSuffix(file, "/"+path.Base(p.Name)+"-"+p.Version+".tgz") {
			p.Origin = Registry
		}
	default:
		return false
	}
	return true
}

// addIntegrity keeps the hashes of the strongest algorithm, which alone the installers check.
func (p *Package) addIntegrity(integrity string) {
	hashes := strings.Fields(integrity)
	for _, algorithm := range []string{"sha512-", "sha384-", "sha256-"} {
		if strings.Contains(integrity, algorithm) {
			hashes = slices.DeleteFunc(hashes, func(hash string) bool { return !strings.HasPrefix(hash, algorithm) })
			break
		}
	}
	p.addHashes(hashes...)
}

// addLocked adds a package that a lockfile places at address, or on the
// registry if that is empty. It reports one that is neither.
func (s *source) addLocked(key string, p *Package, address string) *node {
	if p.Name == "" || !s.locateNPM(p, address) && (address != "" || !exactVersion.MatchString(p.Version)) {
		s.problem(p.Line, key, notUnderstood)
		p = nil
	}
	return s.add(key, p)
}

// readNPMLock reads package-lock.json and npm-shrinkwrap.json. Keys are install paths.
func readNPMLock(s *source) error {
	root, err := document.ParseJSON(s.text)
	if err != nil {
		return err
	}
	s.checkVersion(root.Get("lockfileVersion"), 1, 3)
	entries := root.Get("packages")
	if !entries.Is(document.Map) {
		if root.Get("lockfileVersion") == nil && root.Get("dependencies") == nil {
			return missing(`"packages" and no "dependencies"`)
		}
		entries = &document.Node{Kind: document.Map}
		entries.Set("", cmp.Or(s.beside("package.json", document.ParseJSON), &document.Node{}))
		flattenVersion1(entries, "", root)
	}
	patterns := workspacePatterns(entries.Get(""))
	for _, entry := range entries.All() {
		n := s.addNPMEntry(entries, entry, patterns)
		for _, dependency := range append(dependenciesOf(entry), entry.All("requires")...) {
			if key := nearestModule(entries, entry.Key, dependency.Key); key != "" {
				n.needs = append(n.needs, key)
			}
		}
	}
	return nil
}

// flattenVersion1 files the nested entries of an old lockfile by path, as newer ones do.
func flattenVersion1(entries *document.Node, folder string, parent *document.Node) {
	for _, old := range parent.All("dependencies") {
		key, entry := path.Join(folder, modulesFolder, old.Key), &document.Node{Kind: document.Map, Line: old.Line}
		set := func(key, text string) { entry.Set(key, document.NewScalar(text, old.Line)) }
		version, address := old.Text("version"), old.Text("resolved")
		if alias, ok := strings.CutPrefix(version, "npm:"); ok {
			var name string
			name, version = splitNPM(alias)
			set("name", name)
		} else if !exactVersion.MatchString(version) {
			version, address = "", cmp.Or(address, version)
		}
		if target, local := strings.CutPrefix(address, "file:"); local && matchesWorkspace(workspacePatterns(entries.Get("")), target) {
			link := &document.Node{Kind: document.Map}
			link.Set("link", document.NewScalar("true", old.Line))
			entries.Set(key, link)
			key = target
		}
		set("version", version)
		set("resolved", strings.TrimPrefix(address, "false"))
		set("integrity", old.Text("integrity"))
		set("inBundle", old.Text("bundled"))
		if requires := old.Get("requires"); requires != nil {
			entry.Set("requires", requires)
		}
		entries.Set(key, entry)
		flattenVersion1(entries, key, old)
	}
}

func (s *source) addNPMEntry(entries, entry *document.Node, workspacePatterns []string) *node {
	key, address := entry.Key, entry.Text("resolved")
	i := strings.LastIndex("/"+key, "/"+modulesFolder+"/")
	name := path.Base(key)
	if i >= 0 {
		name = key[i+len(modulesFolder)+1:]
		s.names[name] = true
	}
	switch {
	case entry.Text("link") == "true":
		n := s.add(key, nil)
		n.needs = []string{address}
		return n
	case key == "" || i < 0 && matchesWorkspace(workspacePatterns, key):
		return s.addWorkspace(key, key)
	case i < 0:
		address = "file:" + key
	}
	p := s.newPackage(report.NPM, cmp.Or(entry.Text("name"), name), entry.Line)
	p.Version = entry.Text("version")
	p.addIntegrity(entry.Text("integrity"))
	// What the project itself bundles is fetched like anything else.
	if entry.Text("inBundle") == "true" && address == "" && isInBundle(entries, key) {
		p.Origin = Bundled
	}
	return s.addLocked(key, p, address)
}

// isInBundle reports whether a package above key bundles its dependencies.
func isInBundle(entries *document.Node, key string) bool {
	for key = path.Dir(key); strings.Contains(key, modulesFolder); key = path.Dir(key) {
		// Version 1, which alone has "requires", does not mark the package that bundles.
		if above := entries.Get(key); above.Get("bundleDependencies") != nil || above.Get("requires") != nil && above.Text("inBundle") == "" {
			return true
		}
	}
	return false
}

// nearestModule looks for name from a folder upward, as Node does.
func nearestModule(entries *document.Node, folder, name string) string {
	for {
		if key := path.Join(folder, modulesFolder, name); entries.Get(key) != nil {
			return key
		}
		if path.Dir(folder) == folder {
			return ""
		}
		folder = path.Dir(folder)
	}
}
