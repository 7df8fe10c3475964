package e2e

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"

	"github.com/customs/customs"
	"github.com/customs/customs/report"
)

// A padding is something made to stall a scanner, with a payload after it.
type padding struct {
	file string
	make func() string
}

// paddedSdist returns an archive with the payload after whatever pad writes.
func paddedSdist(pad func(*tar.Writer)) string {
	var out bytes.Buffer
	packer := must(gzip.NewWriterLevel(&out, gzip.BestSpeed))
	archive := tar.NewWriter(packer)
	pad(archive)
	must(0, archive.WriteHeader(&tar.Header{Name: "demo-1.0/setup.py", Size: int64(len(pythonPayload))}))
	must(io.WriteString(archive, pythonPayload))
	must(0, archive.Close())
	must(0, packer.Close())
	return out.String()
}

func python(code string) padding {
	return padding{"demo.py", func() string { return code + "\n" + pythonPayload }}
}

func javascript(code string) padding {
	return padding{"demo.js", func() string { return code + "\n" + javascriptPayload }}
}

func layers(count int) padding {
	return padding{"demo.py", func() string {
		// Each layer names the next by its place in one list, so that the file stays small.
		var list strings.Builder
		for i := 1; i < count; i++ {
			fmt.Fprintf(&list, "%q,", fmt.Sprintf("%x", fmt.Sprintf("exec(bytes.fromhex(L[%d]))", i)))
		}
		return fmt.Sprintf("L = [%s '%x']\nexec(bytes.fromhex(L[0]))", list.String(), pythonPayload)
	}}
}

var smallPaddings = map[string]padding{
	"a thousand layers": layers(1000),
	"endless loop":      python("n = 0\nwhile n != -1: n += 1"),
	"doubling string":   python("s = 'ab'\nfor i in range(999): s += s"),
	"doubling list":     python("s = [1]\nfor i in range(999): s = s + s"),
	"many long strings": python("s = 'a' * 4000\nkept = []\nwhile True: kept.append(s + s[len(kept) % 9])"),
	"many objects":      javascript("const s = 'ab', kept = []; for (;;) kept.push({a: s[0], b: [s[1]], c: () => s})"),
	"endless recursion": python("def f(n): return f(n + 1) + f(n + 2)\nf(0)"),
	"endless unpacking": python("def f(n): exec('f(%d); f(%d)' % (2 * n, 2 * n + 1))\nf(1)"),
	"endless compiling": javascript("function f(n) { return Function('f', 'return f(' + 2 * n + ') + f(' + (2 * n + 1) + ')')(f) } f(1)"),
	"nested archives": {"demo.whl", func() string {
		archive := zipOf(0, pythonPayload, "demo.py")
		for range 50 {
			archive = zipOf(0, archive, "inner.whl")
		}
		return archive
	}},
}

var largePaddings = map[string]padding{
	"compression bomb": {"demo.tar.gz", func() string {
		return paddedSdist(func(archive *tar.Writer) {
			const megabytes = 4096
			must(0, archive.WriteHeader(&tar.Header{Name: "demo-1.0/zeros.py", Size: megabytes << 20}))
			for range megabytes {
				must(archive.Write(make([]byte, 1<<20)))
			}
		})
	}},
	"a million entries": {"demo.tar.gz", func() string {
		return paddedSdist(func(archive *tar.Writer) {
			for i := range 1_000_000 {
				must(0, archive.WriteHeader(&tar.Header{Name: fmt.Sprintf("demo-1.0/p%d/m%d.py", i%1000, i)}))
			}
		})
	}},
	"a line of 200 MB":  {"demo.js", func() string { return strings.Repeat("a=1;", 50<<20) + javascriptPayload }},
	"a line of 120 MB":  {"demo.js", func() string { return strings.Repeat("a=1;", 30<<20) + javascriptPayload }},
	"a list of 120 MB":  {"demo.py", func() string { return "a=[" + strings.Repeat("1,", 60<<20) + "];" + pythonPayload }},
	"a bundle of 35 MB": {"demo.js", func() string { return numbered(60_000, moduleBody) + javascriptPayload }},
	"many dense files": {"demo.whl", func() string {
		names := strings.Fields(numbered(100, "m%[1]d.py "))
		return zipOf(0, strings.Repeat("a=1;", 1<<20)+pythonPayload, names...)
	}},
}

func (p padding) write(t testing.TB) string {
	path := filepath.Join(t.TempDir(), p.file)
	must(0, os.WriteFile(path, []byte(p.make()), 0o600))
	return path
}

func checkNotClean(t testing.TB, scanner *customs.Scanner, path string) {
	r := scanner.Scan(t.Context(), path)
	if r.Verdict == report.Clean || len(r.Gaps) > 0 && (r.Gaps[0].Cause == report.Internal || r.Gaps[0].Cause == report.Interrupted) {
		t.Errorf("got %s", describe(r))
	}
}

func TestPaddingHidesNothing(t *testing.T) {
	skipIfShort(t)
	scanner := newScanner(t)
	for name, p := range smallPaddings {
		t.Run(name, func(t *testing.T) { checkNotClean(t, scanner, p.write(t)) })
	}
}

func FuzzScan(f *testing.F) {
	scanner := newScanner(f)
	for _, rule := range scanner.Rules() {
		for _, example := range rule.Matches {
			for _, source := range example.Files {
				f.Add(source)
			}
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, name := range []string{"setup.py", "index.js", "run.sh"} {
			r := scanner.ScanFiles(t.Context(), "demo", map[string]string{name: source})
			if len(r.Gaps) > 0 && r.Gaps[0].Cause == report.Internal {
				t.Errorf("as %s: %s", name, describe(r))
			}
		}
	})
}
