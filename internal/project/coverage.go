package project

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/report"
)

// A workspace is a folder, as one ecosystem sees it.
type workspace struct {
	ecosystem report.Ecosystem
	folder    string
}

// A lock is what a lockfile provides to the manifests of its workspaces.
type lock struct {
	names    map[string]bool
	versions map[string][]*Package
	// overridden says that the project forces versions, which then need not fit a manifest's range.
	overridden bool
}

func (f *finder) noteLock(s *source, ecosystem report.Ecosystem) {
	l := &lock{names: s.names, versions: map[string][]*Package{}}
	for _, name := range []string{"package.json", "pnpm-workspace.yaml", "pyproject.toml"} {
		text, _ := readText(s.files, s.resolve(name)) // one that is not there forces nothing
		l.overridden = l.overridden || strings.Contains(text, "override") || strings.Contains(text, `"resolutions"`)
	}
	f.locks[workspace{ecosystem, path.Dir(s.path)}] = l
	for _, n := range s.nodes {
		if n.workspace != "" {
			f.locks[workspace{ecosystem, s.resolve(n.workspace)}] = l
		}
		if n.pkg == nil {
			continue
		}
		if l.versions[n.pkg.Name] = append(l.versions[n.pkg.Name], n.pkg); n.pkg.Origin == Local {
			f.locks[workspace{ecosystem, n.pkg.Location}] = l
		}
	}
}

// covers reports whether an installer would settle for what is locked, and fetch nothing else.
func (l *lock) covers(n *node) bool {
	wanted, locked := n.pkg, l.versions[n.pkg.Name]
	switch {
	case n.optional:
		return true
	case locked == nil:
		return l.names[wanted.Name] || l.names[n.alias] && (n.alias == wanted.Name || wanted.Origin != Registry || l.overridden)
	case l.overridden:
		return true
	}
	versions := wanted.Range
	if wanted.Version != "" {
		versions = "==" + wanted.Version
	}
	if wanted.Ecosystem == report.NPM {
		versions = strings.TrimPrefix(versions, "==")
	}
	return slices.ContainsFunc(locked, func(p *Package) bool {
		if wanted.Origin != Registry {
			return p.Origin != Registry || p.Location == wanted.Location
		}
		isRange := strings.IndexAny(versions, "0123456789^~<>=!") == 0
		return !isRange || p.Version == "" || ecosystems.Naming(p.Ecosystem).Satisfies(p.Version, versions)
	})
}

// readManifests keeps the direct dependencies that no lockfile answers for.
func (f *finder) readManifests() {
	for _, s := range f.manifests {
		folder, stale := path.Dir(s.path), false
		s.nodes = slices.DeleteFunc(s.nodes, func(n *node) bool {
			if n.pkg == nil {
				return true
			}
			l := f.locks[workspace{n.pkg.Ecosystem, folder}]
			covered := l != nil && l.covers(n)
			stale = stale || l != nil && !covered
			return covered
		})
		switch {
		case stale:
			s.note(report.Unlocked, "it asks for packages or versions that the lockfile lacks, and what those depend on went unchecked: bring the lockfile up to date")
		case len(s.nodes) > 0:
			s.note(report.Unlocked, "no lockfile was read with it, so only its direct dependencies are covered, and the rest went unchecked: make a lockfile, and audit that")
		case f.locks[workspace{report.NPM, folder}] != nil || f.locks[workspace{report.PyPI, folder}] != nil:
			continue
		}
		f.keep(s)
	}
}
