package lockfiles

import (
	"cmp"
	"path"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
)

// readNPMLock reads package-lock.json and npm-shrinkwrap.json. Keys are install paths.
func readNPMLock(s *project.Source) error {
	root, err := document.ParseJSON(s.Text)
	if err != nil {
		return err
	}
	s.CheckVersion(root.Get("lockfileVersion"), 1, 3)
	entries := root.Get("packages")
	if !entries.Is(document.Map) {
		if root.Get("lockfileVersion") == nil && root.Get("dependencies") == nil {
			return project.Missing(`"packages" and no "dependencies"`)
		}
		entries = &document.Node{Kind: document.Map}
		entries.Set("", cmp.Or(s.Beside("package.json", document.ParseJSON), &document.Node{}))
		flattenVersion1(entries, "", root)
	}
	patterns := workspacePatterns(entries.Get(""))
	for _, entry := range entries.All() {
		n := addNPMEntry(s, entries, entry, patterns)
		for _, dependency := range append(dependenciesOf(entry), entry.All("requires")...) {
			if key := nearestModule(entries, entry.Key, dependency.Key); key != "" {
				n.Needs = append(n.Needs, key)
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
			name, version = release.SplitAt(alias)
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

func addNPMEntry(s *project.Source, entries, entry *document.Node, workspacePatterns []string) *project.Node {
	key, address := entry.Key, entry.Text("resolved")
	i := strings.LastIndex("/"+key, "/"+modulesFolder+"/")
	name := path.Base(key)
	if i >= 0 {
		name = key[i+len(modulesFolder)+1:]
		s.Names[name] = true
	}
	switch {
	case entry.Text("link") == "true":
		n := s.Add(key, nil)
		n.Needs = []string{address}
		return n
	case key == "" || i < 0 && matchesWorkspace(workspacePatterns, key):
		return s.AddWorkspace(key, key)
	case i < 0:
		address = "file:" + key
	}
	p := s.NewPackage(cmp.Or(entry.Text("name"), name), entry.Line)
	p.Version = entry.Text("version")
	addIntegrity(p, entry.Text("integrity"))
	if entry.Text("optional") == "true" {
		p.Systems, p.Machines = entry.Texts("os"), entry.Texts("cpu")
	}
	// What the project itself bundles is fetched like anything else.
	if entry.Text("inBundle") == "true" && address == "" && isInBundle(entries, key) {
		p.Origin = project.Bundled
	}
	return addLocked(s, key, p, address)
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
