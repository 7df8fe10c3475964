package payload

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

func flagged(a *registrytest.Archive, host string) (*report.Report, []store.Archive) {
	sum := sha256.Sum256(a.Data)
	return &report.Report{
		Package: report.Package{Name: a.Name, Version: a.Version}, Artifacts: []report.Artifact{{Name: a.FileName, SHA256: hex.EncodeToString(sum[:])}},
		Findings: []report.Finding{{Rule: "a/b", Scores: report.Scores{Malware: 1}}}, Indicators: []report.Indicator{{Kind: "host", Value: host}},
	}, []store.Archive{{Name: a.FileName, Content: a.Data}}
}

func TestOnlyCopiesShareAPayload(t *testing.T) {
	for kind, pack := range map[string]func(registrytest.Package) *registrytest.Archive{"tarball": registrytest.Tarball, "wheel": registrytest.Wheel} {
		payload := func(name, version, host string, changes map[string]string) string {
			files := map[string]string{"run.js": "send('" + name + "')", "README.md": "# " + name}
			maps.Copy(files, changes)
			r, archives := flagged(pack(registrytest.Package{Name: name, Version: version, Files: files}), host)
			return Of(t.Context(), r, archives)
		}
		first := payload("first-name", "1.0.0", "a.invalid", nil)
		if copied := payload("other", "99.1.0", "a.invalid", nil); first == "" || first != copied {
			t.Errorf("%s: a copy has the payload %q, not %q", kind, copied, first)
		}
		for what, other := range map[string]string{
			"script": payload("first-name", "1.0.0", "a.invalid", map[string]string{"run.js": "steal('first-name')"}),
			"prose":  payload("first-name", "1.0.0", "a.invalid", map[string]string{"README.md": "steal()"}),
			"file":   payload("first-name", "1.0.0", "a.invalid", map[string]string{"tool.bin": "\x00\x01"}),
			"host":   payload("first-name", "1.0.0", "b.invalid", nil),
		} {
			if other == first {
				t.Errorf("%s: another %s has the same payload", kind, what)
			}
		}
	}
}

func TestWhatWasNotAllReadHasNoPayload(t *testing.T) {
	r, archives := flagged(registrytest.Tarball(registrytest.Package{Name: "a", Version: "1.0.0"}), "a.invalid")
	swapped := []store.Archive{{Name: archives[0].Name, Content: registrytest.Tarball(registrytest.Package{Name: "b", Version: "1.0.0"}).Data}}
	if missing, other := Of(t.Context(), r, nil), Of(t.Context(), r, swapped); missing+other != "" {
		t.Errorf("got %q without the archive, and %q with another", missing, other)
	}
}
