package maven

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/project"
)

// maxSteps ends a loop of parents or of properties.
const maxSteps = 32

// A lineage is a project and those of its parents that are on disk, nearest first.
type lineage []*document.Node

// readPOM lists direct dependencies, as Maven has no lockfile. A version that only a
// parent or a bill in a repository gives is left open.
func readPOM(s *project.Source) error {
	root, err := document.ParseXML(s.Text)
	if err != nil {
		return err
	}
	if root.Key != "project" {
		return project.Missing("<project>")
	}
	poms := lineageOf(s, root)
	for _, part := range append([]*document.Node{root}, root.Get("profiles").Elements("profile")...) {
		for _, d := range part.Get("dependencies").Elements("dependency") {
			if d.Text("artifactId") == "" {
				s.AddProblem(d.Line, "<dependency>", "has no artifactId: mend or remove the entry")
				continue
			}
			p := s.NewPackage(poms.nameOf(d), d.Line)
			if version := poms.expand(cmp.Or(d.Text("version"), poms.managedVersion(p.Name))); strings.ContainsAny(version, "[(,") {
				p.Range = version
			} else if !strings.Contains(version, "${") {
				p.Version = version
			}
			s.Add("", p)
		}
	}
	if len(s.Nodes) > 0 {
		s.AddUnlocked()
	}
	return nil
}

func lineageOf(s *project.Source, root *document.Node) lineage {
	poms, folder := lineage{root}, "."
	for range maxSteps {
		wanted := poms[len(poms)-1].Get("parent")
		file := path.Join(folder, cmp.Or(wanted.Text("relativePath"), ".."))
		if path.Ext(file) != ".xml" {
			file = path.Join(file, "pom.xml")
		}
		if wanted == nil {
			break
		}
		parent := s.Beside(file, document.ParseXML)
		if parent == nil || parent.Text("artifactId") != wanted.Text("artifactId") {
			break
		}
		poms, folder = append(poms, parent), path.Dir(file)
	}
	return poms
}

func (l lineage) nameOf(dependency *document.Node) string {
	return l.expand(dependency.Text("groupId") + ":" + dependency.Text("artifactId"))
}

func (l lineage) managedVersion(name string) string {
	for _, pom := range l {
		managed := pom.Get("dependencyManagement", "dependencies").Elements("dependency")
		if i := slices.IndexFunc(managed, func(d *document.Node) bool { return l.nameOf(d) == name }); i >= 0 {
			return managed[i].Text("version")
		}
	}
	return ""
}

// expand fills in ${properties}, and stops at one that is not known.
func (l lineage) expand(text string) string {
	const maxBytes = 1000
	for range maxSteps {
		before, rest, _ := strings.Cut(text, "${")
		name, after, found := strings.Cut(rest, "}")
		value := l.property(name)
		if !found || value == "" || len(text)+len(value) > maxBytes {
			break
		}
		text = before + value + after
	}
	return text
}

func (l lineage) property(name string) string {
	if field, isOwn := strings.CutPrefix(name, "project."); isOwn {
		if value := cmp.Or(l[0].Text(strings.Split(field, ".")...), l[0].Text("parent", field)); value != "" {
			return value
		}
	}
	for _, pom := range l {
		if value := pom.Text("properties", name); value != "" {
			return value
		}
	}
	return ""
}
