package protocol

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem/npm/naming"
	"github.com/customs/customs/internal/gate"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

const (
	fullPackument  = "application/json"
	shortPackument = "application/vnd.npm.install-v1+json"
)

// Gate serves npm's protocol at the root.
var Gate = &gate.Protocol{
	Ecosystem: report.NPM, Serve: serve, ServeOther: serveOther, List: listTarballs,
	ArchiveRoute: `^(.*?)/-/.+\.tgz$`,
}

func listTarballs(ctx context.Context, g *gate.Gate, p report.Package) (gate.Listing, error) {
	document, err := fetchPackument(ctx, g, p, true)
	return document.files, err
}

func serveOther(g *gate.Gate, w http.ResponseWriter, r *http.Request, route string) bool {
	isOther := strings.HasPrefix(route, "-/")
	if isOther {
		passThrough(g, w, r, route)
	}
	return isOther
}

// archiveBelowPrefix finds an archive's route after the path of a registry, which npm keeps when it replaces the host.
var archiveBelowPrefix = regexp.MustCompile(`(?:^|/)((?:@[^/]+/)?[^/@]+/-/.+\.tgz)$`)

// serve answers NAME, NAME/VERSION and NAME/-/ARCHIVE.
func serve(g *gate.Gate, w http.ResponseWriter, r *http.Request, route string) {
	if found := archiveBelowPrefix.FindStringSubmatch(route); found != nil {
		route = found[1]
	}
	name, rest, _ := strings.Cut(route, "/")
	if strings.HasPrefix(name, "@") {
		base, below, _ := strings.Cut(rest, "/")
		name, rest = name+"/"+base, below
	}
	p := report.Package{Ecosystem: report.NPM, Name: name}
	if !naming.ValidName(name) {
		g.Refuse(w, r, http.StatusNotFound, "that is not the name of an npm package")
		return
	}
	if !strings.HasPrefix(rest, "-/") {
		servePackument(g, w, r, p, rest)
		return
	}
	file, err := g.Locate(r.Context(), p, path.Base(rest))
	if err != nil {
		g.Fail(w, r, p, err)
		return
	}
	g.Deliver(w, r, p, file)
}

func servePackument(g *gate.Gate, w http.ResponseWriter, r *http.Request, p report.Package, version string) {
	// The short form has no times.
	short := strings.Contains(r.Header.Get("Accept"), shortPackument) && g.Options.Cooldown.MinAge == 0 && version == ""
	document, err := fetchPackument(r.Context(), g, p, short)
	if err != nil {
		g.Fail(w, r, p, err)
		return
	}
	g.Remember(p, document.files)
	document.hide(func(version string, published time.Time) bool {
		return g.Options.Cooldown.Hides(naming.Rules, report.Package{Ecosystem: report.NPM, Name: p.Name, Version: version}, published)
	})
	if own := ownAddress(r); !g.Options.KeepAddresses {
		for version, manifest := range document.versions {
			dist := decode[gate.Object](manifest["dist"])
			dist["tarball"] = gate.Encode(TarballURL(own, p.Name, version))
			manifest["dist"] = gate.Encode(dist)
		}
	}
	if version == "" {
		gate.Reply(w, http.StatusOK, fullPackument, document.encode())
	} else if manifest := document.versions[cmp.Or(document.tags[version], version)]; manifest != nil {
		gate.Reply(w, http.StatusOK, fullPackument, gate.Encode(manifest))
	} else {
		g.Refuse(w, r, http.StatusNotFound, p.Name+" has no such version")
	}
}

// ownAddress returns the gate's root as the client reached it, with any prefix that its host stripped.
func ownAddress(r *http.Request) string {
	own := url.URL{Scheme: "http", Host: r.Host}
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		own.Scheme = "https"
	}
	if asked, err := url.ParseRequestURI(r.RequestURI); err == nil {
		own.Path = strings.TrimSuffix(asked.Path, r.URL.Path)
	}
	return own.String()
}

// decode returns an empty map for what is not an object, as npm overlooks such fields.
func decode[M ~map[string]V, V any](data json.RawMessage) M {
	var members M
	if _ = json.Unmarshal(data, &members); members == nil {
		return M{}
	}
	return members
}

// A relayedPackument keeps every member of the registry's document, to pass them on.
type relayedPackument struct {
	members  gate.Object
	versions map[string]gate.Object
	tags     map[string]string
	files    gate.Listing
}

func fetchPackument(ctx context.Context, g *gate.Gate, p report.Package, short bool) (document relayedPackument, err error) {
	upstreams, err := g.Options.Registry.Registries(ctx, p.Ecosystem, p.Name)
	if err != nil {
		return document, err
	}
	upstream, accept := upstreams[0], fullPackument
	if short {
		accept = shortPackument + ", " + fullPackument + ";q=0.8"
	}
	response, err := g.Options.Registry.Get(ctx, report.NPM, PackumentURL(upstream, p.Name), accept)
	if err != nil {
		return document, err
	}
	body, err := gate.ReadDocument(response)
	if err != nil {
		return document, err
	}
	if err := json.Unmarshal(body, &document.members); err != nil || document.members == nil {
		return document, fmt.Errorf("%s did not answer as an npm registry does: check its address", registry.Redact(upstream))
	}
	document.versions = decode[map[string]gate.Object](document.members["versions"])
	document.tags, document.files = decode[map[string]string](document.members["dist-tags"]), gate.Listing{}
	for _, version := range slices.Sorted(maps.Keys(document.versions)) {
		dist := decode[map[string]string](document.versions[version]["dist"])
		address, badAddress := response.Request.URL.Parse(cmp.Or(dist["tarball"], TarballURL(upstream, p.Name, version)))
		hashes, badHash := release.ParseHashes(cmp.Or(dist["integrity"], dist["shasum"]))
		if document.versions[version] == nil || badAddress != nil || badHash != nil {
			delete(document.versions, version)
			continue
		}
		name := TarballName(p.Name, version)
		document.files[name] = registry.Candidate{File: registry.File{Name: name, URL: address.String(), Hashes: hashes}, Index: upstream, Version: version}
	}
	return document, nil
}

// hide removes versions. Their tags go with them, but for latest, which falls to the highest stable version below.
func (p *relayedPackument) hide(hides func(version string, published time.Time) bool) {
	times, count := decode[gate.Object](p.members["time"]), len(p.versions)
	for version := range p.versions {
		var published time.Time
		_ = json.Unmarshal(times[version], &published) // it then counts as undated
		if hides(version, published) {
			delete(p.versions, version)
			delete(times, version)
		}
	}
	if len(p.versions) == count {
		return
	}
	latest := p.tags["latest"]
	maps.DeleteFunc(p.tags, func(_, version string) bool { return p.versions[version] == nil })
	for version := range p.versions {
		below := naming.Compare(version, latest) < 0 && !naming.IsPrerelease(version)
		if below && naming.Compare(version, p.tags["latest"]) > 0 {
			p.tags["latest"] = version
		}
	}
	p.members["time"], p.members["dist-tags"] = gate.Encode(times), gate.Encode(p.tags)
}

func (p *relayedPackument) encode() []byte {
	p.members["versions"] = gate.Encode(p.versions)
	return gate.Encode(p.members)
}

// passedRoutes are those of npm's own that deliver no code and change nothing.
var passedRoutes = []string{
	"GET -/ping", "GET -/npm/v1/keys",
	"POST -/npm/v1/security/advisories/bulk", "POST -/npm/v1/security/audits", "POST -/npm/v1/security/audits/quick",
}

const attestationsPrefix = "-/npm/v1/attestations/"

// attestationsRoute is where npm audit signatures asks its registry for a version's provenance.
var attestationsRoute = regexp.MustCompile(`^` + attestationsPrefix + `(.+)@(\d[\w.+-]*)$`)

const maxAuditBytes = 16 << 20

func passThrough(g *gate.Gate, w http.ResponseWriter, r *http.Request, route string) {
	name := ""
	if found := attestationsRoute.FindStringSubmatch(route); found != nil && r.Method == http.MethodGet && naming.ValidName(found[1]) {
		name, route = found[1], attestationsPrefix+strings.Replace(found[1], "/", "%2f", 1)+"@"+found[2]
	} else if !slices.Contains(passedRoutes, r.Method+" "+route) {
		g.Refuse(w, r, http.StatusNotFound, "this gate only delivers packages: ask the registry itself")
		return
	}
	response, err := forward(g, r, name, route, http.MaxBytesReader(w, r.Body, maxAuditBytes))
	var body []byte
	if err == nil {
		body, err = gate.ReadDocument(response)
	}
	if err != nil {
		g.Refuse(w, r, http.StatusFailedDependency, err.Error())
		return
	}
	gate.Reply(w, response.StatusCode, "application/json", body)
}

// forward leaves the client's credentials behind: they are for the gate's host.
func forward(g *gate.Gate, r *http.Request, name, route string, body io.Reader) (*http.Response, error) {
	upstreams, err := g.Options.Registry.Registries(r.Context(), report.NPM, name)
	if err != nil {
		return nil, err
	}
	if r.Method == http.MethodGet {
		body = nil
	}
	request, err := http.NewRequestWithContext(r.Context(), r.Method, strings.TrimRight(upstreams[0], "/")+"/"+route, body)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"Content-Type", "Content-Encoding"} {
		request.Header[name] = r.Header[name]
	}
	return g.Options.Registry.Do(report.NPM, request)
}
