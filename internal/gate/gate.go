// Package gate is a registry that stands before the user's own, and delivers an
// archive only once its host has allowed those very bytes. A request names a
// package, never an address, so it is no open proxy.
//
// Each ecosystem's Protocol says which routes it serves.
// Mount a Gate below a prefix with http.StripPrefix.
package gate

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Options configure a Gate. Its functions are called concurrently.
type Options struct {
	// Registry knows the upstreams and their credentials. It is required.
	Registry *registry.Client
	// Scan serves Archive.Report. A host that never calls that needs none.
	Scan func(context.Context, *Archive) *report.Report
	// Decide is asked on every request for an archive, and is required. Nil
	// delivers the archive. A *Refusal blocks it, and any other error answers 503.
	Decide func(*http.Request, *Archive) error
	// Delivered, if set, is told of each GET that was answered with an archive or a part of one.
	Delivered func(*http.Request, *Archive)
	// Failed, if set, is told when an upstream fails or sends the wrong bytes.
	Failed   func(report.Package, error)
	Cooldown Cooldown
	// KeepAddresses leaves the upstream's addresses in listings that have any, so that
	// archives go round the gate. It is for a client that only resolves.
	KeepAddresses bool
	// PassesForbidden passes on an upstream's 403 for a listing, for a client that has other upstreams to try.
	PassesForbidden bool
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
	Options   Options
	protocols []*Protocol
	// archiveRoutes are those of the protocols, in their order.
	archiveRoutes []*regexp.Regexp
	listings      *pool[Listing]
	archives      *pool[*Archive]
}

// A Listing holds a package's files by name.
type Listing map[string]registry.Candidate

// New returns a Gate. Close it once it has stopped serving.
func New(options Options, protocols []*Protocol) *Gate {
	options.MaxBytes = cmp.Or(options.MaxBytes, artifact.DefaultLimits().MaxBytes)
	var archiveRoutes []*regexp.Regexp
	for _, protocol := range protocols {
		archiveRoutes = append(archiveRoutes, regexp.MustCompile(protocol.ArchiveRoute))
	}
	return &Gate{
		Options: options, protocols: protocols, archiveRoutes: archiveRoutes,
		listings: newPool(listedFilesKept, listingLifetime, func(l Listing) int64 { return int64(len(l)) + 1 }, func(Listing) {}),
		archives: newPool(archiveBytesKept, archiveLifetime, func(a *Archive) int64 { return a.Size }, func(a *Archive) { a.Download.Close() }),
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
	switch protocol := g.protocolAt(route); {
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		g.Refuse(w, r, http.StatusForbidden, "this is a registry, not a proxy")
	case protocol == nil:
		g.Refuse(w, r, http.StatusNotFound, "this gate serves no ecosystem at that path")
	case protocol.ServeOther != nil && protocol.ServeOther(g, w, r, route):
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		g.Refuse(w, r, http.StatusMethodNotAllowed, "this gate only delivers packages: publish to the registry itself")
	default:
		protocol.Serve(g, w, r, route)
	}
}

// Origin returns the upstream's address for the archive at a path of the gate, and false if the path is no archive's.
func (g *Gate) Origin(ctx context.Context, route string) (address string, isArchive bool, err error) {
	for i, pattern := range g.archiveRoutes {
		if parts := pattern.FindStringSubmatch(strings.TrimPrefix(route, "/")); parts != nil {
			file, err := g.Locate(ctx, report.Package{Ecosystem: g.protocols[i].Ecosystem, Name: parts[1]}, path.Base(route))
			return file.URL, true, err
		}
	}
	return "", false, nil
}

// Fail answers 424 for an upstream's fault. That has been retried already, and
// after a 5xx clients would go on for minutes.
func (g *Gate) Fail(w http.ResponseWriter, r *http.Request, p report.Package, err error) {
	switch {
	case r.Context().Err() != nil:
		g.Refuse(w, r, http.StatusServiceUnavailable, "the request was cancelled")
	case errors.Is(err, registry.ErrNotFound) && p.Version == "":
		g.Refuse(w, r, http.StatusNotFound, err.Error())
	default:
		if g.Options.Failed != nil {
			g.Options.Failed(p, err)
		}
		status := http.StatusFailedDependency
		if refusal, ok := errors.AsType[*registry.StatusError](err); ok && refusal.Status == http.StatusForbidden && p.Version == "" && g.Options.PassesForbidden {
			status = http.StatusForbidden
		}
		g.Refuse(w, r, status, "cannot fetch "+release.Spec{Package: p}.String()+": "+err.Error())
	}
}

// A Cooldown hides the releases that are too young to have been noticed, by
// the registry's own times. A client that knows an archive's address still gets it.
type Cooldown struct {
	// MinAge is 0 for no cooldown.
	MinAge time.Duration
	// Exempt are packages that are never hidden: in any version, unless one is given.
	// A name may end in *, and an empty ecosystem stands for any.
	Exempt []report.Package
	// HeldBack, if set, is told of each release that is hidden.
	HeldBack func(p report.Package, published time.Time)
	// Undated, if set, is told of each release that is shown because it has no time.
	Undated func(report.Package)
}

// Hides reports whether a release is too young.
func (c Cooldown) Hides(naming *release.Naming, p report.Package, published time.Time) bool {
	if c.MinAge == 0 || time.Since(published) >= c.MinAge && !published.IsZero() ||
		slices.ContainsFunc(c.Exempt, func(e report.Package) bool { return exempts(naming, e, p) }) {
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

func exempts(naming *release.Naming, e, p report.Package) bool {
	name := naming.Normalise(e.Name)
	prefix, isPattern := strings.CutSuffix(name, "*")
	return (e.Ecosystem == "" || e.Ecosystem == p.Ecosystem) &&
		(name == p.Name || isPattern && strings.HasPrefix(p.Name, prefix)) &&
		(e.Version == "" || naming.Compare(e.Version, p.Version) == 0)
}
