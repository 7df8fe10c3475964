package artifact

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

type member struct{ name, text string }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, w io.Writer, text string) {
	t.Helper()
	_, err := io.WriteString(w, text)
	check(t, err)
}

// tarOf makes a symbolic link of a member whose text starts with "-> ".
func tarOf(t testing.TB, members ...member) string {
	var out strings.Builder
	w := tar.NewWriter(&out)
	for _, m := range members {
		if target, ok := strings.CutPrefix(m.text, "-> "); ok {
			check(t, w.WriteHeader(&tar.Header{Name: m.name, Typeflag: tar.TypeSymlink, Linkname: target}))
			continue
		}
		check(t, w.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(m.text))}))
		write(t, w, m.text)
	}
	check(t, w.Close())
	return out.String()
}

func zipOf(t testing.TB, members ...member) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	for _, m := range members {
		content, err := w.Create(m.name)
		check(t, err)
		write(t, content, m.text)
	}
	check(t, w.Close())
	return out.String()
}

func rawZip(t testing.TB, header zip.FileHeader, packed string, after ...member) string {
	var out strings.Builder
	w := zip.NewWriter(&out)
	header.CompressedSize64 = uint64(len(packed))
	content, err := w.CreateRaw(&header)
	check(t, err)
	write(t, content, packed)
	for _, m := range after {
		content, err := w.Create(m.name)
		check(t, err)
		write(t, content, m.text)
	}
	check(t, w.Close())
	return out.String()
}

func compress[W io.WriteCloser](t testing.TB, text string, open func(io.Writer) (W, error)) string {
	var out bytes.Buffer
	w, err := open(&out)
	check(t, err)
	write(t, w, text)
	check(t, w.Close())
	return out.String()
}

func gzipOf(t testing.TB, text string) string {
	return compress(t, text, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) })
}

// describe lists files as path=text, leaving out the text of archives, and then
// gaps as cause(file), with "!" if blocking.
func describe(a *Artifact) string {
	var parts, gaps []string
	for _, f := range a.Files {
		text, err := f.Text()
		if err != nil || f.Content != Text {
			parts = append(parts, f.Path)
		} else {
			parts = append(parts, f.Path+"="+text)
		}
	}
	for _, gap := range a.Gaps {
		mark := ""
		if gap.Blocking {
			mark = "!"
		}
		gaps = append(gaps, fmt.Sprintf("%s%s(%s)", mark, gap.Cause, gap.File))
	}
	return strings.Join(append(parts, slices.Compact(gaps)...), " ")
}
