package registrytest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/customs/customs/internal/testtool"
)

// install runs a real installer in an empty folder, and requires the files that it should leave.
func install(t *testing.T, program string, args []string, files ...string) {
	folder := t.TempDir()
	command := exec.CommandContext(t.Context(), testtool.Require(t, program), args...)
	command.Dir = folder
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + folder, "PIP_CONFIG_FILE=" + os.DevNull}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, file := range files {
		if _, err := os.Stat(filepath.Join(folder, file)); err != nil {
			t.Error(err)
		}
	}
}

func TestNPMInstalls(t *testing.T) {
	t.Parallel()
	server := New(t)
	server.AddNPM(Package{Name: "@acme/top", Version: "1.0.0", Dependencies: map[string]string{"leaf": "^1"}, Files: map[string]string{"index.js": ""}})
	server.AddNPM(Package{Name: "leaf", Version: "1.2.0", Files: map[string]string{"lib/a.js": ""}})
	install(t, "npm", []string{"install", "--prefix=.", "--registry", server.NPM, "--no-audit", "--no-update-notifier", "@acme/top"},
		"node_modules/@acme/top/index.js", "node_modules/leaf/lib/a.js")
}

func TestPipInstalls(t *testing.T) {
	t.Parallel()
	for _, htmlOnly := range []bool{false, true} {
		server := NewWith(t, Options{Prefix: "/repo", HTMLOnly: htmlOnly})
		server.AddWheel(Package{Name: "Demo.Top", Version: "1.0", Dependencies: map[string]string{"demo-leaf": ">=1"}, Files: map[string]string{"top.py": ""}})
		server.AddSdist(Package{Name: "demo-leaf", Version: "1.2", Files: map[string]string{"leaf/__init__.py": ""}})
		install(t, "pip", []string{"install", "--disable-pip-version-check", "--index-url", server.PyPI, "--target", "site", "demo-top"},
			"site/top.py", "site/leaf/__init__.py")
	}
}
