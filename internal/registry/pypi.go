package registry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// AcceptSimple asks an index for JSON, which alone has upload times, or else HTML.
const AcceptSimple = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"

// ProjectURL returns the page on which an index lists a project's files.
func ProjectURL(index, name string) string {
	return strings.TrimRight(index, "/") + "/" + release.Normalise(report.PyPI, name) + "/"
}

// A Candidate is a file that an installer could pick.
type Candidate struct {
	File
	Index, Version string
}

func (c *Client) resolvePyPI(ctx context.Context, indexes []string, name, wanted string) (*Listing, error) {
	candidates, err := c.Candidates(ctx, indexes, name)
	if err != nil {
		return nil, err
	}
	if wanted == "latest" {
		wanted = ""
	}
	version := pickVersion(candidates, wanted)
	if version == "" {
		var versions []string
		for _, file := range candidates {
			versions = append(versions, file.Version)
		}
		return nil, noSuchVersion(report.PyPI, indexes[0], name, cmp.Or(wanted, "that is not yanked"), versions)
	}
	listing := &Listing{Version: version}
	for _, file := range candidates {
		// A pin takes local builds too, such as 2.1+cpu for 2.1.
		if !release.Satisfies(report.PyPI, file.Version, cmp.Or(pin(wanted), version)) {
			continue
		}
		listing.Files = append(listing.Files, file.File)
		r := &listing.Release
		r.Registry, r.Provenance = cmp.Or(r.Registry, folderAddress(file.Index)), r.Provenance || file.Provenance != ""
		// A file added to an old release makes it young again.
		if file.Uploaded.After(r.Published) {
			r.Published = file.Uploaded
		}
	}
	slices.SortStableFunc(listing.Files, func(a, b File) int {
		if release.IsWheel(a.Name) == release.IsWheel(b.Name) {
			return strings.Compare(a.Name, b.Name)
		} else if release.IsWheel(a.Name) {
			return 1
		}
		return -1
	})
	return listing, nil
}

// Candidates returns a project's files from those indexes that the user's installer would consult.
func (c *Client) Candidates(ctx context.Context, indexes []string, name string) (found []Candidate, err error) {
	s, err := c.settingsFor(report.PyPI)
	if err != nil {
		return nil, err
	}
	var missing error
	for _, index := range indexes {
		body, address, err := c.document(ctx, report.PyPI, ProjectURL(index, name), AcceptSimple)
		if errors.Is(err, ErrNotFound) {
			missing = cmp.Or(missing, err)
			continue
		} else if err != nil {
			return nil, err
		}
		files, err := ParseSimple(body, address)
		if err != nil {
			return nil, fmt.Errorf("%s did not answer as a Python index does (%w): check its address", Redact(index), err)
		}
		for _, file := range files {
			if version, ok := release.FileVersion(name, file.Name); ok {
				found = append(found, Candidate{file, index, version})
			}
		}
		if s.firstMatch {
			return found, nil
		}
	}
	if len(found) > 0 {
		return found, nil
	}
	return nil, missing
}

// pin returns the one version that wanted allows, if there is only one.
func pin(wanted string) string {
	if version := strings.TrimLeft(wanted, "= "); release.IsExact(report.PyPI, version) {
		return version
	}
	return ""
}

// pickVersion follows pip: the highest that fits, a prerelease only if asked
// for or alone, and a yanked one only if pinned.
func pickVersion(candidates []Candidate, wanted string) string {
	var stable, highest string
	for _, file := range candidates {
		if file.Yanked && pin(wanted) == "" || !release.Satisfies(report.PyPI, file.Version, wanted) {
			continue
		}
		if release.Compare(report.PyPI, file.Version, highest) > 0 {
			highest = file.Version
		}
		if !release.IsPrerelease(report.PyPI, file.Version) && release.Compare(report.PyPI, file.Version, stable) > 0 {
			stable = file.Version
		}
	}
	if release.IsPrerelease(report.PyPI, wanted) {
		return highest
	}
	return cmp.Or(stable, highest)
}

// ParseSimple reads a project's page, in JSON (PEP 691) or HTML (PEP 503).
// Addresses come back absolute and without their fragment.
func ParseSimple(body []byte, page *url.URL) ([]File, error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if !bytes.HasPrefix(body, []byte("{")) {
		return parseSimpleHTML(body, page), nil
	}
	var document struct {
		Files []struct {
			Filename, URL, Provenance string
			Hashes                    Strings
			Yanked                    json.RawMessage
			Uploaded                  string          `json:"upload-time"`
			RequiresPython            string          `json:"requires-python"`
			Metadata                  json.RawMessage `json:"core-metadata"`
			Size                      json.Number
		}
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, err
	}
	var files []File
	for _, entry := range document.Files {
		file, ok := linkedFile(page, entry.URL)
		if !ok {
			continue
		}
		for algorithm, digits := range entry.Hashes {
			if hash, ok := release.ParseHash(algorithm + ":" + digits); ok {
				file.Hashes = append(file.Hashes, hash)
			}
		}
		slices.Sort(file.Hashes)
		uploaded, _ := time.Parse(time.RFC3339, entry.Uploaded)
		file.Name, file.Hashes = safeName(cmp.Or(entry.Filename, file.Name)), slices.Compact(file.Hashes)
		file.Uploaded, file.Provenance = uploaded.UTC(), entry.Provenance
		file.Yanked, file.Metadata, file.RequiresPython = isSet(string(entry.Yanked)), isSet(string(entry.Metadata)), entry.RequiresPython
		file.Size, _ = entry.Size.Int64()
		_ = json.Unmarshal(entry.Yanked, &file.YankReason) // it may be just true
		files = append(files, file)
	}
	return files, nil
}

func isSet(value string) bool { return value != "" && value != "false" && value != "null" }

func parseSimpleHTML(body []byte, page *url.URL) (files []File) {
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		attributes := map[string]string{}
		for _, attribute := range token.Attr {
			attributes[attribute.Key] = attribute.Val
		}
		link := strings.TrimSpace(attributes["href"])
		if base, err := page.Parse(link); token.Data == "base" && link != "" && err == nil {
			page = base
		} else if file, ok := linkedFile(page, link); token.Data == "a" && ok {
			file.YankReason, file.Yanked = attributes["data-yanked"]
			file.RequiresPython, file.Metadata = attributes["data-requires-python"], isSet(attributes["data-core-metadata"])
			uploaded, _ := time.Parse(time.RFC3339, attributes["data-upload-time"])
			file.Uploaded, file.Provenance = uploaded.UTC(), attributes["data-provenance"]
			files = append(files, file)
		}
	}
	return files
}

func linkedFile(page *url.URL, link string) (File, bool) {
	address, err := page.Parse(link)
	if err != nil || link == "" {
		return File{}, false
	}
	file := File{Name: safeName(address.Path)}
	for part := range strings.SplitSeq(address.Fragment, "&") {
		if hash, ok := release.ParseHash(part); ok {
			file.Hashes = append(file.Hashes, hash)
		}
	}
	address.Fragment = ""
	file.URL = address.String()
	return file, true
}

// Publisher returns who built a file according to its provenance (PEP 740), or
// nothing if the index does not say.
func (c *Client) Publisher(ctx context.Context, file File) string {
	body, _, err := c.document(ctx, report.PyPI, file.Provenance, "application/vnd.pypi.integrity.v1+json, application/json")
	var document struct {
		Bundles []struct{ Publisher Strings } `json:"attestation_bundles"`
	}
	if err != nil || json.Unmarshal(body, &document) != nil || len(document.Bundles) == 0 {
		return ""
	}
	publisher := document.Bundles[0].Publisher
	return strings.TrimSpace(publisher["kind"] + " " + cmp.Or(publisher["repository"], publisher["email"]))
}
