package project

import (
	"io/fs"
	"path"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
)

// A Role says how a file stands to the others in its folder.
type Role int

// The roles, from that whose files have the surest marks.
const (
	// A Lockfile lists everything, and answers for the manifests of its workspaces.
	Lockfile Role = iota
	// A Manifest names only direct dependencies.
	Manifest
	// A List stands by itself.
	List
)

// A Format is one kind of file that lists packages.
type Format struct {
	// name matches a file's folder and name, in lower case.
	name *regexp.Regexp
	// hasWords is a quick test that each such name passes.
	hasWords func(string) bool
	// content recognises a file that was named by the user, whatever it is called.
	content *regexp.Regexp
	// extensions are those of OrEnding.
	extensions []string
	role       Role
	// read is nil for a format that is known and not supported.
	read func(*Source) error
}

// NewFormat takes patterns for the name and the content, of which the latter may be empty.
// A nil read marks a format as known and not supported.
func NewFormat(name, content string, role Role, read func(*Source) error) *Format {
	f := &Format{name: regexp.MustCompile(`(^|/)(` + name + `)$`), role: role, read: read}
	tree, _ := syntax.Parse(name, syntax.Perl) // it has just been compiled
	f.hasWords = literalsTest(tree)
	if content != "" {
		f.content = regexp.MustCompile(`(?m)` + content)
	}
	return f
}

// OrEnding lets the format have a file with one of these extensions that the user names, if no format's content fits.
func (f *Format) OrEnding(extensions ...string) *Format {
	f.extensions = extensions
	return f
}

// A known format is one with its ecosystem's conventions, which are nil for a bill of materials.
type known struct {
	*Format
	conventions *Conventions
}

// billFormat is built on first use, to keep the start of other commands short.
var billFormat = sync.OnceValue(func() *Format {
	return NewFormat(`(.*\.)?(cdx|bom|sbom|cyclonedx|spdx)\.json`, `"(bomFormat|spdxVersion|@graph)"\s*:`, List, readBill)
})

// format returns the first that fits, or nil. Those with the surest marks come first, and those that cannot be read last.
func (r Reader) format(fits func(*Format) bool) (found *known) {
	if fits(billFormat()) {
		return &known{Format: billFormat()}
	}
	for _, c := range r {
		for _, f := range c.Formats() {
			if (found == nil || f.rank() < found.rank()) && fits(f) {
				found = &known{f, c}
			}
		}
	}
	return found
}

func (f *Format) rank() Role {
	if f.read == nil {
		return List + 1
	}
	return f.role
}

// formatNamed returns the format that a file's name promises, or nil.
func (r Reader) formatNamed(file string) *known {
	file = strings.ToLower(path.Join(path.Base(path.Dir(file)), path.Base(file)))
	// This spares the patterns nearly every file of a large tree.
	ends := func(ending string) bool { return strings.HasSuffix(file, ending) }
	if !ends(".json") && !r.anyHas(func(c *Conventions) bool { return slices.ContainsFunc(c.NameEndings, ends) }) {
		return nil
	}
	return r.format(func(f *Format) bool { return f.hasWords(file) && f.name.MatchString(file) })
}

// formatOf returns the format that text looks like, or nil.
func (r Reader) formatOf(file, text string) *known {
	if found := r.format(func(f *Format) bool { return f.content != nil && f.content.MatchString(text) }); found != nil {
		return found
	}
	return r.format(func(f *Format) bool { return slices.Contains(f.extensions, strings.ToLower(path.Ext(file))) })
}

// IsListing reports whether a file of that name is one that Read looks for.
func (r Reader) IsListing(file string) bool { return r.formatNamed(file) != nil }

// ListingsIn returns the paths of those among a folder's entries that Read would take.
func (r Reader) ListingsIn(folder string, entries []fs.DirEntry) (files []string) {
	for _, entry := range entries {
		if name := path.Join(folder, entry.Name()); !entry.IsDir() && r.IsListing(name) && !r.passesOver(entry.Name(), entries) {
			files = append(files, name)
		}
	}
	return files
}

// passesOver reports whether a search has no need of a file, given what lies beside it.
func (r Reader) passesOver(name string, beside []fs.DirEntry) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(beside, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
	}
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "._") || r.anyHas(func(c *Conventions) bool { return c.IsRedundant != nil && c.IsRedundant(name, has) })
}
