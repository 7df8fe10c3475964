package artifact

import (
	"archive/tar"
	"archive/zip"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"github.com/customs/customs/report"
)

type archiveCase struct {
	about, name, data string
	limits            Limits
	want              string
}

func zstdOf(t testing.TB, text string) string {
	return compress(t, text, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) })
}

// withoutMagic turns the first header of a tar into a v7 one.
func withoutMagic(archive string) string {
	data := []byte(archive)
	clear(data[257:tarBlock])
	copy(data[148:], "        ")
	sum := 0
	for _, c := range data[:tarBlock] {
		sum += int(c)
	}
	copy(data[148:], fmt.Sprintf("%06o\x00", sum))
	return string(data)
}

func formatCases(t testing.TB) []archiveCase {
	sdist := []member{{"p-1/setup.py", "a"}, {"p-1/p/m.py", "b"}}
	plain := tarOf(t, sdist...)
	const both = "p/m.py=b setup.py=a"
	header := func(method, flags uint16) zip.FileHeader {
		return zip.FileHeader{Name: "m.py", Method: method, Flags: flags, UncompressedSize64: 1, CRC32: crc32.ChecksumIEEE([]byte("a"))}
	}
	classic := compress(t, "a", lzma.NewWriter)
	const bzippedA = "BZh91AY&SY\x19\x93\x9bk\x00\x00\x00\x01\x00 \x00 \x00!\x18F\x82\xeeH\xa7\n\x12\x032sm`"
	return []archiveCase{
		{about: "tar", name: "p.tar", data: plain, want: both},
		{about: "v7 tar", name: "p.tar", data: withoutMagic(plain), want: both},
		{about: "gzip, misnamed", name: "p.zip", data: gzipOf(t, plain), want: both},
		{about: "gzip in two members", name: "p", data: gzipOf(t, plain[:700]) + gzipOf(t, plain[700:]), want: both},
		{about: "xz", name: "p", data: compress(t, plain, xz.NewWriter), want: both},
		{about: "lzma", name: "p", data: compress(t, plain, lzma.NewWriter), want: both},
		{about: "zstd", name: "p", data: zstdOf(t, plain), want: both},
		{about: "zip, misnamed", name: "p.tar.gz", data: zipOf(t, sdist...), want: both},
		{about: "zip after other data", name: "p.zip", data: "#!/bin/sh\n" + zipOf(t, sdist...), want: both},
		{about: "stored member", name: "p.zip", data: rawZip(t, header(methodStore, 0), "a"), want: "m.py=a"},
		{about: "bzip2 member", name: "p.zip", data: rawZip(t, header(methodBzip2, 0), bzippedA), want: "m.py=a"},
		{about: "zstd member", name: "p.zip", data: rawZip(t, header(methodZstd, 0), zstdOf(t, "a")), want: "m.py=a"},
		{about: "lzma member", name: "p.zip", data: rawZip(t, header(methodLZMA, 2), "\x09\x04\x05\x00"+classic[:5]+classic[13:]), want: "m.py=a"},
		{about: "unknown method", name: "p.zip", data: rawZip(t, header(77, 0), "a"), want: "!unsupported(m.py)"},
		{about: "encrypted", name: "p.zip", data: rawZip(t, header(methodStore, flagEncrypted), "a"), want: "!encrypted(m.py)"},
		{about: "wrong checksum", name: "p.zip", data: rawZip(t, header(methodStore, 0), "b"), want: "m.py=b !corrupt(m.py)"},
		{about: "one file", name: "m.py", data: "a", want: "m.py=a"},
		{about: "source that ends in a zip", name: "m.py", data: "#!x\n" + zipOf(t, member{"n.py", "b"}), want: "m.py=#!x\n" + zipOf(t, member{"n.py", "b"}) + " m.py!/n.py=b"},
		{about: "no bytes", name: "p.whl", want: "!empty()"},
		{about: "empty zip", name: "p.whl", data: zipOf(t), want: "!empty()"},
		{about: "empty tar", name: "p.tgz", data: gzipOf(t, tarOf(t)), want: "!empty()"},
		{about: "no archive", name: "p.tar.gz", data: "<html>", want: "!corrupt()"},
		{about: "compressed file", name: "m.py.gz", data: gzipOf(t, "a"), want: "!unsupported()"},
		{about: "tar cut between members", name: "p.tar", data: plain[:1024], want: "setup.py=a !corrupt()"},
		{about: "zip without directory", name: "p.zip", data: strings.Split(zipOf(t, sdist...), centralMagic)[0], want: both + " !corrupt()"},
	}
}

func layoutCases(t testing.TB) []archiveCase {
	wheel := zipOf(t, member{"m.py", "a"})
	return []archiveCase{
		{about: "wheel of one folder", name: "p.whl", data: zipOf(t, member{"p/m.py", "a"}), want: "p/m.py=a"},
		{about: "only metadata", name: "p", data: zipOf(t, member{"p.dist-info/METADATA", "a"}), want: "p.dist-info/METADATA=a"},
		{about: "dot prefix", name: "p", data: tarOf(t, member{"./p/m.py", "a"}), want: "m.py=a"},
		{about: "npm", name: "p", data: tarOf(t, member{"x/package.json", "a"}, member{"y/i.js", "b"}), want: "i.js=b package.json=a"},
		{about: "not npm", name: "p", data: tarOf(t, member{"x/package.json", "a"}, member{"setup.py", "b"}), want: "setup.py=b x/package.json=a"},
		{about: "Yarn", name: "p.zip", data: zipOf(t, member{"node_modules/@s/p/package.json", "a"}), want: "package.json=a"},
		{about: "link", name: "p", data: tarOf(t, member{"p/a.py", "-> /outside"}, member{"p/b.py", "b"}), want: "b.py=b link(a.py)"},
		{about: "nested", name: "p", data: tarOf(t, member{"p/setup.py", "s"}, member{"p/w.whl", wheel}), want: "setup.py=s w.whl w.whl!/m.py=a"},
		{about: "nested and broken", name: "p", data: tarOf(t, member{"p/setup.py", "s"}, member{"p/w.zip", wheel[:20]}), want: "setup.py=s w.zip corrupt(w.zip)"},
		{about: "compressed data", name: "p", data: tarOf(t, member{"p/d.gz", gzipOf(t, "a")}), want: "d.gz"},
	}
}

func conflictCases(t testing.TB) []archiveCase {
	first, second := member{"m.py", "a"}, member{"m.py", "b"}
	deflatedAB := compress(t, "ab", func(w io.Writer) (*flate.Writer, error) { return flate.NewWriter(w, 1) })
	understated := zip.FileHeader{Name: "m.py", Method: methodDeflate, UncompressedSize64: 1, CRC32: crc32.ChecksumIEEE([]byte("a"))}
	return []archiveCase{
		{about: "duplicate", name: "p", data: zipOf(t, first, second), want: "m.py=b m~shadowed1.py=a archive-conflict(m.py)"},
		{about: "equal duplicate", name: "p", data: tarOf(t, first, first), want: "m.py=a archive-conflict(m.py)"},
		{about: "climbing", name: "p", data: tarOf(t, member{"p/../../m.py", "a"}), want: "m.py=a archive-conflict(m.py)"},
		{about: "absolute", name: "p", data: zipOf(t, member{"/m.py", "a"}), want: "m.py=a archive-conflict(m.py)"},
		{about: "backslashes", name: "p", data: zipOf(t, member{`p\q\m.py`, "a"}), want: "q/m.py=a archive-conflict(q/m.py)"},
		{about: "other local name", name: "p", data: strings.Replace(zipOf(t, first), "m.py", "n.py", 1), want: "m.py=a n.py=a archive-conflict(m.py)"},
		{about: "understated size", name: "p", data: rawZip(t, understated, deflatedAB), want: "m.py=a m~shadowed1.py=ab archive-conflict(m.py)"},
		{about: "two zips", name: "p", data: zipOf(t, member{"n.py", "b"}) + zipOf(t, first), want: "m.py=a n.py=b archive-conflict(n.py)"},
		{about: "data after a zip", name: "p", data: zipOf(t, first) + "more", want: "m.py=a archive-conflict()"},
		{about: "two tars", name: "p", data: tarOf(t, first) + tarOf(t, member{"n.py", "b"}), want: "m.py=a n.py=b archive-conflict()"},
		{about: "tar and zip", name: "p", data: gzipOf(t, tarOf(t, first)) + zipOf(t, member{"n.py", "b"}), want: "m.py=a n.py=b archive-conflict()"},
	}
}

func limitCases(t testing.TB) []archiveCase {
	two := []member{{"a.py", "aa"}, {"b.py", "bbb"}}
	deep := zipOf(t, member{"1.zip", zipOf(t, member{"2.zip", zipOf(t, member{"m.py", "a"})})})
	var bomb strings.Builder
	check(t, tar.NewWriter(&bomb).WriteHeader(&tar.Header{Name: "zeros", Size: 5 << 30}))
	huge := zip.FileHeader{Name: "zeros", Method: methodDeflate, UncompressedSize64: 3 << 30}
	return []archiveCase{
		{"at every limit", "p", tarOf(t, two...), Limits{MaxBytes: 5, MaxFileBytes: 3, MaxFiles: 2}, "a.py=aa b.py=bbb"},
		{"bytes", "p", tarOf(t, two...), Limits{MaxBytes: 4}, "a.py=aa !limit(b.py)"},
		{"bytes of one file", "p", zipOf(t, two...), Limits{MaxFileBytes: 2}, "a.py=aa b.py !limit(b.py)"},
		{"files", "p", zipOf(t, two...), Limits{MaxFiles: 1}, "a.py=aa !limit()"},
		{"at the depth", "p", deep, Limits{MaxDepth: 2}, "1.zip 1.zip!/2.zip 1.zip!/2.zip!/m.py=a"},
		{"depth", "p", deep, Limits{MaxDepth: 1}, "1.zip 1.zip!/2.zip !limit(1.zip!/2.zip)"},
		{"tar bomb", "p", gzipOf(t, bomb.String()), Limits{}, "!limit(zeros)"},
		{"zip bomb before source", "p", rawZip(t, huge, "", two[0]), Limits{}, "a.py=aa !limit(zeros)"},
	}
}

func allCases(t testing.TB) []archiveCase {
	return slices.Concat(formatCases(t), layoutCases(t), conflictCases(t), limitCases(t))
}

func TestOpenBytes(t *testing.T) {
	for _, c := range allCases(t) {
		t.Run(c.about, func(t *testing.T) {
			a := NewReader(c.limits, 0).OpenBytes(t.Context(), c.name, []byte(c.data))
			defer a.Close()
			if got := describe(a); got != c.want {
				t.Errorf("got  %q\nwant %q\n%+v", got, c.want, a.Gaps)
			}
			for _, gap := range a.Gaps {
				if gap.Cause == report.Limit && !strings.Contains(gap.Detail, "--max-") {
					t.Errorf("%q names no flag", gap.Detail)
				}
			}
		})
	}
}

func blocked(a *Artifact) bool {
	return slices.ContainsFunc(a.Gaps, func(gap report.Gap) bool { return gap.Blocking })
}

func TestEveryTruncationBlocks(t *testing.T) {
	members := []member{{"p/a.py", strings.Repeat("a = 1\n", 200)}, {"p/b.py", "b"}}
	plain := tarOf(t, members...)
	for name, data := range map[string]string{
		"p.zip": zipOf(t, members...), "p.tar.gz": gzipOf(t, plain),
		"p.tar.xz": compress(t, plain, xz.WriterConfig{DictCap: 4096}.NewWriter), "p.tar.zst": zstdOf(t, plain),
	} {
		for size := range len(data) {
			if a := NewReader(Limits{}, 0).OpenBytes(t.Context(), name, []byte(data[:size])); !blocked(a) {
				t.Errorf("%s cut to %d of %d bytes passes", name, size, len(data))
			}
		}
	}
}

func TestPaddingBombEndsAtALimit(t *testing.T) {
	data := gzipOf(t, tarOf(t, member{"m.py", "a"})) + strings.Repeat(gzipOf(t, string(make([]byte, 1<<20))), 20)
	a := NewReader(Limits{MaxFiles: 10}, 0).OpenBytes(t.Context(), "p", []byte(data))
	if got, want := describe(a), "m.py=a !limit()"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestZip64Directory(t *testing.T) {
	var out strings.Builder
	w := zip.NewWriter(&out)
	const count = 1<<16 + 1
	for i := range count {
		_, err := w.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i)})
		check(t, err)
	}
	check(t, w.Close())
	a := NewReader(Limits{}, 0).OpenBytes(t.Context(), "p.zip", []byte("prefix"+out.String()))
	if len(a.Files) != count || len(a.Gaps) != 0 {
		t.Errorf("got %d files and gaps %v", len(a.Files), a.Gaps)
	}
}

func TestMemoryBudgetChangesNoResult(t *testing.T) {
	var members []member
	for i := range 5 {
		members = append(members, member{fmt.Sprintf("p/%s%d.py", strings.Repeat("long", 30), i), strings.Repeat(fmt.Sprint(i), 3000)})
	}
	members = append(members, members[0], member{"p/in.tgz", gzipOf(t, tarOf(t, members...))}, member{"p/in.zip", zipOf(t, members...)})
	plain := tarOf(t, members...)
	for _, data := range []string{gzipOf(t, plain), zipOf(t, members...), plain[:7000]} {
		want := describe(NewReader(Limits{}, 0).OpenBytes(t.Context(), "p", []byte(data)))
		tight := NewReader(Limits{}, 4000)
		var workers sync.WaitGroup
		for range 4 {
			workers.Go(func() {
				a := tight.OpenBytes(t.Context(), "p", []byte(data))
				defer a.Close()
				if describe(a) != want {
					t.Error("a tight budget changed the result")
				}
			})
		}
		workers.Wait()
		if used := tight.used.Load(); used != 0 {
			t.Errorf("%d bytes were never released", used)
		}
	}
}

func TestLargeBinariesAreReadOnDemand(t *testing.T) {
	library := "\x7fELF" + string(make([]byte, slurpBytes))
	name := filepath.Join(t.TempDir(), "p.tar")
	check(t, os.WriteFile(name, []byte(tarOf(t, member{"x.so", library})), 0o600))
	reader := NewReader(Limits{}, 0)
	a := reader.Open(t.Context(), name)
	defer a.Close()
	f := a.File("x.so")
	if text, err := f.Text(); text != library || f.Head() != library[:HeadSize] || reader.used.Load() != 0 || len(a.SHA256) != 64 {
		t.Errorf("got %d bytes (%v) with %d kept", len(text), err, reader.used.Load())
	}
	small := NewReader(Limits{MaxFileBytes: 1000}, 0).Open(t.Context(), name)
	defer small.Close()
	if _, err := small.File("x.so").Text(); !errors.Is(err, ErrTooLarge) || blocked(small) {
		t.Errorf("got %v and gaps %v", err, small.Gaps)
	}
}

func TestFolder(t *testing.T) {
	top := t.TempDir()
	long := strings.Repeat("a", 2*HeadSize)
	for name, text := range map[string]string{"p/q/m.py": long, "p/.git/config": "b", "secret": "c"} {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(top, name), []byte(text), 0o600))
	}
	for name, target := range map[string]string{"p/out": "../secret", "p/setup.py": "q/m.py", "named": "p"} {
		if err := os.Symlink(target, filepath.Join(top, name)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	a := NewReader(Limits{}, 1).Open(t.Context(), filepath.Join(top, "named"))
	if got, want := describe(a), "q/m.py="+long+" link(out) link(setup.py)"; got != want || a.Kind != Folder {
		t.Errorf("got %s %q, want %q", a.Kind, got, want)
	}
	if want := []Link{{"setup.py", "q/m.py"}}; !slices.Equal(a.Links, want) {
		t.Errorf("got links %v, want %v", a.Links, want)
	}
	for name, want := range map[string]string{filepath.Join(top, "missing"): "!unreadable()", t.TempDir(): "!empty()"} {
		if got := describe(NewReader(Limits{}, 0).Open(t.Context(), name)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, data := range []string{tarOf(t, member{"m.py", "a"}), zipOf(t, member{"m.py", "a"})} {
		if got := describe(NewReader(Limits{}, 0).OpenBytes(ctx, "p", []byte(data))); got != "!interrupted()" {
			t.Errorf("got %q", got)
		}
	}
}

func TestGapsAreSummarised(t *testing.T) {
	members := []member{{"m.py", "a"}}
	for i := range 100 {
		members = append(members, member{fmt.Sprint(i), "-> m.py"})
	}
	gaps := NewReader(Limits{}, 0).OpenBytes(t.Context(), "p", []byte(tarOf(t, members...))).Gaps
	if len(gaps) != gapsPerCause+1 || !strings.HasPrefix(gaps[gapsPerCause].Detail, "80 more") {
		t.Errorf("got %v", gaps)
	}
}

func TestContent(t *testing.T) {
	for head, want := range map[string]Content{
		"": Text, "MZ = 1": Text, "\xff\xfea\x00": Text, "\x7fELF\x02": Native, "MZ\x90\x00": Native,
		"\xcf\xfa\xed\xfe": Native, "\xca\xfe\xba\xbe\x00\x00\x00\x02": Native, "\xca\xfe\xba\xbe\x00\x00\x00\x34": Binary,
		"\xa7\r\r\n\x00\x00\x00\x00": Bytecode, "\x03\xf3\r\n\x00\x00\x00\x00": Bytecode, "\x89PNG\x00": Binary,
	} {
		if got := FromFiles("p", map[string]string{"f": head}).File("f").Content; got != want {
			t.Errorf("%q is %s, want %s", head, got, want)
		}
	}
}

func FuzzOpenBytes(f *testing.F) {
	for _, c := range allCases(f) {
		f.Add([]byte(c.data))
	}
	limits := Limits{MaxBytes: 1 << 20, MaxFiles: 100}
	f.Fuzz(func(t *testing.T, data []byte) {
		a := NewReader(limits, 0).OpenBytes(t.Context(), "p", data)
		if len(a.Files) == 0 && !blocked(a) || slices.ContainsFunc(a.Gaps, func(gap report.Gap) bool { return gap.Cause == report.Internal }) {
			t.Fatalf("%d files, gaps %v", len(a.Files), a.Gaps)
		}
		for _, file := range a.Files {
			if file.Path == "" || file.Path[0] == '/' || climbs(file.Path) || a.File(file.Path) != file {
				t.Fatalf("bad path %q", file.Path)
			}
		}
		tight := NewReader(limits, 1).OpenBytes(t.Context(), "p", data)
		if describe(tight) != describe(a) || !reflect.DeepEqual(tight.Gaps, a.Gaps) {
			t.Fatalf("the budget changed the result:\n%q %v\n%q %v", describe(a), a.Gaps, describe(tight), tight.Gaps)
		}
	})
}
