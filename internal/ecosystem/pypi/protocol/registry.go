// Package protocol speaks PyPI's simple API, as a client and as a gate, and follows its feed of updates.
package protocol

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// Registry is how pip and uv find a release.
var Registry = &registry.Protocol{
	Naming: naming.Rules, ReadSettings: readSettings, Resolve: resolve,
	Questions: []registry.Question{
		{Command: "pip download --help", Answer: pipAddress},
		{Command: "pip3 download --help", Answer: pipAddress},
		{Command: "python3 -I -m pip download --help", Answer: pipAddress},
		{Command: "uv help pip install", Answer: `(?s)--default-index.*?default:\s+<?(https?://[^\s>)]+)`},
	},
	Installers: "pip or uv", Flag: "--pypi-index",
	Publisher: publisher, ParsePlatform: parsePlatform, GainsFiles: true,
}

const pipAddress = `(?s)--index-url.*?\(default\s+(https?://[^\s)]+)`

func parsePlatform(text string) (takes func(file string) bool, err error) {
	platform, err := naming.ParsePlatform(text)
	return platform.Takes, err
}

func resolve(ctx context.Context, c *registry.Client, indexes []string, name, wanted string) (*registry.Listing, error) {
	candidates, err := listFiles(ctx, c, indexes, name)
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
		return nil, registry.NoSuchVersion(naming.Rules, indexes[0], name, cmp.Or(wanted, "that is not yanked"), versions)
	}
	listing := &registry.Listing{Version: version}
	for _, file := range candidates {
		// A pin takes local builds too, such as 2.1+cpu for 2.1.
		if !naming.Satisfies(file.Version, cmp.Or(pin(wanted), version)) {
			continue
		}
		listing.Files = append(listing.Files, file.File)
		r := &listing.Release
		r.Registry, r.Provenance = cmp.Or(r.Registry, registry.FolderAddress(file.Index)), r.Provenance || file.Provenance != ""
		// A file added to an old release makes it young again.
		if file.Uploaded.After(r.Published) {
			r.Published = file.Uploaded
		}
	}
	slices.SortStableFunc(listing.Files, func(a, b registry.File) int {
		if naming.IsWheel(a.Name) == naming.IsWheel(b.Name) {
			return strings.Compare(a.Name, b.Name)
		} else if naming.IsWheel(a.Name) {
			return 1
		}
		return -1
	})
	return listing, nil
}

// listFiles returns a project's files from those indexes that the user's installer would consult.
func listFiles(ctx context.Context, c *registry.Client, indexes []string, name string) ([]registry.Candidate, error) {
	found, _, err := listProject(ctx, c, indexes, name)
	return found, err
}

// listProject is listFiles with the status that the first of those indexes to give one has for the project.
func listProject(ctx context.Context, c *registry.Client, indexes []string, name string) (found []registry.Candidate, status projectStatus, err error) {
	s, err := c.Settings(report.PyPI)
	if err != nil {
		return nil, status, err
	}
	var missing, forbidden error
	for _, index := range indexes {
		body, address, err := c.Document(ctx, report.PyPI, ProjectURL(index, name), AcceptSimple)
		// A static store answers 403 for what it lacks. With a login, where the first index to know
		// a name wins, it may be a lapsed token, and going on would fetch a public namesake.
		if refusal, ok := errors.AsType[*registry.StatusError](err); ok && refusal.Status == http.StatusForbidden && len(indexes) > 1 && (!s.FirstMatch || !s.HasLogin(index)) {
			forbidden = cmp.Or(forbidden, err)
			continue
		} else if errors.Is(err, registry.ErrNotFound) {
			missing = cmp.Or(missing, err)
			continue
		} else if err != nil {
			return nil, status, err
		}
		files, err := ParseSimple(body, address)
		if err != nil {
			return nil, status, fmt.Errorf("%s did not answer as a Python index does (%w): check its address", registry.Redact(index), err)
		}
		status = cmp.Or(status, parseStatus(body))
		for _, file := range files {
			if version, ok := naming.FileVersion(name, file.Name); ok {
				found = append(found, registry.Candidate{File: file, Index: index, Version: version})
			}
		}
		if s.FirstMatch {
			return found, status, nil
		}
	}
	if len(found) > 0 || status.Status != "" {
		return found, status, nil
	}
	return nil, status, cmp.Or(missing, forbidden)
}

// pin returns the one version that wanted allows, if there is only one.
func pin(wanted string) string {
	if version := strings.TrimLeft(wanted, "= "); naming.IsExact(version) {
		return version
	}
	return ""
}

// pickVersion follows pip: the highest that fits, a prerelease only if asked
// for or alone, and a yanked one only if pinned.
func pickVersion(candidates []registry.Candidate, wanted string) string {
	var stable, highest string
	for _, file := range candidates {
		if file.Yanked && pin(wanted) == "" || !naming.Satisfies(file.Version, wanted) {
			continue
		}
		if naming.Compare(file.Version, highest) > 0 {
			highest = file.Version
		}
		if !naming.IsPrerelease(file.Version) && naming.Compare(file.Version, stable) > 0 {
			stable = file.Version
		}
	}
	if naming.IsPrerelease(wanted) {
		return highest
	}
	return cmp.Or(stable, highest)
}

// publisher returns who built a file according to its provenance (PEP 740), or
// nothing if the index does not say.
func publisher(ctx context.Context, c *registry.Client, file registry.File) string {
	body, _, err := c.Document(ctx, report.PyPI, file.Provenance, "application/vnd.pypi.integrity.v1+json, application/json")
	var document struct {
		Bundles []struct{ Publisher registry.Strings } `json:"attestation_bundles"`
	}
	if err != nil || json.Unmarshal(body, &document) != nil || len(document.Bundles) == 0 {
		return ""
	}
	publisher := document.Bundles[0].Publisher
	return strings.TrimSpace(publisher["kind"] + " " + cmp.Or(publisher["repository"], publisher["email"]))
}
