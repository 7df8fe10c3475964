package ondisk

import (
	"regexp"
	"strings"
	"sync"

	"github.com/customs/customs/report"
)

// A Cache is a manager's, in which the path of a file tells the package. What else lies there is its dependencies' source.
type Cache struct {
	// Top is how the path of its folder ends, with a slash before it.
	Top, Title string
	// Pattern matches a path below that, with groups for the name and the version.
	Pattern string
	// Name, if set, turns the first group into the name.
	Name func(string) string
}

// Of returns the conventions of an ecosystem that has only this cache.
func (c Cache) Of(ecosystem report.Ecosystem) *Conventions {
	pattern, top := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(c.Pattern) }), c.Top+"/"
	return &Conventions{InFolder: func(f *Folder) {
		f.Owned = f.Owned || strings.HasSuffix(f.Path, c.Top)
		if !f.Owned {
			return
		}
		_, below, isWithin := strings.Cut(f.Path, top)
		for i := 0; isWithin && i < len(f.Entries); i++ {
			entry := f.Entries[i].Name()
			if parts := pattern().FindStringSubmatch(below + "/" + entry); parts != nil {
				p := report.Package{Ecosystem: ecosystem, Name: parts[1], Version: parts[2]}
				if c.Name != nil {
					p.Name = c.Name(p.Name)
				}
				f.Add(Copy{Package: p, Path: f.Join(entry), Kind: c.Title})
			}
		}
	}}
}
