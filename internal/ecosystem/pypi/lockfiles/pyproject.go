package lockfiles

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/project"
)

func readPyproject(s *project.Source) error {
	root, err := document.ParseTOML(s.Text)
	if err != nil {
		return err
	}
	addRequirements(s, root, root.Get("project", "dependencies"), false)
	for _, group := range slices.Concat(root.All("project", "optional-dependencies"), root.All("dependency-groups"),
		root.All("tool", "pdm", "dev-dependencies"), []*document.Node{root.Get("tool", "uv", "dev-dependencies"), root.Get("build-system", "requires")}) {
		addRequirements(s, root, group, true)
	}

	poetry := root.Get("tool", "poetry")
	addPoetryTable(s, poetry, poetry.Get("dependencies"), false)
	addPoetryTable(s, poetry, poetry.Get("dev-dependencies"), true)
	for _, group := range poetry.All("group") {
		addPoetryTable(s, poetry, group.Get("dependencies"), true)
	}
	return nil
}

// addRequirements adds a list of PEP 508 lines, with what the tools' own tables say of their sources.
func addRequirements(s *project.Source, root, list *document.Node, optional bool) {
	for _, item := range list.All() {
		if item.Get("include-group") != nil {
			continue
		}
		r, ok := parseRequirement(s, strings.TrimPrefix(item.Text(), "-e "), item.Line)
		if !ok {
			s.AddProblem(item.Line, item.Text(), "is not a requirement: write it like name>=1.0")
			continue
		}
		from := memberNamed(root.Get("tool", "uv", "sources"), r.Name)
		if from.Is(document.List) && len(from.All()) > 0 {
			from = from.All()[0]
		}
		if isOwn(s, r.Package) || r.Name == naming.Normalise(root.Text("project", "name")) && r.Name != "" || from.Text("workspace") == "true" {
			continue
		}
		if r.Origin == project.Registry && !locateByFields(s, r.Package, from) {
			r.Indexes = uvIndexes(root, from.Text("index"))
		}
		s.Add(r.Name, r.Package).Optional = optional || r.conditional
	}
}

func memberNamed(table *document.Node, name string) *document.Node {
	for _, member := range table.All() {
		if naming.Normalise(member.Key) == name {
			return member
		}
	}
	return nil
}

// uvIndexes returns the index of that name, or else all that are open to any package.
func uvIndexes(root *document.Node, name string) []string {
	indexes := []string{""}
	for _, index := range root.All("tool", "uv", "index") {
		switch {
		case name != "" && index.Text("name") == name:
			return []string{index.Text("url")}
		case index.Text("default") == "true":
			indexes[0] = index.Text("url")
		case index.Text("explicit") != "true":
			indexes = append(indexes, index.Text("url"))
		}
	}
	if len(indexes) == 1 && indexes[0] == "" {
		return pdmIndexes(root)
	}
	return indexes
}

// pdmIndexes knows that a source called pypi replaces the default one.
func pdmIndexes(root *document.Node) []string {
	sources := root.All("tool", "pdm", "source")
	if sources == nil {
		return poetryIndexes(root.Get("tool", "poetry"), "")
	}
	indexes := []string{""}
	for _, source := range sources {
		if source.Text("name") == "pypi" {
			indexes[0] = source.Text("url")
		} else {
			indexes = append(indexes, source.Text("url"))
		}
	}
	return indexes
}

// poetryIndexes knows that a primary source replaces the default one.
func poetryIndexes(poetry *document.Node, name string) []string {
	var primary, supplemental []string
	for _, source := range poetry.All("source") {
		switch priority := source.Text("priority"); {
		case name != "" && source.Text("name") == name:
			return []string{source.Text("url")}
		case priority == "supplemental" || priority == "secondary":
			supplemental = append(supplemental, source.Text("url"))
		case priority != "explicit":
			primary = append(primary, source.Text("url"))
		}
	}
	if primary == nil && supplemental != nil {
		primary = []string{""}
	}
	return append(primary, supplemental...)
}

func addPoetryTable(s *project.Source, poetry, table *document.Node, optional bool) {
	for _, dependency := range table.All() {
		choices := []*document.Node{dependency}
		if dependency.Kind == document.List {
			choices = dependency.All()
		}
		for _, choice := range choices {
			if dependency.Key == "python" {
				continue
			}
			conditional := choice.Get("python") != nil || choice.Get("markers") != nil || choice.Get("platform") != nil
			addTableEntry(s, dependency.Key, choice, poetryIndexes(poetry, choice.Text("source")), optional || conditional)
		}
	}
}

// addTableEntry adds a dependency that is written as a version, or as a table of details.
func addTableEntry(s *project.Source, name string, entry *document.Node, indexes []string, optional bool) {
	p := s.NewPackage(name, entry.Line)
	wanted := cmp.Or(entry.Text("version"), entry.Text())
	if !locateByFields(s, p, entry) {
		if p.Indexes = indexes; !constrain(p, standardClauses(wanted)) {
			s.AddProblem(entry.Line, name+" "+wanted, "is no range of versions: write it like >=1.0")
			return
		}
	}
	if !isOwn(s, p) {
		s.Add(p.Name, p).Optional = optional
	}
}

var (
	poetryClause = regexp.MustCompile(`([\^~<>=!]*)\s*([^\s,\^~<>=]+)`)
	releaseParts = regexp.MustCompile(`^\d+(\.\d+)*`)
)

// standardClauses turns Poetry's ^, ~ and bare versions into PEP 440, which has
// no "or": of several ranges it keeps the last, by custom the newest.
func standardClauses(wanted string) string {
	var clauses []string
	for _, parts := range poetryClause.FindAllStringSubmatch(wanted[strings.LastIndex(wanted, "|")+1:], -1) {
		operator, version := parts[1], parts[2]
		release := strings.Split(releaseParts.FindString(version), ".")
		switch {
		case version == "*":
		case operator == "" || operator == "=":
			clauses = append(clauses, "=="+version)
		case operator == "^" || operator == "~":
			raised := min(1, len(release)-1)
			if operator == "^" {
				for raised = 0; raised < len(release)-1 && release[raised] == "0"; {
					raised++
				}
			}
			n, _ := strconv.Atoi(release[raised]) // a version without digits fails to resolve
			clauses = append(clauses, ">="+version, "<"+strings.Join(append(release[:raised], strconv.Itoa(n+1)), "."))
		default:
			clauses = append(clauses, operator+version)
		}
	}
	return strings.Join(clauses, ",")
}

func readPipfile(s *project.Source) error {
	root, err := document.ParseTOML(s.Text)
	if err != nil {
		return err
	}
	for _, category := range root.All() {
		if slices.Contains([]string{"source", "requires", "scripts", "pipenv"}, category.Key) {
			continue
		}
		for _, entry := range category.All() {
			addTableEntry(s, entry.Key, entry, pipenvIndexes(root.All("source"), entry), category.Key != "packages" || entry.Kind == document.Map)
		}
	}
	return nil
}
