package npm

import (
	"cmp"
	"path"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

// A role is how a file comes to run. In trigger, FILE stands for its name.
type role struct {
	phase   report.Phase
	main    bool
	trigger string
}

var (
	module   = role{report.Import, false, "importing the package runs FILE"}
	loneFile = role{report.Import, true, "importing or running FILE runs it"}
	command  = role{report.Call, true, "the user runs the command FILE"}
	script   = role{report.Call, true, "the user runs the script FILE"}
	library  = role{report.Call, false, "a program imports FILE by its path"}
	sideFile = role{report.Unreached, true, "FILE belongs to the tests, examples or docs, which only run by hand"}
	archived = role{report.Unreached, true, "FILE is in an archive that npm does not unpack"}
)

func (r role) entry(m artifact.Member, language ir.Language) program.Entry {
	return program.Entry{
		Phase: r.phase, File: m.File.Path, Language: language, Main: r.main, Launch: r == command,
		Trigger: strings.Replace(r.trigger, "FILE", m.Name, 1),
	}
}

// enterTarget enters a file that a manifest names. Node runs any extension as JavaScript.
func (s *survey) enterTarget(r role, name string) {
	for _, f := range s.members.Named(name) {
		language := ir.JavaScript
		if r == command {
			language = cmp.Or(ecosystem.ScriptLanguage(name, f), language)
		}
		if isData := r != command && path.Ext(name) == ".json"; !isData && !isNative(f) && (r != library || !s.targets[f]) {
			s.targets[f] = true
			s.enter(r.entry(artifact.Member{Name: name, File: f}, language))
		}
	}
}

// enterMember enters a source file that no manifest has.
func (s *survey) enterMember(m artifact.Member) {
	if s.targets[m.File] || !isSource(m.Name, m.File) {
		return
	}
	r := library
	switch {
	case s.artifact.Kind == artifact.Single:
		r = loneFile
	case isDeclaration(m.Name):
		return
	case m.File.Nested:
		r = archived
	case isSideFile(strings.TrimPrefix(m.Name, s.resolver.Root)):
		r = sideFile
	case strings.HasPrefix(m.File.Head(), "#!"):
		r = script
	}
	s.enter(r.entry(m, ir.JavaScript))
}
