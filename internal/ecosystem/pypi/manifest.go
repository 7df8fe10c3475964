package pypi

import (
	"regexp"
	"strings"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/codec"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/python/resolver"
	"github.com/customs/customs/report"
)

const bom = "\ufeff"

// A manifest is one metadata file of a project, being read into the survey.
type manifest struct {
	*survey
	project *project
	path    string
	// raw is what spans refer to; text is raw as UTF-8, with plain newlines.
	raw, text string
	searched  int
}

// readManifests goes from the most to the least trusted source of name and version.
func (s *survey) readManifests(p *project) {
	if !p.built {
		s.readManifest(p, p.Folder+"PKG-INFO", (*manifest).readCoreMetadata)
	}
	for _, folder := range p.metadata {
		s.readManifest(p, folder+"METADATA", (*manifest).readCoreMetadata)
		s.readManifest(p, folder+"PKG-INFO", (*manifest).readCoreMetadata)
		s.readManifest(p, folder+"entry_points.txt", (*manifest).readEntryPoints)
		s.readManifest(p, folder+"requires.txt", (*manifest).readRequires)
		s.readManifest(p, folder+"top_level.txt", (*manifest).readTopLevel)
	}
	if !p.built || p.unpacked {
		s.readManifest(p, p.Folder+"pyproject.toml", (*manifest).readPyproject)
		s.readManifest(p, p.Folder+"hatch.toml", (*manifest).readHatchConfig)
		s.readManifest(p, p.Folder+"setup.cfg", (*manifest).readSetupConfig)
		s.readManifest(p, p.Folder+"setup.py", (*manifest).skimSetupScript)
	}
	if p.name == "" {
		p.name, _ = splitArchiveName(s.artifact.Name)
	}
}

func (s *survey) readManifest(p *project, name string, read func(*manifest)) {
	for _, f := range s.members.Named(name) {
		raw, err := f.Text()
		if err != nil {
			s.layout.Gaps = append(s.layout.Gaps, ecosystem.UnreadGap(f, err, true))
			continue
		}
		s.resolver.AddManifest(f.Path, p.Project)
		read(&manifest{survey: s, project: p, path: f.Path, raw: raw, text: decodeText(raw)})
	}
}

func decodeText(raw string) string {
	if strings.HasPrefix(raw, "\xff\xfe") || strings.HasPrefix(raw, "\xfe\xff") {
		raw, _ = codec.Apply("utf-16", raw, 2*len(raw))
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(raw, bom), "\r\n", "\n"), "\r", "\n")
}

// spanOf returns where value is first written, or the empty span.
func (m *manifest) spanOf(value string) ir.Span {
	// Each search starts from the top, so a huge manifest would take quadratic time.
	const searchBudget = 256 << 20
	if m.searched += len(m.raw); m.searched > searchBudget {
		return ir.Span{}
	}
	if at := strings.Index(m.raw, value); at >= 0 {
		return ir.Span{Start: uint32(at), End: uint32(at + len(value))}
	}
	return ir.Span{}
}

func (m *manifest) setIdentity(name, version string) {
	if m.project.name == "" {
		m.project.name = name
	}
	m.identify(name, version)
}

var (
	requirementName = regexp.MustCompile(`^[\w.-]+`)
	directAddress   = regexp.MustCompile(`(?i)\b(?:(?:git|hg|svn|bzr)\+\S+|(?:https?|ftp|git|ssh)://\S+|git@\S+)`)
	extraMarker     = regexp.MustCompile(`;.*\bextra\s*==`)
	alternative     = regexp.MustCompile(`\bor\b`)
)

// require records a dependency that a plain install would fetch.
func (m *manifest) require(requirement string) {
	requirement = strings.TrimSpace(requirement)
	m.project.Requires[resolver.ImportName(requirementName.FindString(requirement))] = true
	if !strings.ContainsAny(requirement, ":@") {
		return
	}
	address := directAddress.FindStringIndex(requirement)
	if address == nil {
		return
	}
	// A marker starts only after the space that ends the address.
	target := strings.TrimSuffix(requirement[address[0]:address[1]], ";")
	marker := requirement[address[0]+len(target):]
	if !extraMarker.MatchString(marker) || alternative.MatchString(marker) {
		m.requireFrom(target)
	}
}

func (m *manifest) requireFrom(address string) {
	m.declare(program.Declaration{Operation: "dependency.url", Target: address, File: m.path, Span: m.spanOf(address)})
}

func (s *survey) declareCommand(name, file string, span ir.Span) {
	if ecosystem.Shadows(name, s.layout.Package.Name) {
		s.declare(program.Declaration{Operation: "bin.shadow", Target: name, File: file, Span: span})
	}
}

var objectReference = regexp.MustCompile(`^\s*([\pL\pN_.-]+)\s*(?::\s*([\pL\pN_.]+))?\s*(?:\[.*\]\s*)?$`)

// splitReference splits "module:object [extras]", and returns "" for anything else.
func splitReference(reference string) (module, object string) {
	if parts := objectReference.FindStringSubmatch(reference); parts != nil {
		return parts[1], parts[2]
	}
	return "", ""
}

func (m *manifest) addEntryPoint(group, name, reference string) {
	entry := program.Entry{
		Phase: report.Call, File: m.path, Language: ir.Python, Span: m.spanOf(reference),
		Trigger: "a program loads the plug-in " + name + " of " + group,
	}
	if group == "console_scripts" || group == "gui_scripts" {
		entry.Launch, entry.Trigger = true, "the user runs the command "+name
		m.declareCommand(name, m.path, entry.Span)
	} else if host, loaded := knownHooks().Plugins[group]; loaded {
		entry.Phase, entry.Hooks, entry.HookPrefix = report.Import, true, host.Prefix
		entry.Trigger = host.Program + " loads the plug-in " + name + " by itself, once it is installed"
	}
	if entry.Module, entry.Function = splitReference(reference); entry.Module != "" {
		m.enter(entry)
	}
}

// addHookModule enters a module whose functions or classes the build calls, if the package has it.
func (m *manifest) addHookModule(module, trigger string) {
	file, found := m.resolver.ResolveHook(m.path, module)
	if !found {
		return
	}
	entry := program.Entry{Phase: report.Install, File: file, Language: ir.Python, Hooks: true, Trigger: trigger}
	// A module named like one of the standard library can only be entered as a file.
	if resolved, _ := m.resolver.Resolve(m.path, module); resolved == file {
		entry.File, entry.Module, entry.Span = m.path, module, m.spanOf(module)
	}
	m.enter(entry)
}

// addCommandClass takes a cmdclass as "module.Class" or "module:Class".
func (m *manifest) addCommandClass(command, class string) {
	if end := strings.LastIndexAny(class, ".:"); end > 0 {
		m.addHookModule(class[:end], "setuptools runs the custom "+command+" command while pip installs")
	}
}
