package e2e

import (
	"archive/zip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/report"
)

func zipped(t *testing.T, files map[string]string) string {
	t.Helper()
	var data strings.Builder
	w := zip.NewWriter(&data)
	for name, text := range files {
		member, err := w.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = member.Write([]byte(text))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestCollectionsAreJudgedArchiveByArchive(t *testing.T) {
	good := zipped(t, map[string]string{"good-1.0.dist-info/METADATA": "Name: good", "good.py": "x = 1"})
	bad := zipped(t, map[string]string{"bad-1.0/setup.py": pythonPayload})
	scanner := newScanner(t)
	for about, c := range map[string]struct {
		files   map[string]string
		verdict report.Verdict
		blamed  []string
	}{
		"honest":       {map[string]string{"a.whl": good, "b.whl": good, "README": "text"}, report.Clean, nil},
		"two are bad":  {map[string]string{"a.whl": good, "b.zip": bad, "in/c.zip": bad, "get.py": "x = 1"}, report.Malicious, []string{"b.zip", "in/c.zip"}},
		"nested":       {map[string]string{"a.whl": good, "more.zip": zipped(t, map[string]string{"b.zip": bad})}, report.Malicious, []string{"more.zip!/b.zip"}},
		"one is cut":   {map[string]string{"a.whl": good, "b.tar.gz": "\x1f\x8b\x08"}, report.Incomplete, nil},
		"as test data": {map[string]string{"setup.py": "x = 1", "tests/b.zip": bad}, report.Clean, []string{""}},
	} {
		t.Run(about, func(t *testing.T) {
			archive := filepath.Join(t.TempDir(), "all.zip")
			folder := t.TempDir()
			err := os.WriteFile(archive, []byte(zipped(t, c.files)), 0o600)
			if err != nil {
				t.Fatal(err)
			}
			members, err := zip.OpenReader(archive)
			if err != nil || os.CopyFS(folder, members) != nil || members.Close() != nil {
				t.Fatal("cannot unpack it:", err)
			}
			for _, target := range []string{archive, folder} {
				r := scanner.Scan(t.Context(), target)
				var blamed []string
				for _, finding := range r.Findings {
					blamed = append(blamed, finding.Artifact)
				}
				if r.Verdict != c.verdict || r.Target != target || !slices.Equal(slices.Compact(blamed), c.blamed) {
					t.Errorf("%s: findings in %q, %s", r.Target, blamed, describe(r))
				}
			}
		})
	}
}

func TestCoverage(t *testing.T) {
	large := strings.Repeat("a();\n", 200_000)
	wheel := zipped(t, map[string]string{
		"a-1.0.dist-info/METADATA": "Name: a", "a.py": "x = 1", "a.c": "int a;", "small.js": "a()", "large.js": large, "a.d.ts": "type A = 1",
	})
	r := newScanner(t).ScanFiles(t.Context(), "wheels", map[string]string{"a.whl": wheel, "b.whl": wheel})
	want := []report.Coverage{
		{Language: "python", Read: true, Files: 2, Bytes: 10}, {Language: "javascript", Read: true, Files: 2, Bytes: 6},
		{Language: "javascript", Files: 2, Bytes: int64(2 * len(large))}, {Language: "c", Files: 2, Bytes: 12},
	}
	if !slices.Equal(r.Coverage, want) || r.Verdict != report.Clean || len(r.Gaps) != 1 || r.Gaps[0].File != "large.js" {
		t.Errorf("got %v and %s", r.Coverage, describe(r))
	}
}

func TestOtherKindsOfPackageAreNotClean(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"v1.0.0.zip": {"forge.invalid/m@v1.0.0/go.mod": "module m", "forge.invalid/m@v1.0.0/m.go": "package m", "forge.invalid/m@v1.0.0/setup.py": "x = 1"},
		"a.jar":      {"META-INF/MANIFEST.MF": "", "a/A.class": "\xca\xfe\xba\xbe", "a/gen.py": "a_long_name = 1"},
		"a.crate":    {"a/Cargo.toml": "", "a/src/lib.rs": "fn a() {}", "a/pyproject.toml": "", "a/gen.py": "x = 1"},
	} {
		target := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(target, []byte(zipped(t, files)), 0o600); err != nil {
			t.Fatal(err)
		}
		if r := newScanner(t).Scan(t.Context(), target); r.Verdict != report.Incomplete || !strings.Contains(r.Summary, "mainly") {
			t.Errorf("%s: %s", name, describe(r))
		}
	}
}
