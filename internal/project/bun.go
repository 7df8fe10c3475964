package project

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/report"
)

// readBunLock reads bun.lock. Keys are install paths without node_modules, such as "a/@scope/b".
func readBunLock(s *source) error {
	root, err := document.ParseJSON(s.text)
	if err != nil {
		return err
	}
	if root.Get("lockfileVersion") == nil {
		return missing(`"lockfileVersion"`)
	}
	s.checkVersion(root.Get("lockfileVersion"), 0, 2)
	entries := root.Get("packages")
	link := func(n *node, from string, details *document.Node) {
		for _, dependency := range dependenciesOf(details) {
			if key := nearestBunEntry(entries, from, dependency.Key); key != "" {
				n.needs = append(n.needs, key)
			}
		}
	}
	for _, member := range root.All("workspaces") {
		from := member.Text("name")
		if member.Key == "" {
			from = ""
		}
		link(s.addWorkspace("", member.Key), from, member)
	}
	for _, entry := range entries.All() {
		s.names[entry.Key] = true
		n, details := s.addBunEntry(entry)
		link(n, entry.Key, details)
	}
	return nil
}

// addBunEntry reads a list of "name@reference" and then, as the kind of package
// needs them, an address, a map of details and a hash.
func (s *source) addBunEntry(entry *document.Node) (n *node, details *document.Node) {
	fields := entry.All()
	if !entry.Is(document.List) || len(fields) == 0 {
		s.problem(entry.Line, entry.Key, notUnderstood)
		return s.add(entry.Key, nil), nil
	}
	name, address := splitNPM(fields[0].Text())
	if strings.HasPrefix(address, "workspace:") || address == "root:" {
		return s.add(entry.Key, nil), nil
	}
	p := s.newPackage(report.NPM, name, entry.Line)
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
			p.addIntegrity(text)
		}
	}
	return s.addLocked(entry.Key, p, address), details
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
