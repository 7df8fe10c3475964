package pypi

import (
	"cmp"
	"path"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/internal/lang/python/resolver"
	"github.com/customs/customs/report"
)

// A role is how a file comes to run. In trigger, FILE stands for its name.
type role struct {
	phase       report.Phase
	main, hooks bool
	trigger     string
}

var (
	setupScript     = role{report.Install, true, false, "pip runs FILE while it installs"}
	buildHook       = role{report.Install, false, true, "the build backend runs FILE while pip installs"}
	customiser      = role{report.Startup, false, false, "Python imports FILE every time it starts"}
	module          = role{report.Import, false, false, "importing FILE runs it"}
	moduleOrRun     = role{report.Import, true, false, "importing or running FILE runs it"}
	mainModule      = role{report.Call, true, false, "python -m runs FILE"}
	script          = role{report.Call, true, false, "the user runs the script FILE"}
	installedScript = role{report.Call, true, false, "the user runs the command FILE"}
	test            = role{report.Unreached, true, false, "FILE belongs to the tests, which only run by hand"}
	sideFile        = role{report.Unreached, true, false, "FILE is not installed, and only runs by hand"}
	looseScript     = role{report.Unreached, true, false, "FILE is no installed command, and only runs by hand"}
	bundled         = role{report.Unreached, true, false, "FILE is in an archive that pip does not unpack"}
)

func (s *survey) enterAs(r role, m artifact.Member, language ir.Language) {
	s.enter(program.Entry{
		Phase: r.phase, File: m.File.Path, Language: language, Main: r.main, Hooks: r.hooks, Launch: r == mainModule || r == installedScript,
		Trigger: strings.Replace(r.trigger, "FILE", m.Name, 1),
	})
}

func (s *survey) enterMember(m artifact.Member) {
	p := projectOf(s.projects, m.Name)
	if isStartupFile(m.Name) {
		s.enterStartupFile(m, !m.File.Nested && p.inSite(artifact.FolderOf(m.Name)))
		return
	}
	language := languageOf(m.Name, m.File)
	if s.artifact.Kind == artifact.Single {
		s.enterLoneFile(m, language)
		return
	}
	command := !m.File.Nested && s.isCommand(p, m.Name)
	if command {
		s.declareCommand(path.Base(m.Name), m.File.Path, ir.Span{})
		language = cmp.Or(language, languages.All.OfScript(m.File.Head()).Name())
	}
	if language == "" || s.repeatsSource(m) {
		return
	}
	if command {
		// An sdist's scripts folder also holds those of its developers, which pip leaves behind.
		if p.scripts[m.Name] || p.built {
			s.enterAs(installedScript, m, language)
		} else {
			s.enterAs(script, m, language)
		}
	}
	// A script that the manifest picks from among the modules is still a module.
	if r := s.roleOf(p, m); !command || r.phase.Unasked() && !s.inCommandFolder(p, m.Name) {
		s.enterAs(r, m, language)
	}
}

func (s *survey) enterLoneFile(m artifact.Member, language ir.Language) {
	if language == "" && !m.File.Nested && m.File.Content == artifact.Text {
		language = ir.Python
	}
	switch {
	case language == "":
	case m.File.Nested && stem(m.Name) != "__main__":
		s.enterAs(module, m, language)
	case strings.EqualFold(m.Name, "setup.py"):
		s.enterAs(setupScript, m, language)
	case isCustomiser(stem(m.Name)):
		s.enterAs(customiser, m, language)
	default:
		s.enterAs(moduleOrRun, m, language)
	}
}

func isCustomiser(name string) bool { return name == "sitecustomize" || name == "usercustomize" }

// repeatsSource reports whether a file is only the cache of source that is judged.
func (s *survey) repeatsSource(m artifact.Member) bool {
	if !resolver.IsBytecodeName(m.Name) {
		return false
	}
	folder := artifact.FolderOf(m.Name)
	if path.Base(folder) == "__pycache__" {
		// A cache that is tied to its source by hash survives unpacking, and is
		// then loaded instead of that source, whatever it holds.
		head := m.File.Head()
		if len(head) >= 8 && head[4]&1 != 0 && head[5:8] == "\x00\x00\x00" {
			return false
		}
		folder = artifact.ParentOf(folder)
	}
	return len(s.members.Named(folder+stem(m.Name)+".py")) > 0
}

func (s *survey) isCommand(p *project, name string) bool {
	return p.scripts[name] || s.inCommandFolder(p, name)
}

func (s *survey) inCommandFolder(p *project, name string) bool {
	if scheme, rest := p.dataScheme(name); scheme != "" {
		return scheme == "scripts" || scheme == "data" && strings.HasPrefix(rest, "bin/")
	}
	top, rest, inFolder := strings.Cut(name[len(p.Folder):], "/")
	if top == "EGG-INFO" {
		return strings.HasPrefix(rest, "scripts/")
	}
	importable := resolver.IsModuleName(name) && (p.built || s.resolver.IsPackage(p.Folder+top+"/"))
	return inFolder && (top == "bin" || top == "scripts") && !importable
}

func (s *survey) roleOf(p *project, m artifact.Member) role {
	relative := m.Name[len(p.Folder):]
	folder, name := artifact.FolderOf(m.Name), stem(m.Name)
	if name == "__init__" && folder != p.Folder {
		folder, name = artifact.ParentOf(folder), path.Base(folder)
	}
	switch lower := strings.ToLower(relative); {
	case m.File.Nested:
		return bundled
	case lower == "setup.py" && !p.built:
		return setupScript
	case lower == "setup.py" && p.unpacked:
		return moduleOrRun
	case (lower == "hatch_build.py" || lower == "pdm_build.py") && !p.built:
		return buildHook
	case isCustomiser(name) && resolver.IsModuleName(m.Name) && p.inSite(folder):
		return customiser
	case s.isTestOf(p, m.Name):
		return test
	case !p.built && s.isSideFile(p, relative):
		return sideFile
	case languageOf(m.Name, m.File) != ir.Python:
		return looseScript
	case !resolver.IsModuleName(m.Name):
		return script
	case name == "__main__":
		return mainModule
	}
	return module
}

// isTestOf tells tests from a product that is merely named like them.
func (s *survey) isTestOf(p *project, name string) bool {
	relative := name[len(p.Folder):]
	if !isTest(relative) {
		return false
	}
	for _, root := range p.Roots[1:] {
		if rest, ok := strings.CutPrefix(name, root); ok {
			relative = rest
		}
	}
	top, rest, inFolder := strings.Cut(relative, "/")
	top = stem(top)
	isProduct := resolver.ImportName(top) == resolver.ImportName(p.name) || p.topLevel[top] && len(p.topLevel) == 1 ||
		p.built && !p.packages && top != "conftest" && (!inFolder || s.resolver.IsPackage(strings.TrimSuffix(name, rest)))
	return !isProduct || isTest(rest)
}

// isSideFile reports whether a file of a source tree is left out of the installation.
func (s *survey) isSideFile(p *project, relative string) bool {
	top, _, inFolder := strings.Cut(relative, "/")
	if path.Base(relative) == "setup.py" && !s.resolver.IsPackage(p.Folder+artifact.FolderOf(relative)) {
		return true
	}
	if !inFolder {
		top = stem(top)
	}
	if p.topLevel[top] || resolver.ImportName(top) == resolver.ImportName(p.name) {
		return false
	}
	if inFolder {
		return isSideFolder(top) && (len(p.topLevel) > 0 || !s.resolver.IsPackage(p.Folder+top+"/"))
	}
	// Beside the packages that a manifest selects lie bootstrap and task scripts.
	return resolver.IsModuleName(relative) && p.packages && p.listsPackages && !p.listsModules && !s.resolver.IsPackage(p.Folder)
}
