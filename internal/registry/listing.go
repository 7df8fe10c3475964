package registry

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// A Listing is what a registry says of one version.
type Listing struct {
	Version string
	Release report.Release
	// Files are sorted: the sdist first, then by name.
	Files []File
	// Manifest is the registry's copy of the package's own, if it keeps one.
	Manifest *Manifest
}

// A File is an archive in a registry.
type File struct {
	Name, URL string
	Hashes    []release.Hash
	// The rest is not known from every registry.
	Uploaded   time.Time `json:",omitzero"`
	Yanked     bool      `json:",omitempty"`
	Provenance string    `json:",omitempty"`
	// Only an installer needs these. Metadata says that the address plus ".metadata" serves the file's own.
	RequiresPython, YankReason string `json:"-"`
	Size                       int64  `json:"-"`
	Metadata                   bool   `json:"-"`
}

// Resolve returns the version that an installer would pick. The version in p
// may be a range, a tag, or empty for the latest. If registry is empty, the
// user's settings decide. Any extras are further registries.
func (c *Client) Resolve(ctx context.Context, p report.Package, registry string, extras ...string) (*Listing, error) {
	u, err := c.upstreamOf(p.Ecosystem)
	if err != nil {
		return nil, err
	} else if !u.Naming.ValidName(p.Name) {
		return nil, fmt.Errorf("%q is not the name of an %s package", p.Name, c.ecosystems())
	}
	registries := []string{strings.TrimRight(registry, "/") + "/"}
	if registry == "" {
		if registries, err = c.Registries(ctx, p.Ecosystem, p.Name); err != nil {
			return nil, err
		}
	}
	for _, extra := range extras {
		registries = append(registries, strings.TrimRight(extra, "/")+"/")
	}
	return u.Resolve(ctx, c, registries, p.Name, p.Version)
}

// Publisher returns who built a file according to its provenance, or nothing if the registry does not say.
func (c *Client) Publisher(ctx context.Context, ecosystem report.Ecosystem, file File) string {
	u, err := c.upstreamOf(ecosystem)
	if err != nil || u.Publisher == nil {
		return ""
	}
	return u.Publisher(ctx, c, file)
}

// FileName returns the last part of an address's path, fit to name a file.
func FileName(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "archive"
	}
	return SafeName(parsed.Path)
}

// SafeName returns the last part of a path, fit to name a file.
func SafeName(name string) string {
	name = path.Base(strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, name))
	if name == "." || name == ".." || name == "/" {
		return "archive"
	}
	return name
}

// NoSuchVersion returns an ErrNotFound that names the highest versions there are.
func NoSuchVersion(naming *release.Naming, registry, name, wanted string, versions []string) error {
	const shown = 3
	if len(versions) == 0 {
		return absence(fmt.Sprintf("%s lists no release of %s: it may have been removed or quarantined, so find out why", Redact(registry), name))
	}
	slices.SortFunc(versions, func(a, b string) int { return naming.Compare(b, a) })
	versions = slices.Compact(versions)
	return absence(fmt.Sprintf("%s has no version %s of %s (the highest: %s): check the version, and if it was removed, find out why",
		Redact(registry), wanted, name, strings.Join(versions[:min(shown, len(versions))], ", ")))
}

// A Candidate is a file that an installer could pick.
type Candidate struct {
	File
	Index, Version string
}
