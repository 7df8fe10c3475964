package stored

import (
	"os"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// inNPMCache reads the index, whose files have a line of a checksum, a tab and JSON for each response.
func inNPMCache(f *ondisk.Folder) bool {
	f.Owned = f.Owned || f.Name == "_cacache"
	if !f.Owned {
		return false
	}
	top, _, isIndex := strings.Cut(f.Path, "/_cacache/index-v5/")
	for i := 0; isIndex && i < len(f.Entries); i++ {
		if f.Entries[i].IsDir() {
			continue
		}
		for line := range strings.Lines(f.Read(f.Entries[i].Name())) {
			if _, entry, found := strings.Cut(line, "\t"); found {
				addResponse(f, top, entry)
			}
		}
	}
	return isIndex
}

// addResponse leaves an archive without a name if its address has none.
func addResponse(f *ondisk.Folder, top, entry string) {
	hashes, _ := release.ParseHashes(gjson.Get(entry, "integrity").Str) // an entry that was deleted has none
	if len(hashes) == 0 || strings.Contains(gjson.Get(entry, "metadata.resHeaders.content-type").Str, "json") {
		return
	}
	c := ondisk.Copy{Package: archiveAt(gjson.Get(entry, "key").Str), Hashes: hashes, Form: ondisk.Archive}
	hash := release.Strongest(hashes)[0]
	digits := hash.Digits()
	c.Path = path.Join(top, "_cacache/content-v2", hash.Algorithm(), digits[:2], digits[2:4], digits[4:])
	if _, err := os.Lstat(c.Path); !os.IsNotExist(err) {
		f.Add(c)
	}
}

// archiveAt reads an address that ends in /NAME/-/NAME-VERSION.tgz, with or without a scope before it.
func archiveAt(address string) report.Package {
	address, _, _ = strings.Cut(address, "?")
	before, file, _ := strings.Cut(project.Unescaped(address), "/-/")
	above, name := path.Split(before)
	version, hasName := strings.CutPrefix(path.Base(file), name+"-")
	if version, isTarball := strings.CutSuffix(version, ".tgz"); hasName && isTarball {
		if scope := path.Base(above); strings.HasPrefix(scope, "@") {
			name = scope + "/" + name
		}
		return report.Package{Ecosystem: report.NPM, Name: name, Version: version}
	}
	return report.Package{}
}
