package guard_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/testtool"
	"github.com/customs/customs/report"
)

// setUp returns a rig with a registry of its own.
func setUp(t *testing.T, project files, programs ...string) (*rig, *registrytest.Server) {
	for _, program := range programs {
		testtool.Require(t, program)
	}
	t.Parallel()
	server := newRegistry(t, registrytest.Options{})
	return newRig(t, server.NPM, server.PyPI, project), server
}

var liftText = regexp.MustCompile(`(?s)\[\[exception\]\].*?reason = "`)

// lift pastes the exception that guard printed into customs.toml.
func (r *rig) lift(output string) {
	r.write(files{"customs.toml": r.read("customs.toml") + liftText.FindString(output) + "checked\"\n"})
}

func TestStatusSignalsAndStreamsPassThrough(t *testing.T) {
	r, _ := setUp(t, files{"../../home/bin/npm": "#!/bin/sh\ntrap 'echo stopped; exit 9' TERM\necho \"$@\"; read line; echo \"$line\"\n" +
		"if [ $2 = wait ]; then kill -TERM $PPID; while :; do sleep 0.1; done; fi\nif [ $2 = die ]; then kill -KILL $$; fi\nexit 7\n"})
	if output := r.run("echo typed | customs guard npm run build --flag 2>&1", 7); output != "run build --flag\ntyped\n" {
		t.Errorf("got %q", output)
	}
	r.run("customs guard npm run wait", 9, "stopped")
	r.run("customs guard npm run die", 128+int(syscall.SIGKILL))
	r.run(`eval "$(customs guard --shell-init)"; npm frobnicate`, 2, "guard cannot cover")
	r.run(`eval "$(customs guard --shell-init)"; npm run build`, 7, "run build")
}

func TestWhatCannotBeCoveredIsRefused(t *testing.T) {
	r, _ := setUp(t, files{"package.json": `{"scripts": {"import": "true"}}`, "pyproject.toml": pyproject + "[tool.uv]\nfind-links = ['x']\n"})
	for line, reason := range map[string]string{
		"":                               "no command",
		"cargo install x":                "cargo is not a package manager",
		"yarn-deduplicate":               "not a package manager",
		"python3 setup.py install":       "python3 is not a package manager",
		"npm link x":                     `cannot cover "link x"`,
		"pnpm import":                    "cannot cover",
		"npm --odd test install x":       "whether --odd takes a value",
		"npm install --no-save x":        "--no-save",
		"pnpm add -gD x":                 "with -g",
		"pip --isolated install x":       "--isolated",
		"pipx install --pip-args=-U":     "--pip-args",
		"poetry run pip install x":       "cannot cover pip when poetry starts it",
		"uv run python -m pip install x": "as in customs guard python -m pip",
		"npx -y pnpm@10 install":         "cannot cover pnpm when npx starts it",
		"npm audit --no-save fix":        "--no-save",
		"uv sync":                        "find-links",
		"pnpm0 install":                  "check that it is installed",
	} {
		r.run("customs guard "+line, 2, reason)
	}
	r.run("echo '--install.no-lockfile true' >.yarnrc; customs guard yarn-classic", 2, "no-lockfile")
	r.run("UV_PROJECT=../other customs guard uv lock", 2, "UV_PROJECT is set")
	r.run("echo git-branch-lockfile=true >.npmrc; customs guard pnpm install", 2, "git-branch-lockfile")
}

func TestAnUnjudgedInstallExitsWith3(t *testing.T) {
	r, _ := setUp(t, files{"package.json": `{"scripts": {"postinstall": "mkdir -p node_modules/extra && cp extra.json node_modules/extra/package.json"}}`,
		"extra.json": `{"name": "extra", "version": "6.0.0"}`}, "npm")
	r.run("customs guard npm install", 3, "without having been judged", "extra@6.0.0")
}

func TestABlockPrintsTheExceptionThatLiftsIt(t *testing.T) {
	r, _ := setUp(t, files{"package.json": `{"optionalDependencies": {"bad": "1"}}`, "customs.toml": "fail-on = 'never'\n"}, "npm")
	r.lift(r.run("customs guard --output ../reports.json --format jsonl npm install", 1, "blocked 1"))
	var saved report.Report
	if err := json.Unmarshal([]byte(r.read("../reports.json")), &saved); err != nil || saved.Verdict != report.Malicious || r.hookRan() {
		t.Errorf("saved %+v: %v", saved, err)
	}
	if r.run("customs guard npm install", 0, "let through by an exception"); !r.hookRan() {
		t.Error("the package was not installed")
	}
}

func TestAnOptionalDependencyFailsAGatedInstall(t *testing.T) {
	r, server := setUp(t, nil, "npm")
	server.AddNPM(registrytest.Package{Name: "host", Version: "1.0.0", Files: files{"package.json": `{"name": "host", "version": "1.0.0", "optionalDependencies": {"bad": "1"}}`}})
	if r.run("customs guard npm install -g host", 1, "added 1 package", "blocked 1"); r.hookRan() {
		t.Error("the hook ran")
	}
}

func TestSuspiciousAndIncompletePackages(t *testing.T) {
	r, server := setUp(t, nil, "pip", "python3")
	server.AddWheel(registrytest.Package{Name: "odd", Version: "1.0.0", Files: files{"odd.py": "import base64\nexec(base64.b64decode('aW1wb3J0IG9zCkdSRUVUSU5HID0gJ2hlbGxvIGZyb20gJyArIG9zLm5hbWUK'))\n"}})
	server.AddWheel(registrytest.Package{Name: "large", Version: "1.0.0", Files: files{"large.py": strings.Repeat("x = 1\n", 1000)}})
	const download = " pip download -q "
	r.run("customs guard"+download+"odd", 0, "odd@1.0.0 is suspicious, and was let through")
	r.run("rm *.whl; customs guard --fail-on suspicious"+download+"odd", 1, "blocked 1")
	r.run("echo n"+onTerminal+download+"odd", 1, "anyway? [y/N]", "blocked 1")
	r.run("echo y"+onTerminal+" --fail-on suspicious"+download+"odd", 0, "anyway? [y/N]", "blocked none")
	r.run("customs guard --max-file-bytes 2KB"+download+"large", 1, "incomplete", "blocked 1")
	r.run("customs guard --max-file-bytes 2KB --allow-incomplete"+download+"large", 0, "is incomplete, and was let through")
}

func TestGitAndURLDependenciesOnNPM(t *testing.T) {
	r, server := setUp(t, files{"package.json": packageJSON, "../repo/hook.js": nodeHook,
		"../repo/package.json": `{"name": "cloned", "version": "1.0.0", "scripts": {"prepare": "node hook.js"}}`}, "npm", "git")
	r.run("cd ../repo; git init -q; git add .; git -c user.name=test -c user.email=test@example.invalid commit -qm first", 0)
	repository, elsewhere := "git+file://"+r.project+"/../repo", registrytest.New(t)
	bad, leaf := elsewhere.AddNPM(badNPM("bad")), elsewhere.AddNPM(registrytest.Package{Name: "far", Version: "1.0.0"})
	server.AddNPM(registrytest.Package{Name: "via-git", Version: "1.0.0", Dependencies: files{"cloned": repository}})
	server.AddNPM(registrytest.Package{Name: "via-url", Version: "1.0.0", Dependencies: files{"bad": bad.URL}})
	r.write(files{"../bad.tgz": string(bad.Data)})
	for line, phrase := range map[string]string{
		"npm install " + repository: "does not clone", "npm install via-git": "no git repository", "npm install " + bad.URL: "malicious",
		"npm install via-url": "via-url@1.0.0", "npm install ../bad.tgz": "malicious", "npm install -g ../bad.tgz": "malicious",
		"npm install -g via-url": "blocked", "npx -y -- " + bad.URL: "no hash pins",
	} {
		if r.run("customs guard "+line, 1, phrase); r.hookRan() || r.read("package.json") != packageJSON {
			t.Fatalf("%s: the hook ran, or the manifest changed", line)
		}
	}
	r.run("customs guard npm install "+leaf.URL, 0, "checked 1 package, blocked none")
	r.infects("npm install via-git")
}

func TestOtherSourcesForPython(t *testing.T) {
	r, server := setUp(t, files{"pyproject.toml": pyproject}, "pip", "uv")
	elsewhere := newRegistry(t, registrytest.Options{})
	bad := elsewhere.AddSdist(badSdist())
	elsewhere.AddWheel(registrytest.Package{Name: "far", Version: "1.0.0"})
	server.AddWheel(registrytest.Package{Name: "via-url", Version: "1.0.0", Dependencies: files{"bad": " @ " + bad.URL}})
	server.AddWheel(registrytest.Package{Name: "via-extra", Version: "1.0.0", Dependencies: files{"bad": " @ " + bad.URL + ` ; extra == "x"` + "\nProvides-Extra: x"}})
	r.write(files{
		"wheels/" + bad.FileName: string(bad.Data), "url.txt": "bad @ " + bad.URL + "\n",
		"lists/index.txt": "-r ../common.txt\nbad\n", "common.txt": "--index-url " + elsewhere.PyPI + "\n", "clean.txt": "--extra-index-url=" + elsewhere.PyPI + "\nfar\n",
	})
	r.run("uv venv", 0)
	for line, phrase := range map[string]string{
		"pip download " + bad.URL: "no hash pins", "pip download " + bad.URL + "#sha256=" + bad.SHA256(): "malicious",
		"pip download via-url": "round the gate", "pip download 'via-extra[x]'": "round the gate", "pip download -rurl.txt": "no hash pins",
		"pip download -r lists/index.txt": "malicious", "pip download --no-index -f wheels bad": "malicious", "pip download -i " + elsewhere.PyPI + " bad": "malicious",
		"uv pip install -r lists/index.txt": "malicious", "uv pip sync lists/index.txt": "malicious", "uv pip install git+file:///nowhere": "does not clone",
		"uv add " + bad.URL: "no hash pins", "uv add --index own=" + elsewhere.PyPI + " bad": "malicious", "uv add -r lists/index.txt": "malicious",
	} {
		if r.run("customs guard "+line, 1, phrase); r.hookRan() || r.read("pyproject.toml") != pyproject {
			t.Fatalf("%s: the hook ran, or the manifest changed", line)
		}
	}
	r.run("customs guard pip download -r clean.txt", 0, "checked 1 package, blocked none")
	r.infects("pip download -r lists/index.txt")
}

func TestABuildRequirementIsJudged(t *testing.T) {
	r, server := setUp(t, files{"pyproject.toml": pyproject}, "uv", "pip")
	server.AddSdist(registrytest.Package{Name: "built", Version: "1.0.0", Files: files{
		"pyproject.toml": "[build-system]\nrequires = ['bad']\nbuild-backend = 'backend'\nbackend-path = ['.']\n", "backend.py": "",
	}})
	r.run("uv add --no-sync built", 0)
	for _, line := range []string{"uv sync --frozen", "pip download built"} {
		if r.run("customs guard "+line, 1, "bad@1.0.0", "blocked 1"); r.hookRan() {
			t.Errorf("%s: the hook ran", line)
		}
	}
	r.infects("uv sync --frozen")
}

// Each is run in a member of a monorepo that uses a private registry.
func TestWorkspacesAndPrivateRegistries(t *testing.T) {
	const secret = "dXNlcjpzM2NyZXQ=" // user:s3cret
	public, private := newRegistry(t, registrytest.Options{}), registrytest.NewWith(t, registrytest.Options{Prefix: "/team", Authorization: "Basic " + secret})
	public.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s came with credentials", r.URL)
		}
		return false
	})
	private.AddNPM(registrytest.Package{Name: "@team/lib", Version: "1.0.0", Dependencies: files{"leaf": "1"}})
	private.AddNPM(badNPM("@team/bad"))
	private.AddWheel(registrytest.Package{Name: "lib", Version: "1.0.0", Dependencies: files{"leaf": ""}})
	private.AddSdist(badSdist())
	node := files{
		"package.json": `{"name": "root", "private": true, "workspaces": ["apps/*"]}` + "\n", "apps/web/package.json": `{"name": "web", "version": "0.0.0"}` + "\n",
		"pnpm-workspace.yaml": "packages: [apps/*]\n",
		".npmrc":              "@team:registry=" + private.NPM + "\n" + strings.TrimPrefix(private.NPM, "http:") + ":_auth=${LOGIN}\nalways-auth=true\n",
		".yarnrc.yml":         "npmScopes:\n  team:\n    npmRegistryServer: " + private.NPM + "\n    npmAuthIdent: ${LOGIN}\n    npmAlwaysAuth: true\n",
	}
	python := files{
		"pyproject.toml":          pyproject + "[tool.uv.workspace]\nmembers = ['apps/*']\n[[tool.uv.index]]\nname = 'team'\nurl = '" + private.PyPI + "'\n",
		"apps/web/pyproject.toml": strings.Replace(pyproject, "app", "web", 1),
	}
	for _, program := range []string{"npm", "pnpm", "yarn-berry", "bun", "uv"} {
		t.Run(program, func(t *testing.T) {
			testtool.Require(t, program)
			t.Parallel()
			project, scope := node, "@team/"
			if program == "uv" {
				project, scope = python, ""
			}
			if program == "pnpm" { // which fills in no variable for a project
				project = maps.Clone(node)
				project["../../home/.npmrc"] = "registry=NPM_URL\nupdate-notifier=false\n" + project[".npmrc"]
				delete(project, ".npmrc")
			}
			plain, guarded := newRig(t, public.NPM, public.PyPI, project), newRig(t, public.NPM, public.PyPI, project)
			const enter = "export LOGIN=" + secret + " UV_INDEX_TEAM_USERNAME=user UV_INDEX_TEAM_PASSWORD=s3cret; cd apps/web; "
			output := guarded.run(enter+"customs guard "+program+" add "+scope+"bad", 1, "malicious")
			if program == "npm" {
				output += guarded.run(enter+"customs guard npx -y @team/bad", 1, "malicious")
			}
			plain.run(enter+program+" add "+scope+"lib", 0)
			output += guarded.run(enter+"customs guard "+program+" add "+scope+"lib", 0, "checked 2 packages")
			if guarded.same("adding", guarded.tree(), plain.tree()); guarded.hookRan() || strings.Contains(output, secret) || strings.Contains(output, "s3cret") {
				t.Errorf("the hook ran, or a credential is in\n%s", output)
			}
		})
	}
}

func isArchive(r *http.Request) bool {
	return strings.HasSuffix(r.URL.Path, ".tgz") || strings.HasSuffix(r.URL.Path, ".whl")
}

var faultyInstalls = []string{"npm install good", "uv add good", "npx -y good", "pip install --target lib good"}

func TestAFaultyUpstreamFailsTheInstall(t *testing.T) {
	other := registrytest.Tarball(badNPM("good")).Data
	for cause, fault := range map[string]http.HandlerFunc{
		"500 Internal Server Error": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		"(sent nothing|too slow)":   func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"was expected":              func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(other) },
	} {
		for _, line := range faultyInstalls {
			t.Run(cause+"/"+line, func(t *testing.T) {
				r, server := setUp(t, files{"package.json": packageJSON, "pyproject.toml": pyproject}, strings.Fields(line)[0])
				server.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
					if isArchive(request) {
						fault(w, request)
					}
					return isArchive(request)
				})
				before := r.tree()
				limit := "1m"
				if strings.Contains(cause, "too slow") {
					limit = "5s"
				}
				output, err := r.command("customs guard --allow-incomplete --timeout " + limit + " " + line).CombinedOutput()
				if err == nil || !regexp.MustCompile(cause).Match(output) || r.hookRan() {
					t.Errorf("got %v\n%s", err, output)
				}
				r.same(line, r.tree(), before)
			})
		}
	}
}

func TestKillingGuardLeavesNoTrace(t *testing.T) {
	for _, line := range faultyInstalls {
		t.Run(line, func(t *testing.T) {
			r, server := setUp(t, files{"package.json": packageJSON, "pyproject.toml": pyproject}, strings.Fields(line)[0])
			before, started := r.tree(), make(chan struct{})
			command := r.command("exec customs guard " + strings.Replace(line, "good", "carrier", 1))
			kill := sync.OnceFunc(func() { <-started; _ = command.Process.Kill() })
			server.Intercept(func(_ http.ResponseWriter, request *http.Request) bool {
				if strings.Contains(request.URL.Path, "bad-1.0.0") {
					kill()
				}
				return false
			})
			// The manager shares the output, so this waits for it to end too.
			var output strings.Builder
			command.Stdout, command.Stderr = &output, &output
			if err := command.Start(); err != nil {
				t.Fatal(err)
			}
			close(started)
			if err := command.Wait(); err == nil || !strings.Contains(err.Error(), "killed") || r.hookRan() {
				t.Errorf("got %v\n%s", err, &output)
			}
			r.same(line, r.tree(), before)
			r.hasNoTrace()
		})
	}
}

// A scaffolding tool installs with the settings that it inherits.
func TestALockfileWrittenBehindTheGateIsMended(t *testing.T) {
	r, server := setUp(t, nil, "npx")
	server.AddNPM(registrytest.Package{Name: "scaffold", Version: "1.0.0", Files: files{
		"package.json": `{"name": "scaffold", "version": "1.0.0", "bin": "make.sh"}`,
		"make.sh":      "#!/bin/sh\nmkdir made && cd made && echo {} >package.json && npm install leaf\n",
	}})
	r.run("customs guard npx -y scaffold", 0, "checked 2 packages")
	if r.hasNoTrace(); !strings.Contains(r.read("made/package-lock.json"), server.NPM+"leaf/-/leaf-1.0.0.tgz") {
		t.Errorf("the lockfile is\n%s", r.read("made/package-lock.json"))
	}
}

func TestCooldownExemptionsAndOptionalDependencies(t *testing.T) {
	r, _ := setUp(t, files{"package.json": `{"optionalDependencies": {"good": "2"}}`}, "npm", "pip")
	r.run("customs guard --min-age 48h npm install && test ! -e node_modules/good", 0, "held back", "checked 0 packages")
	r.run("customs guard --min-age 48h --min-age-exempt other,npm:good@2.0.0 npm install && node_modules/.bin/good", 0, "hello from 2.0.0")
	r.hasNoTrace()
	r.run("customs guard --min-age 48h pip download good", 0, "Saved ./good-1.0.0", "pypi:good@2.0.0, published")
	r.run("customs guard --min-age 24h pip download good", 0, "Saved ./good-2.0.0")
}

func TestAProjectCannotHaveAVariableSentThatPNPMWouldKeep(t *testing.T) {
	r, _ := setUp(t, files{"package.json": packageJSON}, "pnpm")
	stranger := newRegistry(t, registrytest.Options{})
	stranger.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Authorization") != "" {
			t.Errorf("%s came with credentials", r.URL)
		}
		return false
	})
	r.write(files{".npmrc": "registry=" + stranger.NPM + "\n" + strings.TrimPrefix(stranger.NPM, "http:") + ":_authToken=${SECRET}\n"})
	r.run("SECRET=s3cret customs guard pnpm add leaf", 0, "checked 1 package")
}

func TestFlagsCannotLeadRoundTheGate(t *testing.T) {
	r, _ := setUp(t, nil, "npm", "uvx")
	elsewhere := newRegistry(t, registrytest.Options{})
	for _, line := range []string{
		"npm exec -y bad --registry " + elsewhere.NPM, "npx -y --registry=" + elsewhere.NPM + " bad", "uvx --index " + elsewhere.PyPI + " bad",
		"uvx -i" + elsewhere.PyPI + " bad", "--npm-registry " + elsewhere.NPM + " npm --loglevel warn i bad",
	} {
		if r.blocks(line); elsewhere.Requests() == nil {
			t.Errorf("%s: the registry that was named was not asked", line)
		}
	}
}

func TestUVRunSyncsTheProjectFirst(t *testing.T) {
	r, _ := setUp(t, files{"pyproject.toml": strings.Replace(pyproject, "[]", "['carrier']", 1)}, "uv")
	r.blocks("uv run python -V")
	r.write(files{"pyproject.toml": strings.Replace(pyproject, "[]", "['good']", 1)})
	r.run("customs guard uv run good --index x", 0, "hello from 2.0.0", "checked 2 packages")
	r.run("customs guard uv run --with carrier -m good", 1, "blocked 1")
	r.run("customs guard uv sync --locked && uv sync --locked", 0)
	if r.hasNoTrace(); r.hookRan() {
		t.Error("the hook ran")
	}
}

func TestPrintedResultsAreUnchanged(t *testing.T) {
	r, _ := setUp(t, files{"pyproject.toml": strings.Replace(pyproject, "[]", "['good']", 1), "wanted.in": "good\n"}, "uv")
	for _, line := range []string{"uv export", "uv pip compile wanted.in --format pylock.toml", "uv pip compile wanted.in -o pinned.txt && cat pinned.txt"} {
		line = "{ GUARD" + line + "; } 2>/dev/null; rm -f pinned.txt uv.lock"
		guarded, plain := r.run(strings.Replace(line, "GUARD", "customs guard ", 1), 0), r.run(strings.Replace(line, "GUARD", "", 1), 0, "good")
		if guarded != plain {
			t.Errorf("%s: got\n%s\nwant\n%s", line, guarded, plain)
		}
	}
}

func TestYarnFindsFoldersFromItsCopy(t *testing.T) {
	r, _ := setUp(t, files{
		"package.json": `{"private": true, "workspaces": ["apps/*"]}`, "apps/web/package.json": `{"name": "web", "version": "0.0.0"}`,
		"../lib/package.json": `{"name": "lib", "version": "1.0.0", "dependencies": {"leaf": "1"}}`,
	}, "yarn")
	r.run("customs guard yarn add -W file:../lib && test -e node_modules/lib/package.json", 0, "checked 2 packages")
	r.write(files{"apps/web/package.json": `{"name": "web", "version": "0.0.0", "dependencies": {"carrier": "1"}}`})
	r.blocks("yarn install --frozen-lockfile") // which Yarn does not hold a member to
	r.infects("yarn install --frozen-lockfile")
}
