package ecosystems

import (
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/guard/manager"
)

// ManagerFamilies returns the package managers that guard can cover.
func ManagerFamilies() []*manager.Family {
	return parts(func(e *ecosystem.Ecosystem) *manager.Family { return e.Managers })
}
