package guard_test

import (
	"maps"
	"strings"
	"syscall"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/testtool"
)

// inWorkspace returns the files of a monorepo, and the arguments that add to its root.
func inWorkspace(m projectManager) (project files, add string) {
	project = maps.Clone(m.files)
	switch m.program {
	case "poetry", "pdm":
		return nil, ""
	case "uv":
		project["pyproject.toml"] += "[tool.uv.workspace]\nmembers = ['apps/*']\n"
		project["apps/web/pyproject.toml"] = strings.Replace(pyproject, "app", "web", 1)
		return project, "add"
	}
	project["package.json"] = strings.Replace(packageJSON, `"private"`, `"workspaces": ["apps/*"], "private"`, 1)
	project["apps/web/package.json"] = `{"name": "web", "version": "0.0.0", "dependencies": {"other": "1.0.0"}}`
	if m.program == "pnpm" {
		project["pnpm-workspace.yaml"] = "packages: [apps/*]\n"
	}
	return project, "add" + map[string]string{"pnpm": " -w", "yarn": " -W"}[m.program]
}

func TestABlockOrAFailureLeavesTheProjectAsItWas(t *testing.T) {
	server := newRegistry(t, registrytest.Options{})
	server.AddNPM(badNPM("sly"))
	server.AddWheel(registrytest.Package{Name: "sly", Version: "1.0.0", Files: files{"sly.py": pythonHook}})
	for _, m := range projectManagers {
		monorepo, addToRoot := inWorkspace(m)
		for layout, project := range map[string]files{"single": m.files, "workspace": monorepo} {
			if project == nil {
				continue
			}
			t.Run(m.program+"/"+layout, func(t *testing.T) {
				program := testtool.Require(t, m.program)
				t.Parallel()
				r, add := newRig(t, server.NPM, server.PyPI, project), m.program+" add "
				if layout == "workspace" {
					add = m.program + " " + addToRoot + " "
				}
				leaves := func(line string, status int, phrase string) {
					before := r.tree()
					r.run("customs guard "+line, status, phrase)
					if r.same(line, r.tree(), before); r.hookRan() {
						t.Fatalf("%s: the hook ran", line)
					}
				}
				leaves(add+"sly", 1, "blocked 1")
				r.run(add+m.pin, 0)
				// This stands for a script that fails once all is installed.
				r.write(files{"../../home/bin/" + m.program: "#!/bin/sh\n" + program + ` "$@" || exit` +
					"\nif [ . -ef " + r.project + " ] && { node_modules/.bin/good || .venv/bin/good; } 2>/dev/null | grep -q 2.0.0; then exit 9; fi\n"})
				leaves(add+strings.Replace(m.pin, "1", "2", 1), 9, "put back as it was")
			})
		}
	}
}

func TestAFailingScriptIsUndone(t *testing.T) {
	r, _ := setUp(t, files{"package.json": `{"scripts": {"prepare": "test ! -e ../fail"}}`}, "npm")
	r.run("npm install good@1.0.0 && touch ../fail node_modules/leaf/patched", 0)
	before := r.tree()
	for _, line := range []string{"npm install good@2.0.0 other", "npm ci"} {
		r.run("customs guard "+line, 1, "put back as it was")
		r.same(line, r.tree(), before)
	}
}

func TestAnEnvironmentIsPutBack(t *testing.T) {
	r, _ := setUp(t, nil, "uv")
	r.run("uv venv && uv pip install good==1.0.0", 0)
	r.write(files{"../../home/bin/uv": "#!/bin/sh\n" + testtool.Require(t, "uv") + " \"$@\"; exit 9\n"})
	before := r.tree()
	r.run("customs guard uv pip install good==2.0.0 other", 9, "+ other")
	r.same("a failure", r.tree(), before)
}

func TestAKilledGuardLeavesTheProjectAsItWas(t *testing.T) {
	for name, c := range map[string]struct{ manifest, pattern string }{
		"resolving":          {`{}`, "*--package-lock-only*"},
		"resolving in place": {`{"dependencies": {"lib": "file:lib"}}`, "*--package-lock-only*"},
		"installing":         {`{}`, "*--package-lock"},
	} {
		t.Run(name, func(t *testing.T) {
			r, _ := setUp(t, files{"package.json": c.manifest, "lib/package.json": `{"name": "lib", "version": "1.0.0"}`}, "npm")
			r.write(files{"../../home/bin/npm": "#!/bin/sh\ncase \"$*\" in " + c.pattern + ") kill -KILL $PPID; esac\nexec " + testtool.Require(t, "npm") + " \"$@\" 2>&1 >/dev/null\n"})
			before := r.tree()
			r.run("customs guard npm install good; exit $?", 128+int(syscall.SIGKILL))
			r.same("the kill", r.tree(), before)
		})
	}
}

func TestPathsInALockfileAreTheProjectsOwn(t *testing.T) {
	testtool.Require(t, "pnpm")
	plain, server := setUp(t, nil, "npm")
	guarded := newRig(t, server.NPM, server.PyPI, nil)
	for _, r := range []*rig{plain, guarded} {
		r.write(files{
			"lib/package.json": `{"name": "leaf", "version": "1.0.0", "dependencies": {"other": "1"}}`,
			"package.json":     `{"name": "app", "pnpm": {"overrides": {"leaf": "link:./lib"}}}`,
		})
	}
	for _, line := range []string{"pnpm add good", "npm install --prefix new good", "npm install --prefix new ./lib"} {
		plain.run(line, 0)
		guarded.run("customs guard "+line, 0, "blocked none")
		guarded.same(line, guarded.tree(), plain.tree())
	}
}
