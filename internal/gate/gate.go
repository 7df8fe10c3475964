// Package gate is an npm registry and a Python index that stands before the
// user's own, and delivers an archive only once its host has allowed those very
// bytes. A request names a package, never an address, so it is no open proxy.
//
// npm's protocol is served at the root and the simple API below /simple/.
// Mount a Gate below a prefix with http.StripPrefix.
package gate

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Options configure a Gate. Its functions are called concurrently.
type Options struct {
	// Registry knows the upstreams and their credentials. It is required.
	Registry *registry.Client
	// Scanner serves Archive.Report. A host that never calls that needs none.
	Scanner *customs.Scanner
	// Decide is asked on every request for an archive, and is required. Nil
	// delivers the archive. A *Refusal blocks it, and any other error answers 503.
	Decide func(*http.Request, *Archive) error
	// Delivered, if set, is told of each GET that was answered with an archive or a part of one.
	Delivered func(*http.Request, *Archive)
	// Failed, if set, is told when an upstream fails or sends the wrong bytes.
	Failed   func(report.Package, error)
	Cooldown Cooldown
	// KeepAddresses leaves the upstream's addresses in npm's listings, so that
	// archives go round the gate. It is for a client that only resolves.
	KeepAddresses bool
	// MaxBytes bounds one download; 0 means the scanner's default.
	MaxBytes int64
}

// A Refusal is a host's reason to block an archive. The client is shown it.
type Refusal struct{ Reason string }

func (r *Refusal) Error() string { return r.Reason }

// What is kept between requests. An installer asks for a listing and then for
// its files, and uv reads one wheel in several requests.
const (
	listedFilesKept  = 200_000
	listingLifetime  = 10 * time.Minute
	archiveBytesKept = 256 << 20
	archiveLifetime  = time.Hour
)

// A Gate is safe for concurrent use.
type Gate struct {
	options  Options
	listings *pool[listing]
	archives *pool[*Archive]
}

// A listing holds a package's files by name.
type listing map[string]registry.Candidate

// New returns a Gate. Close it once it has stopped serving.
func New(options Options) *Gate {
	options.MaxBytes = cmp.Or(options.MaxBytes, artifact.DefaultLimits().MaxBytes)
	return &Gate{
		options:  options,
		listings: newPool(listedFilesKept, listingLifetime, func(l listing) int64 { return int64(len(l)) + 1 }, func(listing) {}),
		archives: newPool(archiveBytesKept, archiveLifetime, func(a *Archive) int64 { return a.Size }, func(a *Archive) { a.download.Close() }),
	}
}

// Close removes the downloads that are kept in temporary files.
func (g *Gate) Close() {
	g.listings.close()
	g.archives.close()
}

func (g *Gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A verdict can turn, and a hidden version come of age.
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	route := strings.TrimPrefix(r.URL.Path, "/")
	// npm has a package called simple.
	project, isPython := strings.CutPrefix(route, "simple/")
	switch {
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		refuse(w, r, http.StatusForbidden, "this is a registry, not a proxy")
	case strings.HasPrefix(route, "-/"):
		g.passThrough(w, r, route)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		refuse(w, r, http.StatusMethodNotAllowed, "this gate only delivers packages: publish to the registry itself")
	case isPython && !strings.HasPrefix(project, "-/"):
		g.servePyPI(w, r, project)
	default:
		g.serveNPM(w, r, route)
	}
}

// Origin returns the upstream's address for the archive at a path of the gate.
func (g *Gate) Origin(ctx context.Context, route string) (string, error) {
	route = strings.TrimPrefix(route, "/")
	name, _, isNPM := strings.Cut(route, "/-/")
	p := report.Package{Ecosystem: report.NPM, Name: name}
	if !isNPM {
		p = report.Package{Ecosystem: report.PyPI, Name: path.Base(path.Dir(route))}
	}
	file, err := g.locate(ctx, p, path.Base(route))
	return file.URL, err
}

// fail answers 424 for an upstream's fault. That has been retried already, and
// after a 5xx clients would go on for minutes.
func (g *Gate) fail(w http.ResponseWriter, r *http.Request, p report.Package, err error) {
	switch {
	case r.Context().Err() != nil:
		refuse(w, r, http.StatusServiceUnavailable, "the request was cancelled")
	case errors.Is(err, registry.ErrNotFound) && p.Version == "":
		refuse(w, r, http.StatusNotFound, err.Error())
	default:
		if g.options.Failed != nil {
			g.options.Failed(p, err)
		}
		refuse(w, r, http.StatusFailedDependency, "cannot fetch "+release.Spec{Package: p}.String()+": "+err.Error())
	}
}

// A Cooldown hides the releases that are too young to have been noticed, by
// the registry's own times. A client that knows an archive's address still gets it.
type Cooldown struct {
	// MinAge is 0 for no cooldown.
	MinAge time.Duration
	// Exempt are packages that are never hidden: in any version, unless one is given.
	// A name may end in *, and an empty ecosystem stands for both.
	Exempt []report.Package
	// HeldBack, if set, is told of each release that is hidden.
	HeldBack func(p report.Package, published time.Time)
	// Undated, if set, is told of each release that is shown because it has no time.
	Undated func(report.Package)
}

func (c Cooldown) hides(p report.Package, published time.Time) bool {
	if c.MinAge == 0 || time.Since(published) >= c.MinAge && !published.IsZero() ||
		slices.ContainsFunc(c.Exempt, func(e report.Package) bool { return exempts(e, p) }) {
		return false
	}
	switch {
	case published.IsZero() && c.Undated != nil:
		c.Undated(p)
	case !published.IsZero() && c.HeldBack != nil:
		c.HeldBack(p, published)
	}
	return !published.IsZero()
}

func exempts(e, p report.Package) bool {
	name := ecosystems.Naming(p.Ecosystem).Normalise(e.Name)
	prefix, isPattern := strings.CutSuffix(name, "*")
	return (e.Ecosystem == "" || e.Ecosystem == p.Ecosystem) &&
		(name == p.Name || isPattern && strings.HasPrefix(p.Name, prefix)) &&
		(e.Version == "" || ecosystems.Naming(p.Ecosystem).Compare(e.Version, p.Version) == 0)
}
