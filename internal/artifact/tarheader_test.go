package artifact

import (
	"archive/tar"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/report"
)

// rawEntry writes a ustar entry, with text stored at some offsets of its header.
func rawEntry(name string, kind byte, body string, patches map[int]string) string {
	block := make([]byte, tarBlock)
	copy(block, name)
	copy(block[100:], fmt.Sprintf("0000644\x000000000\x000000000\x00%011o\x0000000000000\x00        %c", len(body), kind))
	copy(block[257:], "ustar\x0000")
	for at, text := range patches {
		copy(block[at:], text)
	}
	// A patch of the checksum is the format to write it in.
	format, sum := "%06o\x00 ", 0
	if patches[148] != "" {
		format = patches[148]
	}
	copy(block[148:], "        ")
	for _, c := range block {
		sum += int(c)
	}
	copy(block[148:], fmt.Sprintf(format, sum))
	return string(block) + body + strings.Repeat("\x00", -len(body)&(tarBlock-1))
}

func paxRecord(key, value string) string {
	record := " " + key + "=" + value + "\n"
	return fmt.Sprint(len(record)+2, record)
}

func hasConflict(t *testing.T, data string) bool {
	a := NewReader(Limits{}, 0).OpenBytes(t.Context(), "p.tgz", []byte(data+strings.Repeat("\x00", 2*tarBlock)))
	defer a.Close()
	if slices.ContainsFunc(a.Gaps, func(gap report.Gap) bool { return gap.Cause == report.Corrupt && gap.Blocking }) {
		t.Errorf("it was not read: %v", a.Gaps)
	}
	return slices.ContainsFunc(a.Gaps, func(gap report.Gap) bool { return gap.Cause == report.Conflict && gap.Blocking })
}

func TestTarsThatInstallersReadDifferently(t *testing.T) {
	file, rename := rawEntry("p/a", '0', "text", nil), paxRecord("path", "p/package.json")
	patched := func(at int, text string) string { return rawEntry("p/a", '0', "text", map[int]string{at: text}) }
	extension := func(kind byte, body string) string { return rawEntry("header", kind, body, nil) }
	link := func(name, body string) string { return rawEntry(name, '2', body, map[int]string{157: "setup.py"}) }
	for about, entries := range map[string]string{
		"Solaris header":          extension('X', rename) + file,
		"old long name":           extension('N', "p/b\x00") + file,
		"two pax headers":         extension('x', rename) + extension('x', paxRecord("mtime", "123456")) + file,
		"two long names":          extension('L', "p/b") + extension('L', "p/c") + file,
		"long name, then pax":     extension('L', "p/b") + extension('x', rename) + file,
		"pax, then long name":     extension('x', rename) + extension('L', "p/b") + file,
		"pax, then global":        extension('x', rename) + extension('g', paxRecord("comment", "hello")) + file,
		"global name":             extension('g', rename) + file,
		"record in a record":      extension('x', paxRecord("comment", "\n"+strings.TrimSuffix(rename, "\n"))) + file,
		"signed record length":    extension('x', "+13 path=p/b\n") + file,
		"empty pax name":          extension('x', "8 path=\n") + file,
		"pax name not in UTF-8":   extension('x', paxRecord("path", "p/\xff\xfe")) + file,
		"pax type":                extension('x', paxRecord("type", "Link")) + file,
		"pax target on a file":    extension('x', paxRecord("linkpath", "b")) + file,
		"two sizes":               extension('x', paxRecord("size", "512")) + file,
		"long name past its end":  extension('L', "p\x00\n/package.json") + file,
		"file named as a folder":  rawEntry("p/docs/", '0', file, nil),
		"link with content":       link("p/l", file),
		"file through a link":     link("p/a", "") + file,
		"file below a link":       link("p", "") + file,
		"unknown type":            rawEntry("p/a", 'Z', "text", nil),
		"no name":                 rawEntry("", '0', file, nil),
		"name past its end":       patched(0, "p\x00\n/package.json"),
		"target on a file":        patched(157, "b"),
		"size after a NUL":        patched(124, "\x00"),
		"checksum without an end": patched(148, "%08o"),
		"huge owner":              patched(108, "\x80\x7f"),
		"bad access time":         patched(476, "\x81"),
		"prefix without ustar":    rawEntry("a", '0', "text", map[int]string{257: "\x00\x00\x00\x00\x00", 345: "p"}),
		"empty long prefix":       patched(475, "x"),
	} {
		t.Run(about, func(t *testing.T) {
			if !hasConflict(t, rawEntry("q/first", '0', "1", nil)+entries) {
				t.Error("no blocking conflict")
			}
		})
	}
	if !hasConflict(t, rawEntry("\x1f\x8b\x08/a", '0', "1", nil)) {
		t.Error("a plain tar that starts like gzip has no blocking conflict")
	}
}

func TestOrdinaryTarsHaveNoConflict(t *testing.T) {
	long := "p/" + strings.Repeat("folder/", 20)
	for _, format := range []tar.Format{tar.FormatUSTAR, tar.FormatPAX, tar.FormatGNU} {
		headers := []*tar.Header{
			{Name: long, Typeflag: tar.TypeDir}, {Name: long + "a", Size: 700},
			{Name: "p/l", Typeflag: tar.TypeSymlink, Linkname: "a"}, {Name: "p/b", Size: 1},
		}
		if format != tar.FormatUSTAR {
			headers = append(headers, &tar.Header{Name: long + "é", Typeflag: tar.TypeLink, Linkname: long + "a", Uid: 1 << 30})
		}
		if format == tar.FormatPAX {
			headers = append(headers,
				&tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "a commit"}},
				&tar.Header{Name: "p/c", PAXRecords: map[string]string{"SCHILY.xattr.origin": "\x01\n\xff"}})
		}
		var data strings.Builder
		w := tar.NewWriter(&data)
		for _, header := range headers {
			header.Format = format
			if err := w.WriteHeader(header); err != nil {
				t.Fatal(err)
			}
			_, _ = w.Write(make([]byte, header.Size))
		}
		if err := w.Close(); err != nil || hasConflict(t, data.String()) {
			t.Errorf("%v: a conflict, or %v", format, err)
		}
	}
}
