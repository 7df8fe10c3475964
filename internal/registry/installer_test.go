package registry_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/testtool"
	"github.com/customs/customs/report"
)

func TestEachInstallerAloneGivesItsDefault(t *testing.T) {
	for program, ecosystem := range map[string]report.Ecosystem{"pnpm": report.NPM, "yarn": report.NPM, "yarn-berry": report.NPM, "bun": report.NPM, "uv": report.PyPI} {
		t.Run(program, func(t *testing.T) {
			home := t.TempDir()
			for name, target := range map[string]string{strings.TrimSuffix(program, "-berry"): program, "node": "node"} {
				// A script, as a link would lead to the settings beside the real program.
				if err := os.WriteFile(filepath.Join(home, name), []byte("#!/bin/sh\nexec "+testtool.Require(t, target)+` "$@"`), 0o700); err != nil {
					t.Fatal(err)
				}
			}
			env := map[string]string{"HOME": home, "PATH": home, "PIP_CONFIG_FILE": os.DevNull, "UV_NO_CONFIG": "1"}
			client, _ := ecosystems.NewRegistryClient(registry.Options{Getenv: func(name string) string { return env[name] }})
			if got, err := client.Registries(t.Context(), ecosystem, ""); err != nil || !strings.HasPrefix(got[0], "http") {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}
