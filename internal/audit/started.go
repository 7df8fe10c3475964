package audit

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// A startSearch adds to an inventory the packages that a project's settings, hooks and workflows start.
type startSearch struct {
	files     fs.FS
	skip      func(path string) bool
	inventory *project.Inventory
	// listings are the lockfiles and manifests, and locked their packages.
	listings []string
	locked   []project.Package
	// isProgram remembers which names are programs that the project installs.
	isProgram map[string]bool
}

// AddStarted adds what the commands and the uses under some paths would fetch. skip may be nil.
func AddStarted(inventory *project.Inventory, files fs.FS, paths []string, skip func(path string) bool) {
	s := &startSearch{files: files, skip: skip, inventory: inventory, listings: inventory.Files, locked: inventory.Packages, isProgram: map[string]bool{}}
	for _, given := range paths {
		given = path.Clean(filepath.ToSlash(given))
		before := len(inventory.Files)
		if info, err := fs.Stat(files, given); err == nil && info.IsDir() {
			s.search(given)
		} else if err == nil {
			s.read(given)
		}
		if len(inventory.Files) > before { // so the path is neither empty nor of an unknown kind
			inventory.Problems = slices.DeleteFunc(inventory.Problems, func(p project.Problem) bool {
				return p.File == given && (p.Cause == report.Empty || p.Cause == report.Unsupported && p.Blocking)
			})
		}
	}
}

func (s *startSearch) search(folder string) {
	entries, _ := fs.ReadDir(s.files, folder) // the search for lockfiles reports it
	for _, entry := range entries {
		switch name := path.Join(folder, entry.Name()); {
		case s.skip != nil && s.skip(name):
		case !entry.IsDir():
			s.read(name)
		case !slices.Contains(project.ToolFolders, entry.Name()) && !trigger.IsAside(entry.Name()+"/"):
			s.search(name)
		}
	}
}

func (s *startSearch) read(name string) {
	if !trigger.IsSettings(name) {
		return
	}
	text, err := project.ReadText(s.files, name)
	if err != nil && slices.Contains(s.listings, name) {
		return
	}
	packages, problems := len(s.inventory.Packages), len(s.inventory.Problems)
	commands, unread := trigger.CommandsOf(name, text)
	if err != nil {
		unread = err.Error()
	}
	if unread != "" {
		s.note(name, 0, "the packages that it starts were not judged: "+unread)
	}
	for _, command := range commands {
		for _, line := range words.Commands(command.Code) {
			for _, started := range ecosystems.StartedBy(line) {
				s.add(name, lineOf(text, command, started), started)
			}
		}
	}
	for _, use := range trigger.UsesOf(name, text) {
		s.keep(project.Package{
			Ecosystem: ecosystems.Actions.Name(), Name: ecosystems.Actions.Naming.Normalise(use.Name), Version: use.Version, Range: use.Tag,
			Origin: project.Registry, File: name, Line: use.Line,
		})
	}
	if (len(s.inventory.Packages) > packages || len(s.inventory.Problems) > problems) && !slices.Contains(s.inventory.Files, name) {
		s.inventory.Files = append(s.inventory.Files, name)
	}
}

// lineOf returns the first line from the start of a command that has the operand, or else that start.
func lineOf(text string, command trigger.Command, started ecosystems.Started) int {
	start := min(int(command.Span.Start), len(text))
	return 1 + strings.Count(text[:start+max(strings.Index(text[start:], started.Operand), 0)], "\n")
}

func (s *startSearch) add(file string, line int, started ecosystems.Started) {
	switch {
	case started.Name == "":
		shown := strings.ReplaceAll(project.WithoutCredentials(started.Operand), words.Unknown, "…")
		s.note(file, line, fmt.Sprintf("it installs %.200q, which is not one package of a registry, and was not judged: scan that by itself", shown))
	case !started.MayBeInstalled || !s.installsProgram(started.Package):
		started.File, started.Line = file, line
		s.keep(started.Package)
	}
}

func (s *startSearch) keep(p project.Package) {
	p.Chain = []string{p.String()}
	isSame := func(other project.Package) bool {
		return other.Line == p.Line && other.File == p.File && other.Identity() == p.Identity()
	}
	// A command's variants for each system follow one another.
	const recent = 64
	if all := s.inventory.Packages; !slices.ContainsFunc(all[max(0, len(all)-recent):], isSame) {
		s.inventory.Packages = append(all, p)
	}
}

func (s *startSearch) note(file string, line int, detail string) {
	problem := project.Problem{Gap: report.Gap{Cause: report.Unlocked, File: file, Detail: detail}, Line: line}
	if !slices.Contains(s.inventory.Problems, problem) {
		s.inventory.Problems = append(s.inventory.Problems, problem)
	}
}

// installsProgram reports whether the project has a package of that name, or a lockfile or tree with such a program.
func (s *startSearch) installsProgram(p project.Package) bool {
	found, known := s.isProgram[p.Name]
	if known {
		return found
	}
	found = slices.ContainsFunc(s.locked, func(other project.Package) bool { return other.Ecosystem == p.Ecosystem && other.Name == p.Name }) ||
		slices.ContainsFunc(s.listings, func(listing string) bool {
			_, err := fs.Stat(s.files, path.Join(path.Dir(listing), "node_modules/.bin", p.Name))
			text := textOf(s.files, listing)
			return err == nil || strings.Contains(text, `"`+p.Name+`": "`) || strings.Contains(text, "\n    "+p.Name+": ")
		})
	s.isProgram[p.Name] = found
	return found
}
