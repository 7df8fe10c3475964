package protocol

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
)

// AcceptSimple asks an index for JSON, which alone has upload times, or else HTML.
const AcceptSimple = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"

// ProjectURL returns the page on which an index lists a project's files.
func ProjectURL(index, name string) string {
	return strings.TrimRight(index, "/") + "/" + naming.Normalise(name) + "/"
}

// ParseSimple reads a project's page, in JSON (PEP 691) or HTML (PEP 503).
// Addresses come back absolute and without their fragment.
func ParseSimple(body []byte, page *url.URL) ([]registry.File, error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	if !bytes.HasPrefix(body, []byte("{")) {
		return parseSimpleHTML(body, page), nil
	}
	var document struct {
		Files []struct {
			Filename, URL, Provenance string
			Hashes                    registry.Strings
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
	var files []registry.File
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
		file.Name, file.Hashes = registry.SafeName(cmp.Or(entry.Filename, file.Name)), slices.Compact(file.Hashes)
		file.Uploaded, file.Provenance = uploaded.UTC(), entry.Provenance
		file.Yanked, file.Metadata, file.RequiresPython = isSet(string(entry.Yanked)), isSet(string(entry.Metadata)), entry.RequiresPython
		file.Size, _ = entry.Size.Int64()
		_ = json.Unmarshal(entry.Yanked, &file.YankReason) // it may be just true
		files = append(files, file)
	}
	return files, nil
}

// A projectStatus says that a project is archived, deprecated or quarantined (PEP 792).
type projectStatus struct {
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

func parseStatus(body []byte) (found projectStatus) {
	if !bytes.Contains(body, []byte("project-status")) {
		return found
	}
	var document struct {
		Status projectStatus `json:"project-status"`
	}
	if json.Unmarshal(body, &document) == nil {
		return document.Status
	}
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for tokens.Next() != html.ErrorToken {
		attributes := attributesOf(tokens.Token())
		switch attributes["name"] {
		case "pypi:project-status":
			found.Status = attributes["content"]
		case "pypi:project-status-reason":
			found.Reason = attributes["content"]
		}
	}
	return found
}

func attributesOf(token html.Token) map[string]string {
	attributes := map[string]string{}
	for _, attribute := range token.Attr {
		attributes[attribute.Key] = attribute.Val
	}
	return attributes
}

func isSet(value string) bool { return value != "" && value != "false" && value != "null" }

func parseSimpleHTML(body []byte, page *url.URL) (files []registry.File) {
	tokens := html.NewTokenizer(bytes.NewReader(body))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		attributes := attributesOf(token)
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

func linkedFile(page *url.URL, link string) (registry.File, bool) {
	address, err := page.Parse(link)
	if err != nil || link == "" {
		return registry.File{}, false
	}
	file := registry.File{Name: registry.SafeName(address.Path)}
	for part := range strings.SplitSeq(address.Fragment, "&") {
		if hash, ok := release.ParseHash(part); ok {
			file.Hashes = append(file.Hashes, hash)
		}
	}
	address.Fragment = ""
	file.URL = address.String()
	return file, true
}
