// Package protocol speaks npm's registry protocol, as a client and as a gate, and follows its change feed.
package protocol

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

	"github.com/customs/customs/internal/ecosystem/npm/naming"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Registry is how npm finds a release.
var Registry = &registry.Protocol{
	Naming: naming.Rules, ReadSettings: readSettings, Resolve: resolve,
	Questions: []registry.Question{
		{Command: "npm config get registry", Answer: bareAddress},
		{Command: "pnpm config get registry", Answer: bareAddress},
		{Command: "yarn config get registry", Answer: bareAddress},
		{Command: "yarn config get npmRegistryServer", Answer: bareAddress},
		// bun prints its registry nowhere else. A dry run makes no request, and takes any token.
		{Command: "bun publish --dry-run", Answer: `(?m)^Registry: (https?://\S+)`, Env: []string{"NPM_CONFIG_TOKEN=none"}},
	},
	Installers: "npm, pnpm, Yarn or bun", Flag: "--npm-registry",
	SoleArchive:   &registry.SoleArchive{Name: TarballName, URL: TarballURL, Suffix: ".tgz"},
	PublicAliases: true,
}

const bareAddress = `(?m)^(https?://\S+)\s*$`

// A packument is a registry's document on a package. Only the version picked is decoded.
type packument struct {
	Tags     registry.Strings           `json:"dist-tags"`
	Versions map[string]json.RawMessage `json:"versions"`
	Time     registry.Strings           `json:"time"`
}

// PackumentURL returns where a registry describes a package.
func PackumentURL(root, name string) string {
	return strings.TrimRight(root, "/") + "/" + strings.Replace(name, "/", "%2f", 1)
}

// TarballURL returns where registries usually keep a version.
func TarballURL(root, name, version string) string {
	return strings.TrimRight(root, "/") + "/" + name + "/-/" + url.PathEscape(TarballName(name, version))
}

// TarballName returns the usual name of a version's archive.
func TarballName(name, version string) string {
	return registry.SafeName(path.Base(name) + "-" + version + ".tgz")
}

func resolve(ctx context.Context, c *registry.Client, registries []string, name, wanted string) (*registry.Listing, error) {
	root := registries[0]
	// The short form lacks times, scripts and the publisher.
	body, address, err := c.Document(ctx, report.NPM, PackumentURL(root, name), "application/json")
	if err != nil {
		return nil, err
	}
	var document packument
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, fmt.Errorf("%s did not answer as an npm registry does (%w): check its address", registry.Redact(root), err)
	}
	version := document.pick(wanted)
	if version == "" {
		return nil, registry.NoSuchVersion(naming.Rules, root, name, cmp.Or(wanted, "latest"), slices.Collect(maps.Keys(document.Versions)))
	}
	var entry struct {
		registry.Manifest
		User registry.Strings `json:"_npmUser"`
		Dist struct {
			Tarball, Integrity, Shasum string
			Attestations               struct{ URL string }
		}
	}
	_ = json.Unmarshal(document.Versions[version], &entry) // a field of the wrong type stays empty
	tarball, err := address.Parse(cmp.Or(entry.Dist.Tarball, TarballURL(root, name, version)))
	if err != nil {
		return nil, fmt.Errorf("%s gives no valid address for %s@%s: tell its operator", registry.Redact(root), name, version)
	}
	hashes, err := release.ParseHashes(cmp.Or(entry.Dist.Integrity, entry.Dist.Shasum))
	if err != nil {
		return nil, fmt.Errorf("%s lists %s@%s wrongly: %w", registry.Redact(root), name, version, err)
	}
	published, _ := time.Parse(time.RFC3339, document.Time[version])
	return &registry.Listing{
		Version: version, Manifest: &entry.Manifest,
		Files: []registry.File{{Name: TarballName(name, version), URL: tarball.String(), Hashes: hashes}},
		Release: report.Release{
			Registry: registry.FolderAddress(root), Published: published.UTC(), Publisher: entry.User["name"], Provenance: entry.Dist.Attestations.URL != "",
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
		if naming.Satisfies(version, wanted) || wanted == "*" && version == latest {
			candidates = append(candidates, version)
		}
	}
	slices.SortFunc(candidates, func(a, b string) int { return cmp.Or(naming.Compare(b, a), strings.Compare(a, b)) })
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
