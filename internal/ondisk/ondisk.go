// Package ondisk says how to tell where a machine keeps copies of packages. Each ecosystem's folder fills that in.
package ondisk

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Conventions are one ecosystem's. Both functions may be nil, and are called from many goroutines.
type Conventions struct {
	// InFolder is shown every folder, each after those above it, and so must pass over most of them quickly.
	InFolder func(*Folder)
	// InArchive returns the package that a member of an archive describes, if it does.
	InArchive func(member string, read func() string) report.Package
	// Places name the kinds of place by a part of their paths. The first that fits counts.
	Places []Place
}

// A Place is a kind of place, such as a manager's cache.
type Place struct{ Part, Title string }

// A Form says how a copy's code is read.
type Form int

// The forms.
const (
	// NameOnly is looked up by its name. Its code is read with a Tree, or not at all.
	NameOnly Form = iota
	// Tree is a folder that package project reads as installed packages. It has no name itself.
	Tree
	// Unpacked is a folder that holds the package as its installer left it.
	Unpacked
	// Target is a folder that is scanned as a user would name it.
	Target
	// Archive is a file, or a part of one. If it has no name, its members say what it holds.
	Archive
	// Scattered is files that each lie under their hash.
	Scattered
)

// A Copy is a package, or something that may hold some.
type Copy struct {
	report.Package
	// Alias is another name that it lies under.
	Alias  string
	Hashes []release.Hash
	Form   Form
	// Path uses slashes. Kind says what is there, unless one of the Places says it better.
	Path, Kind string
	// Offset and Size, if set, are where an Archive is within its file.
	Offset, Size int64
	// Files returns the path on disk of each file that is Scattered.
	Files func() (map[string]string, error)
}

// A Folder is one step of a search.
type Folder struct {
	// Path uses slashes, and Name and Parent are its last two parts.
	Path, Name, Parent string
	Entries            []fs.DirEntry
	// Owned says that it lies within a package, an installed tree or a cache, and so holds no project,
	// tool or loose archive. To set it says so of the folder and all below it.
	Owned bool

	Copies   []Copy
	Problems []project.Problem
}

// Has reports whether the folder has an entry of that name.
func (f *Folder) Has(name string) bool {
	_, found := slices.BinarySearchFunc(f.Entries, name, func(entry fs.DirEntry, name string) int { return strings.Compare(entry.Name(), name) })
	return found
}

// Join returns the path of an entry.
func (f *Folder) Join(name string) string { return strings.TrimSuffix(f.Path, "/") + "/" + name }

// Add notes a copy. Its Path defaults to the folder's.
func (f *Folder) Add(c Copy) {
	if c.Path == "" {
		c.Path = f.Path
	}
	f.Copies = append(f.Copies, c)
}

// Read returns the text of an entry. If it cannot, it notes a problem and returns "".
func (f *Folder) Read(name string) string {
	text, err := ReadFile(f.Join(name))
	if err != nil {
		f.Problems = append(f.Problems, Unread(f.Join(name), err))
	}
	return text
}

// Above returns the name of a folder so many steps up.
func (f *Folder) Above(steps int) string {
	folder := f.Path
	for range steps {
		folder = path.Dir(folder)
	}
	return path.Base(folder)
}
