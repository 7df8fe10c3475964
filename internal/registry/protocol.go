package registry

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// A Protocol is how one ecosystem's installers find a release.
type Protocol struct {
	Naming *release.Naming
	// ReadSettings reads what the user has told those installers.
	ReadSettings func(Options) (*Settings, error)
	// Questions are put in turn when the settings name no registry. If none is
	// answered, the error names Installers and Flag.
	Questions        []Question
	Installers, Flag string
	// Resolve returns the version that an installer would pick from registries, of which there is at least one.
	Resolve func(ctx context.Context, c *Client, registries []string, name, wanted string) (*Listing, error)

	// Publisher returns who built a file that has provenance. It may be nil.
	Publisher func(context.Context, *Client, File) string
	// ParsePlatform, if set, returns a test of whether an installer on a platform could pick a file.
	ParsePlatform func(text string) (takes func(file string) bool, err error)
	// SoleArchive is set if each release is one archive.
	SoleArchive *SoleArchive
	// GainsFiles says that files can be added to a release at any time.
	GainsFiles bool
	// PublicAliases says that the public registry has several names, so that a lockfile's address proves nothing.
	PublicAliases bool
}

// A SoleArchive says how to find a release's one archive without a listing.
type SoleArchive struct {
	Name func(name, version string) string
	URL  func(registry, name, version string) string
	// Suffix is the ending by which an archive is unpacked as the installer would.
	Suffix string
}

// An upstream is a Protocol in use. It reads settings when it first needs them.
type upstream struct {
	*Protocol
	settings func() (*Settings, error)
	client   func() (*http.Client, error)
}

func (c *Client) upstreamOf(ecosystem report.Ecosystem) (*upstream, error) {
	for _, u := range c.upstreams {
		if u.Naming.Ecosystem == ecosystem {
			return u, nil
		}
	}
	return nil, fmt.Errorf("customs knows no registry for %q: use %s", ecosystem, c.ecosystems())
}

func (c *Client) ecosystems() string {
	var names []string
	for _, u := range c.upstreams {
		names = append(names, string(u.Naming.Ecosystem))
	}
	return strings.Join(names, " or ")
}
