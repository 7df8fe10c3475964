package project

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/customs/customs/report"
)

// A role says how a file stands to the others in its folder.
type role int

const (
	// A lockfile lists everything, and answers for the manifests of its workspaces.
	lockfile role = iota
	// A list stands by itself.
	list
	// A manifest names only direct dependencies.
	manifest
)

type format struct {
	// name matches a file's folder and name, in lower case.
	name *regexp.Regexp
	// content recognises a file that was named by the user, whatever it is called.
	content   *regexp.Regexp
	ecosystem report.Ecosystem
	role      role
	// read is nil for a format that is known and not supported.
	read func(*source) error
}

func newFormat(name, content string, ecosystem report.Ecosystem, role role, read func(*source) error) *format {
	f := &format{name: regexp.MustCompile(`(^|/)(` + name + `)$`), ecosystem: ecosystem, role: role, read: read}
	if content != "" {
		f.content = regexp.MustCompile(`(?m)` + content)
	}
	return f
}

// formats is built on first use, to keep the start of other commands short.
var formats = sync.OnceValue(func() []*format {
	const npm, pypi = report.NPM, report.PyPI
	return []*format{
		newFormat(`(.*\.)?(cdx|bom|sbom|cyclonedx|spdx)\.json`, `"(bomFormat|spdxVersion|@graph)"\s*:`, "", list, readBill),
		newFormat(`bun\.lock`, `"workspaces"\s*:\s*\{\s*""`, npm, lockfile, readBunLock),
		newFormat(`package-lock\.json|npm-shrinkwrap\.json`, `"lockfileVersion"\s*:`, npm, lockfile, readNPMLock),
		newFormat(`yarn\.lock`, `^(# yarn lockfile v1|__metadata:)`, npm, lockfile, readYarnLock),
		newFormat(`pnpm-lock\.ya?ml`, `^lockfileVersion:`, npm, lockfile, readPNPMLock),
		newFormat(`pipfile\.lock`, `"pipfile-spec"\s*:`, pypi, lockfile, readPipfileLock),
		newFormat(`poetry\.lock`, `^content-hash\s*=`, pypi, lockfile, readPoetryLock),
		newFormat(`pdm\.lock`, `^lock_version\s*=`, pypi, lockfile, readPDMLock),
		newFormat(`pylock(\.[^./]+)?\.toml`, `^created-by\s*=`, pypi, lockfile, readPylock),
		newFormat(`uv\.lock|[^/]+\.py\.lock`, `^source\s*=\s*\{\s*(registry|virtual|editable)\b`, pypi, lockfile, readUVLock),
		newFormat(`package\.json`, `\A\s*\{[\s\S]*"(devD|d)ependencies"\s*:\s*\{`, npm, manifest, readPackageJSON),
		newFormat(`pyproject\.toml`, `^\[(project|tool\.poetry)[\].]`, pypi, manifest, readPyproject),
		newFormat(`pipfile`, `^\[(dev-)?packages\]`, pypi, manifest, readPipfile),
		newFormat(`([^/]*[-_.])?requirements([-_./][^/]*)?\.(txt|in|pip|lock)`,
			`\A(\s*#.*\n)*\s*(-[-a-z]+[ =]|[\w.-]+(\[.*\])?\s*[=~<>!]=)`, pypi, list, readRequirements),
		newFormat(`bun\.lockb`, "", npm, lockfile, nil),
		newFormat(`deno\.lock|shrinkwrap\.yaml|vlt-lock\.json`, "", npm, lockfile, nil),
		newFormat(`pixi\.lock|conda-lock\.ya?ml`, "", pypi, lockfile, nil),
	}
})

// formatNamed returns the format that a file's name promises, or nil.
func formatNamed(file string) *format {
	file = strings.ToLower(path.Join(path.Base(path.Dir(file)), path.Base(file)))
	if !plausibleName(file) {
		return nil
	}
	for _, f := range formats() {
		if f.name.MatchString(file) {
			return f
		}
	}
	return nil
}

// plausibleName spares the patterns nearly every file of a large tree.
func plausibleName(file string) bool {
	switch path.Ext(file) {
	case ".json", ".lock", ".lockb", ".yaml", ".yml", ".toml", ".txt", ".in", ".pip":
		return true
	}
	return strings.HasSuffix(file, "pipfile")
}

// formatOf returns the format that text looks like, or nil.
func formatOf(file, text string) *format {
	for _, f := range formats() {
		if f.content != nil && f.content.MatchString(text) {
			return f
		}
	}
	// A list of bare names has no mark but its extension.
	if extension := strings.ToLower(path.Ext(file)); extension == ".txt" || extension == ".in" {
		return formatNamed("requirements.txt")
	}
	return nil
}

// IsListing reports whether a file of that name is one that Read looks for.
func IsListing(file string) bool { return formatNamed(file) != nil }
