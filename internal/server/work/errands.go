package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/server/feed"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

func (w *Worker) followChange(ctx context.Context, job *river.Job[store.ChangeJob]) error {
	releases, stale, err := feed.NewReleases(ctx, w.Registry, job.Args)
	if errors.Is(err, registry.ErrNotFound) && job.Attempt >= fetchesForFeed {
		w.Log.Warn("a package in the feed is not in the registry", "name", job.Args.Name)
		return nil
	} else if err != nil {
		return err
	}
	if _, err := w.Store.Submit(ctx, store.FromFeed, "watcher", releases); err != nil {
		return err
	}
	if stale && job.Attempt < fetchesForFeed {
		return fmt.Errorf("the registry does not show revision %d of %s yet", job.Args.Revision, job.Args.Name)
	}
	return nil
}

// secondLook rescans a release that has gained a file, and comes back for as long as it can gain more.
func (w *Worker) secondLook(ctx context.Context, job *river.Job[store.SecondLookJob]) error {
	scan, err := w.Store.Scan(ctx, job.Args.Scan)
	if err != nil {
		return unlessGone(err)
	}
	err = w.rescanIfGrown(ctx, scan)
	wait, again := feed.NextLook(scan.Package.Ecosystem, time.Since(job.CreatedAt))
	if !again {
		return unlessGone(err)
	} else if unlessGone(err) != nil {
		w.Log.Warn("cannot look for a release's new files", "scan", scan.ID, "error", err)
		wait = store.SecondLookAfter
	}
	return river.JobSnooze(wait)
}

func (w *Worker) rescanIfGrown(ctx context.Context, scan store.Scan) error {
	r, err := w.Store.Report(ctx, scan.ID)
	if err != nil {
		return err
	}
	listing, err := w.Registry.Resolve(ctx, scan.Package, "")
	if err != nil {
		return err
	}
	// By name, as a file can be removed and another added.
	if slices.ContainsFunc(listing.Files, func(file registry.File) bool {
		return !slices.ContainsFunc(r.Artifacts, func(a report.Artifact) bool { return a.Name == file.Name })
	}) {
		_, err = w.Store.Rescan(ctx, scan.ID)
	}
	return err
}

func (w *Worker) prune(ctx context.Context, _ *river.Job[store.PruneJob]) error {
	return w.Store.Prune(ctx, time.Now().Add(-w.Retention))
}

// unlessGone drops an error that trying again would not mend.
func unlessGone(err error) error {
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, registry.ErrNotFound) {
		return nil
	}
	return err
}
