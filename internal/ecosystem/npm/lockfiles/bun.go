package lockfiles

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
)

// readBunLock reads bun.lock. Keys are install paths without node_modules, such as "a/@scope/b".
func readBunLock(s *project.Source) error {
	root, err := document.ParseJSON(s.Text)
	if err != nil {
		return err
	}
	if root.Get("lockfileVersion") == nil {
		return project.Missing(`"lockfileVersion"`)
	}
	s.CheckVersion(root.Get("lockfileVersion"), 0, 2)
	entries := root.Get("packages")
	link := func(n *project.Node, from string, details *document.Node) {
		for _, dependency := range dependenciesOf(details) {
			if key := nearestBunEntry(entries, from, dependency.Key); key != "" {
				n.Needs = append(n.Needs, key)
			}
		}
	}
	for _, member := range root.All("workspaces") {
		from := member.Text("name")
		if member.Key == "" {
			from = ""
		}
		link(s.AddWorkspace("", member.Key), from, member)
	}
	for _, entry := range entries.All() {
		s.Names[entry.Key] = true
		n, details := addBunEntry(s, entry)
		link(n, entry.Key, details)
	}
	return nil
}

// addBunEntry reads a list of "name@reference" and then, as the kind of package
// needs them, an address, a map of details and a hash.
func addBunEntry(s *project.Source, entry *document.Node) (n *project.Node, details *document.Node) {
	fields := entry.All()
	if !entry.Is(document.List) || len(fields) == 0 {
		s.AddProblem(entry.Line, entry.Key, project.NotUnderstood)
		return s.Add(entry.Key, nil), nil
	}
	name, address := release.SplitAt(fields[0].Text())
	if strings.HasPrefix(address, "workspace:") || address == "root:" {
		return s.Add(entry.Key, nil), nil
	}
	p := s.NewPackage(name, entry.Line)
	if exactVersion.MatchString(address) {
		p.Version, address = address, ""
	}
	for _, field := range fields[1:] {
		switch text := field.Text(); {
		case field.Kind == document.Map:
			details = field
		case details == nil && p.Version != "":
			address = text
		case strings.HasPrefix(text, "sha"):
			addIntegrity(p, text)
		}
	}
	return addLocked(s, entry.Key, p, address), details
}

func nearestBunEntry(entries *document.Node, from, name string) string {
	for {
		// A scope alone is not a package that others can be under.
		if key := path.Join(from, name); entries.Get(key) != nil && !strings.HasPrefix(path.Base(from), "@") {
			return key
		}
		if path.Dir(from) == from {
			return ""
		}
		from = path.Dir(from)
	}
}
