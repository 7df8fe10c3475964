package guard

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/audit"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

var (
	// namedSource is the part of name@source or "name[extra] @ source" before the source.
	namedSource    = regexp.MustCompile(`^(@[\w.-]+/)?[\w.-]+(\[[^\]]*\])?\s*@\s*`)
	gitSource      = regexp.MustCompile(`^((git|hg|svn|bzr)(\+\w+)?:|(git\+)?git@|ssh:|github:|gitlab:|bitbucket:|gist:)|^https?:.*\.git(#|$)`)
	archiveSource  = regexp.MustCompile(`\.(whl|zip|tgz|tar|tar\.\w+)$`)
	trailingExtras = regexp.MustCompile(`\[[^\]]*\]$`)
)

// sourceOf returns where a dependency or an operand comes from.
func sourceOf(ecosystem report.Ecosystem, spec string) project.Package {
	p := project.Package{Ecosystem: ecosystem, Origin: project.Registry, File: "the command line", Chain: []string{}}
	family := &manager.Family{}
	if e, err := ecosystems.Named(ecosystem); err == nil && e.Managers != nil {
		family = e.Managers
	}
	if !gitSource.MatchString(spec) {
		spec = namedSource.ReplaceAllString(spec, "")
	}
	path, isFile := strings.CutPrefix(spec, "file:")
	switch path = trailingExtras.ReplaceAllString(strings.TrimPrefix(path, "//"), ""); {
	case gitSource.MatchString(spec), family.NamesRepository != nil && family.NamesRepository(spec):
		p.Origin, p.Location = project.Repository, spec
	case strings.HasPrefix(spec, "http://"), strings.HasPrefix(spec, "https://"):
		address, fragment, _ := strings.Cut(strings.Fields(spec)[0], "#")
		p.Origin, p.Location = project.Remote, address
		if hash, ok := release.ParseHash(fragment); ok && family.ChecksHashInAddress {
			p.Hashes = []string{string(hash)}
		}
	case (isFile || strings.HasPrefix(path, ".") || strings.ContainsAny(path, `/\`) && path[0] != '@' || archiveSource.MatchString(path)) && manager.Exists(path):
		p.Origin, p.Location = project.Local, filepath.ToSlash(path)
	}
	return p
}

// named returns the packages that the command line names, outright or in a file or folder.
func (s *session) named() *project.Inventory {
	c := s.Parsed
	specs := c.Values(s.Flags.Spec)
	lists := c.Values(s.Flags.List)
	for _, name := range s.ListVariables {
		lists = append(lists, strings.Fields(s.Env.Get(name))...)
	}
	switch {
	case c.VerbIn(s.TakesLists):
		lists = append(lists, c.Operands...)
	case c.Mode == manager.Run && len(c.Operands) > 0:
		specs = append(specs, c.Operands[0])
	case c.Mode == manager.Gated && !slices.Contains(c.Verb, "venv"), c.Mode == manager.Edit:
		specs = append(specs, c.Operands...)
	}
	if c.Mode == manager.Gated {
		for _, group := range c.Values(manager.Words{"--group"}) { // as [FILE:]NAME
			lists = append(lists, cmp.Or(group[:max(0, strings.LastIndex(group, ":"))], s.Manifest))
		}
	}
	inventory := &project.Inventory{}
	for _, folder := range c.Values(s.Flags.Links) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			inventory.Packages = append(inventory.Packages, project.Package{Ecosystem: s.Ecosystem, Origin: project.Remote, Location: folder})
		}
		for _, entry := range entries {
			if archiveSource.MatchString(entry.Name()) {
				specs = append(specs, filepath.Join(folder, entry.Name()))
			}
		}
	}
	for _, spec := range specs {
		p := sourceOf(s.Ecosystem, spec)
		inventory.Packages = append(inventory.Packages, p)
		if manifest := filepath.Join(p.Location, s.Manifest); p.Origin == project.Local && manager.Exists(manifest) {
			lists = append(lists, manifest)
		}
	}
	listed := ecosystems.Projects().Read(project.Disk, lists, project.Options{})
	inventory.Files, inventory.Packages = listed.Files, append(inventory.Packages, listed.Packages...)
	inventory.Problems = slices.DeleteFunc(listed.Problems, func(p project.Problem) bool { return !p.Blocking || filepath.Base(p.File) == s.Manifest })
	return inventory
}

// saveStreams puts files in place of the requirements that come through a pipe, which can be read only once.
func (s *session) saveStreams() (failure error) {
	count := 0
	save := func(name string) string {
		var data []byte
		info, err := os.Stat(name)
		switch {
		case name == "-", name == "/dev/stdin":
			data, err = io.ReadAll(s.Stdin)
		case err == nil && info.Mode()&fs.ModeNamedPipe != 0:
			data, err = os.ReadFile(name)
		default:
			return name
		}
		count++
		file := filepath.Join(s.Scratch, fmt.Sprintf("requirements-%d.txt", count))
		if err = cmp.Or(err, os.WriteFile(file, data, 0o600)); err != nil {
			failure = fmt.Errorf("cannot read the requirements from %s (%w): put them in a file", name, err)
		}
		return file
	}
	if s.Parsed = s.Parsed.Mapped(save, s.Flags.List); s.Parsed.VerbIn(s.TakesLists) {
		for i, operand := range s.Parsed.Operands {
			s.Parsed.Operands[i] = save(operand)
		}
	}
	return failure
}

// goesRoundGate reports whether a manager fetches a package without asking an index.
func goesRoundGate(p project.Package) bool {
	return p.Origin != project.Registry || p.Location != "" || slices.ContainsFunc(p.Archives, func(a project.Archive) bool { return a.URL != "" })
}

// keep returns a copy of an inventory with only some of its packages.
func keep(inventory *project.Inventory, wanted func(project.Package) bool) *project.Inventory {
	kept := *inventory
	kept.Packages = slices.DeleteFunc(slices.Clone(kept.Packages), func(p project.Package) bool { return !wanted(p) })
	return &kept
}

// judge rules on all of an inventory but the user's own project, and returns whether nothing has been blocked.
func (s *session) judge(ctx context.Context, inventory *project.Inventory) (bool, error) {
	inventory = keep(inventory, func(p project.Package) bool {
		identity := report.Package{Ecosystem: p.Ecosystem, Name: p.Name, Version: p.Version}
		s.direct = s.direct || p.Origin != project.Local && p.Origin != project.Installed && goesRoundGate(p)
		switch {
		case !p.IsFor(s.Scanner.Registry.Platform):
		case p.Origin == project.Repository:
			s.ledger.decideUnseen(identity, p.Location, "it comes from a repository, which customs does not clone: check it out at that revision, and scan the folder")
		case p.Origin == project.Remote && p.Hashes == nil:
			s.ledger.decideUnseen(identity, p.Location, "no hash pins what this address serves, so the installer could get other bytes than were judged: add one, or download the archive and install that")
		default:
			return p.Origin != project.Local || !slices.Contains(manager.Upward(s.Folder), manager.Absolute(p.Location))
		}
		return false
	})
	inventory.Problems = slices.DeleteFunc(slices.Clone(inventory.Problems), func(p project.Problem) bool { return !p.Blocking })
	plan := audit.Projects{{Paths: []string{s.Folder}, Config: s.Config, Inventory: inventory}}.Plan()
	if plan.Len() == 0 {
		return !s.ledger.blocks(), nil
	}
	results, err := plan.Judge(ctx, s.Scanner, s.ledger.threshold())
	if err != nil {
		return false, err
	}
	advance, stop := func() {}, func() {}
	if s.Progress != nil {
		advance, stop = s.Progress(plan.Len())
	}
	var judged []audit.Result
	for result := range results {
		judged = append(judged, result)
		advance()
	}
	if stop(); ctx.Err() != nil {
		return false, fmt.Errorf("nothing was installed: %w", ctx.Err())
	}
	for _, result := range judged {
		s.ledger.rule(result.Report, result.Decision)
	}
	return !s.ledger.blocks(), nil
}

// sealed reports whether the manager is kept from repositories and other hosts.
// One that has been allowed any cannot be.
func (s *session) sealed() bool {
	return !s.direct && !s.AllowIncomplete && !slices.ContainsFunc(s.Config.Exceptions, func(e config.Exception) bool {
		return !e.NoGaps && (e.Source != "" || e.Gap == report.Unsupported && e.Path == "")
	})
}

// noGit makes git refuse every transport.
var noGit = manager.Setup{Env: map[string]string{"GIT_ALLOW_PROTOCOL": "none"}}
