package gate

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/ecosystem/pypi/protocol"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

const simpleJSON = "application/vnd.pypi.simple.v1+json"

// servePyPI answers NAME/, NAME/FILE and NAME/FILE.metadata.
func (g *Gate) servePyPI(w http.ResponseWriter, r *http.Request, route string) {
	project, name, hasSlash := strings.Cut(route, "/")
	p := report.Package{Ecosystem: report.PyPI, Name: naming.Normalise(project)}
	switch {
	case !naming.ValidName(project):
		refuse(w, r, http.StatusNotFound, "that is not the name of a Python project")
	case !hasSlash: // the page's links are relative
		w.Header().Set("Location", p.Name+"/")
		w.WriteHeader(http.StatusMovedPermanently)
	case name == "":
		g.serveProject(w, r, p)
	default:
		name, isMetadata := strings.CutSuffix(name, ".metadata")
		if file, err := g.locate(r.Context(), p, name); err != nil {
			g.fail(w, r, p, err)
		} else if isMetadata {
			g.serveMetadata(w, r, p, file)
		} else {
			g.deliver(w, r, p, file)
		}
	}
}

// fetchProject lets the first index have a file name that several list.
func (g *Gate) fetchProject(ctx context.Context, p report.Package) (listing, error) {
	upstreams, err := g.options.Registry.Registries(ctx, p.Ecosystem, p.Name)
	if err != nil {
		return nil, err
	}
	candidates, err := protocol.ListFiles(ctx, g.options.Registry, upstreams, p.Name)
	files := listing{}
	for _, file := range slices.Backward(candidates) {
		files[file.Name] = file
	}
	return files, err
}

func (g *Gate) serveProject(w http.ResponseWriter, r *http.Request, p report.Package) {
	all, err := g.fetchProject(r.Context(), p)
	if err != nil {
		g.fail(w, r, p, err)
		return
	}
	g.listings.put(listingKey(p), all)
	files := slices.DeleteFunc(slices.Collect(maps.Values(all)), func(file registry.Candidate) bool {
		return g.options.Cooldown.hides(report.Package{Ecosystem: report.PyPI, Name: p.Name, Version: file.Version}, file.Uploaded)
	})
	slices.SortFunc(files, func(a, b registry.Candidate) int { return strings.Compare(a.Name, b.Name) })
	if strings.Contains(r.Header.Get("Accept"), simpleJSON) {
		reply(w, http.StatusOK, simpleJSON, projectJSON(p.Name, files))
	} else {
		reply(w, http.StatusOK, "text/html; charset=utf-8", projectHTML(files))
	}
}

// link is relative to the project's page.
func link(file registry.Candidate) string { return "./" + url.PathEscape(file.Name) }

func projectJSON(name string, files []registry.Candidate) []byte {
	type entry struct {
		Filename       string            `json:"filename"`
		URL            string            `json:"url"`
		Hashes         map[string]string `json:"hashes"`
		RequiresPython string            `json:"requires-python,omitempty"`
		Metadata       bool              `json:"core-metadata,omitempty"`
		Yanked         string            `json:"yanked,omitempty"`
		Size           int64             `json:"size,omitempty"`
		Uploaded       time.Time         `json:"upload-time,omitzero"`
	}
	entries, versions, api := []entry{}, []string{}, "1.1"
	for _, file := range files {
		e := entry{
			Filename: file.Name, URL: link(file), Hashes: map[string]string{},
			RequiresPython: file.RequiresPython, Metadata: file.Metadata, Size: file.Size, Uploaded: file.Uploaded,
		}
		for _, hash := range file.Hashes {
			e.Hashes[hash.Algorithm()] = hash.Digits()
		}
		if file.Yanked {
			e.Yanked = cmp.Or(file.YankReason, "no reason given")
		}
		if file.Size == 0 { // 1.1 promises sizes
			api = "1.0"
		}
		entries, versions = append(entries, e), append(versions, file.Version)
	}
	slices.Sort(versions)
	return encode(object{
		"meta": encode(object{"api-version": encode(api)}), "name": encode(name), "versions": encode(slices.Compact(versions)), "files": encode(entries),
	})
}

func projectHTML(files []registry.Candidate) []byte {
	page := []byte("<!DOCTYPE html>\n<html><body>\n")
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
		attribute("data-yanked", file.YankReason, file.Yanked)
		page = fmt.Appendf(page, ">%s</a><br>\n", html.EscapeString(file.Name))
	}
	return append(page, "</body></html>\n"...)
}

var requiresAddress = regexp.MustCompile(`(?im)^requires-dist:[^;\n]*@`)

// serveMetadata spares a resolver the download. Metadata that would send it to
// an address, and so round the gate, comes only if the archive itself is allowed.
func (g *Gate) serveMetadata(w http.ResponseWriter, r *http.Request, p report.Package, file registry.Candidate) {
	address, err := url.Parse(file.URL)
	if err != nil || !file.Metadata {
		refuse(w, r, http.StatusNotFound, "the index offers no metadata for that file")
		return
	}
	if address.Path += ".metadata"; address.RawPath != "" {
		address.RawPath += ".metadata"
	}
	response, err := g.options.Registry.Get(r.Context(), report.PyPI, address.String(), "*/*")
	var body []byte
	if err == nil {
		body, err = readDocument(response)
	}
	send := func(*Archive) { reply(w, http.StatusOK, "text/plain; charset=utf-8", body) }
	switch {
	case err != nil:
		g.fail(w, r, p, err)
	case requiresAddress.Match(body):
		g.admit(w, r, p, file, send)
	default:
		send(nil)
	}
}
