package cli

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/testtool"
)

func TestAuditListsWhatSettingsStart(t *testing.T) {
	r := newAuditRig(t)
	r.write(".mcp.json", `{"mcpServers": {"a": {"command": "npx", "args": ["-y", "@scope/server@1.2.3", "--port", "1"]},
		"b": {"command": "uvx", "args": ["--from", "Py_Server==2.0", "serve"]}, "c": {"command": "cmd", "args": ["/c", "npx", "-p", "kit@3.0.0", "go"]}}}`)
	r.write("docker/Dockerfile", "FROM base\nARG V=4.0\nRUN sudo python3 -m pip install --no-cache-dir -r r.txt one==$V \\\n  'two[extra]>=1' . dist/*.whl\n"+
		"RUN <<END\nnpm i -g global@5.0.0\nEND\n")
	r.write(".husky/pre-commit", "npx compile\nyarn dlx fetched@6.0.0\nnpm run lint\n")
	r.write("package-lock.json", `{"lockfileVersion": 3, "packages": {"node_modules/compiler": {"version": "1.0.0", "bin": {"compile": "c.js"}}}}`)
	r.write(".github/workflows/a.yml", "jobs:\n  a:\n    steps:\n      - uses: Demo/setup/part@v1\n      - uses: ./own\n"+
		"      - run: uv tool install lint==7.0 && pip install ${{ inputs.what }}\n")
	const want = "pkg:action/demo/setup@v1\npkg:npm/%40scope/server@1.2.3\npkg:npm/compiler@1.0.0\npkg:npm/fetched@6.0.0\npkg:npm/global@5.0.0\n" +
		"pkg:npm/kit@3.0.0\npkg:pypi/lint@7.0\npkg:pypi/one@4.0\npkg:pypi/py-server@2.0\npkg:pypi/two\n"
	if got := r.audit("--list", 0, `a.yml:6: it installs "…"`); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAuditJudgesWhatSettingsStart(t *testing.T) {
	r := newAuditRig(t)
	r.publish("server", "1.0.0", "")
	r.publish("server", "1.0.1", auditedPayload)
	r.AddWheel(registrytest.Package{Name: "helper", Version: "1.0", Files: map[string]string{"helper.py": ""}})
	servers := `{"mcpServers": {"b": {"command": "uvx", "args": ["helper"]},` + "\n" + `"a": {"command": "npx", "args": ["server@1.0.0"]}}}`
	r.write(".mcp.json", servers)
	r.audit("", 0, "2 targets")
	r.commit("first")
	r.write(".mcp.json", strings.Replace(servers, "1.0.0", "1.0.1", 1))
	for _, args := range []string{"", ".mcp.json", "--base HEAD"} {
		r.audit(args, 1, "malicious: npm:server@1.0.1", ".mcp.json:2")
	}
}

// A forge serves repositories with git's own answers.
type forge struct {
	*auditRig
	folder string
}

func newForge(r *auditRig) *forge {
	f, git := &forge{r, r.TempDir()}, testtool.Require(r, "git")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		name, commit, isArchive := strings.Cut(strings.TrimSuffix(request.URL.Path, ".tar.gz"), "/archive/")
		args := []string{"archive", "--format=tar.gz", "--prefix=top/", commit}
		if !isArchive {
			name, args = strings.TrimSuffix(name, ".git/info/refs"), []string{"upload-pack", "--stateless-rpc", "--advertise-refs", "."}
		}
		body, err := exec.Command(git, append([]string{"-C", filepath.Join(f.folder, name)}, args...)...).Output()
		if err != nil {
			http.NotFound(w, request)
		}
		_, _ = w.Write(body)
	}))
	r.Cleanup(server.Close)
	r.env["CUSTOMS_ACTIONS_URL"] = server.URL
	return f
}

// release commits one file, moves the tag v1 there, and returns the commit.
func (f *forge) release(name, file, text string) string {
	folder := filepath.Join(f.folder, name)
	if err := cmp.Or(os.MkdirAll(folder, 0o777), os.WriteFile(filepath.Join(folder, file), []byte(text), 0o666)); err != nil {
		f.Fatal(err)
	}
	for _, args := range []string{"init --quiet", "add --all", "commit --quiet --message a", "tag --force --annotate --message a v1"} {
		f.git(append([]string{"-C", folder}, strings.Fields(args)...)...)
	}
	return f.git("-C", folder, "rev-parse", "HEAD")
}

func TestAuditFollowsUses(t *testing.T) {
	r := newAuditRig(t)
	r.write(".github/workflows/a.yml", "jobs:\n  a:\n    steps:\n      - uses: demo/outer@v1\n")
	r.audit("", 0, "set CUSTOMS_ACTIONS_URL")

	f := newForge(r)
	f.release("demo/outer", "action.yml", "runs:\n  using: composite\n  steps:\n    - uses: demo/inner@v1\n    - uses: demo/outer@v1\n")
	f.release("demo/inner", "main.js", "")
	honest := f.release("demo/inner", "action.yml", "runs: {using: node20, main: main.js}\n")
	if out := r.audit("", 0, "2 targets"); strings.Contains(out, "moved") {
		t.Errorf("no tag has moved, but it printed\n%s", out)
	}
	hijacked := f.release("demo/inner", "main.js", auditedPayload)
	r.audit("", 1, "malicious: action:demo/inner@v1", "demo/outer@v1 → demo/inner@v1", "has moved from "+honest[:12]+" to "+hijacked[:12])

	r.write(".github/workflows/a.yml", "jobs:\n  a:\n    steps:\n      - uses: demo/inner@"+honest+" # v1\n")
	r.audit("", 0, "that tag now stands for "+hijacked[:12])
	r.write(".github/workflows/a.yml", "jobs:\n  a:\n    steps:\n      - uses: demo/inner@v2\n")
	r.audit("", 3, `no tag or branch "v2"`)
}
