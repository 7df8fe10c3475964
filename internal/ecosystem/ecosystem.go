// Package ecosystem says what there is to know of an ecosystem. Each one's folder
// fills that in, and package ecosystems lists them.
package ecosystem

import (
	"github.com/customs/customs/internal/gate"
	"github.com/customs/customs/internal/guard/manager"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// An Ecosystem describes one kind of package. Naming and Layouts are required.
type Ecosystem struct {
	Naming  *release.Naming
	Layouts Layouts

	// Registry is how to find and fetch a release.
	Registry *registry.Protocol
	// Projects is how to read lockfiles, manifests and installed trees.
	Projects *project.Conventions
	// Gate is how to stand between its installers and its registry, and Feed how to hear of new releases. Both need Registry.
	Gate *gate.Protocol
	Feed *Feed
	// Managers are those that guard can cover. They need Projects and Gate.
	Managers *manager.Family

	// OnDisk is how to find its packages on a machine.
	OnDisk *ondisk.Conventions
	// OSVName is what OSV's records and archives call it.
	OSVName string
	// Popular has a name on each line, the most downloaded first.
	Popular string
}

// Name returns what targets, purls and reports call it.
func (e *Ecosystem) Name() report.Ecosystem { return e.Naming.Ecosystem }
