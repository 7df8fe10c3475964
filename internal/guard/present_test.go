package guard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
)

func TestWhatIsAlreadyInstalledIsJudgedBeforeItRuns(t *testing.T) {
	for program, lines := range map[string][]string{
		"npm":  {"npx bad", "npx carrier", "npm exec -c bad", "npm rebuild"},
		"pnpm": {"npx carrier", "pnpm rebuild"},
		"bun":  {"bun x carrier"},
	} {
		t.Run(program, func(t *testing.T) {
			r, _ := setUp(t, nodeProject, program, "npx")
			r.run(program+" add --ignore-scripts carrier other && rm *lock*", 0)
			for _, line := range lines {
				if r.run("customs guard "+line, 1, "malicious", "blocked 1"); r.hookRan() {
					t.Fatalf("%s: the hook ran", line)
				}
			}
			r.run("customs guard npx other", 0, "hello from 1.0.0", "checked 1 package, blocked none")
		})
	}
}

func TestAnInstallInAScriptIsGuarded(t *testing.T) {
	r, _ := setUp(t, files{"tools/package.json": "{}", "package.json": `{"scripts": {
		"evil": "cd tools && npm install bad", "python": "pip download bad", "postinstall": "cd tools && npm install $WANTED"}}`}, "npm", "pip")
	r.blocks("npm run evil")
	r.blocks("npm run python")
	r.env = append(r.env, "WANTED=bad")
	r.blocks("npm install other")
	r.run("WANTED=good customs guard --min-age 2d npm install other && tools/node_modules/.bin/good", 0, "hello from 1.0.0")
}

func TestAVersionManagerThatLooksOnThePathAgainEnds(t *testing.T) {
	r, _ := setUp(t, files{
		"../../home/bin/npm":  "#!/bin/sh\nPATH=$(echo \"$PATH\" | sed \"s|$HOME/bin:|$HOME/real:|\") exec npm \"$@\"\n",
		"../../home/real/npm": "#!/bin/sh\necho real \"$@\"\n",
	})
	r.run("customs guard npm run 'it'\\''s' x", 0, "real run it's x")
}

func TestVerbsThatInstallNothingRunAsTheyAre(t *testing.T) {
	const echo = "#!/bin/sh\necho ran \"$@\"\n"
	r, _ := setUp(t, files{"../../home/bin/npm": echo, "../../home/bin/uv": echo})
	for _, line := range []string{"npm stage list", "npm trust list", "uv version", "uv version --short"} {
		if output := r.run("customs guard "+line, 0); output != "ran "+strings.SplitN(line, " ", 2)[1]+"\n" {
			t.Errorf("%s: got %q", line, output)
		}
	}
}

func TestGlobalInstalls(t *testing.T) {
	r, _ := setUp(t, nil, "npm")
	private := newRegistry(t, registrytest.Options{Prefix: "/team"})
	private.AddNPM(registrytest.Package{Name: "@team/tool", Version: "1.0.0"})
	r.run("customs guard npm install -g --@team:registry="+private.NPM+" @team/tool", 0, "checked 1 package, blocked none")
	r.run("npm_config_global=true customs guard npm install good && $HOME/global/bin/good", 0, "hello from 2.0.0")
	for name, status := range map[string]int{"leaf": 0, "bad": 1} {
		private.AddNPM(registrytest.Package{
			Name: "wraps-" + name, Version: "1.0.0", Dependencies: files{name: "1.0.0"}, Listed: files{"_hasShrinkwrap": "true"},
			Files: files{"npm-shrinkwrap.json": fmt.Sprintf(`{"lockfileVersion": 3, "packages": {"": {"dependencies": {%q: "1.0.0"}},
				"node_modules/%[1]s": {"version": "1.0.0", "resolved": "%[2]s%[1]s/-/%[1]s-1.0.0.tgz"}}}`, name, private.NPM)},
		})
		if r.run("customs guard npm install -g --registry "+private.NPM+" wraps-"+name, status, "checked 2 packages"); r.hookRan() {
			t.Error("the hook ran")
		}
	}
}

func TestOtherPlatformsOptionalPackagesAreNotNeeded(t *testing.T) {
	for program, frozen := range map[string]string{"npm": "ci", "pnpm": "install --frozen-lockfile"} {
		t.Run(program, func(t *testing.T) {
			r, server := setUp(t, files{"package.json": `{"dependencies": {"leaf": "1"}, "optionalDependencies": {"far": "1"}}`}, program)
			far := server.AddNPM(registrytest.Package{Name: "far", Version: "1.0.0", Files: files{"package.json": `{"name": "far", "version": "1.0.0", "os": ["aix"]}`}})
			r.run(program+" install && rm -r node_modules", 0)
			server.Tamper(far, nil)
			r.run("customs guard "+program+" "+frozen, 0, "checked 1 package, blocked none")
			r.run("customs guard "+program+" "+frozen+" --os=aix", 1, "far@1.0.0")
			r.run(`echo 'o${UNSET?}s=aix' >.npmrc; customs guard `+program+" "+frozen+"; status=$?; rm .npmrc; exit $status", 1, "far@1.0.0")
			r.run("customs audit --skip-installed --platform current", 0, "1 clean")
			r.run("customs audit --skip-installed", 3, "far@1.0.0")
		})
	}
}

func TestALockfileCannotHideAPackageBehindAPlatform(t *testing.T) {
	for program, c := range map[string]struct{ lockfile, after, forged string }{
		"npm":  {"package-lock.json", `"node_modules/bad": {`, `"optional": true, "os": ["aix"],`},
		"pnpm": {"pnpm-lock.yaml", "\n  bad@1.0.0:", "\n    optional: true\n    os: [aix]"},
	} {
		t.Run(program, func(t *testing.T) {
			r, _ := setUp(t, nodeProject, program)
			r.run(program+" add --ignore-scripts bad && rm -r node_modules", 0)
			forged := strings.ReplaceAll(strings.ReplaceAll(r.read(c.lockfile), "bad@1.0.0: {}", "bad@1.0.0:"), c.after, c.after+c.forged)
			for _, verb := range map[string][]string{"npm": {"ci", "install"}, "pnpm": {"install --frozen-lockfile", "install"}}[program] {
				r.write(files{c.lockfile: forged})
				if output, _ := r.command("customs guard " + program + " " + verb).CombinedOutput(); r.hookRan() || r.read("node_modules/bad/hook.js") != "" {
					t.Errorf("%s installed it:\n%s", verb, output)
				}
			}
		})
	}
}
