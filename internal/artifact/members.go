package artifact

import (
	"slices"
	"strings"
)

// A Member is a file under a name that it would have once unpacked. A link gives
// a file a second name, and a duplicate gives a name a second file.
type Member struct {
	Name string
	File *File
}

// Members are sorted by name, and within a name the one that is installed is first.
type Members []Member

// MembersOf lists the files of an artifact under all their names.
func MembersOf(a *Artifact) Members {
	members := make(Members, 0, len(a.Files))
	for _, f := range a.Files {
		members = append(members, Member{f.InstallPath(), f})
	}
	targets := map[string]string{}
	for _, link := range a.Links {
		targets[link.Path] = link.Target
	}
	const maxHops = 40 // as in Linux
	for _, link := range a.Links {
		for hop, target := 0, link.Target; hop < maxHops && target != ""; hop, target = hop+1, targets[target] {
			if f := a.File(target); f != nil {
				members = append(members, Member{link.Path, f})
				break
			}
		}
	}
	slices.SortStableFunc(members, func(x, y Member) int { return strings.Compare(x.Name, y.Name) })
	return members
}

// From returns the members from the first whose name is not before name.
func (members Members) From(name string) Members {
	i, _ := slices.BinarySearchFunc(members, name, func(m Member, name string) int { return strings.Compare(m.Name, name) })
	return members[i:]
}

// Named returns the files that claim a name.
func (members Members) Named(name string) []*File {
	var files []*File
	for _, m := range members.From(name) {
		if m.Name != name {
			break
		}
		files = append(files, m.File)
	}
	return files
}
