package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/internal/server/payload"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// keepEvidence keeps a flagged package's archives and returns its payload, so that both come
// with the verdict. The verdict must not wait long, so what fails here is left to a KeepJob.
func (w *Worker) keepEvidence(ctx context.Context, scan store.Scan, r *report.Report) string {
	if r == nil || !r.Verdict.AtLeast(report.Suspicious) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	archives, _ := w.keepRelease(ctx, scan, r)
	return payload.Of(ctx, r, archives)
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
	archives, err := w.keepRelease(ctx, scan, r)
	if scan.Payload == "" {
		err = cmp.Or(w.Store.SetPayload(ctx, scan, payload.Of(ctx, r, archives)), err)
	}
	if err = cmp.Or(err, w.keepFormer(ctx, scan, r)); err == nil || job.Attempt < 3 && unlessGone(err) != nil {
		return err
	}
	w.Log.Warn("cannot keep an archive", "scan", scan.ID, "error", err)
	return nil
}

// keepRelease returns the archives of a report that are kept, after fetching those that were
// not. It takes all that findings point into, and others while MaxArchiveBytes is not spent.
func (w *Worker) keepRelease(ctx context.Context, scan store.Scan, r *report.Report) (kept []store.Archive, failure error) {
	exhibit, _ := store.Exhibit(r)
	first, _ := w.Store.ArchiveName(ctx, scan.ID)
	spare := w.MaxArchiveBytes
	for _, file := range r.Artifacts {
		cited := file == exhibit || slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Artifact == file.Name })
		if !cited && file.UnpackedBytes > spare {
			continue
		}
		archive, err := w.Store.Shelved(ctx, scan.ID, store.Shelved{Name: file.Name})
		isNew := errors.Is(err, store.ErrNotFound) && scan.Source != store.FromUpload
		if isNew {
			archive, err = w.download(ctx, scan.Package, func(f registry.File) bool { return f.Name == file.Name }, release.SHA256(file.SHA256))
		}
		if err == nil && file == exhibit && first != file.Name {
			err = w.Store.Keep(ctx, scan.ID, archive)
		} else if err == nil && isNew && file != exhibit {
			err = w.Store.Shelve(ctx, scan.ID, archive, false)
		}
		if failure = cmp.Or(failure, err); err == nil {
			kept, spare = append(kept, archive), spare-int64(len(archive.Content))
		}
	}
	return kept, failure
}

// keepFormer keeps the file of the version before that is most like the one with the worst finding.
func (w *Worker) keepFormer(ctx context.Context, scan store.Scan, r *report.Report) error {
	exhibit, found := store.Exhibit(r)
	shelf, err := w.Store.Shelf(ctx, scan.ID)
	if err != nil || !found || r.Change == nil || slices.ContainsFunc(shelf, func(s store.Shelved) bool { return s.Former }) {
		return err
	}
	former := scan.Package
	former.Version = r.Change.Package.Version
	twin := strings.Replace(exhibit.Name, scan.Package.Version, former.Version, 1)
	for _, fits := range []func(registry.File) bool{
		func(f registry.File) bool { return f.Name == twin },
		func(f registry.File) bool { return artifact.Extension(f.Name) == artifact.Extension(twin) },
		func(registry.File) bool { return true },
	} {
		var archive store.Archive
		if archive, err = w.download(ctx, former, fits); err == nil {
			return w.Store.Shelve(ctx, scan.ID, archive, true)
		} else if !errors.Is(err, registry.ErrNotFound) {
			break
		}
	}
	return err
}

// download fetches the first file of a release that fits. Without hashes, it checks the registry's.
func (w *Worker) download(ctx context.Context, p report.Package, fits func(registry.File) bool, hashes ...release.Hash) (store.Archive, error) {
	listing, err := w.Registry.Resolve(ctx, p, "")
	if err != nil {
		return store.Archive{}, err
	}
	i := slices.IndexFunc(listing.Files, fits)
	if i < 0 {
		return store.Archive{}, fmt.Errorf("a file of %s was %w in the registry", release.Spec{Package: p}, registry.ErrNotFound)
	}
	file := listing.Files[i]
	if hashes != nil {
		file = registry.File{Name: file.Name, URL: file.URL, Hashes: hashes}
	}
	fetched, err := w.Registry.Download(ctx, p.Ecosystem, file, w.MaxArchiveBytes)
	if err != nil {
		return store.Archive{}, err
	}
	defer fetched.Close()
	archive := store.Archive{Name: file.Name, Content: fetched.Data}
	if fetched.Path != "" {
		archive.Content, err = os.ReadFile(fetched.Path)
	}
	return archive, err
}
