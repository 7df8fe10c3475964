package audit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

func isAction(pkg project.Package) bool { return pkg.Ecosystem == ecosystems.Actions.Name() }

// withoutUnreachable puts one note in place of the Actions, if the user has named no server to fetch them from.
func (p *Project) withoutUnreachable(pending *project.Inventory) *project.Inventory {
	first, variable := slices.IndexFunc(pending.Packages, isAction), ecosystems.Actions.Registry.Flag
	if first < 0 || p.getenv(variable) != "" {
		return pending
	}
	note := project.Problem{Line: pending.Packages[first].Line, Gap: report.Gap{
		Cause: report.Unavailable, File: pending.Packages[first].File,
		Detail: "the Actions that the project uses were not judged: set " + variable + " to the address of the server that has their repositories",
	}}
	return &project.Inventory{
		Files: pending.Files, Packages: slices.DeleteFunc(slices.Clone(pending.Packages), isAction), Problems: append(slices.Clip(pending.Problems), note),
	}
}

// usedBy returns an item for each Action that a composite one uses, and that the plan does not have yet.
func (plan *Plan) usedBy(it *item, r *report.Report) (more []*item) {
	const maxDepth = 10 // as deep as the runner goes
	if it.pkg == nil || !isAction(*it.pkg) || r.Profile == nil || len(it.pkg.Chain) >= maxDepth {
		return nil
	}
	for _, d := range r.Profile.Dependencies {
		pkg := *it.pkg
		pkg.Name, pkg.Version, pkg.Range = d.Name, d.Spec, ""
		pkg.Chain = append(slices.Clip(pkg.Chain), pkg.String())
		isSame := func(other *item) bool {
			return other.project == it.project && other.pkg != nil && isAction(*other.pkg) && other.pkg.String() == pkg.String()
		}
		if !slices.ContainsFunc(plan.items, isSame) && !slices.ContainsFunc(more, isSame) {
			more = append(more, &item{project: it.project, pkg: &pkg, settings: it.settings, uses: []report.Use{useOf(&pkg)}})
		}
	}
	return more
}

// A tagRecord is what a tag stood for at the last audit, and before it last moved.
type tagRecord struct {
	Commit, Former string
	Moved          time.Time
}

// movedTag notes a tag that stands for another commit than at an earlier audit, or than the one pinned beside it.
func movedTag(ctx context.Context, options customs.Options, pkg *project.Package, r *report.Report) []report.Signal {
	if pkg == nil || r.Release == nil || r.Release.Commit == "" {
		return nil
	}
	commit := r.Release.Commit
	signal := func(format string, tag, former, current string) []report.Signal {
		return []report.Signal{{Kind: report.MovedTag, Detail: fmt.Sprintf(format, tag, former, current)}}
	}
	if pkg.Version == commit {
		if current := commitOfTag(ctx, options.Registry, pkg); current != "" && current != commit {
			return signal("It is pinned as %s to %.12s, but that tag now stands for %.12s.", pkg.Range, commit, current)
		}
		return nil
	}
	if options.CacheDir == "" {
		return nil
	}
	records := cache.New(options.CacheDir, func(string) {}) // the scanner warns of a cache that fails
	defer func() { _ = records.Close() }()
	key := cache.NewKey("tag", r.Release.Registry, pkg.Name, pkg.Version)
	record, _, found := cache.Get[tagRecord](records, key)
	if found && record.Commit != commit {
		record.Former, record.Moved = record.Commit, time.Now()
	}
	record.Commit = commit
	cache.Put(records, key, record)
	const notedFor = 7 * 24 * time.Hour
	if time.Since(record.Moved) > notedFor {
		return nil
	}
	return signal("The tag %s has moved from %.12s to %.12s since an earlier audit.", pkg.Version, record.Former, commit)
}

// commitOfTag returns "" if a pin names no tag, or that cannot be looked up.
func commitOfTag(ctx context.Context, options customs.RegistryOptions, pkg *project.Package) string {
	client, err := ecosystems.NewRegistryClient(registry.Options{Getenv: options.Getenv, Offline: options.Offline})
	if err != nil || pkg.Range == "" {
		return ""
	}
	listing, err := client.Resolve(ctx, report.Package{Ecosystem: pkg.Ecosystem, Name: pkg.Name, Version: pkg.Range}, "")
	if err != nil {
		return ""
	}
	return listing.Release.Commit
}
