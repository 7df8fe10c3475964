package gate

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
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem/npm/naming"
	"github.com/customs/customs/internal/ecosystem/npm/protocol"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

const (
	fullPackument  = "application/json"
	shortPackument = "application/vnd.npm.install-v1+json"
)

// serveNPM answers NAME, NAME/VERSION and NAME/-/ARCHIVE.
func (g *Gate) serveNPM(w http.ResponseWriter, r *http.Request, route string) {
	name, rest, _ := strings.Cut(route, "/")
	if strings.HasPrefix(name, "@") {
		base, below, _ := strings.Cut(rest, "/")
		name, rest = name+"/"+base, below
	}
	p := report.Package{Ecosystem: report.NPM, Name: name}
	if !naming.ValidName(name) {
		refuse(w, r, http.StatusNotFound, "that is not the name of an npm package")
		return
	}
	if !strings.HasPrefix(rest, "-/") {
		g.servePackument(w, r, p, rest)
		return
	}
	file, err := g.locate(r.Context(), p, path.Base(rest))
	if err != nil {
		g.fail(w, r, p, err)
		return
	}
	g.deliver(w, r, p, file)
}

func (g *Gate) servePackument(w http.ResponseWriter, r *http.Request, p report.Package, version string) {
	// The short form has no times.
	short := strings.Contains(r.Header.Get("Accept"), shortPackument) && g.options.Cooldown.MinAge == 0 && version == ""
	document, err := g.fetchPackument(r.Context(), p, short)
	if err != nil {
		g.fail(w, r, p, err)
		return
	}
	g.listings.put(listingKey(p), document.files)
	document.hide(func(version string, published time.Time) bool {
		return g.options.Cooldown.hides(report.Package{Ecosystem: report.NPM, Name: p.Name, Version: version}, published)
	})
	if own := ownAddress(r); !g.options.KeepAddresses {
		for version, manifest := range document.versions {
			dist := decode[object](manifest["dist"])
			dist["tarball"] = encode(protocol.TarballURL(own, p.Name, version))
			manifest["dist"] = encode(dist)
		}
	}
	if version == "" {
		reply(w, http.StatusOK, fullPackument, document.encode())
	} else if manifest := document.versions[cmp.Or(document.tags[version], version)]; manifest != nil {
		reply(w, http.StatusOK, fullPackument, encode(manifest))
	} else {
		refuse(w, r, http.StatusNotFound, p.Name+" has no such version")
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

// A packument is a registry's document on a package.
type packument struct {
	members  object
	versions map[string]object
	tags     map[string]string
	files    listing
}

func (g *Gate) fetchPackument(ctx context.Context, p report.Package, short bool) (document packument, err error) {
	upstreams, err := g.options.Registry.Registries(ctx, p.Ecosystem, p.Name)
	if err != nil {
		return document, err
	}
	upstream, accept := upstreams[0], fullPackument
	if short {
		accept = shortPackument + ", " + fullPackument + ";q=0.8"
	}
	response, err := g.options.Registry.Get(ctx, report.NPM, protocol.PackumentURL(upstream, p.Name), accept)
	if err != nil {
		return document, err
	}
	body, err := readDocument(response)
	if err != nil {
		return document, err
	}
	if err := json.Unmarshal(body, &document.members); err != nil || document.members == nil {
		return document, fmt.Errorf("%s did not answer as an npm registry does: check its address", registry.Redact(upstream))
	}
	document.versions = decode[map[string]object](document.members["versions"])
	document.tags, document.files = decode[map[string]string](document.members["dist-tags"]), listing{}
	for _, version := range slices.Sorted(maps.Keys(document.versions)) {
		dist := decode[map[string]string](document.versions[version]["dist"])
		address, badAddress := response.Request.URL.Parse(cmp.Or(dist["tarball"], protocol.TarballURL(upstream, p.Name, version)))
		hashes, badHash := release.ParseHashes(cmp.Or(dist["integrity"], dist["shasum"]))
		if document.versions[version] == nil || badAddress != nil || badHash != nil {
			delete(document.versions, version)
			continue
		}
		name := protocol.TarballName(p.Name, version)
		document.files[name] = registry.Candidate{File: registry.File{Name: name, URL: address.String(), Hashes: hashes}, Index: upstream, Version: version}
	}
	return document, nil
}

// hide removes versions. Their tags go with them, but for latest, which falls to the highest stable version below.
func (p *packument) hide(hides func(version string, published time.Time) bool) {
	times, count := decode[object](p.members["time"]), len(p.versions)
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
	p.members["time"], p.members["dist-tags"] = encode(times), encode(p.tags)
}

func (p *packument) encode() []byte {
	p.members["versions"] = encode(p.versions)
	return encode(p.members)
}

// passedRoutes are those of npm's own that deliver no code and change nothing.
var passedRoutes = []string{
	"GET -/ping", "GET -/npm/v1/keys",
	"POST -/npm/v1/security/advisories/bulk", "POST -/npm/v1/security/audits", "POST -/npm/v1/security/audits/quick",
}

const maxAuditBytes = 16 << 20

func (g *Gate) passThrough(w http.ResponseWriter, r *http.Request, route string) {
	if !slices.Contains(passedRoutes, r.Method+" "+route) {
		refuse(w, r, http.StatusNotFound, "this gate only delivers packages: ask the registry itself")
		return
	}
	response, err := g.forward(r, route, http.MaxBytesReader(w, r.Body, maxAuditBytes))
	var body []byte
	if err == nil {
		body, err = readDocument(response)
	}
	if err != nil {
		refuse(w, r, http.StatusFailedDependency, err.Error())
		return
	}
	reply(w, response.StatusCode, "application/json", body)
}

// forward leaves the client's credentials behind: they are for the gate's host.
func (g *Gate) forward(r *http.Request, route string, body io.Reader) (*http.Response, error) {
	upstreams, err := g.options.Registry.Registries(r.Context(), report.NPM, "")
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
	return g.options.Registry.Do(report.NPM, request)
}
