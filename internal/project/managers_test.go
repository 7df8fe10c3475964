package project_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/testtool"
)

// A managerCase has a real package manager lock a project, and say what it locked.
type managerCase struct {
	name string
	// files are added to the project, with REGISTRY for the registry's address.
	files map[string]string
	// commands are run in order. The last prints the manager's own list.
	commands []string
	// written are the files and trees that must give that list.
	written []string
	// unhashed and unchained are those of them whose format has no hashes, or no dependencies.
	unhashed, unchained []string
}

func (c managerCase) run(t *testing.T, registry string, common map[string]string, env ...string) (folder string, listed []string) {
	program, _, _ := strings.Cut(c.commands[0], " ")
	testtool.Require(t, program)
	t.Parallel()
	folder, home := t.TempDir(), t.TempDir()
	files := maps.Clone(common)
	maps.Copy(files, c.files)
	for name, text := range files {
		name = filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(strings.ReplaceAll(text, "REGISTRY", registry)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var output []byte
	for _, line := range c.commands {
		command := exec.CommandContext(t.Context(), "sh", "-c", line)
		var complaints strings.Builder
		command.Dir, command.Stderr = folder, &complaints
		command.Env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+home, "TMPDIR="+home, "NO_COLOR=1", "LANG=C.UTF-8")
		var err error
		if output, err = command.Output(); err != nil {
			t.Fatalf("%s: %v\n%s%s", line, err, output, complaints.String())
		}
	}
	// Some managers list a package by its alias, and all list the project's own, at version 0.
	for _, m := range listedPackage.FindAllStringSubmatch(strings.ReplaceAll(string(output), "nick@", "real@"), -1) {
		listed = append(listed, strings.ReplaceAll(strings.ToLower(m[1]), "_", "-")+"@"+m[2])
	}
	slices.Sort(listed)
	return folder, slices.Compact(listed)
}

var listedPackage = regexp.MustCompile(`((?:@scope/)?[\w-]+)(?:@|@npm:|==| +\(!\) +| +)([1-9]\.\d\.\d)\b`)

// check compares each file with the manager's list, and follows one package from its line to its hash.
func (c managerCase) check(t *testing.T, folder string, listed []string, count int, deep *registrytest.Archive, workspace, chain string) {
	if len(listed) != count {
		t.Errorf("the manager lists %v, and not %d packages", listed, count)
	}
	for _, name := range c.written {
		inv := ecosystems.Projects().Read(project.Disk, []string{filepath.Join(folder, name)}, project.Options{})
		var got []string
		for _, p := range inv.Packages {
			if p.Name != "" && !strings.HasPrefix(p.Version, "0.") {
				got = append(got, p.String())
			}
			if p.Name == deep.Name && p.Version == deep.Version {
				c.checkDetails(t, name, p, deep, workspace, chain)
			}
		}
		if slices.Sort(got); !slices.Equal(slices.Compact(got), listed) || inv.Problems != nil {
			t.Errorf("%s: the manager lists %v, and customs\n%s", name, listed, describe(inv))
		}
		if data, err := os.ReadFile(filepath.Join(folder, name)); err == nil {
			want := readOne(name, data).PURLs()
			for way, save := range waysToSave {
				if got := readOne(name, []byte(save(string(data)))).PURLs(); !slices.Equal(got, want) {
					t.Errorf("%s with %s: got %v, want %v", name, way, got, want)
				}
			}
			if got := readOne("renamed", data).PURLs(); !slices.Equal(got, want) {
				t.Errorf("%s under another name: got %v, want %v", name, got, want)
			}
		}
	}
	if inv := ecosystems.Projects().Read(project.Disk, []string{folder}, project.Options{SkipInstalled: true}); inv.Problems != nil {
		t.Errorf("the whole folder:\n%s", describe(inv))
	}
}

func (c managerCase) checkDetails(t *testing.T, name string, p project.Package, deep *registrytest.Archive, workspace, chain string) {
	if p.Origin == project.Installed {
		return
	}
	text, _ := project.ReadText(project.Disk, p.File)
	if line := strings.Split(text, "\n")[p.Line-1]; !strings.Contains(line, deep.Name) {
		t.Errorf("%s: line %d is %q", name, p.Line, line)
	}
	if got := strings.Join(p.Chain, " > "); !slices.Contains(c.unchained, name) && !strings.HasSuffix(got, chain) {
		t.Errorf("%s: the chain is %s, want %s", name, got, chain)
	}
	if name == c.written[0] && p.Workspace != workspace {
		t.Errorf("%s: the workspace is %s, want %s", name, p.Workspace, workspace)
	}
	hashed := slices.Contains(p.Hashes, "sha256:"+deep.SHA256()) || slices.Contains(p.Hashes, project.NormalHash(deep.Integrity()))
	if hashed == slices.Contains(c.unhashed, name) || p.Origin != project.Registry {
		t.Errorf("%s: origin %s, hashes %v", name, p.Origin, p.Hashes)
	}
}

func TestJavaScriptManagers(t *testing.T) {
	server := registrytest.New(t)
	add := func(name, version, fields string) *registrytest.Archive {
		manifest := fmt.Sprintf(`{"name": %q, "version": %q, "license": "MIT" %s}`, name, version, fields)
		return server.AddNPM(registrytest.Package{Name: name, Version: version, Files: map[string]string{"package.json": manifest}})
	}
	add("top", "1.0.0", `, "dependencies": {"@scope/mid": "^1.0.0", "shared": "^1.0.0"}`)
	add("@scope/mid", "1.1.0", `, "dependencies": {"shared": "^2.0.0", "top": "*"}`)
	add("shared", "1.0.0", "")
	add("shared", "2.0.0", "")
	add("real", "3.0.0", "")
	add("plugin", "1.0.0", `, "peerDependencies": {"top": "*"}`)
	add("optional", "1.0.0", "")
	add("for-app", "1.0.0", `, "dependencies": {"deep": "~1.2.0"}`)
	deep := add("deep", "1.2.3", "")
	add("unused", "1.0.0", "")
	common := map[string]string{
		"package.json": `{"name": "root", "version": "0.0.0", "private": true, "workspaces": ["apps/*"],
			"dependencies": {"top": "^1.0.0", "nick": "npm:real@^3.0.0"},
			"devDependencies": {"plugin": "1.0.0"}, "optionalDependencies": {"optional": "*"}}`,
		"apps/web/package.json": `{"name": "web", "version": "0.0.0", "dependencies": {"for-app": "1"}}`,
		".npmrc":                "registry=REGISTRY\n",
	}
	pnpm := func(program string) managerCase {
		return managerCase{
			name: program, files: map[string]string{"pnpm-workspace.yaml": "packages: [apps/*]\n"},
			commands: []string{program + " install", program + " ls -r --depth 9"}, written: []string{"pnpm-lock.yaml", "node_modules"},
		}
	}
	cases := []managerCase{
		{
			name: "npm", written: []string{"package-lock.json", "node_modules", "app.cdx.json", "app.spdx.json"},
			commands: []string{"npm install", "npm sbom --sbom-format cyclonedx >app.cdx.json", "npm sbom --sbom-format spdx >app.spdx.json", "npm ls --all"},
		},
		{
			name: "npm-v2", written: []string{"npm-shrinkwrap.json"},
			commands: []string{"npm install --lockfile-version 2", "npm shrinkwrap --lockfile-version 2", "npm ls --all"},
		},
		{
			name: "npm-v1", written: []string{"package-lock.json"},
			commands: []string{"npm install --lockfile-version 1", "npm ls --all"},
		},
		{
			name: "yarn", files: map[string]string{".yarnrc": "registry \"REGISTRY\"\ndisable-self-update-check true\n"},
			commands: []string{"yarn install", "yarn list --json | grep -o '\"name\":\"[^\"]*'"}, written: []string{"yarn.lock", "node_modules"},
		},
		{
			name: "yarn-berry", written: []string{"yarn.lock"}, unhashed: []string{"yarn.lock"},
			files:    map[string]string{".yarnrc.yml": "npmRegistryServer: REGISTRY\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n"},
			commands: []string{"yarn-berry install", "yarn-berry info --all --recursive --name-only"},
		},
		pnpm("pnpm"), pnpm("pnpm8"), pnpm("pnpm7"),
		{name: "bun", commands: []string{"bun install", "bun pm ls --all"}, written: []string{"bun.lock", "node_modules"}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			folder, listed := c.run(t, server.NPM, common, onlyLoopback(server)...)
			c.check(t, folder, listed, 9, deep, "apps/web", "for-app@1.0.0 > deep@1.2.3")
		})
	}
}

func TestPythonManagers(t *testing.T) {
	server := registrytest.New(t)
	add := func(name, version string, dependencies map[string]string) *registrytest.Archive {
		module := strings.ToLower(name) + ".py"
		return server.AddWheel(registrytest.Package{Name: name, Version: version, Dependencies: dependencies, Files: map[string]string{module: ""}})
	}
	add("Top_Level", "1.0.0", map[string]string{"middle": ">=1"})
	add("middle", "1.0.0", nil)
	add("middle", "2.0.0", map[string]string{"deep": "<2"})
	deep := add("deep", "1.2.3", nil)
	server.AddSdist(deep.Package)
	add("deep", "2.0.0", nil)
	add("devtool", "3.0.0", nil)
	const manifest = `[project]
name = "own"
version = "0.0.0"
requires-python = ">=3.9"
dependencies = ["top.level"]
[dependency-groups]
dev = ["devtool>=3"]
`
	cases := []managerCase{
		{
			name: "uv", files: map[string]string{"pyproject.toml": manifest + "[[tool.uv.index]]\nurl = 'REGISTRY'\ndefault = true\n"},
			commands: []string{
				"uv sync", "uv export -o pylock.toml", "uv export -o requirements.txt",
				"uv export --format cyclonedx1.5 -o app.cdx.json", "uv pip freeze",
			},
			written:  []string{"uv.lock", "pylock.toml", "requirements.txt", "app.cdx.json", ".venv"},
			unhashed: []string{"app.cdx.json"}, unchained: []string{"pylock.toml"},
		},
		{
			name:     "poetry",
			files:    map[string]string{"pyproject.toml": manifest + "[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = 'own'\nurl = 'REGISTRY'\n"},
			commands: []string{"poetry lock", "poetry show"}, written: []string{"poetry.lock"},
		},
		{
			name: "pdm", files: map[string]string{"pyproject.toml": manifest + "[[tool.pdm.source]]\nname = 'pypi'\nurl = 'REGISTRY'\n"},
			commands: []string{"pdm lock", "pdm export"}, written: []string{"pdm.lock"},
		},
		{
			name:     "pipenv",
			files:    map[string]string{"Pipfile": "[[source]]\nname = 'pypi'\nurl = 'REGISTRY'\nverify_ssl = false\n[packages]\ntop_level = '*'\n[dev-packages]\ndevtool = '>=3'\n"},
			commands: []string{"pipenv lock", "pipenv requirements --dev"}, written: []string{"Pipfile.lock"}, unchained: []string{"Pipfile.lock"},
		},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			folder, listed := c.run(t, server.PyPI, map[string]string{}, onlyLoopback(server)...)
			c.check(t, folder, listed, 4, deep, ".", "top-level@1.0.0 > middle@2.0.0 > deep@1.2.3")
		})
	}
}

func TestManagersRecordOtherOrigins(t *testing.T) {
	server := registrytest.New(t)
	tarball := registrytest.New(t).AddNPM(registrytest.Package{Name: "elsewhere", Version: "1.0.0"})
	wheel := server.AddWheel(registrytest.Package{Name: "remote", Version: "1.0.0"})
	packedWheel := registrytest.Wheel(registrytest.Package{Name: "packed", Version: "1.0.0"})
	js := map[string]string{
		"package.json": `{"name": "root", "version": "0.0.0",
			"dependencies": {"remote": "` + tarball.URL + `", "packed": "file:./packed.tgz", "folder": "file:./vendor"}}`,
		"packed.tgz":          string(registrytest.Tarball(registrytest.Package{Name: "packed", Version: "1.0.0"}).Data),
		"vendor/package.json": `{"name": "folder", "version": "1.0.0"}`,
		".yarnrc":             "registry \"REGISTRY\"\ndisable-self-update-check true\n",
		".yarnrc.yml":         "npmRegistryServer: REGISTRY\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n",
	}
	const manifest = "[project]\nname = 'own'\nversion = '0.0.0'\nrequires-python = '>=3.9'\ndependencies = ['remote @ %s', %q]\n%s"
	python := func(packed, more string) map[string]string {
		return map[string]string{"pyproject.toml": fmt.Sprintf(manifest, wheel.URL, packed, more), packedWheel.FileName: string(packedWheel.Data)}
	}
	inFolder := "{path = '" + packedWheel.FileName + "'}\n"
	for command, files := range map[string]map[string]string{
		"npm install": js, "pnpm install": js, "pnpm8 install": js, "pnpm7 install": js, "yarn install": js, "yarn-berry install": js, "bun install": js,
		"uv lock":     python("packed", "[tool.uv.sources]\npacked = "+inFolder),
		"poetry lock": python("packed", "[tool.poetry.dependencies]\npacked = "+inFolder+"[[tool.poetry.source]]\nname = 'own'\nurl = 'REGISTRYsimple'\n"),
		"pdm lock":    python("packed @ file:///${PROJECT_ROOT}/"+packedWheel.FileName, "[[tool.pdm.source]]\nname = 'pypi'\nurl = 'REGISTRYsimple'\n"),
	} {
		t.Run(command, func(t *testing.T) {
			folder, _ := managerCase{commands: []string{command}}.run(t, server.NPM, files, onlyLoopback(server)...)
			want := []string{tarball.URL, "packed.tgz", "vendor"}
			if files["package.json"] == "" {
				want = []string{wheel.URL, packedWheel.FileName}
			}
			inv := ecosystems.Projects().Read(project.Disk, []string{folder}, project.Options{SkipInstalled: true})
			var got []string
			for _, p := range inv.Packages {
				got = append(got, strings.TrimPrefix(p.Location, filepath.ToSlash(folder)+"/"))
			}
			if slices.Sort(got); !slices.Equal(got, want) || inv.Problems != nil {
				t.Errorf("want %v, and got\n%s", want, describe(inv))
			}
		})
	}
}

// onlyLoopback is the environment that keeps every manager to the server.
func onlyLoopback(server *registrytest.Server) []string {
	return []string{
		"npm_config_registry=" + server.NPM, "npm_config_audit=false", "npm_config_update_notifier=false", "DO_NOT_TRACK=1",
		"PIP_INDEX_URL=" + server.PyPI, "PIP_CONFIG_FILE=" + os.DevNull, "UV_DEFAULT_INDEX=" + server.PyPI, "UV_PYTHON_DOWNLOADS=never",
		"PDM_CHECK_UPDATE=false", "POETRY_KEYRING_ENABLED=false", "VIRTUALENV_NO_PERIODIC_UPDATE=1", "VIRTUALENV_NO_SEED=1",
	}
}
