package ecosystems

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/action"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/internal/project"
)

// Actions is the ecosystem of what a workflow uses.
var Actions = action.Ecosystem

// A Started is a package that a command line has a manager fetch.
type Started struct {
	// Package has no name if Operand is not one in a registry, or is only known when the command runs.
	project.Package
	Operand string
	// MayBeInstalled says that the manager first looks for a program of that name in the project.
	MayBeInstalled bool
}

// StartedBy returns the packages that a command such as npx x@1 or pip install y names.
func StartedBy(line []string) (all []Started) {
	for _, e := range All {
		if m, arguments := managerOf(e, line); m != nil {
			// What guard refuses names no package that it knows of.
			if command, err := m.Parse(arguments, func(string) bool { return true }); err == nil {
				all = append(all, startedBy(e, m, command)...)
			}
		}
	}
	return all
}

// managerOf takes the manager that can run packages, where one program has several.
func managerOf(e *ecosystem.Ecosystem, line []string) (found *manager.Manager, arguments []string) {
	if e.Managers == nil {
		return nil, nil
	}
	program := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path.Base(line[0])), ".exe"), ".cmd")
	if launcher := e.Managers.Launcher; launcher != nil && launcher.Pattern.MatchString(program) && len(line) > 2 && line[1] == launcher.Flag {
		program, line = line[2], line[2:]
	}
	for name, m := range e.Managers.Managers() {
		family, _, _ := strings.Cut(name, "-")
		if !strings.HasPrefix(program, family) || m.Program != "" && !regexp.MustCompile("^(?:"+m.Program+")$").MatchString(program) || m.Program == "" && program != family {
			continue
		}
		if found == nil || len(m.Verbs[manager.Run]) > len(found.Verbs[manager.Run]) {
			found = m
		}
	}
	return found, line[1:]
}

var (
	addingVerbs = []string{"install", "i", "add", "a"}
	// addingFlags name packages beside the one that is run, and any other flag for a package names that one.
	addingFlags = manager.Words{"-w", "--with", "--preinstall"}
)

func startedBy(e *ecosystem.Ecosystem, m *manager.Manager, c *manager.Command) (all []Started) {
	verb := ""
	if len(c.Verb) > 0 {
		verb = c.Verb[len(c.Verb)-1]
	}
	operands := c.Values(m.Flags.Spec)
	switch {
	case c.Mode == manager.Pass || verb == "create" || verb == "init":
		return nil
	case c.Mode == manager.Run && len(operands) == len(c.Values(addingFlags)) && len(c.Operands) > 0:
		operands = append(operands, c.Operands[0])
	case slices.Contains(addingVerbs, verb):
		operands = append(operands, c.Operands...)
	}
	for _, operand := range operands {
		if isLocal(operand) {
			continue
		}
		s := Started{Operand: operand, Package: project.Package{Ecosystem: e.Name(), Origin: project.Registry}}
		beforeMarker, _, _ := strings.Cut(operand, ";")
		if name, version := e.Naming.Split(beforeMarker); e.Naming.ValidName(name) && !strings.ContainsAny(version, ":/") && !strings.Contains(version, words.Unknown) {
			if s.Name = e.Naming.Normalise(name); e.Naming.IsExact(version) {
				s.Version = version
			} else if version != "latest" {
				s.Range = version
			}
			s.MayBeInstalled = m.RunsInstalled && c.Mode == manager.Run && version == ""
		}
		if indexes := append([]string{c.Last(m.Flags.Index)}, c.Values(m.Flags.ExtraIndex)...); slices.ContainsFunc(indexes, project.IsWebAddress) {
			s.Indexes = indexes
		}
		all = append(all, s)
	}
	return all
}

// isLocal reports whether an operand is a path, as the project's own folder or what it has built.
func isLocal(operand string) bool {
	if operand == "" || strings.Contains(operand, "://") {
		return operand == ""
	}
	return strings.ContainsAny(operand[:1], "./~") || strings.Contains(operand, "/") && strings.Contains(operand, "*") ||
		slices.Contains([]string{".whl", ".tgz", ".gz", ".zip"}, path.Ext(operand))
}
