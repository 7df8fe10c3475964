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

	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// reportLifetime is short, as advisories can turn a verdict on the same bytes.
const reportLifetime = time.Minute

// An Archive is a download that matches the hash its upstream lists. Concurrent
// requests share it. It is valid until the function that was given it returns.
type Archive struct {
	// Package is named as the upstream lists it, and normalised.
	Package report.Package
	// Name is the file's, and Upstream the registry's address without credentials.
	Name, Upstream string
	// SHA256, in hexadecimal, is that of the bytes that would be delivered.
	SHA256 string
	Size   int64
	// Download holds the bytes.
	Download *registry.Archive

	scan func(context.Context, *Archive) *report.Report

	mu      sync.Mutex
	report  *report.Report
	scanned time.Time
}

// Open returns the bytes.
func (a *Archive) Open() (io.ReadSeekCloser, error) {
	if a.Download.Path != "" {
		return os.Open(a.Download.Path)
	}
	return inMemory{bytes.NewReader(a.Download.Data)}, nil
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
	a.report = a.scan(ctx, a)
	if ctx.Err() == nil {
		a.scanned = time.Now()
	}
	return a.report
}

func listingKey(p report.Package) string { return string(p.Ecosystem) + ":" + p.Name }

// Remember keeps a listing for the requests for its files that follow.
func (g *Gate) Remember(p report.Package, files Listing) { g.listings.put(listingKey(p), files) }

// Locate returns a file as its upstream lists it, which is the only way that an address comes to be fetched.
func (g *Gate) Locate(ctx context.Context, p report.Package, name string) (registry.Candidate, error) {
	list := func(ctx context.Context) (Listing, error) { return g.list(ctx, p) }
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

// Admit calls use with a file's archive if the host allows it, and otherwise answers the request.
func (g *Gate) Admit(w http.ResponseWriter, r *http.Request, p report.Package, file registry.Candidate, use func(*Archive)) {
	p.Version = file.Version
	archive, release, err := g.archives.get(r.Context(), fmt.Sprint(p, file.Name, file.URL, file.Hashes), func(ctx context.Context) (*Archive, error) {
		return g.download(ctx, p, file)
	})
	defer release()
	if err != nil {
		g.Fail(w, r, p, err)
		return
	}
	err = g.Options.Decide(r, archive)
	if _, refused := errors.AsType[*Refusal](err); refused {
		g.Refuse(w, r, http.StatusForbidden, fmt.Sprintf("blocked %s@%s: %v", p.Name, p.Version, err))
	} else if err != nil {
		g.Refuse(w, r, http.StatusServiceUnavailable, fmt.Sprintf("%s@%s could not be judged: %v", p.Name, p.Version, err))
	} else {
		use(archive)
	}
}

func (g *Gate) download(ctx context.Context, p report.Package, file registry.Candidate) (*Archive, error) {
	download, err := g.Options.Registry.Download(ctx, p.Ecosystem, file.File, g.Options.MaxBytes)
	if err != nil {
		return nil, err
	}
	a := &Archive{
		Package: p, Name: download.Name, Upstream: registry.Redact(file.Index), SHA256: download.SHA256, Size: int64(len(download.Data)),
		Download: download, scan: g.Options.Scan,
	}
	if info, err := os.Stat(download.Path); err == nil {
		a.Size = info.Size()
	}
	return a, nil
}

// Deliver answers with a file's archive, if the host allows it.
func (g *Gate) Deliver(w http.ResponseWriter, r *http.Request, p report.Package, file registry.Candidate) {
	g.Admit(w, r, p, file, func(archive *Archive) {
		content, err := archive.Open()
		if err != nil {
			g.Refuse(w, r, http.StatusServiceUnavailable, "the download was lost: try again")
			return
		}
		defer io.Closer(content).Close()
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(w, r, "", time.Time{}, content)
		if r.Method == http.MethodGet && g.Options.Delivered != nil {
			g.Options.Delivered(r, archive)
		}
	})
}
