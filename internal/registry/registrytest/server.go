package registrytest

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	npm "github.com/customs/customs/internal/ecosystem/npm/naming"
	pypi "github.com/customs/customs/internal/ecosystem/pypi/naming"
)

// Options make a Server like a private registry.
type Options struct {
	// Prefix is a path, such as /repository/all, below which everything is served.
	Prefix string
	// Authorization is the header that every request must carry.
	Authorization string
	// HTMLOnly makes the index ignore a wish for JSON.
	HTMLOnly bool
}

// A Server is an npm registry and a Python index. It is safe for concurrent use.
type Server struct {
	// NPM and PyPI are the addresses to give an installer. Both end in a slash.
	NPM, PyPI string

	options Options
	server  *httptest.Server

	mu        sync.Mutex
	npm, pypi map[string][]*Archive
	files     map[string][]byte
	requests  []string
	intercept func(http.ResponseWriter, *http.Request) bool
}

// New starts a Server, which stops when the test ends.
func New(t testing.TB) *Server { return NewWith(t, Options{}) }

// NewWith is New with options.
func NewWith(t testing.TB, options Options) *Server {
	s := &Server{options: options, npm: map[string][]*Archive{}, pypi: map[string][]*Archive{}, files: map[string][]byte{}}
	s.server = httptest.NewServer(s)
	s.NPM = s.server.URL + options.Prefix + "/"
	s.PyPI = s.NPM + "simple/"
	t.Cleanup(s.Close)
	return s
}

// Close takes the server down.
func (s *Server) Close() {
	s.server.CloseClientConnections()
	s.server.Close()
}

// AddNPM builds and publishes an npm package.
func (s *Server) AddNPM(p Package) *Archive { return s.Add(Tarball(p)) }

// AddWheel builds and publishes a wheel.
func (s *Server) AddWheel(p Package) *Archive { return s.Add(Wheel(p)) }

// AddSdist builds and publishes a source distribution.
func (s *Server) AddSdist(p Package) *Archive { return s.Add(Sdist(p)) }

// Add publishes an archive: on npm if its FileName ends in .tgz, and else on the index.
func (s *Server) Add(a *Archive) *Archive {
	s.mu.Lock()
	defer s.mu.Unlock()
	route := "files/" + a.FileName
	if strings.HasSuffix(a.FileName, ".tgz") {
		route = a.Name + "/-/" + a.FileName
		s.npm[a.Name] = append(s.npm[a.Name], a)
	} else {
		name := pypi.Normalise(a.Name)
		s.pypi[name] = append(s.pypi[name], a)
		s.files[route+".provenance"] = fmt.Appendf(nil, `{"attestation_bundles": [{"publisher": {"kind": "GitHub", "repository": %s}}]}`, encode(a.Publisher))
	}
	a.URL, s.files[route] = s.NPM+route, a.Data
	return a
}

// Tamper serves other bytes for an archive, and leaves its listed hashes as they
// were. With nil, the archive is not found.
func (s *Server) Tamper(a *Archive, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[strings.TrimPrefix(a.URL, s.NPM)] = data
}

// Intercept shows each request to handle first, which returns true if it has answered.
func (s *Server) Intercept(handle func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = handle
}

// Requests returns the paths asked for since the last call.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route, below := strings.CutPrefix(r.URL.Path, s.options.Prefix+"/")
	project, isProject := strings.CutPrefix(strings.TrimSuffix(route, "/"), "simple/")
	s.mu.Lock()
	s.requests = append(s.requests, r.URL.Path)
	intercept, file := s.intercept, s.files[route]
	versions, files := slices.Clone(s.npm[route]), slices.Clone(s.pypi[pypi.Normalise(project)])
	s.mu.Unlock()
	switch {
	case intercept != nil && intercept(w, r):
	case s.options.Authorization != "" && r.Header.Get("Authorization") != s.options.Authorization:
		w.Header().Set("WWW-Authenticate", `Basic realm="registry"`)
		http.Error(w, `{"error":"Unauthorized"}`, http.StatusUnauthorized)
	case below && file != nil:
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(w, r, "", longAgo, bytes.NewReader(file))
	case below && versions != nil:
		reply(w, "application/json", packument(versions))
	case below && isProject && files != nil && !s.options.HTMLOnly && strings.Contains(r.Header.Get("Accept"), "+json"):
		reply(w, "application/vnd.pypi.simple.v1+json", simpleJSON(project, files))
	case below && isProject && files != nil:
		reply(w, "text/html", simpleHTML(files))
	default:
		http.Error(w, `{"error":"Not found"}`, http.StatusNotFound)
	}
}

func reply(w http.ResponseWriter, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(body)
}

type object map[string]json.RawMessage

func (a *Archive) published() json.RawMessage {
	return encode(cmp.Or(a.Published, longAgo).UTC().Format(time.RFC3339))
}

func packument(archives []*Archive) []byte {
	versions, times, latest := object{}, object{}, ""
	for _, a := range archives {
		entry, shasum := object{}, sha1.Sum(a.Data)
		_ = json.Unmarshal([]byte(a.manifest()), &entry)
		entry["name"], entry["version"] = encode(a.Name), encode(a.Version)
		dist := object{"tarball": encode(a.URL), "integrity": encode(a.Integrity()), "shasum": encode(hex.EncodeToString(shasum[:]))}
		if a.Provenance {
			dist["attestations"] = encode(object{"url": encode(a.URL + ".attestations")})
		}
		if entry["dist"] = encode(dist); a.Publisher != "" {
			entry["_npmUser"] = encode(object{"name": encode(a.Publisher)})
		}
		for key, value := range a.Listed {
			entry[key] = json.RawMessage(value)
		}
		versions[a.Version], times[a.Version] = encode(entry), a.published()
		if latest == "" || !npm.IsPrerelease(a.Version) && npm.Compare(a.Version, latest) > 0 {
			latest = a.Version
		}
	}
	return encode(object{
		"name": encode(archives[0].Name), "dist-tags": encode(object{"latest": encode(latest)}), "versions": encode(versions), "time": encode(times),
	})
}

func simpleJSON(project string, archives []*Archive) []byte {
	var files []object
	var versions []string
	for _, a := range archives {
		file := object{
			"filename": encode(a.FileName), "url": encode(a.URL), "hashes": encode(object{"sha256": encode(a.SHA256())}),
			"size": encode(len(a.Data)), "upload-time": a.published(), "yanked": encode(a.Yanked),
		}
		if a.Provenance {
			file["provenance"] = encode(a.URL + ".provenance")
		}
		if files = append(files, file); !slices.Contains(versions, a.Version) {
			versions = append(versions, a.Version)
		}
	}
	return encode(object{"meta": encode(object{"api-version": encode("1.1")}), "name": encode(project), "versions": encode(versions), "files": encode(files)})
}

// simpleHTML links relatively, as many private indexes do.
func simpleHTML(archives []*Archive) []byte {
	page := []byte("<!DOCTYPE html>\n<html><body>\n")
	for _, a := range archives {
		yanked := ""
		if a.Yanked {
			yanked = ` data-yanked=""`
		}
		page = fmt.Appendf(page, "<a href=\"../../files/%s#sha256=%s\"%s>%[1]s</a><br>\n", html.EscapeString(a.FileName), a.SHA256(), yanked)
	}
	return append(page, "</body></html>\n"...)
}
