package work

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/server/feed"
	"github.com/customs/customs/internal/server/store"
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

func (w *Worker) secondLook(ctx context.Context, job *river.Job[store.SecondLookJob]) error {
	scan, err := w.Store.Scan(ctx, job.Args.Scan)
	if err != nil {
		return unlessGone(err)
	}
	r, err := w.Store.Report(ctx, scan.ID)
	if err != nil {
		return err
	}
	listing, err := w.Registry.Resolve(ctx, scan.Package, "")
	if err == nil && len(listing.Files) > len(r.Artifacts) {
		_, err = w.Store.Rescan(ctx, scan.ID)
	}
	return unlessGone(err)
}

func (w *Worker) keep(ctx context.Context, job *river.Job[store.KeepJob]) error {
	scan, err := w.Store.Scan(ctx, job.Args.Scan)
	if err != nil {
		return unlessGone(err)
	}
	r, err := w.Store.Report(ctx, scan.ID)
	if err != nil {
		return err
	}
	exhibit, found := store.Exhibit(r)
	if kept, _ := w.Store.ArchiveName(ctx, scan.ID); !found || kept == exhibit.Name {
		return nil
	}
	content, err := w.download(ctx, scan, exhibit.Name, release.SHA256(exhibit.SHA256))
	if err == nil {
		return w.Store.Keep(ctx, scan.ID, store.Archive{Name: exhibit.Name, Content: content})
	} else if job.Attempt < 3 && unlessGone(err) != nil {
		return err
	}
	w.Log.Warn("cannot keep the archive", "scan", scan.ID, "error", err)
	return nil
}

func (w *Worker) download(ctx context.Context, scan store.Scan, name string, hash release.Hash) ([]byte, error) {
	listing, err := w.Registry.Resolve(ctx, scan.Package, "")
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(listing.Files, func(file registry.File) bool { return file.Name == name })
	if i < 0 {
		return nil, fmt.Errorf("%s was %w in the registry", name, registry.ErrNotFound)
	}
	file := registry.File{Name: name, URL: listing.Files[i].URL, Hashes: []release.Hash{hash}}
	archive, err := w.Registry.Download(ctx, scan.Package.Ecosystem, file, w.MaxArchiveBytes)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	if archive.Path != "" {
		return os.ReadFile(archive.Path)
	}
	return archive.Data, nil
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
