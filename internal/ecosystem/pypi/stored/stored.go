// Package stored finds the copies of Python packages on a machine: installed, unpacked, and in the caches of pip and uv.
package stored

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/report"
)

const sourceMetadata = "PKG-INFO"

// Conventions are those of pip, uv and the tools that make environments.
var Conventions = &ondisk.Conventions{InFolder: inFolder, InArchive: inArchive, Places: []ondisk.Place{
	{Part: "/archive-v0/", Title: "uv's cache"},
	{Part: "/sdists-v", Title: "uv's cache"},
	{Part: "/pip/wheels/", Title: pipTitle},
	{Part: "/uv/tools/", Title: "global install"},
	{Part: "/pipx/venvs/", Title: "global install"},
	{Part: "/.local/lib/python", Title: "global install"},
}}

func inFolder(f *ondisk.Folder) {
	if inPipCache(f) {
		return
	}
	hasDistribution := false
	for _, entry := range f.Entries {
		if !strings.HasSuffix(entry.Name(), "-info") {
			continue
		}
		if p := namedBy(entry.Name()); p.Name != "" {
			hasDistribution = true
			f.Add(ondisk.Copy{Package: p, Path: f.Join(entry.Name()), Kind: "installed"})
		}
	}
	switch {
	case f.Owned:
	case f.Name == "site-packages", f.Name == "dist-packages", hasDistribution && strings.HasPrefix(f.Parent, "archive-v"): // uv unpacks each wheel there
		f.Owned = true
		f.Add(ondisk.Copy{Form: ondisk.Tree})
	case f.Has(sourceMetadata) && path.Ext(f.Name) != ".egg-info":
		c := ondisk.Copy{Package: describedBy(f.Read(sourceMetadata)), Kind: "folder"}
		if strings.Contains(f.Path, "/sdists-v") {
			f.Owned, c.Form = true, ondisk.Target
		}
		f.Add(c)
	}
}

// namedBy reads NAME-VERSION.dist-info and NAME-VERSION-pyX.Y.egg-info, in which a name has no dash.
func namedBy(entry string) report.Package {
	extension := path.Ext(entry)
	name, rest, _ := strings.Cut(strings.TrimSuffix(entry, extension), "-")
	if version, _, _ := strings.Cut(rest, "-"); version != "" && (extension == ".dist-info" || extension == ".egg-info") {
		return report.Package{Ecosystem: report.PyPI, Name: naming.Normalise(name), Version: version}
	}
	return report.Package{}
}

func describedBy(metadata string) report.Package {
	p := report.Package{Ecosystem: report.PyPI}
	for line := range strings.Lines(metadata) {
		switch key, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ":"); strings.ToLower(key) {
		case "name":
			p.Name = naming.Normalise(strings.TrimSpace(value))
		case "version":
			p.Version = strings.TrimSpace(value)
		case "":
			return p
		}
	}
	return p
}

func inArchive(member string, read func() string) report.Package {
	switch folder, name := path.Split(member); {
	case name == "METADATA" && strings.HasSuffix(folder, ".dist-info/"), name == sourceMetadata && strings.Count(folder, "/") <= 1:
		return describedBy(read())
	}
	return report.Package{}
}
