package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/report"
)

var harmlessModule = numbered(200, "VALUE%[1]d = %[2]d\n")

// zipOf returns an archive in which each name holds the same content.
func zipOf(flags uint16, content string, names ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range names {
		must(io.WriteString(must(archive.CreateHeader(&zip.FileHeader{Name: name, Flags: flags, Method: zip.Deflate})), content))
	}
	must(0, archive.Close())
	return out.String()
}

func sdistOf(setup string) string {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	archive := tar.NewWriter(packer)
	must(0, archive.WriteHeader(&tar.Header{Name: "demo-1.0/setup.py", Size: int64(len(setup))}))
	must(io.WriteString(archive, setup))
	must(0, archive.Close())
	must(0, packer.Close())
	return out.String()
}

func TestUnreadTargetsAreIncomplete(t *testing.T) {
	const encryptedFlag = 1
	wheel, sdist := zipOf(0, harmlessModule, "a.py", "b.py", "c.py"), sdistOf(harmlessModule)
	folder := writeFolder(t, map[string]string{
		"whole.whl": wheel, "zero.whl": "", "hollow.whl": zipOf(0, ""),
		"cut.whl": wheel[:len(wheel)/2], "cut.tar.gz": sdist[:len(sdist)/2],
		"locked.whl": zipOf(encryptedFlag, harmlessModule, "a.py"),
		"nested.whl": zipOf(0, zipOf(0, zipOf(0, wheel, "inner.whl"), "middle.whl"), "outer.whl"),
		"small.py":   "x = 1\n",
	})
	for name, c := range map[string]struct {
		file   string
		limits customs.Limits
		cause  report.Cause
	}{
		"missing":         {file: "missing.whl", cause: report.Unreadable},
		"no bytes":        {file: "zero.whl", cause: report.Empty},
		"no members":      {file: "hollow.whl", cause: report.Empty},
		"truncated wheel": {file: "cut.whl", cause: report.Corrupt},
		"truncated sdist": {file: "cut.tar.gz", cause: report.Corrupt},
		"encrypted":       {file: "locked.whl", cause: report.Encrypted},
		"too many bytes":  {"whole.whl", customs.Limits{MaxBytes: 4000}, report.Limit},
		"too large":       {"whole.whl", customs.Limits{MaxFileBytes: 100}, report.Limit},
		"too many files":  {"whole.whl", customs.Limits{MaxFiles: 2}, report.Limit},
		"too deep":        {"nested.whl", customs.Limits{MaxDepth: 1}, report.Limit},
	} {
		t.Run(name, func(t *testing.T) {
			scanner := must(customs.New(customs.Options{Limits: c.limits}))
			reports := slices.Collect(scanner.ScanAll(t.Context(), []string{filepath.Join(folder, c.file), filepath.Join(folder, "small.py")}))
			r := reports[0]
			if r.Verdict != report.Incomplete || r.Complete || r.Gaps[0].Cause != c.cause || !strings.Contains(r.Summary, r.Gaps[0].Detail) {
				t.Errorf("want incomplete for the cause %s, got %s", c.cause, describe(r))
			}
			if reports[1].Verdict != report.Clean {
				t.Errorf("the next target is %s", describe(reports[1]))
			}
		})
	}
}

func TestNoTruncationHidesAPayload(t *testing.T) {
	scanner, source := newScanner(t), "VALUE = 1\n"+pythonPayload
	for name, whole := range map[string]string{"demo.whl": zipOf(0, source, "demo.py"), "demo.tar.gz": sdistOf(source)} {
		for length := range len(whole) {
			path := filepath.Join(writeFolder(t, map[string]string{name: whole[:length]}), name)
			if r := scanner.Scan(t.Context(), path); r.Verdict == report.Clean || len(r.Gaps) > 0 && r.Gaps[0].Cause == report.Internal {
				t.Errorf("the first %d bytes of %s are %s", length, name, describe(r))
			}
		}
	}
}

func TestACancelledScanIsIncomplete(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if r := newScanner(t).Scan(ctx, references[0].path); r.Complete || r.Gaps[0].Cause != report.Interrupted {
		t.Errorf("got %s", describe(r))
	}
}
