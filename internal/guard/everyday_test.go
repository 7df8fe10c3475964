package guard_test

import (
	"strings"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
)

// Whatever guard adds to a command must not be taken for the value.
func TestAFlagThatGuardDoesNotKnowKeepsItsValue(t *testing.T) {
	for _, line := range []string{
		"npm install --maxsockets 2 carrier", "npm install --maxsockets 2 -- carrier", "npm install -g --maxsockets 2 carrier",
		"npm install --ignore-scripts false carrier", "npx -y --maxsockets 2 carrier", "pnpm add --child-concurrency 2 carrier", "bun add --concurrent-scripts 2 carrier",
	} {
		t.Run(line, func(t *testing.T) {
			r, _ := setUp(t, nodeProject, strings.Fields(line)[0])
			r.blocks(line)
		})
	}
}

func TestAProjectBelowAnotherIsJudged(t *testing.T) {
	for _, line := range []string{"npm install --prefix tools carrier", "pnpm add --dir tools carrier"} {
		t.Run(line, func(t *testing.T) {
			program := strings.Fields(line)[0]
			r, _ := setUp(t, files{"package.json": packageJSON, "tools/.keep": ""}, program)
			r.run(program+" add leaf", 0)
			r.blocks(line)
		})
	}
}

func TestPNPMMembersWithLockfilesOfTheirOwn(t *testing.T) {
	r, _ := setUp(t, files{
		"package.json": packageJSON, "pnpm-workspace.yaml": "packages: [apps/*]\nsharedWorkspaceLockfile: false\n",
		"apps/web/package.json": `{"name": "web", "version": "0.0.0", "dependencies": {"carrier": "1"}}`,
	}, "pnpm")
	r.blocks("pnpm install")
}

func TestPNPMRunsScriptsAndInstallsNothing(t *testing.T) {
	r, _ := setUp(t, files{
		"package.json": packageJSON, "pnpm-workspace.yaml": "packages: [apps/*]\nverifyDepsBeforeRun: install\n",
		"apps/web/package.json": `{"name": "web", "scripts": {"dev": "echo serving"}, "dependencies": {"carrier": "1"}}`,
	}, "pnpm")
	r.run("customs guard pnpm --filter web run dev && test ! -e apps/web/node_modules", 0, "serving")
	r.run("customs guard pnpm --filter web dev", 0, "serving")
}

func TestPNPMPruneKeepsToTheLockfile(t *testing.T) {
	r, _ := setUp(t, nodeProject, "pnpm")
	r.run("pnpm add leaf && customs guard pnpm prune && customs guard pnpm fetch", 0, "checked 1 package")
	r.write(files{"package.json": `{"dependencies": {"carrier": "1"}}`})
	r.run("! customs guard pnpm prune && test ! -e node_modules/carrier", 0, "OUTDATED_LOCKFILE")
}

func TestAScriptWithDependenciesOfItsOwnInAProject(t *testing.T) {
	const script = "# /// script\n# dependencies = ['NAME']\n# ///\nprint('it ran')\n"
	r, _ := setUp(t, files{
		"pyproject.toml": pyproject, "clean.py": strings.Replace(script, "NAME", "good", 1), "carries.py": strings.Replace(script, "NAME", "carrier", 1),
	}, "uv")
	r.run("customs guard uv run clean.py", 0, "it ran", "checked 2 packages")
	r.infects("uv run carries.py")
	r.blocks("uv run carries.py") // with its environment in the cache
}

func TestAFailedInstallLeavesTheManifestAsItWas(t *testing.T) {
	r, server := setUp(t, nodeProject, "npm")
	server.AddNPM(registrytest.Package{Name: "broken", Version: "1.0.0", Scripts: files{"install": "exit 1"}})
	r.run("customs guard npm install broken", 1, "blocked none")
	if r.read("package.json") != packageJSON || r.read("package-lock.json") != "" {
		t.Errorf("the project has changed: %v", r.tree())
	}
}

func TestRequirementsThatLeadElsewhere(t *testing.T) {
	r, _ := setUp(t, nil, "pip", "uv")
	elsewhere := registrytest.New(t)
	bad := elsewhere.AddSdist(badSdist())
	r.write(files{
		"wheels/" + bad.FileName: string(bad.Data), "links.txt": "--no-index\n--find-links wheels\nbad\n",
		"url.txt":        "bad @ " + bad.URL + "\n",
		"pyproject.toml": pyproject + "[dependency-groups]\ndev = ['bad @ " + bad.URL + "']\n",
	})
	for line, phrase := range map[string]string{
		"uv pip install --target lib -r links.txt": "were not judged", "uv pip install --target lib --group dev": "no hash pins",
		"uv pip install --target lib --override url.txt carrier": "no hash pins",
		"pip download --index " + elsewhere.PyPI + " bad":        "malicious",
	} {
		if r.run("customs guard "+line, 1, phrase); r.hookRan() {
			t.Errorf("%s: the hook ran", line)
		}
	}
	r.run("UV_CONSTRAINT=url.txt customs guard uv pip install --target lib carrier", 1, "no hash pins")
}

func TestRequirementsFromAPipe(t *testing.T) {
	r, _ := setUp(t, nil, "pip", "uv")
	r.run("echo good | customs guard pip download -r /dev/stdin", 0, "checked 2 packages, blocked none")
	r.run("echo carrier | customs guard uv pip -q install --target lib -r -", 1, "bad@1.0.0", "blocked 1")
}

func TestShellFunctionsSurviveAnAlias(t *testing.T) {
	r, _ := setUp(t, files{"profile": `shopt -s expand_aliases
alias pip='python3 -m pip'
eval "$(customs guard --shell-init)"
pip frobnicate
uv frobnicate
`}, "bash")
	if output := r.run("bash profile", 2); strings.Count(output, "guard cannot cover") != 2 {
		t.Errorf("got %s", output)
	}
}
