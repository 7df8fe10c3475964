package sweep

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/audit"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

const repository = "repository"

// A Plan is the work of judging a machine.
type Plan struct {
	machine *Machine
	tasks   []task
	// places holds the path of each copy whose code is read.
	places map[string]bool
}

// A task is one scan.
type task struct {
	use  report.Use
	scan func(context.Context, *customs.Scanner) (*report.Report, error)
}

// Len returns how many scans there will be.
func (p *Plan) Len() int { return len(p.tasks) }

// Plan has a scan for each copy of a package or tool, each repository, and each other file of settings.
func (m *Machine) Plan() *Plan {
	p := &Plan{machine: m, places: map[string]bool{}}
	for _, c := range m.Copies {
		p.addCopy(c)
	}
	for _, folder := range slices.Sorted(maps.Keys(m.Repositories)) {
		p.addRelease(report.Use{File: folder, Kind: repository}, customs.Release{Path: folder, Installed: m.Repositories[folder], Private: true})
	}
	for _, file := range m.Settings {
		if givesCommands(file) {
			p.addTarget(report.Use{File: file, Kind: "settings"})
		}
	}
	return p
}

func (p *Plan) add(use report.Use, scan func(context.Context, *customs.Scanner) (*report.Report, error)) {
	if use.Chain = []string{}; !p.places[use.File] {
		p.tasks, p.places[use.File] = append(p.tasks, task{use, scan}), true
	}
}

func (p *Plan) addRelease(use report.Use, r customs.Release) {
	r.Target = use.File
	p.add(use, func(ctx context.Context, s *customs.Scanner) (*report.Report, error) {
		return s.ScanRelease(ctx, r), nil
	})
}

func (p *Plan) addTarget(use report.Use) {
	p.add(use, func(ctx context.Context, s *customs.Scanner) (*report.Report, error) {
		return s.Scan(ctx, use.File), nil
	})
}

func (p *Plan) addCopy(c ondisk.Copy) {
	use, r := useOf(c), customs.Release{Ecosystem: c.Ecosystem, Name: c.Name, Version: c.Version, Target: c.Path}
	isLoose := c.Offset == 0 && (artifact.NamedLikeArchive(c.Path) || artifact.Extension(c.Path) == ".vsix")
	switch c.Form {
	case ondisk.NameOnly:
	case ondisk.Tree:
		// The search has already named the folders that cannot be listed.
		for _, pkg := range ecosystems.Projects().Read(project.Disk, []string{c.Path}, project.Options{}).Packages {
			p.addInstalled(pkg, "")
		}
	case ondisk.Unpacked:
		p.addInstalled(project.Package{Ecosystem: c.Ecosystem, Name: c.Name, Version: c.Version, Location: c.Path, File: c.Path}, c.Kind)
	case ondisk.Target:
		p.addTarget(use)
	case ondisk.Archive, ondisk.Scattered:
		if isLoose {
			p.addTarget(use)
			return
		}
		p.add(use, func(ctx context.Context, s *customs.Scanner) (*report.Report, error) {
			name, data, err := archiveOf(c)
			if err != nil {
				return nil, err
			}
			return s.ScanArchive(ctx, r, name, data), nil
		})
	}
}

// addInstalled lists the files only when their turn comes, as a machine has millions.
func (p *Plan) addInstalled(pkg project.Package, kind string) {
	p.add(report.Use{File: pkg.Place(), Kind: kindOf(pkg.Place(), kind)}, func(ctx context.Context, s *customs.Scanner) (*report.Report, error) {
		return s.ScanRelease(ctx, customs.Release{
			Ecosystem: pkg.Ecosystem, Name: pkg.Name, Version: pkg.Version, Target: pkg.Place(), Private: pkg.Repackaged,
			Path: pkg.Location, Installed: pkg.InstalledFiles(project.Disk),
		}), nil
	})
}

// archiveOf returns what a cache holds of a package, under a name that does not depend on the cache.
func archiveOf(c ondisk.Copy) (name string, data []byte, err error) {
	if name = strings.ReplaceAll(c.Name, "/", "-") + "-" + c.Version; c.Form == ondisk.Archive {
		data, err = ondisk.ReadPart(c.Path, c.Offset, c.Size, maxHeldBytes)
		return name, data, err
	}
	files, err := c.Files()
	var packed bytes.Buffer
	out := tar.NewWriter(&packed)
	for _, member := range slices.Sorted(maps.Keys(files)) {
		content, unread := ondisk.ReadPart(files[member], 0, 0, maxHeldBytes-int64(packed.Len()))
		if errors.Is(unread, os.ErrNotExist) {
			unread = fmt.Errorf("the store lacks its file %.100q", member)
		}
		if err = cmp.Or(err, unread, out.WriteHeader(&tar.Header{Name: "package/" + member, Size: int64(len(content))})); err != nil {
			return "", nil, err
		}
		_, err = out.Write(content)
	}
	err = cmp.Or(err, out.Close())
	return name, packed.Bytes(), err
}

// Judge yields a report for each scan, in order. Then come the other copies and the projects' packages
// that known-malware data lists, and the places that were not read. data may be nil.
func (p *Plan) Judge(ctx context.Context, scanner *customs.Scanner, data *advisory.Store, jobs int) iter.Seq[*report.Report] {
	return func(yield func(*report.Report) bool) {
		ctx, stop := context.WithCancel(ctx)
		pending := make(chan chan *report.Report, jobs)
		go func() {
			defer close(pending)
			for _, t := range p.tasks {
				done := make(chan *report.Report, 1)
				pending <- done
				go func() { done <- t.run(ctx, scanner) }()
			}
		}()
		// The scans under way must end before the scanner is closed.
		goesOn, listed := true, map[string]bool{}
		for done := range pending {
			r := <-done
			listed[r.Target] = r.Verdict == report.Malicious
			if goesOn = goesOn && yield(r); !goesOn {
				stop()
			}
		}
		stop()
		for _, r := range slices.Concat(p.lookUpRest(data, listed), p.machine.unread()) {
			goesOn = goesOn && yield(r)
		}
	}
}

func (t task) run(ctx context.Context, scanner *customs.Scanner) *report.Report {
	if err := ctx.Err(); err != nil {
		return unreadReport(project.NewProblem(report.Interrupted, t.use.File, 0, "the sweep was interrupted: run it again"))
	}
	r, err := t.scan(ctx, scanner)
	if err != nil {
		return unreadReport(ondisk.Unread(t.use.File, err))
	}
	// Many repositories hold only other languages, or notes.
	holdsCode := func(gap report.Gap) bool { return gap.Blocking && (gap.Cause != report.Unsupported || gap.File != "") }
	if t.use.Kind == repository && r.Verdict == report.Incomplete && !slices.ContainsFunc(r.Gaps, holdsCode) {
		return unreadReport(project.Problem{Gap: report.Gap{Cause: report.Unsupported, File: t.use.File, Detail: "the repository holds no code, or mainly code that customs cannot read"}})
	}
	r.Project = config.Decision{}.Standing(t.use)
	return r
}

// lookUpRest covers by name all that no scan has called malicious.
func (p *Plan) lookUpRest(data *advisory.Store, isMalicious map[string]bool) []*report.Report {
	found, known := &hits{byTarget: map[string]*report.Report{}}, map[report.Package][]advisory.Match{}
	var failure error
	match := func(subject advisory.Subject) []advisory.Match {
		matches, isKnown := known[subject.Package]
		if !isKnown && failure == nil {
			matches, _, failure = data.Match(subject)
			known[subject.Package] = matches
		}
		return matches
	}
	for _, c := range p.machine.Copies {
		// A scan of an installed package has told a namesake from the listed one, and a folder may be the user's own.
		isSettled := p.places[c.Path] && c.Form != ondisk.Target && c.Form != ondisk.Archive || c.Kind == "folder"
		if archive, _, _ := strings.Cut(c.Path, within); !isMalicious[archive] && !isSettled {
			found.addCopy(c, match)
		}
	}
	for _, pkg := range p.machine.Projects.Packages {
		named := report.Package{Ecosystem: pkg.Ecosystem, Name: pkg.Name, Version: pkg.Version}
		if matches := match(advisory.Subject{Package: named}); matches != nil && pkg.Origin == project.Registry {
			use := inProject(report.Use{File: pkg.File, Line: pkg.Line, Workspace: pkg.Workspace, Chain: pkg.Chain})
			found.add(release.Spec{Package: named}.String(), use, func() *report.Report { return audit.ListedPackage(named, matches) })
		}
	}
	if failure != nil {
		return append(found.list, unreadReport(project.NewProblem(report.Unreadable, advisory.FileName, 0, failure.Error())))
	}
	return found.list
}
