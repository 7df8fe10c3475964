package feed

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// NewReleases returns the versions that a change may have added. It also reports whether
// the registry's answer is older than the change, and so worth asking for again.
func NewReleases(ctx context.Context, client *registry.Client, job store.ChangeJob) (releases []store.Submission, stale bool, err error) {
	e, err := ecosystems.Named(cmp.Or(job.Ecosystem, impliedEcosystem()))
	if err != nil {
		return nil, false, err
	} else if !hasChanges(e) {
		return nil, false, fmt.Errorf("%s has no feed of changes", e.Name())
	}
	found, stale, err := e.Feed.NewReleases(ctx, client, ecosystem.Change{Name: job.Name, Revision: job.Revision, Since: job.Since})
	return submissions(found), stale, err
}

func hasChanges(e *ecosystem.Ecosystem) bool { return e.Feed != nil && e.Feed.NewReleases != nil }

// impliedEcosystem returns that of a stored job that names none: the first whose feed has changes.
func impliedEcosystem() report.Ecosystem {
	if i := slices.IndexFunc(ecosystems.All, hasChanges); i >= 0 {
		return ecosystems.All[i].Name()
	}
	return ""
}

func jobs(e *ecosystem.Ecosystem, changes []ecosystem.Change) (all []store.ChangeJob) {
	for _, change := range changes {
		job := store.ChangeJob{Name: change.Name, Revision: change.Revision, Since: change.Since}
		if e.Name() != impliedEcosystem() {
			job.Ecosystem = e.Name()
		}
		all = append(all, job)
	}
	return all
}

func submissions(releases []ecosystem.NewRelease) (all []store.Submission) {
	for _, r := range releases {
		all = append(all, store.Submission{Package: r.Package, Former: sql.NullString{String: r.Former, Valid: r.KnowsFormer}})
	}
	return all
}
