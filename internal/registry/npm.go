package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// A Manifest is the part of a package.json that makes npm fetch or run something.
type Manifest struct {
	Name, Version                                                 string
	Scripts, Dependencies, OptionalDependencies, PeerDependencies Strings `json:",omitempty"`
	// HasInstallScript stands for Scripts in a listing that leaves them out.
	HasInstallScript bool `json:",omitempty"`
}

// InstallScripts are those that npm runs for a package from a registry.
var InstallScripts = []string{"preinstall", "install", "postinstall"}

// Requires returns the range of each package that npm installs along with this one.
func (m *Manifest) Requires() Strings {
	all := Strings{}
	for _, group := range []Strings{m.PeerDependencies, m.Dependencies, m.OptionalDependencies} {
		maps.Copy(all, group)
	}
	return all
}

// Strings is a JSON object's string members. Old packages hold anything in
// these places, and npm overlooks it.
type Strings map[string]string

// UnmarshalJSON never fails.
func (s *Strings) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*map[string]string)(s))
	return nil
}

// A packument is a registry's document on a package. Only the version picked is decoded.
type packument struct {
	Tags     Strings                    `json:"dist-tags"`
	Versions map[string]json.RawMessage `json:"versions"`
	Time     Strings                    `json:"time"`
}

// PackumentURL returns where a registry describes a package.
func PackumentURL(registry, name string) string {
	return strings.TrimRight(registry, "/") + "/" + strings.Replace(name, "/", "%2f", 1)
}

// TarballURL returns where registries usually keep a version.
func TarballURL(registry, name, version string) string {
	return strings.TrimRight(registry, "/") + "/" + name + "/-/" + url.PathEscape(TarballName(name, version))
}

// TarballName returns the usual name of a version's archive.
func TarballName(name, version string) string {
	return safeName(path.Base(name) + "-" + version + ".tgz")
}

func (c *Client) resolveNPM(ctx context.Context, registry, name, wanted string) (*Listing, error) {
	// The short form lacks times, scripts and the publisher.
	body, address, err := c.document(ctx, report.NPM, PackumentURL(registry, name), "application/json")
	if err != nil {
		return nil, err
	}
	var document packument
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, fmt.Errorf("%s did not answer as an npm registry does (%w): check its address", Redact(registry), err)
	}
	version := document.pick(wanted)
	if version == "" {
		return nil, noSuchVersion(report.NPM, registry, name, cmp.Or(wanted, "latest"), slices.Collect(maps.Keys(document.Versions)))
	}
	var entry struct {
		Manifest
		User Strings `json:"_npmUser"`
		Dist struct {
			Tarball, Integrity, Shasum string
			Attestations               struct{ URL string }
		}
	}
	_ = json.Unmarshal(document.Versions[version], &entry) // a field of the wrong type stays empty
	tarball, err := address.Parse(cmp.Or(entry.Dist.Tarball, TarballURL(registry, name, version)))
	if err != nil {
		return nil, fmt.Errorf("%s gives no valid address for %s@%s: tell its operator", Redact(registry), name, version)
	}
	hashes, err := release.ParseHashes(cmp.Or(entry.Dist.Integrity, entry.Dist.Shasum))
	if err != nil {
		return nil, fmt.Errorf("%s lists %s@%s wrongly: %w", Redact(registry), name, version, err)
	}
	published, _ := time.Parse(time.RFC3339, document.Time[version])
	return &Listing{
		Version: version, Manifest: &entry.Manifest,
		Files: []File{{Name: TarballName(name, version), URL: tarball.String(), Hashes: hashes}},
		Release: report.Release{
			Registry: folderAddress(registry), Published: published.UTC(), Publisher: entry.User["name"], Provenance: entry.Dist.Attestations.URL != "",
		},
	}, nil
}

// pick follows npm: a tag or an exact version, else latest if it is in the
// range, else the highest there, passing over those that are deprecated.
func (p *packument) pick(wanted string) string {
	latest := p.Tags["latest"]
	for _, version := range []string{p.Tags[cmp.Or(wanted, "latest")], strings.TrimLeft(wanted, "=v")} {
		if p.Versions[version] != nil {
			return version
		}
	}
	if wanted == "" || wanted == "latest" {
		wanted = "*"
	}
	var candidates []string
	for version := range p.Versions {
		if release.Satisfies(report.NPM, version, wanted) || wanted == "*" && version == latest {
			candidates = append(candidates, version)
		}
	}
	slices.SortFunc(candidates, func(a, b string) int { return cmp.Or(release.Compare(report.NPM, b, a), strings.Compare(a, b)) })
	if slices.Contains(candidates, latest) && !p.deprecated(latest) {
		return latest
	}
	if i := slices.IndexFunc(candidates, func(version string) bool { return !p.deprecated(version) }); i >= 0 {
		return candidates[i]
	}
	return cmp.Or(candidates...)
}

func (p *packument) deprecated(version string) bool {
	var entry struct{ Deprecated string }
	_ = json.Unmarshal(p.Versions[version], &entry)
	return entry.Deprecated != ""
}
