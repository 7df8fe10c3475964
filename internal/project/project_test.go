package project_test

import (
	"cmp"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"golang.org/x/tools/txtar"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
)

var update = flag.Bool("update", false, "rewrite the want files in testdata")

// describe prints an inventory, a line for each package and problem.
func describe(inv *project.Inventory) string {
	var text strings.Builder
	for _, p := range inv.Packages {
		fields := []string{fmt.Sprintf("%s:%d %s %s", p.File, p.Line, p.String(), p.Origin), p.Location}
		for _, hash := range p.Hashes {
			fields = append(fields, fmt.Sprintf("%.11s", hash))
		}
		for _, archive := range p.Archives {
			fields = append(fields, archive.Name)
		}
		fields = append(append(fields, p.Indexes...), p.Members...)
		fields = append(fields, "in", p.Workspace, "by", strings.Join(p.Chain, " > "))
		text.WriteString(strings.Join(strings.Fields(strings.Join(fields, " ")), " ") + "\n")
	}
	for _, p := range inv.Problems {
		fmt.Fprintf(&text, "%s:%d %s blocking=%t %s\n", p.File, p.Line, p.Cause, p.Blocking, p.Detail)
	}
	return text.String()
}

func fixtures(t testing.TB) map[string]*txtar.Archive {
	names, _ := filepath.Glob("testdata/*.txtar")
	archives := map[string]*txtar.Archive{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		archives[name] = archive
	}
	return archives
}

func filesOf(archive *txtar.Archive, save func(string) string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, file := range archive.Files {
		files[file.Name] = &fstest.MapFile{Data: []byte(save(string(file.Data)))}
	}
	return files
}

func asIs(text string) string { return text }

func asUTF16(text string) string {
	data := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

// waysToSave keep every line in its place.
var waysToSave = map[string]func(string) string{
	"BOM":    func(text string) string { return "\ufeff" + text },
	"CRLF":   func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"spaces": func(text string) string { return strings.ReplaceAll(text, "\n", " \n") },
	"UTF-16": func(text string) string {
		if text == "" {
			return ""
		}
		return asUTF16(strings.ReplaceAll(text, "\n", "\r\n"))
	},
}

func TestFixtures(t *testing.T) {
	for name, archive := range fixtures(t) {
		for i, want := range archive.Files {
			if path.Base(want.Name) != "want" {
				continue
			}
			folder := []string{path.Dir(want.Name)}
			got := describe(ecosystems.Projects().Read(filesOf(archive, asIs), folder, project.Options{}))
			if *update {
				archive.Files[i].Data = []byte(got)
			} else if got != string(want.Data) {
				t.Errorf("%s %s: got\n%swant\n%s", name, folder, got, want.Data)
			}
			for way, save := range waysToSave {
				if saved := describe(ecosystems.Projects().Read(filesOf(archive, save), folder, project.Options{})); saved != got {
					t.Errorf("%s %s with %s: got\n%swant\n%s", name, folder, way, saved, got)
				}
			}
		}
		if *update {
			if err := os.WriteFile(name, txtar.Format(archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func readOne(name string, data []byte) *project.Inventory {
	return ecosystems.Projects().Read(fstest.MapFS{name: {Data: data}}, []string{name}, project.Options{})
}

func TestNamedFilesAreKnownByContent(t *testing.T) {
	for _, archive := range fixtures(t) {
		for _, file := range archive.Files {
			want := readOne(path.Base(file.Name), file.Data).PURLs()
			if !ecosystems.Projects().IsListing(file.Name) || want == nil || strings.HasPrefix(path.Base(file.Name), "pylock") || path.Dir(file.Name) == "oldpoetry" {
				continue
			}
			for _, name := range []string{"saved", strings.ToUpper(path.Base(file.Name))} {
				if got := readOne(name, file.Data).PURLs(); !slices.Equal(got, want) {
					t.Errorf("%s as %s: got %v, want %v", file.Name, name, got, want)
				}
			}
		}
	}
	for _, data := range []string{"", "hello, world", "\x00\x01\x02\x03"} {
		if inv := readOne("notes", []byte(data)); len(inv.Problems) != 1 || !inv.Problems[0].Blocking {
			t.Errorf("%q: %s", data, describe(inv))
		}
	}
}

func TestOptionsNarrowOnlyTheSearch(t *testing.T) {
	files := filesOf(fixtures(t)["testdata/npm.txtar"], asIs)
	options := project.Options{SkipInstalled: true, Skip: func(name string) bool { return path.Base(name) == "package.json" }}
	if inv := ecosystems.Projects().Read(files, []string{"installed"}, options); inv.Files != nil {
		t.Errorf("read %v", inv.Files)
	}
	if inv := ecosystems.Projects().Read(files, []string{"installed/node_modules", "installed/package.json"}, options); len(inv.Files) != 2 {
		t.Errorf("read %v", inv.Files)
	}
}

func TestMarksOfAnInstallerHideNoLockfile(t *testing.T) {
	for _, mark := range []string{"app/pyvenv.cfg", "app/conda-meta/x", "app/x.dist-info/x"} {
		files := fstest.MapFS{mark: {}, "app/lib/requirements.txt": {Data: []byte("a==1")}}
		if inv := ecosystems.Projects().Read(files, []string{"."}, project.Options{SkipInstalled: true}); len(inv.Packages) != 1 {
			t.Errorf("%s: %s", mark, describe(inv))
		}
	}
}

func TestLinksAreFollowedIntoAStoreOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for link, target := range map[string]string{
		"web/node_modules/a":                    "../../node_modules/.pnpm/a@1/node_modules/a",
		"web/node_modules/own":                  "..",
		"node_modules/.pnpm/a@1/node_modules/b": "../../b@1/node_modules/b",
	} {
		if err := cmp.Or(os.MkdirAll(path.Dir(link), 0o777), os.MkdirAll(path.Join(path.Dir(link), target), 0o777), os.Symlink(target, link)); err != nil {
			t.Skip(err)
		}
	}
	for _, folder := range []string{".", "web"} {
		if inv := ecosystems.Projects().Read(project.Disk, []string{folder}, project.Options{}); len(inv.Packages) != 2 {
			t.Errorf("%s: %s", folder, describe(inv))
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, archive := range fixtures(f) {
		for _, file := range archive.Files {
			if ecosystems.Projects().IsListing(file.Name) {
				f.Add(path.Base(file.Name), file.Data)
			}
		}
	}
	for _, name := range []string{"bun.lock", "uv.lock", "pdm.lock", "Pipfile.lock"} {
		f.Add(name, []byte("version = 1\n[metadata]\n[[package]]\nname = 'a'\nversion = '1'\n"))
		f.Add(name, []byte(`{"lockfileVersion": 1, "packages": {"a": ["a@1.0.0", "", {}]}, "default": {"a": {"version": "==1"}}}`))
	}
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		if !fs.ValidPath(name) || !ecosystems.Projects().IsListing(name) {
			return
		}
		inv := readOne(name, data)
		if inv.Files == nil && inv.Problems == nil {
			t.Error("the file was neither read nor reported")
		}
		for _, p := range inv.Packages {
			if p.Name == "" && p.Location == "" || len(p.Chain) == 0 || p.Line < 1 {
				t.Errorf("half a package: %+v", p)
			}
		}
		if again := readOne(name, data); describe(again) != describe(inv) {
			t.Error("two readings differ")
		}
	})
}
