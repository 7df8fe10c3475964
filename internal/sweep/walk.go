// Package sweep finds all that is installed or cached below some folders, and then looks
// for a list of indicators in it, or judges it. It uses no network, and changes nothing there.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/audit"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// Options say where to look.
type Options struct {
	// Paths are folders or files. A link among them is followed, and none below them.
	Paths []string
	// Skip, if set, says which files and folders to leave out. Those are listed.
	Skip func(path string) bool
	// Own are the files and folders of this very search, such as the list, which would only find themselves.
	Own []string
	// Home is the user's folder, which is not taken for one repository even if git keeps it.
	Home   string
	Limits artifact.Limits
	// Indicators, if set, are looked for in every file. Otherwise the files of each repository are noted.
	Indicators *Indicators
}

// A Machine is what a search found. Its lists are sorted by path.
type Machine struct {
	// Files counts all that were met.
	Files  int
	Copies []ondisk.Copy
	// Projects holds what lockfiles, manifests and settings name.
	Projects project.Inventory
	// Settings are the files outside repositories that give commands to agents, editors or shells.
	Settings []string
	// Repositories holds the files of each, apart from its installed packages and caches.
	Repositories map[string][]string
	Traces       []Trace
	// Problems are the places that were not read.
	Problems []project.Problem
}

// A search fills a Machine from many goroutines.
type search struct {
	Options
	ctx         context.Context
	conventions []*ondisk.Conventions
	projects    project.Reader
	archives    *artifact.Reader
	workers     errgroup.Group

	mu sync.Mutex
	Machine
	// groups are by the outermost folder of each project, as a lockfile answers for the manifests below it.
	groups map[string]*group
}

type group struct{ listings, settings []string }

// A lineage is what the folders above say of one.
type lineage struct {
	owned               bool
	project, repository string
}

// Search looks through the paths. If ctx ends first, that is among the problems.
func Search(ctx context.Context, options Options) *Machine {
	const archiveMemory = 256 << 20
	s := &search{
		Options: options, ctx: ctx, conventions: ecosystems.OnDisk(), projects: ecosystems.Projects(),
		archives: artifact.NewReader(options.Limits, archiveMemory), groups: map[string]*group{}, Machine: Machine{Repositories: map[string][]string{}},
	}
	// More than one for each core, so that some wait for the disk while others work.
	s.workers.SetLimit(2 * runtime.GOMAXPROCS(0))
	for _, root := range outermost(options.Paths) {
		s.start(root)
	}
	_ = s.workers.Wait() // they note their problems instead
	for _, g := range s.groups {
		s.spawn(func() { s.readProject(g) })
	}
	if _ = s.workers.Wait(); ctx.Err() != nil {
		s.Problems = append(s.Problems, project.NewProblem(report.Interrupted, strings.Join(options.Paths, ", "), 0, "the search was interrupted: run it again"))
	}
	s.sort()
	return &s.Machine
}

// outermost returns absolute paths, since the folders above a path tell what it is, and none within another.
func outermost(paths []string) (roots []string) {
	for _, name := range paths {
		name, _ = filepath.Abs(name) // without a working folder, the path is then reported as missing
		roots = append(roots, filepath.ToSlash(name))
	}
	slices.Sort(roots)
	all := slices.Compact(roots)
	return slices.DeleteFunc(slices.Clone(all), func(root string) bool {
		info, err := os.Lstat(root)
		return err == nil && info.Mode().Type() != fs.ModeSymlink &&
			slices.ContainsFunc(all, func(other string) bool {
				return other != root && strings.HasPrefix(root, strings.TrimSuffix(other, "/")+"/")
			})
	})
}

// spawn runs work at once if no worker is free.
func (s *search) spawn(work func()) {
	if !s.workers.TryGo(func() error { work(); return nil }) {
		work()
	}
}

func (s *search) start(root string) {
	switch info, err := os.Stat(root); {
	case err != nil:
		s.keep(&visit{Folder: ondisk.Folder{Problems: []project.Problem{ondisk.Unread(root, err)}}})
	case info.IsDir():
		s.visit(root, lineage{})
	default:
		v := newVisit(path.Dir(root), lineage{})
		v.Entries = []fs.DirEntry{fs.FileInfoToDirEntry(info)}
		s.examine(v)
	}
}

// A visit is what one folder adds to the search.
type visit struct {
	ondisk.Folder
	lineage
	group
	files  int
	code   []string
	traces []Trace
}

func newVisit(folder string, above lineage) *visit {
	return &visit{lineage: above, Folder: ondisk.Folder{Path: folder, Name: path.Base(folder), Parent: path.Base(path.Dir(folder)), Owned: above.owned}}
}

func (s *search) visit(folder string, above lineage) {
	if s.ctx.Err() != nil {
		return
	}
	v := newVisit(folder, above)
	var err error
	// What has been deleted meanwhile holds nothing.
	if v.Entries, err = os.ReadDir(folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.Problems = append(v.Problems, ondisk.Unread(folder, err))
	}
	s.leaveOut(v)
	s.examine(v)
	for _, entry := range v.Entries {
		if entry.IsDir() {
			below := v.lineage
			// Git's own files are no project's.
			below.owned = v.Owned || entry.Name() == ".git"
			s.spawn(func() { s.visit(v.Join(entry.Name()), below) })
		}
	}
}

func (s *search) leaveOut(v *visit) {
	for _, own := range s.Own {
		if folder, name := path.Split(own); strings.TrimSuffix(folder, "/") == v.Path {
			v.Entries = slices.DeleteFunc(v.Entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
		}
	}
	if s.Skip == nil {
		return
	}
	v.Entries = slices.DeleteFunc(v.Entries, func(entry fs.DirEntry) bool {
		isSkipped := s.Skip(v.Join(entry.Name()))
		if isSkipped {
			v.note(v.Join(entry.Name()), "it is excluded, and was not searched")
		}
		return isSkipped
	})
}

// note names a place that was passed over by design.
func (v *visit) note(name, detail string) {
	v.Problems = append(v.Problems, project.Problem{Gap: report.Gap{Cause: report.Unsupported, File: name, Detail: detail}})
}

func (s *search) examine(v *visit) {
	for _, c := range s.conventions {
		if c.InFolder != nil {
			c.InFolder(&v.Folder)
		}
	}
	if !v.Owned {
		s.examineLoose(v)
	}
	for _, entry := range v.Entries {
		if entry.Type().IsRegular() {
			v.files++
			s.Indicators.lookInFile(s, v, entry.Name())
		}
	}
	s.openArchives(v)
	s.keep(v)
}

// examineLoose is for a folder of the user's own.
func (s *search) examineLoose(v *visit) {
	if v.listings = s.projects.ListingsIn(v.Path, v.Entries); v.listings != nil {
		v.project = cmp.Or(v.project, v.Path)
	}
	if v.Has(".git") && v.Path != s.Home && !isEmptyFile(v.Join(".git")) {
		v.repository = v.Path
	}
	for _, entry := range v.Entries {
		name := v.Join(entry.Name())
		switch {
		case entry.IsDir():
			continue
		case entry.Type() == fs.ModeSymlink:
			s.examineLink(v, name)
		case !entry.Type().IsRegular():
			continue
		case artifact.NamedLikeArchive(name) || artifact.NamedLikePackage(name) || artifact.Extension(name) == ".vsix":
			v.Add(ondisk.Copy{Form: ondisk.Archive, Path: name, Kind: "archive"})
			continue
		}
		if isSettings(v, entry.Name()) {
			v.settings = append(v.settings, name)
		}
		if s.Indicators == nil && v.repository != "" {
			v.code = append(v.code, name[len(v.repository)+1:])
		}
	}
}

// isEmptyFile tells the mark by which a cache keeps git out from a repository's.
func isEmptyFile(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && !info.IsDir() && info.Size() == 0
}

// examineLink names a folder that a link leads to and the search does not, such as a cache on another disk.
func (s *search) examineLink(v *visit, name string) {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return
	}
	resolve := func(name string) string {
		name, _ = filepath.Abs(name)
		name, _ = filepath.EvalSymlinks(name) // a failure leaves a path that is within nothing
		return filepath.ToSlash(name)
	}
	target := resolve(name)
	if !slices.ContainsFunc(s.Paths, func(root string) bool {
		return strings.HasPrefix(target+"/", strings.TrimSuffix(resolve(root), "/")+"/")
	}) {
		v.note(name, "it is a link to "+target+", which was not searched: name that too")
	}
}

func (s *search) keep(v *visit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Files += v.files
	s.Copies, s.Problems, s.Traces = append(s.Copies, v.Copies...), append(s.Problems, v.Problems...), append(s.Traces, v.traces...)
	if v.code != nil {
		s.Repositories[v.repository] = append(s.Repositories[v.repository], v.code...)
	} else {
		s.Settings = append(s.Settings, slices.DeleteFunc(slices.Clone(v.settings), s.projects.IsListing)...)
	}
	if key := cmp.Or(v.project, v.Path); v.listings != nil || v.settings != nil {
		g := cmp.Or(s.groups[key], &group{})
		g.listings, g.settings, s.groups[key] = append(g.listings, v.listings...), append(g.settings, v.settings...), g
	}
}

// readProject drops the notes on what a project does not pin, since what it installed is searched too.
func (s *search) readProject(g *group) {
	if s.ctx.Err() != nil {
		return
	}
	slices.Sort(g.listings)
	inventory := s.projects.Read(project.Disk, g.listings, project.Options{})
	problems := slices.DeleteFunc(slices.Clone(inventory.Problems), func(p project.Problem) bool { return !p.Blocking })
	inventory.Problems = nil
	audit.AddStarted(inventory, project.Disk, g.settings, nil)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Problems = append(s.Problems, problems...)
	s.Projects.Files, s.Projects.Packages = append(s.Projects.Files, inventory.Files...), append(s.Projects.Packages, inventory.Packages...)
}

func (m *Machine) sort() {
	slices.SortStableFunc(m.Copies, func(a, b ondisk.Copy) int { return strings.Compare(a.Path, b.Path) })
	m.Copies = slices.CompactFunc(m.Copies, func(a, b ondisk.Copy) bool { return a.Path == b.Path && a.Package == b.Package && a.Form == b.Form })
	slices.SortStableFunc(m.Problems, func(a, b project.Problem) int { return strings.Compare(a.File, b.File) })
	m.Problems = slices.Compact(m.Problems)
	slices.SortStableFunc(m.Traces, func(a, b Trace) int { return strings.Compare(a.Path, b.Path) })
	slices.SortStableFunc(m.Projects.Packages, func(a, b project.Package) int { return strings.Compare(a.File, b.File) })
	slices.Sort(m.Projects.Files)
	slices.Sort(m.Settings)
	for _, files := range m.Repositories {
		slices.Sort(files)
	}
}
