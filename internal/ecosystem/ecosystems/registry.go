package ecosystems

import (
	"slices"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

func protocols() []*registry.Protocol {
	return parts(func(e *ecosystem.Ecosystem) *registry.Protocol { return e.Registry })
}

// NewRegistryClient returns a client for each ecosystem that has a registry.
func NewRegistryClient(options registry.Options) (*registry.Client, error) {
	return registry.New(options, protocols())
}

// SoleArchive returns nil unless each of an ecosystem's releases is one archive.
func SoleArchive(name report.Ecosystem) *registry.SoleArchive {
	if e, err := Named(name); err == nil && e.Registry != nil {
		return e.Registry.SoleArchive
	}
	return nil
}

// GainsFiles reports whether files can be added to an ecosystem's releases.
func GainsFiles(name report.Ecosystem) bool {
	e, err := Named(name)
	return err == nil && e.Registry != nil && e.Registry.GainsFiles
}

// A Platform narrows the files of a release. The zero value takes all.
type Platform []func(file string) bool

// ParsePlatform reads a platform for each ecosystem whose files can be built for one.
func ParsePlatform(text string) (platform Platform, err error) {
	for _, protocol := range protocols() {
		if protocol.ParsePlatform == nil {
			continue
		}
		takes, err := protocol.ParsePlatform(text)
		if err != nil {
			return nil, err
		}
		platform = append(platform, takes)
	}
	return platform, nil
}

// Takes reports whether an installer on the platform could pick a file.
func (p Platform) Takes(file string) bool {
	return !slices.ContainsFunc(p, func(takes func(string) bool) bool { return !takes(file) })
}
