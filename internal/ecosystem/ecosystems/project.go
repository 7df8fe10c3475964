package ecosystems

import (
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/project"
)

// Projects returns a reader for each ecosystem that has lockfiles.
func Projects() project.Reader {
	return parts(func(e *ecosystem.Ecosystem) *project.Conventions { return e.Projects })
}
