package pypi

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

type files = map[string]string

// with adds empty files of the given names.
func with(content files, names string) files {
	for name := range strings.FieldsSeq(names) {
		content[name] = ""
	}
	return content
}

// describe gives one item per entry: the phase if it changes, the file, and how it is entered.
func describe(layout *ecosystem.Layout) string {
	var items []string
	var phase report.Phase
	for _, e := range layout.Entries {
		if e.Phase != phase {
			phase = e.Phase
			items = append(items, strings.ToUpper(string(phase)))
		}
		item := e.File
		if e.Module != "" || e.Code != "" {
			item += "[" + e.Code + strings.TrimSuffix(e.Module+":"+e.Function, ":") + "]"
		}
		if e.Main && e.Phase != report.Unreached {
			item += "+main"
		}
		if e.Hooks {
			item += "+hooks"
		}
		if e.Language != ir.Python {
			item += "+" + string(e.Language)
		}
		items = append(items, item)
	}
	return strings.Join(items, " ")
}

func zipOf(t *testing.T, name, text string) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	content, err := w.Create(name)
	if err == nil {
		_, err = content.Write([]byte(text))
	}
	if err != nil || w.Close() != nil {
		t.Fatal("cannot write a zip:", err)
	}
	return out.String()
}

func TestEntries(t *testing.T) {
	const hashedCache = "\xa7\r\r\n\x01\x00\x00\x00"
	for _, c := range []struct {
		about, name string
		files       files
		want        string
	}{
		{"sdist", "p", with(files{"bin/run": "#!/usr/bin/env python3", "scripts/go.sh": "", "p/x.bat": ""},
			"setup.py p/A.py p/__init__.py p/q/__init__.py p/__main__.py p/tests/a.py p/test_a.py docs/conf.py examples/e/setup.py README"),
			"INSTALL setup.py+main IMPORT p/__init__.py p/A.py p/q/__init__.py CALL bin/run+main p/__main__.py+main scripts/go.sh+main+shell " +
				"UNREACHED docs/conf.py p/test_a.py p/x.bat+batch examples/e/setup.py p/tests/a.py"},
		{"project further down", "p", with(files{}, "a/b/setup.py a/b/docs/c.py a/b/sub/setup.py examples/setup.py"),
			"INSTALL a/b/setup.py+main UNREACHED examples/setup.py a/b/docs/c.py a/b/sub/setup.py"},
		{"other case", "p", with(files{}, "Setup.PY"), "INSTALL Setup.PY+main"},
		{"wheel", "p.whl", with(files{
			"p.dist-info/entry_points.txt": "[console_scripts]\n  p = p.cli:App.main [x]\n", "p.data/scripts/s": "#!python",
			"p.data/purelib/a.pth": "lib\r\n# import no\nimport a\n import no", "p/b.pth": "import b", "p.start": "# no\np.boot:go",
		}, "setup.py docs/d.py sitecustomize.py p/sitecustomize.py"),
			"STARTUP p.start[p.boot:go] sitecustomize.py p.data/purelib/a.pth[import a] IMPORT setup.py docs/d.py p/sitecustomize.py " +
				"CALL p.dist-info/entry_points.txt[p.cli:App.main] p.data/scripts/s+main UNREACHED p/b.pth[import b]"},
		{"sdist posing as a wheel", "p.tar.gz", with(files{}, "PKG-INFO p.dist-info/WHEEL setup.py"), "INSTALL setup.py+main"},
		{"pth line after a form feed", "p", files{"src/a.pth": bom + "# x\fimport a"}, "STARTUP src/a.pth[import a]"},
		{"in-tree backend", "p", with(files{"pyproject.toml": "[build-system]\nbuild-backend='b:api'\nbackend-path=['_x']"}, "_x/b.py"),
			"INSTALL pyproject.toml[b]+hooks IMPORT _x/b.py"},
		{"backend named like the standard library", "p", with(files{"pyproject.toml": "[build-system]\nbuild-backend='code'\nbackend-path=['.']"}, "code.py"),
			"INSTALL code.py+hooks IMPORT code.py"},
		{"hatch", "p", with(files{"pyproject.toml": "[tool.hatch.build.targets.wheel.hooks.custom]\npath='docs/h.txt'"}, "docs/h.txt"), "INSTALL docs/h.txt+hooks"},
		{"pdm", "p", with(files{}, "pyproject.toml pdm_build.py"), "INSTALL pdm_build.py+hooks"},
		{"poetry", "p", with(files{"pyproject.toml": "[tool.poetry]\nbuild='tools/b.py'\nscripts={p='p:go'}"}, "tools/b.py"),
			"INSTALL tools/b.py+main+hooks CALL pyproject.toml[p:go] UNREACHED tools/b.py"},
		{"cmdclass", "p", with(files{
			"setup.cfg":      "[options]\ncmdclass =\n  install = a.I\n  sdist = other.S\n[options.entry_points]\nconsole_scripts =\n  p = a:go",
			"pyproject.toml": "[tool.setuptools.cmdclass]\nbuild_py='b.B'\n[project.scripts]\np='a:go'",
		}, "a.py b.py"), "INSTALL pyproject.toml[b]+hooks setup.cfg[a]+hooks IMPORT a.py b.py CALL pyproject.toml[a:go]"},
		{"bytecode", "p", with(files{"__pycache__/c.cpython-311.pyc": hashedCache}, "a.py a.pyc __pycache__/a.cpython-311.pyc b.pyc c.py"),
			"IMPORT a.py b.pyc c.py __pycache__/c.cpython-311.pyc"},
		{"product named like tests", "test_p-1.0.zip", with(files{}, "test_p.py test_q.py"), "IMPORT test_p.py UNREACHED test_q.py"},
		{"installed side folder", "p", with(files{"p.egg-info/top_level.txt": "tools\np"}, "tools/a.py docs/__init__.py"), "IMPORT tools/a.py UNREACHED docs/__init__.py"},
		{"modules beside the packages", "p", with(files{"setup.py": "setup(packages=['q'], scripts=['tools/s.py'])"}, "boot.py q/__init__.py tools/s.py"),
			"INSTALL setup.py+main IMPORT q/__init__.py CALL tools/s.py+main UNREACHED boot.py"},
		{"nested archive, and a folder posing as one", "p", files{"PKG-INFO": "", "v.zip": zipOf(t, "setup.py", ""), "w.zip!/m.py": ""}, "IMPORT w.zip!/m.py UNREACHED v.zip!/setup.py"},
	} {
		t.Run(c.about, func(t *testing.T) {
			a := artifact.FromFiles(c.name, c.files)
			if got := describe(Read(a)); got != c.want || !Recognises(a) {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func open(t *testing.T, name, content string) *artifact.Artifact {
	a := artifact.NewReader(artifact.Limits{}, 0).OpenBytes(t.Context(), name, []byte(content))
	t.Cleanup(a.Close)
	return a
}

func TestLoneFiles(t *testing.T) {
	for name, want := range map[string]string{
		"test_a.py": "IMPORT test_a.py+main", "setup.py": "INSTALL setup.py+main", "a.pth": "STARTUP a.pth[import a]",
		"a.sh": "IMPORT a.sh+main+shell", "a.ps1": "IMPORT a.ps1+main+powershell", "a.bat": "IMPORT a.bat+main+batch",
	} {
		if a := open(t, name, "import a"); describe(Read(a)) != want || !Recognises(a) {
			t.Errorf("got %s, want %s", describe(Read(a)), want)
		}
	}
	if Recognises(open(t, "a.js", "a")) || Recognises(artifact.FromFiles("p", with(files{}, "package.json a.sh"))) {
		t.Error("recognised what holds no Python")
	}
}

func TestLinksAndDuplicatesKeepTheirPhase(t *testing.T) {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, h := range []tar.Header{
		{Name: "p/notes.txt"}, {Name: "p/setup.py", Typeflag: tar.TypeSymlink, Linkname: "notes.txt"},
		{Name: "p/sitecustomize.py", Size: 1}, {Name: "p/sitecustomize.py"},
	} {
		if err := w.WriteHeader(&h); err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write([]byte("a")[:h.Size])
	}
	_ = w.Close()
	const want = "INSTALL notes.txt+main STARTUP sitecustomize.py sitecustomize~shadowed1.py"
	if got := describe(Read(open(t, "p.tar", out.String()))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestIdentity(t *testing.T) {
	for name, text := range (files{
		"PKG-INFO":             bom + "Name: p\r\nVersion: 1.0\r\n\r\nName: q",
		"p.dist-info/METADATA": "\xff\xfe" + strings.Join(strings.Split("Name: p\nVersion: 1.0\n", ""), "\x00") + "\x00",
		"EGG-INFO/PKG-INFO":    "name: p\nversion: 1.0",
		"pyproject.toml":       bom + "[project]\nname='p'\nversion='1.0'",
		"setup.cfg":            "[metadata]\nname: p\nversion = 1.0",
	}) {
		if got := Read(artifact.FromFiles("x", files{name: text})).Package; got != (report.Package{Ecosystem: report.PyPI, Name: "p", Version: "1.0"}) {
			t.Errorf("%s gives %v", name, got)
		}
	}
	for name, want := range (files{"a-2fa-1.0.tar.gz": "a-2fa 1.0", "a_b-1.0-py3-none-any.whl": "a_b 1.0", "a-1-py2.7.egg": "a 1", "a.zip": "a "}) {
		if got := Read(open(t, name, zipOf(t, "m.py", ""))).Package; got.Name+" "+got.Version != want {
			t.Errorf("%s gives %v", name, got)
		}
	}
}

func TestDeclarations(t *testing.T) {
	content := files{
		"PKG-INFO":                "Requires-Dist: a @ https://a.invalid/a.zip ; os_name == 'nt'\nRequires-Dist: n @ https://n.invalid ; extra == 'dev'\nRequires-Dist: n>=1",
		"p.egg-info/requires.txt": "[:os_name=='nt']\nb@ git+ssh://b.invalid/b\n[dev]\nn @ https://n.invalid",
		"pyproject.toml":          "[build-system]\nrequires=['c @ https://c.invalid']\n[project.scripts]\npip3='p:a'\npipe='p:b'\n[tool.poetry.dependencies]\nd={git='git@d.invalid:d'}",
		"bin/sudo":                "",
	}
	var got []string
	for _, d := range Read(artifact.FromFiles("p", content)).Declarations {
		got = append(got, d.Operation+" "+d.Target)
		if shown := content[d.File][d.Span.Start:d.Span.End]; d.Operation == "dependency.url" && shown != d.Target {
			t.Errorf("the span of %s shows %q", d.Target, shown)
		}
	}
	want := []string{
		"dependency.url https://a.invalid/a.zip", "dependency.url git+ssh://b.invalid/b", "bin.shadow pip3",
		"dependency.url https://c.invalid", "dependency.url git@d.invalid:d", "bin.shadow sudo",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestBadPyprojectBlocksOnlyIfItMayHideCode(t *testing.T) {
	for text, blocking := range map[string]bool{
		"[project": false, "backend-path = [": true, `"backend\u002dpath" = [`: true,
		"a = " + strings.Repeat("[", maxTOMLBytes-10): false,
	} {
		gaps := Read(artifact.FromFiles("p", files{"pyproject.toml": text})).Gaps
		if len(gaps) != 1 || gaps[0].Cause != report.BadManifest || gaps[0].Blocking != blocking {
			t.Errorf("%.30q gives %v", text, gaps)
		}
	}
}

func TestNativeCodeIsSummarised(t *testing.T) {
	content := files{}
	for i := range 25 {
		content[fmt.Sprint(i, ".so")] = "\x7fELF"
	}
	gaps := Read(artifact.FromFiles("p", content)).Gaps
	if len(gaps) != 21 || gaps[0].Blocking || !strings.HasPrefix(gaps[20].Detail, "5 more") {
		t.Errorf("got %v", gaps)
	}
}

func TestResolve(t *testing.T) {
	content := with(files{"PKG-INFO": "Requires-Dist: dep", "v.zip": zipOf(t, "ns/m.py", "")},
		`setup.py os.py top.py src/p/__init__.py src/p/a.py src/p/json.py src/p/requests.py src/p/dep.py src/p/top.py
		src/p/both.py src/p/both/__init__.py src/p/c.pyc src/p/ns/m.py odd/q/__init__.py odd/q/m.py bin/s bin/helper.py
		httpx/m.py x.data/purelib/extra.py`)
	resolver := Read(artifact.FromFiles("p", content)).Resolver
	for _, c := range []struct{ from, name, want string }{
		{"setup.py", "p", "src/p/__init__.py"}, {"setup.py", "p.a", "src/p/a.py"}, {"setup.py", "extra", "x.data/purelib/extra.py"},
		{"setup.py", "os", ""}, {"setup.py", "os.path", ""}, {"setup.py", "httpx", ""}, {"setup.py", "p.none", ""}, {"setup.py", "", ""},
		{"setup.py", ".", "./"}, {"./", ".top", "top.py"}, {"setup.py", "..top", ""},
		{"src/p/a.py", ".", "src/p/__init__.py"}, {"src/p/a.py", ".json", "src/p/json.py"}, {"src/p/ns/m.py", "..a", "src/p/a.py"},
		{"src/p/a.py", ".both", "src/p/both/__init__.py"}, {"src/p/a.py", "p.c", "src/p/c.pyc"},
		{"src/p/a.py", "p.ns", "src/p/ns/"}, {"src/p/ns/", ".m", "src/p/ns/m.py"},
		{"src/p/a.py", "json", ""}, {"src/p/a.py", "requests", ""}, {"src/p/a.py", "dep", ""}, {"src/p/a.py", "a", ""},
		{"src/p/a.py", "top", "top.py"}, {"src/p/top.py", "a", "src/p/a.py"},
		{"odd/q/m.py", "q", "odd/q/__init__.py"}, {"PKG-INFO", "q.m", "odd/q/m.py"}, {"bin/s", "helper", "bin/helper.py"},
		{"v.zip!/ns/m.py", "ns.m", "v.zip!/ns/m.py"},
	} {
		if got, found := resolver.Resolve(c.from, c.name); got != c.want || found != (c.want != "") {
			t.Errorf("%q from %s gives %q, want %q", c.name, c.from, got, c.want)
		}
	}
}

func FuzzEveryModuleIsEntered(f *testing.F) {
	f.Add("setup.py p/__init__.py x.dist-info/METADATA a/b.data/purelib/c.py", "[options]\ncmdclass = a = p.B")
	f.Fuzz(func(t *testing.T, names, text string) {
		content := files{}
		for name := range strings.FieldsSeq(names + " setup.cfg pyproject.toml a.pth") {
			content[name] = text
		}
		a := artifact.FromFiles("p", content)
		entries := Read(a).Entries
		for _, file := range a.Files {
			entered := func(e program.Entry) bool { return e.File == file.Path }
			if artifact.Extension(file.Path) == ".py" && !slices.ContainsFunc(entries, entered) {
				t.Errorf("%s has no entry", file.Path)
			}
		}
	})
}
