package customs

import (
	"cmp"
	"runtime/debug"
	"strings"
	"sync"
)

// version is set by -ldflags "-X github.com/customs/customs.version=1.2.3".
var version string

// Version returns the version of customs, without a leading v.
func Version() string { return strings.TrimPrefix(cmp.Or(version, moduleVersion(), "0.1.0-dev"), "v") }

var moduleVersion = sync.OnceValue(func() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, module := range append(info.Deps, &info.Main) {
		if module.Path == "github.com/customs/customs" && module.Version != "(devel)" {
			return module.Version
		}
	}
	return ""
})
