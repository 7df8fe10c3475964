package project

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/report"
)

// readYarnLock reads both generations. Keys are descriptors, such as "name@^1.0.0".
func readYarnLock(s *source) error {
	if strings.Contains("\n"+s.text, "\n__metadata:") {
		return readBerryLock(s)
	}
	root, err := parseClassicYarn(s.text)
	if err != nil {
		return err
	}
	for _, entry := range root.All() {
		descriptors := splitDescriptors(entry.Key)
		p := s.newPackage(report.NPM, classicName(descriptors), entry.Line)
		p.Version = entry.Text("version")
		p.addIntegrity(entry.Text("integrity"))
		address := entry.Text("resolved")
		if _, wanted := splitNPM(descriptors[0]); address == "" && localPath.MatchString(wanted) {
			address = wanted
		}
		n := s.addLocked(descriptors[0], p, address)
		n.needs = descriptorsOf(entry)
		s.addDescriptors(n, descriptors)
	}
	manifest := s.beside("package.json", document.ParseJSON)
	s.addWorkspace("", ".").needs = descriptorsOf(manifest)
	for _, folder := range findWorkspaces(s.files, path.Dir(s.path), workspacePatterns(manifest)) {
		member := s.beside(path.Join(folder, "package.json"), document.ParseJSON)
		s.names[member.Text("name")] = true
		s.addWorkspace("", folder).needs = descriptorsOf(member)
	}
	return nil
}

// classicName sees through an alias, "alias@npm:name@^1.0.0".
func classicName(descriptors []string) string {
	name, wanted := splitNPM(descriptors[0])
	if alias, ok := strings.CutPrefix(wanted, "npm:"); ok {
		name, _ = splitNPM(alias)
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

func (s *source) addDescriptors(n *node, descriptors []string) {
	for _, descriptor := range descriptors {
		name, _ := splitNPM(descriptor)
		s.names[name], s.byKey[descriptor] = true, n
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
func readBerryLock(s *source) error {
	documents, err := document.ParseYAML(s.text)
	if err != nil {
		return err
	}
	settings := s.beside(".yarnrc.yml", firstYAML)
	needs := map[*node][]*document.Node{}
	byName := map[string]string{}
	for _, root := range documents {
		s.checkVersion(root.Get("__metadata", "version"), 1, 10)
		for _, entry := range root.All() {
			if entry.Key == "__metadata" {
				continue
			}
			n, descriptors := s.addBerryEntry(entry), splitDescriptors(entry.Key)
			if n.pkg != nil && n.pkg.Origin == Registry {
				n.pkg.Indexes = berryRegistry(settings, n.pkg.Name)
			}
			needs[n] = entry.All("dependencies")
			s.addDescriptors(n, descriptors)
			name, _ := splitNPM(descriptors[0])
			byName[name] = descriptors[0]
		}
	}
	for n, dependencies := range needs {
		for _, d := range dependencies {
			// A resolution or a path changes the descriptor, and leaves only the name to go by.
			n.needs = append(n.needs, s.firstKnown(d.Key+"@"+d.Text(), d.Key+"@npm:"+d.Text(), byName[d.Key]))
		}
	}
	return nil
}

// berryRegistry is needed as Berry reads no .npmrc, and records no address.
func berryRegistry(settings *document.Node, name string) []string {
	scope := strings.TrimPrefix(path.Dir(name), "@")
	if registry := cmp.Or(settings.Text("npmScopes", scope, "npmRegistryServer"), settings.Text("npmRegistryServer")); isWebAddress(registry) {
		return []string{registry}
	}
	return nil
}

func (s *source) addBerryEntry(entry *document.Node) *node {
	name, reference := splitNPM(entry.Text("resolution"))
	// A patch is the project's own; what it is applied to is fetched.
	if patched, ok := strings.CutPrefix(reference, "patch:"); ok {
		patched, _, _ = strings.Cut(patched, "#")
		name, reference = splitNPM(unescaped(patched))
	}
	reference, query, _ := strings.Cut(reference, "::")
	parameters, _ := url.ParseQuery(query) // what could be parsed is enough
	if folder, ok := strings.CutPrefix(reference, "workspace:"); ok {
		return s.addWorkspace(entry.Key, folder)
	}
	p := s.newPackage(report.NPM, name, entry.Line)
	p.Version = entry.Text("version")
	if version, ok := strings.CutPrefix(reference, "npm:"); ok {
		p.Version, reference = version, parameters.Get("__archiveUrl")
	} else if protocol, file, _ := strings.Cut(reference, ":"); localPath.MatchString(reference) && !path.IsAbs(file) {
		_, from, _ := strings.Cut(parameters.Get("locator"), "@workspace:")
		reference = protocol + ":" + path.Join(cmp.Or(from, "."), file)
	}
	return s.addLocked(entry.Key, p, reference)
}
