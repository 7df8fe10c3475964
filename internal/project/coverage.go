package project

import (
	"path"
	"slices"
	"strings"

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

func (f *finder) noteLock(s *Source) {
	ecosystem := s.conventions.Naming.Ecosystem
	forces := func(c *Conventions) bool { return c.ForcesVersions != nil && c.ForcesVersions(s) }
	l := &lock{names: s.Names, versions: map[string][]*Package{}, overridden: f.reader.anyHas(forces)}
	f.locks[workspace{ecosystem, path.Dir(s.Path)}] = l
	for _, n := range s.Nodes {
		if n.workspace != "" {
			f.locks[workspace{ecosystem, s.Resolve(n.workspace)}] = l
		}
		if n.Package == nil {
			continue
		}
		if l.versions[n.Package.Name] = append(l.versions[n.Package.Name], n.Package); n.Package.Origin == Local {
			f.locks[workspace{ecosystem, n.Package.Location}] = l
		}
	}
}

// covers reports whether an installer would settle for what is locked, and fetch nothing else.
func (l *lock) covers(n *Node) bool {
	wanted, locked := n.Package, l.versions[n.Package.Name]
	switch {
	case n.Optional:
		return true
	case locked == nil:
		return l.names[wanted.Name] || l.names[n.Alias] && (n.Alias == wanted.Name || wanted.Origin != Registry || l.overridden)
	case l.overridden:
		return true
	}
	versions := wanted.Range
	if wanted.Version != "" {
		versions = "==" + wanted.Version
	}
	naming := wanted.conventions.Naming
	if pinned, ok := strings.CutPrefix(versions, "=="); ok {
		versions = naming.PinOperator + pinned
	}
	return slices.ContainsFunc(locked, func(p *Package) bool {
		if wanted.Origin != Registry {
			return p.Origin != Registry || p.Location == wanted.Location
		}
		isRange := strings.IndexAny(versions, "0123456789^~<>=!") == 0
		return !isRange || p.Version == "" || naming.Satisfies(p.Version, versions)
	})
}

// readManifests keeps the direct dependencies that no lockfile answers for.
func (f *finder) readManifests() {
	for _, s := range f.manifests {
		folder, stale := path.Dir(s.Path), false
		s.Nodes = slices.DeleteFunc(s.Nodes, func(n *Node) bool {
			if n.Package == nil {
				return true
			}
			l := f.locks[workspace{n.Package.Ecosystem, folder}]
			covered := l != nil && l.covers(n)
			stale = stale || l != nil && !covered
			return covered
		})
		switch {
		case stale:
			s.AddNote(report.Unlocked, "it asks for packages or versions that the lockfile lacks, and what those depend on went unchecked: bring the lockfile up to date")
		case len(s.Nodes) > 0:
			s.AddNote(report.Unlocked, "no lockfile was read with it, so only its direct dependencies are covered, and the rest went unchecked: make a lockfile, and audit that")
		case f.reader.anyHas(func(c *Conventions) bool { return f.locks[workspace{c.Naming.Ecosystem, folder}] != nil }):
			continue
		}
		f.keep(s)
	}
}
