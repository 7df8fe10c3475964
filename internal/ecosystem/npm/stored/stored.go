// Package stored finds the copies of npm packages on a machine: installed, unpacked, and in the managers' caches.
package stored

import (
	"cmp"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/report"
)

const manifestName, modulesFolder = "package.json", "node_modules"

// Conventions are those of npm, pnpm, Yarn and bun.
var Conventions = &ondisk.Conventions{InFolder: inFolder, InArchive: inArchive, Places: []ondisk.Place{
	{Part: "/_cacache/", Title: "npm's cache"},
	{Part: "/_npx/", Title: "npx's cache"},
	{Part: "/pnpm/dlx/", Title: "pnpm's cache"},
	{Part: "/berry/cache/", Title: "Yarn's cache"},
	{Part: "/.yarn/cache/", Title: "Yarn's cache"},
	{Part: "/v6/npm-", Title: "Yarn's cache"},
	{Part: "/lib/node_modules/", Title: "global install"},
	{Part: "/npm/node_modules/", Title: "global install"},
	{Part: "/pnpm/global/", Title: "global install"},
	{Part: "/global/node_modules/", Title: "global install"},
}}

func inFolder(f *ondisk.Folder) {
	switch {
	case f.Name == modulesFolder && !f.Owned:
		f.Owned = true
		f.Add(ondisk.Copy{Form: ondisk.Tree})
	case inNPMCache(f), inPNPMStore(f), !f.Has(manifestName):
	case installedAs(f.Path) != "":
		p := describedBy(f.Read(manifestName))
		alias := installedAs(f.Path)
		p.Name = cmp.Or(p.Name, alias)
		f.Add(ondisk.Copy{Package: p, Alias: alias, Kind: "installed"})
	case f.Owned, f.Parent == "extensions": // one part of a package, or no npm package
	case strings.Contains(f.Name, "@@@"):
		f.Owned = true
		f.Add(ondisk.Copy{Package: describedBy(f.Read(manifestName)), Form: ondisk.Unpacked, Kind: "bun's cache"})
	default:
		if p := describedBy(f.Read(manifestName)); p.Name != "" && p.Version != "" {
			f.Add(ondisk.Copy{Package: p, Kind: "folder"})
		}
	}
}

// installedAs returns the name by which Node loads a folder, or "".
func installedAs(folder string) string {
	above, name := path.Split(folder)
	above, parent := path.Split(strings.TrimSuffix(above, "/"))
	switch grandparent := path.Base(above); {
	case parent == modulesFolder:
		return name
	case strings.HasPrefix(parent, "@") && grandparent == modulesFolder:
		return parent + "/" + name
	case name == "package" && grandparent == ".store": // Yarn's, which only the manifest names
		return parent
	}
	return ""
}

// describedBy reads no further than it must, as a machine has tens of thousands of manifests.
func describedBy(manifest string) report.Package {
	return report.Package{Ecosystem: report.NPM, Name: gjson.Get(manifest, "name").Str, Version: gjson.Get(manifest, "version").Str}
}

func inArchive(member string, read func() string) report.Package {
	folder, name := path.Split(member)
	if name != manifestName || folder == "extension/" || strings.Count(folder, "/") > 1 && installedAs(path.Clean(folder)) == "" {
		return report.Package{}
	}
	return describedBy(read())
}
