// Package lockfiles reads what Python projects depend on: lockfiles, requirements, manifests and site-packages.
package lockfiles

import (
	"path"
	"strings"
	"sync"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/project"
)

// Conventions are those of pip, uv, Poetry, PDM and Pipenv.
var Conventions = &project.Conventions{
	Naming:         naming.Rules,
	Formats:        formats,
	NameEndings:    []string{".lock", ".yaml", ".yml", ".toml", ".txt", ".in", ".pip", "pipfile"},
	IsRedundant:    isRedundant,
	ForcesVersions: func(s *project.Source) bool { return strings.Contains(s.TextBeside("pyproject.toml"), "override") },
	SettingsFiles:  []string{"uv.toml", "pyproject.toml", "pip.conf", "pdm.toml", "poetry.toml"},

	TreeAt:           treeAt,
	InstalledFolders: siteFolders,
	LinkedTrees:      []string{".venv", "venv"},
	MetadataFiles:    []string{"METADATA", "PKG-INFO"},

	CompleteComponent: completeComponent,
}

// formats is built on first use, to keep the start of other commands short.
var formats = sync.OnceValue(func() []*project.Format {
	return []*project.Format{
		project.NewFormat(`pipfile\.lock`, `"pipfile-spec"\s*:`, project.Lockfile, readPipfileLock),
		project.NewFormat(`poetry\.lock`, `^content-hash\s*=`, project.Lockfile, readPoetryLock),
		project.NewFormat(`pdm\.lock`, `^lock_version\s*=`, project.Lockfile, readPDMLock),
		project.NewFormat(`pylock(\.[^./]+)?\.toml`, `^created-by\s*=`, project.Lockfile, readPylock),
		project.NewFormat(`uv\.lock|[^/]+\.py\.lock`, `^source\s*=\s*\{\s*(registry|virtual|editable)\b`, project.Lockfile, readUVLock),
		project.NewFormat(`pyproject\.toml`, `^\[(project|tool\.poetry)[\].]`, project.Manifest, readPyproject),
		project.NewFormat(`pipfile`, `^\[(dev-)?packages\]`, project.Manifest, readPipfile),
		project.NewFormat(`([^/]*[-_.])?requirements([-_./][^/]*)?\.(txt|in|pip|lock)`,
			`\A(\s*#.*\n)*\s*(-[-a-z]+[ =]|[\w.-]+(\[.*\])?\s*[=~<>!]=)`, project.List, readRequirements).
			OrEnding(".txt", ".in"), // a list of bare names has no other mark
		project.NewFormat(`pixi\.lock|conda-lock\.ya?ml`, "", project.Lockfile, nil),
	}
})

// isRedundant passes over constraints, and a list that has been compiled.
func isRedundant(name string, beside func(string) bool) bool {
	return strings.HasPrefix(name, "constraints") || path.Ext(name) == ".in" && beside(strings.TrimSuffix(name, ".in")+".txt")
}

func completeComponent(s *project.Source, p *project.Package, _ string, qualifiers map[string]string) {
	if address := qualifiers["download_url"]; address != "" {
		locate(s, p, address)
	} else if index := qualifiers["repository_url"]; project.IsWebAddress(index) {
		p.Indexes = []string{index}
	}
}
