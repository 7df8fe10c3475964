package audit

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/git"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

// A base is the revision that a change starts from.
type base struct {
	repository *git.Repository
	revision   string
	files      fs.FS
	inventory  *project.Inventory
}

// pending leaves out what the base revision already had.
func (p *Project) pending() *project.Inventory {
	if p.base == nil {
		return p.Inventory
	}
	before := identities(p.base.inventory)
	changed := &project.Inventory{Files: p.Inventory.Files, Problems: p.changedSettings()}
	for _, pkg := range p.Inventory.Packages {
		// What lies at a path can change while the lockfile does not.
		if !before[pkg.Identity()] || pkg.Origin == project.Local {
			changed.Packages = append(changed.Packages, pkg)
		}
	}
	for _, problem := range p.Inventory.Problems {
		text := textOf(project.Disk, problem.File)
		if text == "" || text != textOf(p.base.files, problem.File) || !slices.Contains(p.base.inventory.Problems, problem) {
			changed.Problems = append(changed.Problems, problem)
		}
	}
	return changed
}

func identities(inventory *project.Inventory) map[string]bool {
	all := map[string]bool{}
	for _, pkg := range inventory.Packages {
		all[pkg.Identity()] = true
	}
	return all
}

// formerOf returns the package that pkg most likely replaces, or nil: one that
// is gone before one that stays, then the nearest version, an older one first.
func (b *base) formerOf(pkg *project.Package, current map[string]bool) *project.Package {
	var candidates []*project.Package
	for i := range b.inventory.Packages {
		old := &b.inventory.Packages[i]
		if old.Name == pkg.Name && old.Ecosystem == pkg.Ecosystem && (old.Origin == project.Registry || old.Origin == project.Remote) {
			candidates = append(candidates, old)
		}
	}
	if candidates == nil || pkg.Name == "" {
		return nil
	}
	cost := func(old *project.Package) (cost int) {
		if current[old.Identity()] {
			cost += 2
		}
		if ecosystems.Naming(pkg.Ecosystem).Compare(old.Version, pkg.Version) > 0 {
			cost++
		}
		return cost
	}
	return slices.MinFunc(candidates, func(x, y *project.Package) int {
		order := ecosystems.Naming(pkg.Ecosystem).Compare(y.Version, x.Version)
		if cost(x)%2 == 1 {
			order = -order
		}
		return cmp.Or(cost(x)-cost(y), order)
	})
}

// sourceLine matches a setting that may name a registry.
var sourceLine = regexp.MustCompile(`(?im)^[^#;\n]*(registr(y|ies)|index-url|find-links|\burl\s*=).*$`)

// changedSettings reports the files whose new content is not obeyed.
func (p *Project) changedSettings() []project.Problem {
	changed := map[string]project.Problem{}
	note := func(file string, blocking bool, detail string) {
		blocking = blocking || changed[file].Blocking
		changed[file] = project.Problem{Gap: report.Gap{Cause: report.ChangedSettings, Blocking: blocking, File: file, Detail: detail}}
	}
	// unpinned holds each place that lists packages, and whether one of them has no hash.
	type place struct {
		folder    string
		ecosystem report.Ecosystem
	}
	unpinned := map[place]bool{}
	for _, pkg := range p.Inventory.Packages {
		for _, folder := range p.foldersAbove(pkg.File) {
			at := place{folder, pkg.Ecosystem}
			unpinned[at] = unpinned[at] || pkg.Origin == project.Registry && pkg.Hashes == nil
		}
	}
	configs, projects := []string{p.Config.Path}, ecosystems.Projects()
	for at, unpinned := range unpinned {
		configs = append(configs, path.Join(at.folder, config.FileName))
		for _, name := range projects.SettingsFiles(at.ecosystem) {
			file := path.Join(at.folder, name)
			was, is := textOf(p.base.files, file), textOf(project.Disk, file)
			moved := !slices.Equal(sourceLine.FindAllString(was, -1), sourceLine.FindAllString(is, -1))
			if moved && unpinned {
				note(file, true, fmt.Sprintf("it names other registries than at %s, and some packages have no hash, "+
					"so what would be installed may not be what was judged: review it, then audit without --base", p.base.revision))
			} else if moved || was != is && !projects.IsListing(name) { // a manifest changes for many reasons
				note(file, false, fmt.Sprintf("it has changed, and the installer settings of %s were used: review the change", p.base.revision))
			}
		}
	}
	for _, file := range configs {
		if textOf(p.base.files, file) != textOf(project.Disk, file) {
			note(file, false, fmt.Sprintf("it has changed, and the exceptions and settings of %s were used, so that a change cannot excuse itself: "+
				"review it, and merge it by itself first", p.base.revision))
		}
	}
	return slices.SortedFunc(maps.Values(changed), func(a, b project.Problem) int { return strings.Compare(a.File, b.File) })
}

// foldersAbove returns the folder of a file and those around it, as far as the path that it was found under.
func (p *Project) foldersAbove(file string) []string {
	folders := []string{path.Dir(file)}
	for _, given := range p.Paths {
		for folder := folders[0]; isBelow(folder, given); {
			folder = path.Dir(folder)
			folders = append(folders, folder)
		}
	}
	return folders
}

func isBelow(folder, top string) bool {
	relative, err := filepath.Rel(top, folder)
	return err == nil && relative != "." && filepath.IsLocal(relative)
}

// textOf returns "" for a file that cannot be read.
func textOf(files fs.FS, name string) string {
	if info, err := fs.Stat(files, name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := files.Open(name)
	if err != nil {
		return ""
	}
	defer io.Closer(file).Close()
	text, _ := textfile.Read(file)
	return text
}
