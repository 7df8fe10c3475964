package vscode

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/report"
)

// stored finds the extensions of VS Code and its forks, each of which keeps them in a folder named extensions.
var stored = &ondisk.Conventions{
	InFolder: func(f *ondisk.Folder) {
		if f.Owned || f.Parent != "extensions" || !f.Has(manifestName) {
			return
		}
		if p := describedBy(f.Read(manifestName)); p.Name != "" {
			f.Owned = true
			f.Add(ondisk.Copy{Package: p, Form: ondisk.Target, Kind: "extension"})
		}
	},
	InArchive: func(member string, read func() string) report.Package {
		if member != packedManifest {
			return report.Package{}
		}
		return describedBy(read())
	},
}

func describedBy(manifest string) report.Package {
	publisher := gjson.Get(manifest, "publisher").Str
	if publisher == "" {
		return report.Package{}
	}
	return report.Package{Ecosystem: report.VSCode, Name: strings.ToLower(publisher + "." + gjson.Get(manifest, "name").Str), Version: gjson.Get(manifest, "version").Str}
}
