package project_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
)

// recorded calls check with the files that each tool wrote, and with what it listed. testdata/listed/record makes them.
func recorded(t *testing.T, check func(t *testing.T, files map[string]string, want string)) {
	names, _ := filepath.Glob("testdata/listed/*.txtar")
	if len(names) == 0 {
		t.Fatal("nothing is recorded")
	}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files := map[string]string{}
		for _, file := range archive.Files[1:] {
			files[file.Name] = string(file.Data)
		}
		t.Run(filepath.Base(name), func(t *testing.T) { check(t, files, string(archive.Files[0].Data)) })
	}
}

// listOf returns the packages in the form of a recording, and the files that could not be read in full.
func listOf(files map[string]string, change func(string) string) (list string, unread []string) {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(change(text))}
	}
	inventory := ecosystems.Projects().Read(tree, []string{"."}, project.Options{})
	var lines []string
	for _, p := range inventory.Packages {
		lines = append(lines, p.Name+" "+p.Version+"\n")
	}
	for _, problem := range inventory.Problems {
		if problem.Blocking {
			unread = append(unread, problem.File)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), unread
}

func TestListedLockfilesAgreeWithTheirTools(t *testing.T) {
	recorded(t, func(t *testing.T, files map[string]string, want string) {
		for saved, change := range map[string]func(string) string{
			"by the tool": strings.Clone,
			"on Windows":  func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			if got, unread := listOf(files, change); got != want || unread != nil {
				t.Errorf("as saved %s: got\n%swant\n%sunread: %v", saved, got, want, unread)
			}
		}
	})
}

func TestABrokenListedLockfileIsNamed(t *testing.T) {
	recorded(t, func(t *testing.T, files map[string]string, _ string) {
		for damage, change := range map[string]func(string) string{
			"emptied":       func(string) string { return "" },
			"an error page": func(string) string { return "<html><body>Not found</body></html>\n" },
			"another file":  func(string) string { return `{"message": "Not found"}` },
			"a conflict":    func(text string) string { return "<<<<<<< ours\n" + text },
			"cut short":     func(text string) string { return text[:strings.Index(text, "\n")+1+len(text)*2/5] },
		} {
			_, unread := listOf(files, change)
			// Nothing shows that a file of Gradle's was cut within a comment.
			if !slices.ContainsFunc(unread, func(name string) bool { return files[name] != "" }) && (damage != "cut short" || files["gradle.lockfile"] == "") {
				t.Errorf("%s: only %v is named", damage, unread)
			}
		}
	})
}

func TestListedFormsThatNoRecordingHas(t *testing.T) {
	const sum = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	for name, c := range map[string]struct{ text, want string }{
		"packages.config": {`<?xml version="1.0" encoding="utf-8"?><packages><package id="A.B" version="1.0" /><package id="C" version="2.0.0.1"/></packages>`, "pkg:nuget/A.B@1.0 pkg:nuget/C@2.0.0.1"},
		"gems.locked":     {"GEM\n  specs:\n    a (1.0)\n\nDEPENDENCIES\n  a\n\nCHECKSUMS\n  a (1.0) sha256=" + sum + "\n", "pkg:gem/a@1.0 sha256:" + sum},
		"go.sum":          {"a.example/b/c v1.10.0 h1:x=\na.example/b/c v1.9.0 h1:x=\na.example/d v1.0.0/go.mod h1:x=\n", "pkg:golang/a.example/b/c@v1.10.0"},
		"pom.xml": {
			`<?xml version="1.0" encoding="ISO-8859-1"?><project xmlns="urn:pom"><properties><v>${v}</v></properties><profiles><profile><dependencies><dependency>` +
				`<groupId>a.b</groupId><artifactId>c</artifactId><version>${v}</version></dependency></dependencies></profile></profiles></project>`, "pkg:maven/a.b/c",
		},
		"bom.json": {`{"bomFormat": "CycloneDX", "components": [{"purl": "pkg:maven/a.b/c@1.0?type=jar"}]}`, "pkg:maven/a.b/c@1.0"},
	} {
		inventory := ecosystems.Projects().Read(fstest.MapFS{name: {Data: []byte(c.text)}}, []string{"."}, project.Options{})
		got := inventory.PURLs()
		for _, p := range inventory.Packages {
			got = append(got, p.Hashes...)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, with %v", name, got, inventory.Problems)
		}
	}
}
