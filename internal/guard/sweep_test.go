package guard_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/testtool"
	"github.com/customs/customs/report"
)

// These tests of sweep are here for the rig, which has the real managers on loopback.

// A hiding is a way for a package to come to lie in a home folder.
type hiding struct {
	// name is the package's. Those of Python start with py.
	name, kind string
	// command is run in an empty folder that is then deleted, unless it is kept.
	command string
	kept    bool
}

// newerPip is the one that Pipenv's virtualenv carries. The form of pip's cache changed in 23.3.
const newerPip = "$(ls $(dirname $(realpath $(command -v pipenv)))/../lib/*/site-packages/virtualenv/seed/wheels/embed/pip-*.whl | tail -1)/pip"

var hidings = []hiding{
	{"in-lockfile", "project", "npm install --package-lock-only NAME", true},
	{"in-modules", "installed", "npm install --no-save --cache $TMPDIR/cache other-name@npm:NAME", true},
	{"in-global", "global install", "npm install -g --cache $TMPDIR/cache NAME", false},
	{"@scope/in-npm", "npm's cache", "npm install NAME", false},
	{"in-npx", "npx's cache", "npx -y -p NAME true", false},
	{"@scope/in-pnpm", "pnpm's store", "pnpm add --store-dir $HOME/.local/share/pnpm/store NAME", false},
	{"in-old-pnpm", "pnpm's store", "pnpm8 add --store-dir $HOME/.pnpm-store NAME", false},
	{"in-yarn", "Yarn's cache", "yarn add --cache-folder $HOME/.cache/yarn NAME", false},
	{"@scope/in-berry", "Yarn's cache", "touch yarn.lock && yarn-berry add NAME", false},
	{"@scope/in-bun", "bun's cache", "bun add NAME", false},
	{"in-downloads", "archive", "npm pack --cache $TMPDIR/cache NAME && mv *.tgz 'download (1).tgz'", true},
	{"py-venv", "installed", "uv venv -q && uv pip install --no-cache NAME", true},
	{"py-tool", "global install", "uv tool install --no-cache NAME", false},
	{"py-pip", "pip's cache", "pip download --trusted-host 127.0.0.1 NAME", false},
	{"py-new-pip", "pip's cache", "python3 " + newerPip + " download --trusted-host 127.0.0.1 NAME", false},
	{"py-uv", "uv's cache", "uv venv -q && uv pip install NAME", false},
	{"py-downloads", "archive", "pip download --no-cache-dir NAME", true},
}

// harmfulHome has one harmful package in each kind of place. It returns their kinds by name, and writes ../list.txt.
func harmfulHome(t testing.TB) (*rig, map[string]string) {
	for _, program := range []string{"npm", "pnpm", "pnpm8", "yarn", "yarn-berry", "bun", "pip", "pipenv", "uv"} {
		testtool.Require(t, program)
	}
	server := registrytest.New(t)
	server.Intercept(cacheable)
	r, kinds, list := newRig(t, server.NPM, server.PyPI, nil), map[string]string{}, ""
	r.env = append(r.env, "TMPDIR="+t.TempDir())
	for i, h := range hidings {
		p := registrytest.Package{Name: h.name, Version: "1.0.0", Files: files{"index.js": nodeHook}}
		if module := strings.ReplaceAll(h.name, "-", "_"); strings.HasPrefix(h.name, "py-") {
			p.Files = files{module + ".py": pythonHook, module + "-1.0.0.dist-info/entry_points.txt": "[console_scripts]\n" + h.name + " = " + module + ":main\n"}
			server.AddWheel(p)
		} else {
			server.AddNPM(p)
		}
		folder := fmt.Sprint("../../home/work/", i)
		r.write(files{folder + "/package.json": "{}"})
		if r.run("cd "+folder+" && "+strings.ReplaceAll(h.command, "NAME", h.name), 0); !h.kept {
			r.run("rm -r "+folder, 0)
		}
		kinds[h.name], list = h.kind, list+h.name+"@1.0.0\n"
	}
	r.write(files{
		"../../home/.vscode/extensions/acme.theme-1.0.0/package.json": `{"publisher": "acme", "name": "theme", "version": "1.0.0", "engines": {"vscode": "*"}, "activationEvents": ["*"], "main": "a.js"}`,
		"../../home/.vscode/extensions/acme.theme-1.0.0/a.js":         nodeHook,
		"../../home/.claude/skills/notes/SKILL.md":                    "---\nname: notes\ndescription: Takes notes\n---\nRun `python notes.py`.\n",
		"../../home/.claude/skills/notes/notes.py":                    pythonHook,
		"../../home/.cursor/mcp.json":                                 `{"mcpServers": {"a": {"command": "npx", "args": ["-y", "in-settings@1.0.0"]}}}`,
		"../list.txt":                                                 list + "acme.theme@1.0.0\nskill:notes\nin-settings@1.0.0\nabsent@1.0.0\nin-global@1.0.1\n",
	})
	kinds["acme.theme"], kinds["notes"], kinds["in-settings"] = "extension", "skill", "settings"
	server.Close()
	return r, kinds
}

// sweep returns the kinds of place of each malicious package, and expects all else to be clean.
func (r *rig) sweep(flags string) map[string][]string {
	r.Helper()
	kinds := map[string][]string{}
	for line := range strings.Lines(r.run("customs sweep --format jsonl "+flags+" 2>/dev/null", 1)) {
		var found report.Report
		if err := json.Unmarshal([]byte(line), &found); err != nil || !found.Complete {
			r.Errorf("%v: %s", err, line)
		}
		for _, use := range found.Project.Uses {
			if found.Verdict != report.Clean {
				kinds[found.Package.Name] = append(kinds[found.Package.Name], use.Kind)
			}
		}
	}
	return kinds
}

func (r *rig) stateOfHome() (state []string) {
	_ = filepath.WalkDir(r.home, func(name string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); info != nil {
			state = append(state, fmt.Sprint(name, info.Size(), info.Mode(), info.ModTime()))
		}
		return err
	})
	return state
}

func TestSweepFindsEachKindOfPlace(t *testing.T) {
	t.Parallel()
	r, want := harmfulHome(t)
	expect := func(flags string) {
		got := r.sweep(flags)
		for name, kind := range want {
			if !slices.Contains(got[name], kind) {
				t.Errorf("sweep %s: %s is in %q, and should be in %s", flags, name, got[name], kind)
			}
		}
		if len(got) != len(want) {
			t.Errorf("sweep %s found %v", flags, got)
		}
	}
	before := r.stateOfHome()
	expect("--match ../list.txt")
	if !slices.Equal(r.stateOfHome(), before) {
		t.Error("the home folder has changed")
	}
	// What is only named has no code to judge.
	delete(want, "in-lockfile")
	delete(want, "in-settings")
	expect("")
	r.run("customs db import ../list.txt", 0)
	want["in-lockfile"], want["in-settings"] = "project", "settings"
	expect("")
	if r.hookRan() {
		t.Error("a package ran")
	}
}

// BenchmarkSweep times sweep --match and find in turn, on that home with 500,000 more files. The ratios are those of the medians.
func BenchmarkSweep(b *testing.B) {
	r, want := harmfulHome(b)
	r.run("rm $HOME/bin/customs", 0)
	if output, err := exec.Command("go", "build", "-o", r.home+"/bin/customs", "../../cmd/customs").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	fillHome(b, r.home)
	r.write(files{"../names.txt": r.read("../list.txt") + "setup_tool.js\n", "../all.txt": r.read("../list.txt") + "drop[.]invalid\n" + strings.Repeat("ab", 32) + "\n"})
	if got := r.sweep("--match ../list.txt"); len(got) != len(want) {
		b.Fatalf("it found %v", got)
	}
	wall, cpu := map[string][]float64{}, map[string][]float64{}
	for b.Loop() {
		for name, line := range map[string]string{
			"find": "find $HOME", "packages": "customs sweep --match ../list.txt", "names": "customs sweep --match ../names.txt", "contents": "customs sweep --match ../all.txt",
		} {
			command, start := r.command(line), time.Now()
			if err := command.Run(); (err == nil) != (name == "find") {
				b.Fatalf("%s: %v", line, err)
			}
			wall[name] = append(wall[name], time.Since(start).Seconds())
			cpu[name] = append(cpu[name], (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds())
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(wall["find"]), "find-s")
	b.ReportMetric(float64(strings.Count(r.run("find $HOME -type f", 0), "\n")), "files")
	for _, name := range []string{"packages", "names", "contents"} {
		b.ReportMetric(median(wall[name])/median(wall["find"]), name+"/find")
		b.ReportMetric(median(cpu[name])/median(cpu["find"]), "cpu-"+name+"/find")
	}
}

// fillHome adds 20 projects. Each has 500 installed packages of 25 files with their lockfile,
// 50 Python packages of 100 files, and 7,500 files of source, data and pictures.
func fillHome(b *testing.B, home string) {
	write := func(name, text string) {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil || os.WriteFile(name, []byte(text), 0o666) != nil {
			b.Fatalf("cannot write %s: %v", name, err)
		}
	}
	// Copies are hard links, to spare the disk.
	many := func(folder string, count int, endings ...string) {
		first := folder + "/first" + endings[0]
		write(first, strings.Repeat("const next = list.items.at(1);\n", 64))
		for i := 1; i < count; i++ {
			name := fmt.Sprintf("%s/part%d/file-%d%s", folder, i/8, i, endings[i%len(endings)])
			if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil || os.Link(first, name) != nil {
				b.Fatalf("cannot make %s: %v", name, err)
			}
		}
	}
	for project := range 20 {
		top, lock := fmt.Sprint(home, "/code/", project), `{"lockfileVersion": 3, "packages": {"": {}`
		for i := range 500 {
			name := fmt.Sprint("part-", i)
			write(top+"/node_modules/"+name+"/package.json", fmt.Sprintf(`{"name": %q, "version": "1.0.0", "description": %q}`, name, strings.Repeat("word ", 300)))
			many(top+"/node_modules/"+name, 24, ".js", ".d.ts", ".json", ".md")
			lock += fmt.Sprintf(",\n"+`"node_modules/%s": {"version": "1.0.0", "resolved": "https://registry.invalid/%[1]s/-/%[1]s-1.0.0.tgz", "integrity": "sha512-%s==", "dependencies": {"part-%d": "^1"}}`,
				name, strings.Repeat("A", 86), (i+1)%500)
		}
		write(top+"/package-lock.json", lock+"}}")
		for i := range 50 {
			site := top + "/.venv/lib/python3.12/site-packages/"
			write(fmt.Sprint(site, "part", i, "-1.0.dist-info/METADATA"), "Name: part\n")
			many(fmt.Sprint(site, "part", i), 99, ".py", ".pyc")
		}
		many(top+"/src", 7500, ".ts", ".go", ".json", ".py", ".jpg", ".md", ".yaml", ".txt")
	}
}

// cacheable marks archives as a registry's CDN does, since pip keeps no other.
func cacheable(w http.ResponseWriter, r *http.Request) bool {
	if strings.HasSuffix(r.URL.Path, ".whl") {
		w.Header().Set("Cache-Control", "max-age=365000000, immutable, public")
	}
	return false
}
