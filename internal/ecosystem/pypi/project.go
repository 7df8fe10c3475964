package pypi

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/lang/python/resolver"
)

// A project is a folder that pip could install. An artifact has one at its root,
// and if that has no manifest, others further down.
type project struct {
	*resolver.Project
	// built says that it is a wheel or egg, which is unpacked and not run.
	built bool
	// unpacked says that only its content, which can be forged, marks it as built.
	unpacked bool
	manifest bool
	// metadata holds its .dist-info, .egg-info and EGG-INFO folders.
	metadata []string
	// packages says that it has a package other than its tests.
	packages bool

	// The rest is learnt from manifests.
	name     string
	topLevel map[string]bool
	scripts  map[string]bool
	// listsPackages and listsModules say which kinds the manifests select.
	listsPackages, listsModules bool
}

func newProject(folder string) *project {
	return &project{Project: resolver.NewProject(folder), topLevel: map[string]bool{}, scripts: map[string]bool{}}
}

func findProjects(archiveName string, members artifact.Members) map[string]*project {
	candidates := findManifests(archiveName, members)
	projects := map[string]*project{"": newProject("")}
	// Sorting puts the names with a common prefix between the first and the last.
	sources := slices.DeleteFunc(slices.Clone(members), func(m artifact.Member) bool { return !resolver.IsModuleName(m.Name) })
	holdsAll := func(folder string) bool {
		return len(sources) > 0 && strings.HasPrefix(sources[0].Name, folder) && strings.HasPrefix(sources[len(sources)-1].Name, folder)
	}
	for _, folder := range slices.SortedFunc(maps.Keys(candidates), artifact.ShallowFirst) {
		top, _, _ := strings.Cut(folder, "/")
		aside := isSideFolder(top) || inTestFolder(folder)
		if !projectOf(projects, folder).manifest && (!aside || holdsAll(folder)) {
			projects[folder] = candidates[folder]
		}
	}
	for _, m := range members {
		if !m.File.Nested {
			projectOf(projects, m.Name).observe(m.Name)
		}
	}
	return projects
}

// findManifests returns every folder that looks like a project.
func findManifests(archiveName string, members artifact.Members) map[string]*project {
	found, sdists := map[string]*project{}, map[string]bool{}
	at := func(folder string) *project {
		if found[folder] == nil {
			found[folder] = newProject(folder)
			found[folder].manifest = true
		}
		return found[folder]
	}
	for _, m := range members {
		folder := artifact.FolderOf(m.Name)
		switch base := strings.ToLower(m.Name[len(folder):]); {
		case m.File.Nested:
		case marksBuilt(path.Base(folder)):
			p := at(artifact.ParentOf(folder))
			p.built, p.Python3 = true, p.Python3 || strings.HasSuffix(folder, ".dist-info/")
		case base == "setup.py":
			at(folder)
		case base == "pyproject.toml":
			at(folder).Python3 = true
		case base == "pkg-info":
			sdists[folder] = true
		}
	}
	if !namedLikeBuilt(archiveName) {
		for folder, p := range found {
			p.built = p.built && !sdists[folder]
			p.unpacked = p.built
		}
	}
	return found
}

// projectOf returns the innermost project around a file or folder.
func projectOf(projects map[string]*project, name string) *project {
	for folder := artifact.FolderOf(name); len(projects) > 1 && folder != ""; folder = artifact.ParentOf(folder) {
		if p := projects[folder]; p != nil {
			return p
		}
	}
	return projects[""]
}

// observe learns from the name of one file. Names come sorted, so that repeats are adjacent.
func (p *project) observe(name string) {
	appendNew := func(list []string, folder string) []string {
		if len(list) > 0 && list[len(list)-1] == folder {
			return list
		}
		return append(list, folder)
	}
	folder := artifact.FolderOf(name)
	if base := path.Base(folder); isMetadataFolder(base) && slices.Contains(p.Roots[:3], artifact.ParentOf(folder)) {
		p.metadata = appendNew(p.metadata, folder)
	}
	if scheme, rest := p.dataScheme(name); (scheme == "purelib" || scheme == "platlib") && len(p.Roots) < resolver.MaxRoots {
		p.Roots = appendNew(p.Roots, strings.TrimSuffix(name, rest))
	}
	if stem(name) == "__init__" && !inTestFolder(name[len(p.Folder):]) {
		p.packages = true
	}
}

// dataScheme splits the name of a file in a wheel's NAME.data/SCHEME/ folder.
func (p *project) dataScheme(name string) (scheme, rest string) {
	top, below, _ := strings.Cut(strings.TrimPrefix(name, p.Folder), "/")
	if scheme, rest, ok := strings.Cut(below, "/"); ok && strings.HasSuffix(top, ".data") {
		return scheme, rest
	}
	return "", ""
}

// inSite reports whether a file or package in folder may land directly in site-packages.
func (p *project) inSite(folder string) bool {
	switch scheme, rest := p.dataScheme(folder); scheme {
	case "data":
		return true
	case "purelib", "platlib":
		return rest == ""
	}
	return folder == p.Folder || !p.built && slices.Contains(p.Roots, folder)
}

// isSideFolder reports whether a top folder of this name usually serves only the developers.
func isSideFolder(name string) bool {
	switch strings.ToLower(name) {
	case "example", "examples", "sample", "samples", "demo", "demos", "tutorial", "tutorials",
		"doc", "docs", "documentation", "bench", "benchmark", "benchmarks", "tool", "tools", "testing",
		"ci", ".ci", ".github", ".gitlab", ".circleci", ".azure-pipelines", ".devcontainer", "__macosx":
		return true
	}
	return false
}

func isTestFolder(name string) bool {
	switch strings.ToLower(name) {
	case "test", "tests", "testdata", "test_data", "test-data", "testsuite", "unittests", "unit_tests":
		return true
	}
	return false
}

func inTestFolder(name string) bool {
	for part := range strings.SplitSeq(artifact.FolderOf(name), "/") {
		if isTestFolder(part) {
			return true
		}
	}
	return false
}

func isTest(name string) bool {
	return inTestFolder(name) || stem(name) == "conftest" || strings.HasPrefix(stem(name), "test_")
}
