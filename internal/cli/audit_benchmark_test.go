package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/registry/registrytest"
)

// BenchmarkAudit audits 1,000 real packages from a loopback registry in the same process.
func BenchmarkAudit(b *testing.B) {
	const packages = 1000
	corpus, err := filepath.Abs(os.Getenv("CUSTOMS_CORPUS"))
	labels, readErr := os.ReadFile(filepath.Join(corpus, "labels.tsv"))
	if err != nil || readErr != nil {
		b.Skip("CUSTOMS_CORPUS does not name a folder with a labels.tsv")
	}
	r := newAuditRig(b)
	var archives []*registrytest.Archive
	seen, unpacked := map[string]bool{}, 0
	for line := range strings.Lines(string(labels)) {
		fields := strings.Split(line, "\t")
		if len(archives) == packages || len(fields) < 3 || fields[1] != "npm" || fields[2] != "benign" {
			continue
		}
		if p, size := unpack(b.Context(), filepath.Join(corpus, fields[0])); p.Name != "" && !seen[p.Name] {
			seen[p.Name], unpacked = true, unpacked+size
			archive := r.AddNPM(p)
			archive.Files = map[string]string{"package.json": p.Files["package.json"]}
			archives = append(archives, archive)
		}
	}
	if len(archives) < packages {
		b.Skipf("the corpus has only %d benign npm packages of different names", len(archives))
	}
	r.lock(archives...)

	// The collector is set as the command sets it. Its limit would count the registry's archives.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	var cold, warm time.Duration
	timed := func() time.Duration {
		start := time.Now()
		var out strings.Builder
		if status := r.start(b.Context(), &out, io.Discard); status == statusUsage || !strings.Contains(out.String(), "1000 targets") {
			b.Fatalf("status %d\n%s", status, out.String())
		}
		return time.Since(start)
	}
	for b.Loop() {
		r.cache = b.TempDir()
		cold += timed()
		r.Requests()
		if warm += timed(); r.Requests() != nil {
			b.Fatal("the warm run made a request")
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cold.Seconds()/float64(b.N), "cold-s")
	b.ReportMetric(warm.Seconds()/float64(b.N), "warm-s")
	b.ReportMetric(cold.Seconds()/warm.Seconds(), "cold/warm")
	b.ReportMetric(float64(unpacked)/1e6, "unpacked-MB")
}

// unpack lets an archive of any kind be published as a tarball.
func unpack(ctx context.Context, name string) (p registrytest.Package, size int) {
	a := artifact.NewReader(artifact.Limits{}, 0).Open(ctx, name)
	defer a.Close()
	p.Files = map[string]string{}
	for _, file := range a.Files {
		if text, err := file.Text(); err == nil && !file.Nested {
			p.Files[file.Path] = text
			size += len(text)
		}
	}
	manifest, _ := document.ParseJSON(p.Files["package.json"])
	p.Name, p.Version = manifest.Text("name"), manifest.Text("version")
	return p, size
}
