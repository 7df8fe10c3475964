package lockfiles

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/customs/customs/internal/project"
)

// Node's names for the words of a platform.
var (
	nodeSystems = map[string]string{
		"linux": "linux", "manylinux": "linux", "musl": "linux", "musllinux": "linux", "alpine": "linux",
		"macos": "darwin", "macosx": "darwin", "darwin": "darwin", "windows": "win32", "win": "win32", "win32": "win32",
	}
	nodeMachines = map[string]string{"amd64": "x64", "x64": "x64", "arm64": "arm64", "aarch64": "arm64"}
)

// isFor keeps a package unless it is sure to be left out.
func isFor(p *project.Package, platform string) bool {
	if p.Systems == nil && p.Machines == nil {
		return true
	}
	var system, machine string
	platform = strings.NewReplacer("current", runtime.GOOS+"-"+runtime.GOARCH, "x86_64", "amd64", "x86-64", "amd64").Replace(strings.ToLower(platform))
	for word := range strings.FieldsFuncSeq(platform, func(r rune) bool { return strings.ContainsRune("-_/", r) }) {
		system, machine = cmp.Or(nodeSystems[word], system), cmp.Or(nodeMachines[word], machine)
	}
	return admits(p.Systems, system) && admits(p.Machines, machine)
}

// admits reads a list such as "os", in which !NAME rules one out.
func admits(list []string, name string) bool {
	isAllowList := slices.ContainsFunc(list, func(item string) bool { return !strings.HasPrefix(item, "!") })
	return name == "" || !slices.Contains(list, "!"+name) && (!isAllowList || slices.Contains(list, name) || slices.Contains(list, "any"))
}
