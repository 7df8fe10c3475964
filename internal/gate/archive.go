package gate

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// reportLifetime is short, as advisories can turn a verdict on the same bytes.
const reportLifetime = time.Minute

// An Archive is a download that matches the hash its upstream lists. Concurrent
// requests share it. It is valid until the function that was given it returns.
type Archive struct {
	// Package is named as the upstream lists it, and on PyPI normalised.
	Package report.Package
	// Name is the file's, and Upstream the registry's address without credentials.
	Name, Upstream string
	// SHA256, in hexadecimal, is that of the bytes that would be delivered.
	SHA256 string
	Size   int64

	download *registry.Archive
	scanner  *customs.Scanner

	mu      sync.Mutex
	report  *report.Report
	scanned time.Time
}

// Open returns the bytes.
func (a *Archive) Open() (io.ReadSeekCloser, error) {
	if a.download.Path != "" {
		return os.Open(a.download.Path)
	}
	return inMemory{bytes.NewReader(a.download.Data)}, nil
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

// Report judges the bytes. Concurrent callers share one scan, and must not change its report.
func (a *Archive) Report(ctx context.Context) *report.Report {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.scanned) < reportLifetime {
		return a.report
	}
	r := customs.Release{Ecosystem: a.Package.Ecosystem, Name: a.Package.Name, Version: a.Package.Version, Registry: a.Upstream, Path: a.download.Path}
	if r.Path != "" {
		a.report = a.scanner.ScanRelease(ctx, r)
	} else {
		a.report = a.scanner.ScanArchive(ctx, r, a.Name, a.download.Data)
	}
	if ctx.Err() == nil {
		a.scanned = time.Now()
	}
	return a.report
}

func listingKey(p report.Package) string { return string(p.Ecosystem) + ":" + p.Name }

// locate returns a file as its upstream lists it, which is the only way that an address comes to be fetched.
func (g *Gate) locate(ctx context.Context, p report.Package, name string) (registry.Candidate, error) {
	list := func(ctx context.Context) (listing, error) {
		if p.Ecosystem == report.PyPI {
			return g.fetchProject(ctx, p)
		}
		document, err := g.fetchPackument(ctx, p, true)
		return document.files, err
	}
	// The second try is for a file published since the listing was kept.
	for range 2 {
		files, release, err := g.listings.get(ctx, listingKey(p), list)
		release()
		if file, found := files[name]; found || err != nil {
			return file, err
		}
		g.listings.expire(listingKey(p))
	}
	return registry.Candidate{}, fmt.Errorf("%s was %w in the registry's listing: if it was removed, find out why", name, registry.ErrNotFound)
}

// admit calls use with a file's archive if the host allows it, and otherwise answers the request.
func (g *Gate) admit(w http.ResponseWriter, r *http.Request, p report.Package, file registry.Candidate, use func(*Archive)) {
	p.Version = file.Version
	archive, release, err := g.archives.get(r.Context(), fmt.Sprint(p, file.Name, file.URL, file.Hashes), func(ctx context.Context) (*Archive, error) {
		return g.download(ctx, p, file)
	})
	defer release()
	if err != nil {
		g.fail(w, r, p, err)
		return
	}
	err = g.options.Decide(r, archive)
	if _, refused := errors.AsType[*Refusal](err); refused {
		refuse(w, r, http.StatusForbidden, fmt.Sprintf("blocked %s@%s: %v", p.Name, p.Version, err))
	} else if err != nil {
		refuse(w, r, http.StatusServiceUnavailable, fmt.Sprintf("%s@%s could not be judged: %v", p.Name, p.Version, err))
	} else {
		use(archive)
	}
}

func (g *Gate) download(ctx context.Context, p report.Package, file registry.Candidate) (*Archive, error) {
	download, err := g.options.Registry.Download(ctx, p.Ecosystem, file.File, g.options.MaxBytes)
	if err != nil {
		return nil, err
	}
	a := &Archive{
		Package: p, Name: download.Name, Upstream: registry.Redact(file.Index), SHA256: download.SHA256, Size: int64(len(download.Data)),
		download: download, scanner: g.options.Scanner,
	}
	if info, err := os.Stat(download.Path); err == nil {
		a.Size = info.Size()
	}
	return a, nil
}

func (g *Gate) deliver(w http.ResponseWriter, r *http.Request, p report.Package, file registry.Candidate) {
	g.admit(w, r, p, file, func(archive *Archive) {
		content, err := archive.Open()
		if err != nil {
			refuse(w, r, http.StatusServiceUnavailable, "the download was lost: try again")
			return
		}
		defer io.Closer(content).Close()
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(w, r, "", time.Time{}, content)
		if r.Method == http.MethodGet && g.options.Delivered != nil {
			g.options.Delivered(r, archive)
		}
	})
}
