// Package lockfiles reads what JavaScript projects depend on: lockfiles, package.json and node_modules.
package lockfiles

import (
	"strings"
	"sync"

	"github.com/customs/customs/internal/ecosystem/npm/naming"
	"github.com/customs/customs/internal/project"
)

// Conventions are those of npm, pnpm, Yarn and bun.
var Conventions = &project.Conventions{
	Naming:         naming.Rules,
	Formats:        formats,
	NameEndings:    []string{".json", ".lock", ".lockb", ".yaml", ".yml"},
	IsRedundant:    func(name string, beside func(string) bool) bool { return name == "bun.lockb" && beside("bun.lock") },
	ForcesVersions: forcesVersions,
	SettingsFiles:  []string{".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml", "pnpm-workspace.yaml", ".pnpmfile.cjs"},

	TreeAt:           treeAt,
	InstalledFolders: []string{modulesFolder},
	LinkedTrees:      []string{modulesFolder},
	StoreOf:          storeOf,
	MetadataFiles:    []string{"package.json"},
	IsFor:            isFor,
	NameInLocation:   nameInLocation,

	CompleteComponent: completeComponent,
	ArchiveChecksum:   "sha512",
}

// formats is built on first use, to keep the start of other commands short.
var formats = sync.OnceValue(func() []*project.Format {
	return []*project.Format{
		project.NewFormat(`bun\.lock`, `"workspaces"\s*:\s*\{\s*""`, project.Lockfile, readBunLock),
		project.NewFormat(`package-lock\.json|npm-shrinkwrap\.json`, `"lockfileVersion"\s*:`, project.Lockfile, readNPMLock),
		project.NewFormat(`yarn\.lock`, `^(# yarn lockfile v1|__metadata:)`, project.Lockfile, readYarnLock),
		project.NewFormat(`pnpm-lock\.ya?ml`, `^lockfileVersion:`, project.Lockfile, readPNPMLock),
		project.NewFormat(`package\.json`, `\A\s*\{[\s\S]*"(devD|d)ependencies"\s*:\s*\{`, project.Manifest, readPackageJSON),
		project.NewFormat(`bun\.lockb`, "", project.Lockfile, nil),
		project.NewFormat(`deno\.lock|shrinkwrap\.yaml|vlt-lock\.json`, "", project.Lockfile, nil),
	}
})

func forcesVersions(s *project.Source) bool {
	text := s.TextBeside("package.json") + s.TextBeside("pnpm-workspace.yaml")
	return strings.Contains(text, "override") || strings.Contains(text, `"resolutions"`)
}

func completeComponent(s *project.Source, p *project.Package, name string, qualifiers map[string]string) {
	// Package URLs are in lower case, and some old names are not.
	if strings.EqualFold(name, p.Name) {
		p.Name = name
	}
	if address := qualifiers["download_url"]; address != "" {
		locate(s, p, address)
	}
}
