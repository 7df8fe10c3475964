package project

import (
	"io/fs"
	"slices"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Conventions are how one ecosystem's projects list and install what they depend on.
// Naming and Formats are required.
type Conventions struct {
	Naming *release.Naming
	// ListedOnly says that its packages' code is not read. Their names keep the file's spelling.
	ListedOnly bool
	// Formats is a function so that its patterns can be compiled on first use.
	Formats func() []*Format
	// NameEndings hold an ending of each name that a format has, in lower case.
	NameEndings []string
	// IsRedundant reports whether a search passes over a file, given what lies beside it. Names are in lower case.
	IsRedundant func(name string, beside func(name string) bool) bool
	// ForcesVersions reports whether the files beside a lockfile override versions, which then need not fit a manifest's range.
	ForcesVersions func(lockfile *Source) bool
	// SettingsFiles tell its installers where to fetch from, or what to run.
	SettingsFiles []string

	// TreeAt returns nil for a folder that no installer filled. Its name is the last part of its full path.
	TreeAt func(name string, entries []fs.DirEntry, isListing func(file string) bool) *Tree
	// InstalledFolders are the names of folders that hold only installed packages.
	InstalledFolders []string
	// LinkedTrees are the names of links to folders that a search follows.
	LinkedTrees []string
	// StoreOf returns the installed folder that holds a link's target, or "". It is required if a Tree finds Links.
	StoreOf func(target string) (folder string, read func(*Source))
	// MetadataFiles describe the installed package whose folder they are in.
	MetadataFiles []string
	// NameInLocation serves the method of Package.
	NameInLocation func(*Package) (name, version string)
	// IsFor serves the method of Package. Without it, every package is for every platform.
	IsFor func(p *Package, platform string) bool

	// CompleteComponent adds to a package in a bill of materials what its name there and its purl's qualifiers say.
	CompleteComponent func(s *Source, p *Package, name string, qualifiers map[string]string)
	// ArchiveChecksum is the algorithm, if any, whose checksum in a bill is sure to be of the archive, and not of an installed file.
	ArchiveChecksum string
}

// A Tree is a folder that an installer filled.
type Tree struct {
	Read func(*Source)
	// OwnFolders is set if it may hold other things too, and then names what the installer made, in lower case.
	OwnFolders []string
}

// A Reader reads the projects of some ecosystems.
type Reader []*Conventions

// of returns nil for an ecosystem that the reader lacks.
func (r Reader) of(ecosystem report.Ecosystem) *Conventions {
	for _, c := range r {
		if c.Naming.Ecosystem == ecosystem {
			return c
		}
	}
	return nil
}

func (r Reader) anyHas(test func(*Conventions) bool) bool { return slices.ContainsFunc(r, test) }

// SettingsFiles returns the names of those that tell an ecosystem's installers where to fetch from, or what to run.
func (r Reader) SettingsFiles(ecosystem report.Ecosystem) []string {
	if c := r.of(ecosystem); c != nil {
		return c.SettingsFiles
	}
	return nil
}
