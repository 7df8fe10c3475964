package ecosystems

import (
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
)

// Projects returns a reader for each ecosystem that has lockfiles.
func Projects() project.Reader {
	reader := parts(func(e *ecosystem.Ecosystem) *project.Conventions { return e.Projects })
	for _, e := range Listed {
		reader = append(reader, e.Projects)
	}
	return reader
}

// OnDisk returns the ways to find each ecosystem's packages on a machine.
func OnDisk() (all []*ondisk.Conventions) {
	for _, e := range WithListed() {
		if e.OnDisk != nil {
			all = append(all, e.OnDisk)
		}
	}
	return all
}
