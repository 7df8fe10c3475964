package lockfiles

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/npm/naming"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
)

// readPNPMLock reads every document of the file: the first may hold only pnpm's own tools.
func readPNPMLock(s *project.Source) error {
	documents, err := document.ParseYAML(s.Text)
	if err != nil {
		return err
	}
	if len(documents) == 0 {
		return project.Missing("lockfileVersion")
	}
	for _, root := range documents {
		if root.Get("lockfileVersion") == nil {
			return project.Missing("lockfileVersion")
		}
		s.CheckVersion(root.Get("lockfileVersion"), 5, 9)
		readPNPMDocument(s, root)
	}
	return nil
}

func readPNPMDocument(s *project.Source, root *document.Node) {
	slashed := strings.HasPrefix(root.Text("lockfileVersion"), "5")
	entries := map[*project.Node][]*document.Node{}
	for _, entry := range root.All("packages") {
		n := addPNPMEntry(s, entry, slashed)
		entries[n] = append(entries[n], entry)
	}
	// From version 9 on, a package has a snapshot for each set of peers.
	for _, snapshot := range root.All("snapshots") {
		key, _, _ := strings.Cut(snapshot.Key, "(")
		n := s.ByKey[key]
		if n == nil {
			n = addPNPMEntry(s, snapshot, slashed)
		}
		s.ByKey[snapshot.Key] = n
		entries[n] = append(entries[n], snapshot)
	}
	for n, list := range entries {
		// From version 9 on, the first entry gives the platforms, and each snapshot says whether it is optional.
		if uses := list[min(1, len(list)-1):]; n.Package != nil && !slices.ContainsFunc(uses, func(use *document.Node) bool { return use.Text("optional") != "true" }) {
			n.Package.Systems, n.Package.Machines = list[0].Texts("os"), list[0].Texts("cpu")
		}
		for _, entry := range list {
			for _, d := range append(entry.All("dependencies"), entry.All("optionalDependencies")...) {
				n.Needs = append(n.Needs, pnpmKey(s, d.Key, d.Text()))
			}
		}
	}

	importers := root.All("importers")
	if importers == nil {
		importers = []*document.Node{root}
	}
	for _, importer := range importers {
		n := s.AddWorkspace("importer", importer.Key)
		for _, field := range append([]string{"configDependencies", "packageManagerDependencies"}, dependencyFields...) {
			for _, d := range importer.All(field) {
				s.Names[d.Key] = true
				reference := cmp.Or(d.Text("version"), d.Text())
				if target, ok := strings.CutPrefix(reference, "link:"); ok {
					reference = path.Join(importer.Key, target)
					if root.Get("importers", reference) == nil {
						addLocked(s, reference, s.NewPackage(d.Key, d.Line), "link:"+reference)
					}
				} else if pnpmKey(s, d.Key, reference) == "" {
					s.AddProblem(d.Line, d.Key+"@"+reference, "is needed, and has no entry: have pnpm write the lockfile again")
				}
				n.Needs = append(n.Needs, pnpmKey(s, d.Key, reference))
			}
		}
	}
}

// pnpmKey tries the spellings of versions 9, 6 and 5, then that of an alias or address.
func pnpmKey(s *project.Source, name, reference string) string {
	return s.FirstKnown(name+"@"+reference, "/"+name+"@"+reference, "/"+name+"/"+reference, reference)
}

var registryHost = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+([:+]\d+)?$|^localhost([:+]\d+)?$`)

// isRegistryKey reports whether key is just a name and a version.
func isRegistryKey(key string, slashed bool) bool {
	name, version := release.SplitAt(key)
	if slashed {
		name, version = path.Dir(key), strings.Split(path.Base(key), "_")[0]
	}
	return name != "." && naming.ValidName(name) && exactVersion.MatchString(version)
}

func addPNPMEntry(s *project.Source, entry *document.Node, slashed bool) *project.Node {
	key, _, _ := strings.Cut(strings.TrimPrefix(entry.Key, "/"), "(")
	// A key without a leading slash may start with a registry's host.
	if host, rest, found := strings.Cut(key, "/"); found && !strings.HasPrefix(entry.Key, "/") && registryHost.MatchString(host) && isRegistryKey(rest, slashed) {
		key = rest
	}
	name, version := release.SplitAt(key)
	if slashed {
		name = path.Dir(key)
		version, _, _ = strings.Cut(path.Base(key), "_")
	}
	p := s.NewPackage(name, entry.Line)
	p.Version = version
	// The key of a registry's package is what gets fetched, whatever the fields say.
	if !exactVersion.MatchString(version) || entry.Get("name") != nil && !strings.HasPrefix(entry.Key, "/") && entry.Get("resolution", "tarball") != nil {
		p.Name, p.Version = cmp.Or(entry.Text("name"), name), entry.Text("version")
	}
	resolution := entry.Get("resolution")
	addIntegrity(p, resolution.Text("integrity"))
	address := resolution.Text("tarball")
	switch kind := resolution.Text("type"); kind {
	case "":
		// An address relative to the registry says no more than the name does.
		if !strings.Contains(address, ":") {
			address = ""
		}
	case "git":
		address = "git+" + strings.TrimPrefix(resolution.Text("repo"), "git+") + "#" + resolution.Text("commit")
	case "directory":
		address = "file:" + resolution.Text("directory")
	default:
		s.AddProblem(entry.Line, entry.Key, "is of the type "+kind+", which is not an npm package: check it some other way")
		return s.Add(entry.Key, nil)
	}
	return addLocked(s, entry.Key, p, address)
}
