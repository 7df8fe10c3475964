package audit

import (
	"context"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// A Result is a report, with its Project filled in, and what is to be done about it.
type Result struct {
	*report.Report
	config.Decision
}

// A Plan is the work of an audit.
type Plan struct {
	// FailOnChange, if set, is the weight from which a change fails.
	FailOnChange report.Severity
	items        []*item
}

// An item is a package with all the places that list it, or a problem.
type item struct {
	project *Project
	pkg     *project.Package
	// former is what pkg replaces, if anything.
	former  *project.Package
	problem *project.Problem
	// listed are the packages of the problem's file, if it is only that their code is not read.
	listed []*project.Package
	uses   []report.Use
	// settings is the folder whose installer settings apply, or "".
	settings string
}

// Plan lists each package once, however many files of a project name it.
func (projects Projects) Plan() *Plan {
	plan := &Plan{}
	for _, p := range projects {
		plan.add(p, p.withoutUnreachable(p.pending()))
	}
	plan.requireCode()
	return plan
}

// Len returns how many results there will be, but for the hits among packages that are only listed.
func (plan *Plan) Len() int { return len(plan.items) }

func (plan *Plan) add(p *Project, pending *project.Inventory) {
	for i := range pending.Problems {
		problem := &pending.Problems[i]
		plan.items = append(plan.items, &item{project: p, problem: problem, uses: []report.Use{{File: problem.File, Line: problem.Line, Chain: []string{}}}})
	}
	plan.addListed(p, pending)
	var current map[string]bool
	if p.base != nil {
		current = identities(p.Inventory)
	}
	settings, known := map[[2]string]string{}, map[[2]string]*item{}
	for i := range pending.Packages {
		pkg := &pending.Packages[i]
		// What is bundled is judged with the package that holds it.
		if pkg.IsListedOnly() || pkg.Origin == project.Bundled && p.Config.DenialOf(report.Package{Ecosystem: pkg.Ecosystem, Name: pkg.Name, Version: pkg.Version}) == "" {
			continue
		}
		place := [2]string{path.Dir(pkg.File), string(pkg.Ecosystem)}
		if pkg.Origin == project.Installed {
			place[0] = path.Dir(strings.SplitAfter(pkg.Location, "node_modules")[0])
		}
		if _, ok := settings[place]; !ok {
			settings[place] = p.settingsFolder(place[0], pkg.Ecosystem)
		}
		key := [2]string{settings[place], pkg.Identity()}
		if known[key] == nil {
			known[key] = &item{project: p, pkg: pkg, settings: settings[place]}
			if plan.items = append(plan.items, known[key]); p.base != nil {
				known[key].former = p.base.formerOf(pkg, current)
			}
		}
		known[key].uses = append(known[key].uses, useOf(pkg))
	}
}

func useOf(pkg *project.Package) report.Use {
	return report.Use{File: pkg.File, Line: pkg.Line, Workspace: pkg.Workspace, Chain: pkg.Chain}
}

// settingsFolder returns the nearest folder that has installer settings, or "".
func (p *Project) settingsFolder(start string, ecosystem report.Ecosystem) string {
	for _, folder := range p.foldersAbove(path.Join(start, "file")) {
		for _, name := range ecosystems.Projects().SettingsFiles(ecosystem) {
			if _, err := fs.Stat(p.trusted(), path.Join(folder, name)); err == nil {
				return folder
			}
		}
	}
	return ""
}

// A folder is part of a file system that takes any path, which fs.Sub would refuse.
type folder struct {
	files fs.FS
	path  string
}

func (f folder) Open(name string) (fs.File, error) { return f.files.Open(path.Join(f.path, name)) }
func (f folder) Stat(name string) (fs.FileInfo, error) {
	return fs.Stat(f.files, path.Join(f.path, name))
}

// Judge yields a result for each item of the plan, in order, even after ctx is
// cancelled. It sets options.Registry.Project itself, and fails only for wrong options.
func (plan *Plan) Judge(ctx context.Context, options customs.Options, failOn report.Verdict) (iter.Seq[Result], error) {
	scanner, err := customs.New(options)
	if err != nil {
		return nil, err
	}
	_ = scanner.Close() // it has opened nothing yet
	return func(yield func(Result) bool) {
		// The plan grows by what composite Actions use.
		for done := 0; done < len(plan.items); {
			items := plan.items[done:]
			first := items[0]
			end := slices.IndexFunc(items, func(it *item) bool { return it.project != first.project || it.settings != first.settings })
			if end < 0 {
				end = len(items)
			}
			if options.Registry.Project = nil; first.settings != "" {
				options.Registry.Project = folder{first.project.trusted(), first.settings}
			}
			if !plan.judgeAll(ctx, options, failOn, items[:end], yield) {
				return
			}
			done += end
		}
	}, nil
}

// judgeAll yields the results for items that share their installer settings, and reports whether to go on.
func (plan *Plan) judgeAll(ctx context.Context, options customs.Options, failOn report.Verdict, items []*item, yield func(Result) bool) bool {
	var releases []customs.Release
	for _, it := range items {
		releases = append(releases, it.releases(options.Registry)...)
	}
	scanner, err := customs.New(options)
	next := func() (*report.Report, bool) { return nil, false }
	if err == nil {
		defer func() { _ = scanner.Close() }() // the reports stand, whatever becomes of the cache
		var stop func()
		next, stop = iter.Pull(scanner.ScanReleases(ctx, releases))
		defer stop()
	}
	var data *advisory.Store
	if options.AdvisoryDir != "" {
		data = advisory.NewStore(options.AdvisoryDir)
		defer func() { _ = data.Close() }() // it was only read
	}
	for _, it := range items {
		if it.listed != nil {
			if slices.ContainsFunc(it.lookUp(data, options.BlockNamesakes, failOn), func(result Result) bool { return !yield(result) }) {
				return false
			}
			continue
		}
		var r *report.Report
		switch {
		case it.problem != nil:
			r = ProblemReport(it.problem)
		case it.pkg.Origin == project.Repository:
			r = gapReport(it.pkg, report.Unsupported, "it comes from the repository "+project.WithoutCredentials(it.pkg.Location)+
				", which customs does not clone: check it out at that revision, and scan the folder")
			matches, _, _ := data.Match(advisory.Subject{Package: r.Package}) // the packages that are scanned report damaged data
			r.Signals = namesakeSignals(idsOf(matches))
		case it.pkg.Origin == project.Bundled:
			r = gapReport(it.pkg, report.Unsupported, "it is bundled in another package, and was judged as a part of that")
		case err != nil:
			r = gapReport(it.pkg, report.Unavailable, err.Error())
		default:
			if r, _ = next(); it.former != nil {
				former, _ := next()
				customs.Compare(former, r)
			}
		}
		r.Signals = append(r.Signals, movedTag(ctx, options, it.pkg, r)...)
		plan.items = append(plan.items, plan.usedBy(it, r)...)
		config.GateChange(r.Change, it.project.Config.Policy.ChangeThreshold(plan.FailOnChange))
		result := it.decide(r, failOn)
		if err == nil && it.wantsPrecedent(r) {
			from := releaseOf(it.pkg, options.Registry)
			precedent := LookBack(ctx, scanner, r, from.Registry, from.ExtraIndexes...)
			result = it.decide(r, failOn)
			r.Project.Precedent = precedent
		}
		if !yield(result) {
			return false
		}
	}
	return true
}

// wantsPrecedent is false for a package that someone has looked at and excused.
func (it *item) wantsPrecedent(r *report.Report) bool {
	return r.Verdict == report.Suspicious && it.pkg != nil && it.pkg.Origin == project.Registry &&
		!it.project.Config.Decide(r, it.subject(r), report.Suspicious, time.Now()).Excused
}

// releases returns what to scan for an item: nothing, the package, or it and its former version.
func (it *item) releases(named customs.RegistryOptions) []customs.Release {
	if it.problem != nil || it.pkg.Origin == project.Repository || it.pkg.Origin == project.Bundled {
		return nil
	}
	releases := []customs.Release{releaseOf(it.pkg, named)}
	if it.former != nil {
		releases = append(releases, releaseOf(it.former, named))
	}
	// A change is worth the requests that tell of its age and publisher.
	for i := range releases {
		releases[i].Metadata = it.project.base != nil
	}
	return releases
}

func (it *item) decide(r *report.Report, failOn report.Verdict) Result {
	decision := it.project.Config.Decide(r, it.subject(r), failOn, time.Now())
	r.Project = decision.Standing(it.uses...)
	return Result{r, decision}
}

func (it *item) subject(r *report.Report) config.Subject {
	if it.problem != nil {
		return config.Subject{Path: it.problem.File}
	}
	pkg := it.pkg
	subject := config.Subject{Package: report.Package{Ecosystem: pkg.Ecosystem, Name: pkg.Name, Version: pkg.Version}}
	switch pkg.Origin {
	case project.Registry:
		subject.Package.Version = r.Package.Version
		subject.Replaced = it.former != nil && it.former.Version == pkg.Version && pkg.Version != ""
	case project.Remote, project.Repository:
		subject.Source = project.WithoutCredentials(pkg.Location)
	case project.Local:
		subject.Path = pkg.Location
	case project.Installed:
		// A package's name for itself counts only if it was installed under it.
		installedAs, _ := pkg.NameInLocation()
		subject.Installed = pkg.Name != "" && pkg.Version != "" && (installedAs == "" || installedAs == pkg.Name)
		if !subject.Installed {
			subject.Path = pkg.Location
		}
	}
	return subject
}
