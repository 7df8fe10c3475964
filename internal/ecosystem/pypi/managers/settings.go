package managers

import (
	"cmp"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/customs/customs/internal/guard/manager"
)

func (s *driver) SettingsFiles(*manager.Workspace) []string { return s.uvSettingsFiles() }

// ReadSettings hides the settings of the installer that this one does not follow.
func (s *driver) ReadSettings(_ *manager.Workspace, sources *manager.Sources) {
	sources.Platform = cmp.Or(sources.Platform, platformFor(runtime.GOOS, runtime.GOARCH, manager.Glob([]string{"/lib", "/lib64"}, "ld-*")))
	if s.Parsed.Has(manager.Words{"--python-platform"}) {
		sources.Platform = "all"
	}
	if s.Ignores == "UV_" {
		sources.Project = nil
	}
	getenv := sources.Getenv
	hidden := map[string]manager.Environment{"UV_": {"UV_NO_CONFIG=1"}, "PIP_": {"PIP_CONFIG_FILE=" + os.DevNull}}[s.Ignores]
	sources.Getenv = func(name string) string {
		if s.Ignores != "" && strings.HasPrefix(name, s.Ignores) {
			return hidden.Get(name)
		}
		return getenv(name)
	}
}

// platformFor returns a platform that takes every locked wheel that a Python on this machine could pick.
// macOS and Windows also run the programs of other processors, and Linux those of each C library whose loader it has.
func platformFor(system, machine string, loaders []string) string {
	has := func(name string) bool {
		return slices.ContainsFunc(loaders, func(loader string) bool { return strings.Contains(loader, name) })
	}
	switch musl, glibc := has("ld-musl"), has("ld-linux"); {
	case system == "darwin", system == "windows":
		return system
	case system != "linux", musl == glibc, machine != "amd64" && machine != "arm64":
		return "all"
	case musl:
		return "musl-" + machine
	}
	return "linux-" + machine
}
