package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
)

func TestReleasesByName(t *testing.T) {
	server, folder := registrytest.New(t), t.TempDir()
	server.AddNPM(registrytest.Package{Name: "@acme/demo", Version: "1.0.0"})
	server.AddNPM(registrytest.Package{Name: "@acme/demo", Version: "1.0.1", Dependencies: map[string]string{"helper": "^1"}})
	server.AddWheel(registrytest.Package{Name: "demo-kit", Version: "1.0"})
	variables := map[string]string{"CUSTOMS_CACHE_DIR": filepath.Join(folder, "cache"), "npm_config_registry": server.NPM, "PIP_CONFIG_FILE": os.DevNull}
	for _, step := range []struct {
		command          string
		status, requests int
		output           string
	}{
		{"scan --offline npm:@acme/demo@1.0.0", statusIncomplete, 0, "--offline allows no request"},
		{"scan --no-cache npm:@acme/demo@1.0.0", statusOK, 2, "clean: npm:@acme/demo@1.0.0"},
		{"scan npm:@acme/demo@1.0.0", statusOK, 2, "clean"},
		{"scan npm:@acme/demo@1.0.0", statusOK, 0, "clean"},
		{"scan --no-cache npm:@acme/demo@1.0.0", statusOK, 2, "clean"},
		{"diff npm:@acme/demo@1.0.0 latest", statusOK, 2, "+ dependency   helper ^1"},
		{"diff npm:@acme/demo@1.0.0 1.0.1", statusOK, 0, "clean: npm:@acme/demo@1.0.1"},
		{"scan npm:absent npm:@acme/demo@1.0.0", statusIncomplete, 1, "1 incomplete, 1 clean"},
		{"scan pypi:demo-kit", statusIncomplete, 0, "name one with --pypi-index"},
		{"scan --pypi-index " + server.PyPI + " pypi:demo-kit", statusOK, 2, "(pypi demo-kit 1.0)"},
		{"scan --pypi-index index.invalid pypi:demo-kit", statusUsage, 0, "is not an address"},
		{"scan --platform amiga pypi:demo-kit", statusUsage, 0, "is not a platform"},
	} {
		var out strings.Builder
		status := Run(t.Context(), Env{Args: strings.Fields(step.command), Getenv: func(name string) string { return variables[name] }, Stdout: &out, Stderr: &out})
		if requests := server.Requests(); status != step.status || len(requests) != step.requests || !strings.Contains(out.String(), step.output) {
			t.Errorf("%s: status %d after requests %v:\n%s", step.command, status, requests, out.String())
		}
	}
}
