package npm

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/js/jsonfile"
	"github.com/customs/customs/report"
)

// A manifest is the package.json of the package or of a dependency bundled in it.
type manifest struct {
	*survey
	name, path, folder string
	bundled            bool
	root               *document.Node
}

// findManifests returns those that npm acts on, and shows all to the resolver.
func (s *survey) findManifests() []*manifest {
	var candidates artifact.Members
	for _, m := range s.members {
		if strings.EqualFold(path.Base(m.Name), manifestName) {
			candidates = append(candidates, m)
		}
	}
	slices.SortStableFunc(candidates, func(x, y artifact.Member) int {
		return cmp.Compare(strings.Count(x.Name, "/"), strings.Count(y.Name, "/"))
	})
	var manifests []*manifest
	for _, m := range candidates {
		folder := artifact.FolderOf(m.Name)
		rest, bundled := withinDependency(m.Name)
		// Archives of samples wrap a package in folders of their own.
		outermost := folder == "" || !s.resolver.InPackage(artifact.ParentOf(folder)) && !isSideFile(m.Name)
		installed := !m.File.Nested && (outermost && !bundled || bundled && strings.EqualFold(rest, manifestName) && !s.inSideFolder(folder))
		text, err := m.File.Text()
		if err != nil {
			s.layout.Gaps = append(s.layout.Gaps, ecosystem.UnreadGap(m.File, err, installed))
			continue
		}
		root, unread := jsonfile.Read(text)
		s.resolver.AddPackage(folder, root)
		s.addAliases(folder, root)
		if !installed {
			continue
		}
		if len(manifests) == 0 && !bundled {
			s.resolver.Root = folder
			s.layout.Package.Name, s.layout.Package.Version = root.Quoted("name"), root.Quoted("version")
		}
		if problem := problemWith(text, root, unread); problem != "" {
			s.layout.Gaps = append(s.layout.Gaps, report.Gap{
				Cause: report.BadManifest, Blocking: true, File: m.File.Path,
				Detail: problem + ", so what runs at install is not known",
			})
		}
		manifests = append(manifests, &manifest{
			survey: s, name: root.Quoted("name"), path: m.File.Path, folder: folder, bundled: bundled, root: root,
		})
	}
	return manifests
}

// addAliases reads dependencies such as "web": "npm:axios@1".
func (s *survey) addAliases(folder string, root *document.Node) {
	for _, group := range []string{"devDependencies", "peerDependencies", "dependencies", "optionalDependencies"} {
		for _, dependency := range root.Members(group) {
			if scheme, spec, _ := strings.Cut(dependency.Quoted(), ":"); strings.EqualFold(scheme, "npm") && spec != "" {
				name, _, _ := strings.Cut(spec[1:], "@")
				s.resolver.AddAlias(folder, dependency.Key, spec[:1]+name)
			}
		}
	}
}

// inSideFolder reports whether a dependency lies among tests or examples, where npm does not look.
func (s *survey) inSideFolder(dependency string) bool {
	before, _, _ := strings.Cut(strings.TrimPrefix(dependency, s.resolver.Root), modulesFolder)
	return isSideFile(before)
}

func problemWith(text string, root *document.Node, unread string) string {
	switch {
	case unread != "":
		return "it is nested too deeply to be read"
	case !json.Valid([]byte(strings.TrimPrefix(text, "\ufeff"))):
		return "it is not valid JSON"
	case !root.Is(document.Map):
		return "it is not a JSON object"
	}
	return ""
}

func (m *manifest) read() {
	m.enterLifecycle()
	m.enterGyp()
	m.declareDependencies()
	m.enterCommands()
	if !m.bundled {
		m.layout.Folders = append(m.layout.Folders, m.folder)
		m.enterModules()
	}
}

func (m *manifest) declareDependencies() {
	for _, group := range []string{"dependencies", "optionalDependencies", "peerDependencies"} {
		for _, version := range m.root.Members(group) {
			if address := addressOf(version.Quoted()); address != "" {
				m.declare(program.Declaration{Operation: "dependency.url", Target: address, File: m.path, Span: ir.Span(version.Span)})
			}
		}
	}
}

var (
	urlDependency    = regexp.MustCompile(`(?i)^(git\+)?(https?|ssh|git|ftp|rsync):`)
	scpDependency    = regexp.MustCompile(`^([\w.-]+@[\w-]+(?:\.[\w-]+)+):(.+)`)
	hostedDependency = regexp.MustCompile(`^[\w-][\w.-]*/[\w.-]+(#.*)?$`)
	codeHosts        = map[string]string{
		"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org", "gist": "gist.github.com", "sourcehut": "git.sr.ht",
	}
)

// addressOf returns the URL that a version stands for, or "" if the registry serves it.
func addressOf(version string) string {
	if version = strings.TrimSpace(version); !strings.ContainsAny(version, ":/") {
		return ""
	}
	if scheme, rest, _ := strings.Cut(version, ":"); codeHosts[scheme] != "" && rest != "" {
		return "https://" + codeHosts[scheme] + "/" + rest
	}
	switch {
	case urlDependency.MatchString(version):
		return version
	case scpDependency.MatchString(version):
		return scpDependency.ReplaceAllString(version, "ssh://$1/$2")
	case hostedDependency.MatchString(version):
		return "https://" + codeHosts["github"] + "/" + version
	}
	return ""
}

func (m *manifest) enterCommands() {
	bin := m.root.Get("bin")
	if bin.Quoted() != "" {
		m.enterBin(m.name, bin.Quoted(), ir.Span(bin.Span))
	}
	for _, target := range bin.Members() {
		m.enterBin(target.Key, target.Quoted(), ir.Span(target.Span))
	}
	for _, target := range bin.Items() {
		m.enterBin(target.Quoted(), target.Quoted(), ir.Span(target.Span))
	}
	if directory := m.root.Get("directories", "bin"); bin == nil && directory.Quoted() != "" {
		folder := strings.TrimPrefix(path.Join("/", m.folder, directory.Quoted())+"/", "/")
		for _, member := range m.under(folder) {
			m.enterBin(member.Name, strings.TrimPrefix(member.Name, m.folder), ir.Span(directory.Span))
		}
	}
}

// binSeparators are those that npm cuts a command's name at.
var binSeparators = strings.NewReplacer(`\`, "/", ":", "/")

func (m *manifest) enterBin(name, target string, span ir.Span) {
	if target == "" {
		return
	}
	name = path.Base(binSeparators.Replace(name))
	if ecosystem.Shadows(name, m.name) {
		m.declare(program.Declaration{Operation: "bin.shadow", Target: name, File: m.path, Span: span})
	}
	// npm keeps a target inside the package.
	m.enterTarget(command, m.resolver.Path(m.folder, path.Join("/", binSeparators.Replace(target))[1:]))
}

func (m *manifest) enterModules() {
	m.enterTarget(module, m.resolver.Main(m.folder, m.root.Quoted("main")))
	browser := m.root.Get("browser")
	targets := append([]*document.Node{m.root.Get("module"), browser}, browser.Members()...)
	for _, target := range targets {
		if target.Quoted() != "" {
			m.enterTarget(module, m.resolver.Path(m.folder, target.Quoted()))
		}
	}
	m.enterExports(m.root.Get("exports"), ".", false)
}

func (m *manifest) enterExports(n *document.Node, subpath string, forTypes bool) {
	for _, value := range n.Members() {
		if key := value.Key; strings.HasPrefix(key, ".") {
			m.enterExports(value, key, forTypes)
		} else {
			m.enterExports(value, subpath, forTypes || strings.HasPrefix(key, "types"))
		}
	}
	for _, fallback := range n.Items() {
		m.enterExports(fallback, subpath, forTypes)
	}
	switch target := n.Quoted(); {
	case target == "", forTypes && isDeclaration(target), subpath != "." && assetExtensions[artifact.Extension(target)]:
	case strings.Contains(subpath, "*"):
		m.enterWildcard(target)
	default:
		m.enterTarget(module, m.resolver.Path(m.folder, target))
	}
}

// enterWildcard enters the modules that a pattern exports. It also covers the
// package's scripts, which are not made to be imported.
func (m *manifest) enterWildcard(pattern string) {
	prefix, suffix, _ := strings.Cut(strings.TrimPrefix(pattern, "./"), "*")
	for _, member := range m.under(m.folder + prefix) {
		name := member.Name
		if strings.HasSuffix(name, suffix) && !isDeclaration(name) && (path.Ext(suffix) != "" || isSource(name, member.File)) &&
			(isSideFile(prefix) || !isSideFile(name[len(m.folder):])) {
			if strings.HasPrefix(member.File.Head(), "#!") {
				m.enterTarget(library, name)
			} else {
				m.enterTarget(module, name)
			}
		}
	}
}

// maxWildcardWork keeps a manifest full of wildcards from taking quadratic time.
const maxWildcardWork = 1 << 20

// under returns the members whose names start with prefix.
func (s *survey) under(prefix string) artifact.Members {
	if s.wildcardWork > maxWildcardWork {
		return nil
	}
	members, count := s.members.From(prefix), 0
	for count < len(members) && strings.HasPrefix(members[count].Name, prefix) {
		count++
	}
	s.wildcardWork += count
	return members[:count]
}
