// Package golang lists the modules that a Go project requires.
package golang

import (
	"cmp"
	"errors"
	"go/version"
	"path"
	"strings"

	"deps.dev/util/semver"
	"golang.org/x/mod/modfile"
	gosemver "golang.org/x/mod/semver"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
)

// Ecosystem describes Go's modules.
var Ecosystem = ecosystem.Listed{
	Name: "golang", Title: "Go", OSVName: "Go", NamePattern: `[\w-]+(\.[\w-]+)+(/[\w.~-]+)*`, Versions: semver.Go,
	NameEndings: []string{"go.mod", "go.sum"},
	IsRedundant: func(name string, beside func(string) bool) bool { return name == "go.sum" && beside("go.mod") },
	Cache: &ondisk.Cache{
		Top: "/pkg/mod", Title: "Go's cache", Pattern: `^cache/download/(.+)/@v/(.+)\.zip$`,
		Name: func(escaped string) string { return strings.ReplaceAll(escaped, "!", "") }, // which marks a capital
	},
	Formats: func() []*project.Format {
		return []*project.Format{
			project.NewFormat(`go\.mod`, `^module \S+[\s\S]*^(go \d|require\b)`, project.Lockfile, readModule),
			project.NewFormat(`go\.sum`, `^\S+ v\d\S+ h1:`, project.Lockfile, readSums),
		}
	},
}.Ecosystem()

// wholeFrom is the first version of Go whose go.mod names every module that a build takes code from.
const wholeFrom = "go1.17"

func readModule(s *project.Source) error {
	file, err := modfile.Parse(s.Path, []byte(s.Text), nil)
	if problems, ok := errors.AsType[modfile.ErrorList](err); ok {
		return &document.SyntaxError{Line: problems[0].Pos.Line, Message: problems[0].Err.Error()}
	} else if err != nil {
		return err
	}
	if file.Module == nil {
		return project.Missing("module line")
	}
	required := map[string]bool{}
	for _, r := range file.Require {
		required[r.Mod.Path] = true
		addModule(s, file, r.Mod.Path, r.Mod.Version, r.Syntax.Start.Line)
	}
	if file.Go != nil && version.Compare("go"+file.Go.Version, wholeFrom) >= 0 {
		return nil
	}
	sums := s.Another(path.Join(path.Dir(s.Path), "go.sum"), s.TextBeside("go.sum"))
	if sums.Text == "" && len(file.Require) > 0 {
		s.AddUnlocked()
	}
	for _, m := range downloaded(sums) {
		if !required[m.Name] {
			if p := addModule(s, file, m.Name, m.Version, m.Line); p != nil {
				p.File = sums.Path
			}
		}
	}
	s.Problems = append(s.Problems, sums.Problems...)
	return nil
}

// addModule lists what stands in for a module. It returns nil if that is a folder.
func addModule(s *project.Source, file *modfile.File, name, version string, line int) *project.Package {
	var general, particular *modfile.Replace
	for _, r := range file.Replace {
		if r.Old.Path == name && r.Old.Version == "" {
			general = r
		} else if r.Old.Path == name && r.Old.Version == version {
			particular = r
		}
	}
	if r := cmp.Or(particular, general); r != nil {
		name, version, line = r.New.Path, r.New.Version, r.Syntax.Start.Line
	}
	if version == "" {
		return nil
	}
	return s.AddPinned(name, name, version, line).Package
}

func readSums(s *project.Source) error {
	for _, m := range downloaded(s) {
		s.Add(m.Name, m)
	}
	return nil
}

// downloaded returns the highest version of each module whose code, and not only its go.mod, has a checksum.
func downloaded(sums *project.Source) (modules []*project.Package) {
	byName := map[string]*project.Package{}
	for i, line := range strings.Split(sums.Text, "\n") {
		switch fields := strings.Fields(line); {
		case len(fields) == 0:
		case len(fields) != 3 || !strings.HasPrefix(fields[1], "v"):
			sums.AddProblem(i+1, line, project.NotUnderstood)
		case !strings.HasSuffix(fields[1], "/go.mod"):
			if byName[fields[0]] == nil {
				byName[fields[0]] = sums.NewPackage(fields[0], i+1)
				modules = append(modules, byName[fields[0]])
			}
			if m := byName[fields[0]]; gosemver.Compare(fields[1], m.Version) >= 0 {
				m.Version, m.Line = fields[1], i+1
			}
		}
	}
	return modules
}
