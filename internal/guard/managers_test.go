package guard_test

import (
	"strings"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/testtool"
)

// A projectManager keeps a lockfile.
type projectManager struct {
	program string
	files   files
	// pin is how it names good 1.0.0, and frozen how it installs just the lockfile.
	pin, frozen string
}

// The manifest lets bad run its hook where a manager would not by default.
const (
	packageJSON = `{
  "name": "app",
  "version": "0.0.0",
  "private": true,
  "trustedDependencies": ["bad"],
  "pnpm": {"onlyBuiltDependencies": ["bad"]}
}
`
	pyproject = "[project]\nname = \"app\"\nversion = \"0.0.0\"\nrequires-python = \">=3.9\"\ndependencies = []\n"
)

var (
	nodeProject     = files{"package.json": packageJSON}
	projectManagers = []projectManager{
		{"npm", nodeProject, "good@1.0.0", "ci"},
		{"npm12", files{"package.json": packageJSON, ".npmrc": "dangerously-allow-all-scripts=true\n"}, "good@1.0.0", "ci"},
		{"pnpm", files{"package.json": packageJSON, ".npmrc": "side-effects-cache=false\n"}, "good@1.0.0", "install --frozen-lockfile"},
		{"yarn", nodeProject, "good@1.0.0", "install --frozen-lockfile"},
		{"yarn-berry", files{"package.json": packageJSON, ".yarnrc.yml": "nodeLinker: node-modules\n"}, "good@1.0.0", "install --immutable"},
		{"bun", nodeProject, "good@1.0.0", "install --frozen-lockfile"},
		{"uv", files{"pyproject.toml": pyproject}, "good==1.0.0", "sync --frozen"},
		{"poetry", files{"pyproject.toml": pyproject + "[tool.poetry]\npackage-mode = false\n[[tool.poetry.source]]\nname = 'own'\nurl = 'PYPI_URL'\n"}, "good==1.0.0", "install"},
		{"pdm", files{"pyproject.toml": pyproject + "[tool.pdm]\ndistribution = false\n[[tool.pdm.source]]\nname = 'pypi'\nurl = 'PYPI_URL'\n"}, "good==1.0.0", "sync"},
	}
)

const uninstall = "rm -rf node_modules .venv .yarn"

func eachManager(t *testing.T, test func(*testing.T, projectManager, func() *rig)) {
	server := newRegistry(t, registrytest.Options{})
	for _, m := range projectManagers {
		t.Run(m.program, func(t *testing.T) {
			testtool.Require(t, m.program)
			t.Parallel()
			test(t, m, func() *rig { return newRig(t, server.NPM, server.PyPI, m.files) })
		})
	}
}

func TestProjectInstallsAreBlocked(t *testing.T) {
	eachManager(t, func(_ *testing.T, m projectManager, newRig func() *rig) {
		r := newRig()
		if m.program == "pdm" {
			// It would have to build the sdist, which guard forbids.
			if r.run("customs guard pdm add bad", 1, "builds no sdist"); r.hookRan() {
				r.Fatal("the hook ran")
			}
			return
		}
		if m.program == "poetry" {
			// It would have to build the sdist to resolve it, which guard forbids.
			if r.run("customs guard poetry add bad", 1, "builds no sdist"); r.hookRan() {
				r.Fatal("the hook ran")
			}
			static := badSdist()
			static.Files["PKG-INFO"] = "Metadata-Version: 2.2\nName: bad\nVersion: 1.0.0\nRequires-Dist: leaf\n"
			server := registrytest.New(r)
			for _, archive := range append(archives()[2:], registrytest.Sdist(static)) {
				server.Add(archive)
			}
			r.pypi = server.PyPI
			r.write(m.files)
			r.run("rm -rf $HOME/.cache/pypoetry", 0)
		}
		r.blocks(m.program + " add bad")
		r.blocks(m.program + " add carrier")
		r.infects(m.program + " add carrier")
		r.run(uninstall, 0)
		r.blocks(m.program + " " + m.frozen) // from the lockfile, with a warm cache
		r.run("mkdir -p $HOME/cold; cd $HOME; for cache in .npm .cache .local .yarn .bun; do if [ -e $cache ]; then mv $cache cold; fi; done", 0)
		r.blocks(m.program + " " + m.frozen)
		r.run("rm -rf $HOME/.npm $HOME/.cache $HOME/.local $HOME/.yarn $HOME/.bun *lock*; cp -a $HOME/cold/. $HOME", 0)
		r.write(m.files)
		r.blocks(m.program + " add carrier") // with a warm cache, and no lockfile
	})
}

func TestCleanInstallsAreUnchanged(t *testing.T) {
	eachManager(t, func(_ *testing.T, m projectManager, newRig func() *rig) {
		plain, guarded := newRig(), newRig()
		for _, step := range []struct{ args, checked string }{
			{"add " + m.pin + " other", "3"}, {"add " + strings.Replace(m.pin, "1", "2", 1), "3"}, {"remove other", "2"}, {m.frozen, "2"},
		} {
			if step.args == m.frozen {
				plain.run(uninstall, 0)
				guarded.run(uninstall, 0)
			}
			line := m.program + " " + step.args
			plain.run(line, 0)
			guarded.run("customs guard "+line, 0, "checked "+step.checked+" packages, blocked none")
			guarded.same(line, guarded.tree(), plain.tree())
		}
	})
}

func TestCooldownHoldsBackYoungReleases(t *testing.T) {
	eachManager(t, func(_ *testing.T, m projectManager, newRig func() *rig) {
		r := newRig()
		if m.program == "poetry" || m.program == "pdm" {
			r.run("customs guard --min-age 48h "+m.program+" add good", 2, "--min-age cannot cover "+m.program)
			return
		}
		r.run(m.program+" add other", 0)
		r.run("customs guard --min-age 48h "+m.program+" add good", 0, "held back", "good@2.0.0, published")
		r.run("$(ls node_modules/.bin/good .venv/bin/good 2>/dev/null)", 0, "hello from 1.0.0")
		r.hasNoTrace()
	})
}

// Installs without a lockfile. Each line has NAME for the package.
func TestGatedInstalls(t *testing.T) {
	server := newRegistry(t, registrytest.Options{})
	for _, c := range []struct{ program, setUp, line, check string }{
		{"npx", "", "npx --yes NAME", ""},
		{"npm", "", "npm install -g NAME", "$HOME/global/bin/good"},
		{"npm12", "", "npm12 install -g --dangerously-allow-all-scripts NAME", "$HOME/global/bin/good"},
		{"npm12", "", "npm12 exec --yes --dangerously-allow-all-scripts NAME", ""},
		{"pnpm", "", "pnpm dlx --allow-build=bad NAME", ""},
		{"yarn-berry", "", "yarn-berry dlx NAME", ""},
		{"bun", "", "bun x --trust NAME", ""},
		{"pip", "", "pip install --target lib NAME", "PYTHONPATH=lib lib/bin/good"},
		{"pip", "", "pip download NAME", ""},
		{"python3", "", "python3 -m pip install --dry-run NAME", ""},
		{"uv", "uv venv && touch .venv/.lock", "uv pip install NAME", ".venv/bin/good"},
		{"uv", "", "uv tool install NAME", "$HOME/.local/bin/good"},
		{"uv", "", "uv run --with NAME NAME", ""},
		{"uvx", "", "uvx NAME", ""},
		{"pipx", "", "pipx install NAME", "$HOME/.local/bin/good"},
		{"pipx", "", "pipx run NAME", ""},
	} {
		t.Run(c.line, func(t *testing.T) {
			testtool.Require(t, c.program)
			t.Parallel()
			r := newRig(t, server.NPM, server.PyPI, nil)
			r.run(c.setUp, 0)
			named := func(name string) string { return strings.ReplaceAll(c.line, "NAME", name) }
			r.blocks(named("bad"))
			r.infects(named("carrier"))
			r.run("rm -rf lib *.whl *.gz .venv $HOME/global $HOME/.local/share/uv $HOME/.local/share/pipx/venvs $HOME/.local/bin\n"+c.setUp, 0)
			r.run("customs guard "+named("carrier"), 1, "bad@1.0.0", "blocked 1") // with a warm cache
			if r.hookRan() {
				t.Fatal("the hook ran")
			}
			r.run("customs guard "+named("good"), 0, "checked 2 packages, blocked none")
			if r.hasNoTrace(); c.check != "" {
				r.run(c.check, 0, "hello from 2.0.0")
			}
		})
	}
}
