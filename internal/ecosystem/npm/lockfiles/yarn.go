package lockfiles

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
)

// readYarnLock reads both generations. Keys are descriptors, such as "name@^1.0.0".
func readYarnLock(s *project.Source) error {
	if strings.Contains("\n"+s.Text, "\n__metadata:") {
		return readBerryLock(s)
	}
	root, err := parseClassicYarn(s.Text)
	if err != nil {
		return err
	}
	for _, entry := range root.All() {
		descriptors := splitDescriptors(entry.Key)
		p := s.NewPackage(classicName(descriptors), entry.Line)
		p.Version = entry.Text("version")
		addIntegrity(p, entry.Text("integrity"))
		address := entry.Text("resolved")
		if _, wanted := release.SplitAt(descriptors[0]); address == "" && localPath.MatchString(wanted) {
			address = wanted
		}
		n := addLocked(s, descriptors[0], p, address)
		n.Needs = descriptorsOf(entry)
		addDescriptors(s, n, descriptors)
	}
	manifest := s.Beside("package.json", document.ParseJSON)
	s.AddWorkspace("", ".").Needs = descriptorsOf(manifest)
	for _, folder := range findWorkspaces(s.Files, path.Dir(s.Path), workspacePatterns(manifest)) {
		member := s.Beside(path.Join(folder, "package.json"), document.ParseJSON)
		s.Names[member.Text("name")] = true
		s.AddWorkspace("", folder).Needs = descriptorsOf(member)
	}
	return nil
}

// classicName sees through an alias, "alias@npm:name@^1.0.0".
func classicName(descriptors []string) string {
	name, wanted := release.SplitAt(descriptors[0])
	if alias, ok := strings.CutPrefix(wanted, "npm:"); ok {
		name, _ = release.SplitAt(alias)
	}
	return name
}

func splitDescriptors(key string) []string {
	descriptors := strings.Split(key, ",")
	for i, descriptor := range descriptors {
		descriptors[i] = strings.Trim(descriptor, `" `)
	}
	return descriptors
}

func descriptorsOf(entry *document.Node) []string {
	var descriptors []string
	for _, dependency := range dependenciesOf(entry) {
		descriptors = append(descriptors, dependency.Key+"@"+dependency.Text())
	}
	return descriptors
}

func addDescriptors(s *project.Source, n *project.Node, descriptors []string) {
	for _, descriptor := range descriptors {
		name, _ := release.SplitAt(descriptor)
		s.Names[name], s.ByKey[descriptor] = true, n
	}
}

// parseClassicYarn reads what looks like YAML, but has no colon before a value.
func parseClassicYarn(text string) (*document.Node, error) {
	type level struct {
		node   *document.Node
		indent int
	}
	root := &document.Node{Kind: document.Map}
	open := []level{{root, -1}}
	for i, line := range strings.Split(text, "\n") {
		content := strings.TrimSpace(line)
		if content == "" || content[0] == '#' {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1].node
		if header, ok := strings.CutSuffix(content, ":"); ok {
			child := &document.Node{Kind: document.Map, Line: i + 1}
			if parent != root {
				header, _ = yarnWord(header)
			}
			parent.Set(header, child)
			open = append(open, level{child, indent})
			continue
		}
		key, rest := yarnWord(content)
		if parent == root || rest == "" {
			return nil, &document.SyntaxError{Line: i + 1, Message: "this is neither an entry's heading nor one of its fields"}
		}
		if strings.HasPrefix(rest, `"`) {
			rest, _ = yarnWord(rest)
		}
		parent.Set(key, document.NewScalar(rest, i+1))
	}
	return root, nil
}

func yarnWord(text string) (word, rest string) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		word, _ = strconv.Unquote(quoted)
		return word, strings.TrimLeft(text[len(quoted):], ": \t")
	}
	word, rest, _ = strings.Cut(text, " ")
	return strings.TrimSuffix(word, ":"), strings.TrimSpace(rest)
}

// readBerryLock takes no hashes: Berry's are of its own repacking, not of the archive.
func readBerryLock(s *project.Source) error {
	documents, err := document.ParseYAML(s.Text)
	if err != nil {
		return err
	}
	settings := s.Beside(".yarnrc.yml", firstYAML)
	needs := map[*project.Node][]*document.Node{}
	byName := map[string]string{}
	for _, root := range documents {
		s.CheckVersion(root.Get("__metadata", "version"), 1, 10)
		for _, entry := range root.All() {
			if entry.Key == "__metadata" {
				continue
			}
			n, descriptors := addBerryEntry(s, entry), splitDescriptors(entry.Key)
			if n.Package != nil && n.Package.Origin == project.Registry {
				n.Package.Indexes = berryRegistry(settings, n.Package.Name)
			}
			needs[n] = entry.All("dependencies")
			addDescriptors(s, n, descriptors)
			name, _ := release.SplitAt(descriptors[0])
			byName[name] = descriptors[0]
		}
	}
	for n, dependencies := range needs {
		for _, d := range dependencies {
			// A resolution or a path changes the descriptor, and leaves only the name to go by.
			n.Needs = append(n.Needs, s.FirstKnown(d.Key+"@"+d.Text(), d.Key+"@npm:"+d.Text(), byName[d.Key]))
		}
	}
	return nil
}

// berryRegistry is needed as Berry reads no .npmrc, and records no address.
func berryRegistry(settings *document.Node, name string) []string {
	scope := strings.TrimPrefix(path.Dir(name), "@")
	if registry := cmp.Or(settings.Text("npmScopes", scope, "npmRegistryServer"), settings.Text("npmRegistryServer")); project.IsWebAddress(registry) {
		return []string{registry}
	}
	return nil
}

func addBerryEntry(s *project.Source, entry *document.Node) *project.Node {
	name, reference := release.SplitAt(entry.Text("resolution"))
	// A patch is the project's own; what it is applied to is fetched.
	if patched, ok := strings.CutPrefix(reference, "patch:"); ok {
		patched, _, _ = strings.Cut(patched, "#")
		name, reference = release.SplitAt(project.Unescaped(patched))
	}
	reference, query, _ := strings.Cut(reference, "::")
	parameters, _ := url.ParseQuery(query) // what could be parsed is enough
	if folder, ok := strings.CutPrefix(reference, "workspace:"); ok {
		return s.AddWorkspace(entry.Key, folder)
	}
	p := s.NewPackage(name, entry.Line)
	p.Version = entry.Text("version")
	if version, ok := strings.CutPrefix(reference, "npm:"); ok {
		p.Version, reference = version, parameters.Get("__archiveUrl")
	} else if protocol, file, _ := strings.Cut(reference, ":"); localPath.MatchString(reference) && !path.IsAbs(file) {
		_, from, _ := strings.Cut(parameters.Get("locator"), "@workspace:")
		reference = protocol + ":" + path.Join(cmp.Or(from, "."), file)
	}
	return addLocked(s, entry.Key, p, reference)
}
