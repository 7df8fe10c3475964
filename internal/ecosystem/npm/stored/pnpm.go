package stored

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

const storeTitle = "pnpm's store"

func isStore(name, parent string) bool {
	return len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == "" && strings.HasSuffix(parent, "store")
}

// inPNPMStore reads a store, which has each file under its hash, and an index of each package's files:
// among the files in v3, and in a folder of their own in v10.
func inPNPMStore(f *ondisk.Folder) bool {
	if isStore(f.Name, f.Parent) && f.Has("files") {
		if f.Owned = true; f.Name != "v3" && f.Name != "v10" {
			f.Problems = append(f.Problems, project.Problem{Gap: report.Gap{
				Cause: report.Unsupported, File: f.Path, Detail: "the index of this version of pnpm's store is not known, so its packages were found by their manifests, and not judged",
			}})
		}
		return true
	}
	if !f.Owned || len(f.Name) != 2 || f.Parent != "files" && f.Parent != "index" || !isStore(f.Above(2), f.Above(3)) {
		return false
	}
	store := path.Dir(path.Dir(f.Path))
	hasIndex := path.Base(store) == "v3" || path.Base(store) == "v10"
	for _, entry := range f.Entries {
		switch name := entry.Name(); {
		case strings.HasSuffix(name, ".json"):
			addIndexed(f, store, name)
		case !hasIndex:
			addIfManifest(f, name)
		}
	}
	return true
}

func addIndexed(f *ondisk.Folder, store, name string) {
	index, file := f.Read(name), f.Join(name)
	c := ondisk.Copy{Package: describedBy(index), Form: ondisk.Scattered, Path: file, Kind: storeTitle}
	c.Files = func() (map[string]string, error) { return filesIn(store, file) }
	if c.Name == "" && index != "" { // old indexes do not say
		files, err := c.Files()
		manifest, unread := ondisk.ReadFile(files[manifestName])
		if err = cmp.Or(err, unread); err != nil {
			f.Problems = append(f.Problems, ondisk.Unread(file, err))
			return
		}
		c.Package = describedBy(manifest)
	}
	f.Add(c)
}

func filesIn(store, indexFile string) (map[string]string, error) {
	index, err := ondisk.ReadFile(indexFile)
	files := map[string]string{}
	for name, file := range gjson.Get(index, "files").Map() {
		hash, isValid := release.ParseHash(file.Get("integrity").Str)
		if !isValid {
			return nil, fmt.Errorf("it gives no hash for %.100q", name)
		}
		if files[name] = path.Join(store, "files", hash.Digits()[:2], hash.Digits()[2:]); file.Get("mode").Int()&0o111 != 0 {
			files[name] += "-exec"
		}
	}
	return files, err
}

func addIfManifest(f *ondisk.Folder, name string) {
	const headBytes = 64 << 10
	head, err := ondisk.ReadPart(f.Join(name), 0, headBytes, headBytes)
	if err != nil {
		f.Problems = append(f.Problems, ondisk.Unread(f.Join(name), err))
	} else if text := strings.TrimLeft(string(head), "\ufeff \t\r\n"); strings.HasPrefix(text, "{") {
		if p := describedBy(text); p.Name != "" && p.Version != "" {
			f.Add(ondisk.Copy{Package: p, Path: f.Join(name), Kind: storeTitle})
		}
	}
}
