// Package project lists what a project depends on, from its lockfiles,
// requirements, bills of materials, manifests and installed trees. It uses no
// network and runs nothing.
package project

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// An Inventory is all that was found under the paths given.
type Inventory struct {
	// Files are the lockfiles, manifests and installed trees that were read.
	Files []string
	// Packages come by file, then by line. The project's own workspaces are not among them.
	Packages []Package
	Problems []Problem
}

// A Problem is something in a project that could not be listed.
type Problem struct {
	report.Gap
	// Line is 0 for the whole file.
	Line int
}

func (p Problem) String() string {
	if p.Line == 0 {
		return p.File + ": " + p.Detail
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Detail)
}

// An Origin is the kind of place that a package comes from.
type Origin string

// The origins.
const (
	// Registry is a registry or index. Location, if set, is the archive's address.
	Registry Origin = "registry"
	// Remote is an archive at the address in Location.
	Remote Origin = "url"
	// Repository is a version control address in Location.
	Repository Origin = "repository"
	// Local is an archive or a folder at the path in Location.
	Local Origin = "local"
	// Bundled is inside the archive of another package.
	Bundled Origin = "bundled"
	// Installed is on disk, in the folder at Location.
	Installed Origin = "installed"
)

// A Package is one dependency, as one file names it.
type Package struct {
	Ecosystem report.Ecosystem
	// Name is the real name behind any alias, normalised.
	Name string
	// Version is empty when the file pins none. Range then says what it accepts,
	// and is itself empty for any version.
	Version, Range string
	Origin         Origin
	Location       string
	// Indexes are the registries or indexes that the project names for it, the main one first.
	// An empty first entry, or none, stands for the user's own.
	Indexes []string
	// Hashes are those that the file accepts, each as "sha256:" and so on, then hexadecimal.
	Hashes []string
	// Archives are the files of a release, where the lockfile names them.
	Archives []Archive
	// Members are the files of an installed package that has no folder to itself.
	Members []string
	// NestedFolder, within an installed package's folder, holds other packages.
	NestedFolder string
	// Systems and Machines, if set, are the only ones on which the package is installed, as its ecosystem writes them.
	Systems, Machines []string
	// Repackaged says that an installed package was put there from another kind of registry.
	Repackaged  bool
	conventions *Conventions

	// File and Line say where the package is listed. Paths use slashes, and start as the path given did.
	File string
	Line int
	// Workspace is the folder, relative to File's, of the part of the project that needs the package.
	Workspace string
	// Chain is a shortest way from a direct dependency to the package, which ends it.
	Chain []string
}

// An Archive is one file of a release. Any field may be empty.
type Archive struct{ Name, URL, Hash string }

// String returns name@version, or the name and range of a package that is not pinned.
func (p *Package) String() string {
	name := cmp.Or(p.Name, WithoutCredentials(p.Location))
	if version := cmp.Or(p.Version, p.Range); version != "" {
		return name + "@" + version
	}
	return name
}

// PURL returns the package URL, which has no version unless the package is pinned.
func (p *Package) PURL() string {
	if p.Name == "" {
		source := packageurl.Qualifiers{{Key: "download_url", Value: WithoutCredentials(p.Location)}}
		return packageurl.NewPackageURL(packageurl.TypeGeneric, "", "unnamed", "", source, "").ToString()
	}
	end := strings.LastIndexAny(p.Name, "/:")
	scope, name := p.Name[:max(end, 0)], p.Name[end+1:]
	return packageurl.NewPackageURL(string(p.Ecosystem), scope, name, p.Version, nil, "").ToString()
}

// Identity is the same for two packages just when installing them fetches the same thing.
func (p *Package) Identity() string {
	parts := []string{string(p.Ecosystem), p.Name, p.Version, p.Range, string(p.Origin), p.Location, strings.Join(p.Indexes, " ")}
	if parts = append(parts, p.Hashes...); p.Members != nil {
		parts = append(parts, p.File)
	}
	for _, archive := range p.Archives {
		parts = append(parts, archive.Name, archive.URL)
	}
	return strings.Join(parts, "\x00")
}

// NameInLocation returns the package that the address or folder names, which
// need not be the one that it claims to be. What it does not tell is empty.
func (p *Package) NameInLocation() (name, version string) {
	if p.conventions == nil || p.conventions.NameInLocation == nil {
		return "", ""
	}
	return p.conventions.NameInLocation(p)
}

// IsListedOnly reports whether the package is of an ecosystem whose code is not read.
func (p *Package) IsListedOnly() bool { return p.conventions != nil && p.conventions.ListedOnly }

// IsFor reports whether an installer on a platform, written as for --platform, could take the package.
func (p *Package) IsFor(platform string) bool {
	return p.conventions == nil || p.conventions.IsFor == nil || p.conventions.IsFor(p, platform)
}

// PURLs returns the package URLs, sorted and without repeats.
func (inv *Inventory) PURLs() []string {
	var purls []string
	for i := range inv.Packages {
		if p := &inv.Packages[i]; p.Name != "" || p.Origin != Installed {
			purls = append(purls, p.PURL())
		}
	}
	slices.Sort(purls)
	return slices.Compact(purls)
}

var credentials = regexp.MustCompile(`://[^/?#\s]*@`)

// WithoutCredentials drops the user and password from the addresses in text.
func WithoutCredentials(text string) string { return credentials.ReplaceAllString(text, "://") }

// NormalHash returns "" for what is no hash.
func NormalHash(text string) string {
	hash, _ := release.ParseHash(text)
	return string(hash)
}

// AddHashes keeps a hash that it cannot read as it is: nothing will match it, as for the installer.
func (p *Package) AddHashes(hashes ...string) {
	for _, hash := range hashes {
		if hash != "" {
			p.Hashes = append(p.Hashes, cmp.Or(NormalHash(hash), hash))
		}
	}
}

// IsWebAddress reports whether text starts like an HTTP or HTTPS address.
func IsWebAddress(text string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(text), "://")
	return len(scheme) < len(text) && (scheme == "http" || scheme == "https")
}

// Unescaped undoes percent-encoding, if that is valid.
func Unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
