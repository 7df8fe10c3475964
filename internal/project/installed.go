package project

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// treeAt returns nil for a folder that no installer filled.
func (r Reader) treeAt(folder string, entries []fs.DirEntry) (*Tree, *Conventions) {
	// Only the full path tells what "." is called.
	absolute, _ := filepath.Abs(folder)
	for _, c := range r {
		if c.TreeAt == nil {
			continue
		}
		if tree := c.TreeAt(filepath.Base(absolute), entries, r.IsListing); tree != nil {
			return tree, c
		}
	}
	return nil, nil
}

// EntriesOf lists a folder. One that exists and cannot be read is a problem.
func (s *Source) EntriesOf(folder string) []fs.DirEntry {
	entries, err := fs.ReadDir(s.Files, folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.Problems = append(s.Problems, ProblemOf(folder, err))
	}
	return entries
}

// InstalledFiles returns the files of a package on disk, relative to its
// Location and without those of the packages installed inside it. A folder that
// cannot be listed is among them, so that reading it fails in turn.
func (p *Package) InstalledFiles(files fs.FS) []string {
	if p.Members != nil {
		return p.Members
	}
	names := []string{}
	_ = fs.WalkDir(files, p.Location, func(name string, entry fs.DirEntry, err error) error {
		relative := strings.TrimPrefix(name, p.Location+"/")
		switch {
		case err != nil || !entry.IsDir():
			names = append(names, relative)
		case relative == p.NestedFolder:
			return fs.SkipDir
		}
		return nil
	})
	return names
}

// Place returns the folder of an installed package's metadata or, if it has none, its file.
func (p *Package) Place() string {
	if p.conventions != nil && slices.Contains(p.conventions.MetadataFiles, path.Base(p.File)) {
		return path.Dir(p.File)
	}
	return p.File
}
