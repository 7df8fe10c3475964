package protocol

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/gate"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

const simpleJSON = "application/vnd.pypi.simple.v1+json"

const simpleRoute = "simple/"

// Gate serves the simple API below /simple/.
var Gate = &gate.Protocol{
	Ecosystem: report.PyPI, Claims: claims, Serve: serve, List: fetchFiles, Refuse: refuse,
	ArchiveRoute: `^` + simpleRoute + `([^/]+)/[^/]+$`,
}

// claims leaves npm the archives of its package called simple.
func claims(route string) bool {
	return strings.HasPrefix(route, simpleRoute) && !strings.HasPrefix(route, simpleRoute+"-/")
}

// refuse knows that pip shows nothing but the status line, and uv only a body that is marked as a problem.
func refuse(w http.ResponseWriter, r *http.Request, status int, reason string) bool {
	if strings.HasPrefix(r.UserAgent(), "uv/") {
		gate.Reply(w, status, "application/problem+json", gate.Problem(status, reason))
		return true
	}
	if !strings.HasPrefix(r.UserAgent(), "pip/") || status == http.StatusNotFound {
		return false
	}
	connection, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return false
	}
	defer io.Closer(connection).Close()
	phrase := strconv.QuoteToASCII(reason)
	_, _ = fmt.Fprintf(connection, "HTTP/1.1 %d %.500s\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", status, phrase[1:len(phrase)-1])
	return true
}

// serve answers NAME/, NAME/FILE and NAME/FILE.metadata.
func serve(g *gate.Gate, w http.ResponseWriter, r *http.Request, route string) {
	project, name, hasSlash := strings.Cut(strings.TrimPrefix(route, simpleRoute), "/")
	p := report.Package{Ecosystem: report.PyPI, Name: naming.Normalise(project)}
	switch {
	case !naming.ValidName(project):
		g.Refuse(w, r, http.StatusNotFound, "that is not the name of a Python project")
	case !hasSlash: // the page's links are relative
		w.Header().Set("Location", p.Name+"/")
		w.WriteHeader(http.StatusMovedPermanently)
	case name == "":
		serveProject(g, w, r, p)
	default:
		name, isMetadata := strings.CutSuffix(name, ".metadata")
		if file, err := g.Locate(r.Context(), p, name); err != nil {
			g.Fail(w, r, p, err)
		} else if isMetadata {
			serveMetadata(g, w, r, p, file)
		} else {
			g.Deliver(w, r, p, file)
		}
	}
}

func fetchFiles(ctx context.Context, g *gate.Gate, p report.Package) (gate.Listing, error) {
	files, _, err := fetchProject(ctx, g, p)
	return files, err
}

// fetchProject lets the first index have a file name that several list.
func fetchProject(ctx context.Context, g *gate.Gate, p report.Package) (gate.Listing, projectStatus, error) {
	upstreams, err := g.Options.Registry.Registries(ctx, p.Ecosystem, p.Name)
	if err != nil {
		return nil, projectStatus{}, err
	}
	candidates, status, err := listProject(ctx, g.Options.Registry, upstreams, p.Name)
	files := gate.Listing{}
	for _, file := range slices.Backward(candidates) {
		files[file.Name] = file
	}
	return files, status, err
}

func serveProject(g *gate.Gate, w http.ResponseWriter, r *http.Request, p report.Package) {
	all, status, err := fetchProject(r.Context(), g, p)
	if err != nil {
		g.Fail(w, r, p, err)
		return
	}
	g.Remember(p, all)
	files := slices.DeleteFunc(slices.Collect(maps.Values(all)), func(file registry.Candidate) bool {
		return g.Options.Cooldown.Hides(naming.Rules, report.Package{Ecosystem: report.PyPI, Name: p.Name, Version: file.Version}, file.Uploaded)
	})
	slices.SortFunc(files, func(a, b registry.Candidate) int { return strings.Compare(a.Name, b.Name) })
	if strings.Contains(r.Header.Get("Accept"), simpleJSON) {
		gate.Reply(w, http.StatusOK, simpleJSON, projectJSON(p.Name, status, files))
	} else {
		gate.Reply(w, http.StatusOK, "text/html; charset=utf-8", projectHTML(status, files))
	}
}

// link is relative to the project's page.
func link(file registry.Candidate) string { return "./" + url.PathEscape(file.Name) }

func projectJSON(name string, status projectStatus, files []registry.Candidate) []byte {
	type entry struct {
		Filename       string            `json:"filename"`
		URL            string            `json:"url"`
		Hashes         map[string]string `json:"hashes"`
		RequiresPython string            `json:"requires-python,omitempty"`
		Metadata       bool              `json:"core-metadata,omitempty"`
		Yanked         string            `json:"yanked,omitempty"`
		Provenance     string            `json:"provenance,omitempty"`
		Size           int64             `json:"size,omitempty"`
		Uploaded       time.Time         `json:"upload-time,omitzero"`
	}
	entries, versions, api := []entry{}, []string{}, "1.4"
	for _, file := range files {
		e := entry{
			Filename: file.Name, URL: link(file), Hashes: map[string]string{},
			RequiresPython: file.RequiresPython, Metadata: file.Metadata, Size: file.Size, Uploaded: file.Uploaded, Provenance: provenanceOf(file),
		}
		for _, hash := range file.Hashes {
			e.Hashes[hash.Algorithm()] = hash.Digits()
		}
		if file.Yanked {
			e.Yanked = cmp.Or(file.YankReason, "no reason given")
		}
		if file.Size == 0 { // from 1.1 on, sizes are promised
			api = "1.0"
		}
		entries, versions = append(entries, e), append(versions, file.Version)
	}
	slices.Sort(versions)
	page := gate.Object{
		"meta": gate.Encode(gate.Object{"api-version": gate.Encode(api)}), "name": gate.Encode(name), "versions": gate.Encode(slices.Compact(versions)), "files": gate.Encode(entries),
	}
	if status.Status != "" {
		page["project-status"] = gate.Encode(status)
	}
	return gate.Encode(page)
}

// provenanceOf returns the upstream's address of a file's provenance (PEP 740), which holds no code.
func provenanceOf(file registry.Candidate) string {
	if registry.CheckAddress(file.Provenance) != nil {
		return ""
	}
	return registry.Redact(file.Provenance)
}

func projectHTML(status projectStatus, files []registry.Candidate) []byte {
	page := []byte("<!DOCTYPE html>\n<html>")
	if status.Status != "" {
		page = fmt.Appendf(page, `<head><meta name="pypi:project-status" content="%s"><meta name="pypi:project-status-reason" content="%s"></head>`,
			html.EscapeString(status.Status), html.EscapeString(status.Reason))
	}
	page = append(page, "<body>\n"...)
	attribute := func(name, value string, wanted bool) {
		if wanted {
			page = fmt.Appendf(page, ` %s="%s"`, name, html.EscapeString(value))
		}
	}
	for _, file := range files {
		address := link(file)
		if hashes := release.Strongest(file.Hashes); len(hashes) > 0 {
			address += "#" + hashes[0].Algorithm() + "=" + hashes[0].Digits()
		}
		page = append(page, "<a"...)
		attribute("href", address, true)
		attribute("data-requires-python", file.RequiresPython, file.RequiresPython != "")
		attribute("data-core-metadata", "true", file.Metadata)
		attribute("data-provenance", provenanceOf(file), provenanceOf(file) != "")
		attribute("data-yanked", file.YankReason, file.Yanked)
		page = fmt.Appendf(page, ">%s</a><br>\n", html.EscapeString(file.Name))
	}
	return append(page, "</body></html>\n"...)
}

var requiresAddress = regexp.MustCompile(`(?im)^requires-dist:[^;\n]*@`)

// serveMetadata spares a resolver the download. Metadata that would send it to
// an address, and so round the gate, comes only if the archive itself is allowed.
func serveMetadata(g *gate.Gate, w http.ResponseWriter, r *http.Request, p report.Package, file registry.Candidate) {
	address, err := url.Parse(file.URL)
	if err != nil || !file.Metadata {
		g.Refuse(w, r, http.StatusNotFound, "the index offers no metadata for that file")
		return
	}
	if address.Path += ".metadata"; address.RawPath != "" {
		address.RawPath += ".metadata"
	}
	response, err := g.Options.Registry.Get(r.Context(), report.PyPI, address.String(), "*/*")
	var body []byte
	if err == nil {
		body, err = gate.ReadDocument(response)
	}
	send := func(*gate.Archive) { gate.Reply(w, http.StatusOK, "text/plain; charset=utf-8", body) }
	switch {
	case err != nil:
		g.Fail(w, r, p, err)
	case requiresAddress.Match(body):
		g.Admit(w, r, p, file, send)
	default:
		send(nil)
	}
}
