package parser

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/testtool"
)

// runPython runs python3, or the interpreter that CUSTOMS_TEST_PYTHON names.
func runPython(tb testing.TB, arguments ...string) []byte {
	tb.Helper()
	path := testtool.Require(tb, cmp.Or(os.Getenv("CUSTOMS_TEST_PYTHON"), "python3"))
	command := exec.CommandContext(tb.Context(), path, arguments...)
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err != nil {
		tb.Fatal(err)
	}
	return output
}

// An inventory lists the names that a file calls, and its strings.
type inventory struct {
	Path           string
	Python2        bool
	Calls, Strings []string
}

func takeInventory(tree *ir.Tree) (found inventory) {
	ir.Walk(tree.Root, func(n *ir.Node) bool {
		switch {
		case n.Op == ir.Call && (n.Kids[0].Op == ir.Name || n.Kids[0].Op == ir.Member):
			found.Calls = append(found.Calls, n.Kids[0].Text)
		case n.Op == ir.Call:
			found.Calls = append(found.Calls, "")
		case (n.Op == ir.String || n.Op == ir.Bytes) && n.Text != "":
			found.Strings = append(found.Strings, n.Text)
		}
		// The links of a chained comparison share a leaf.
		if n.Op == ir.Logical && n.Kids[1].Op == ir.Binary {
			previous, shared := n.Kids[0], n.Kids[1].Kids[0]
			if previous.Op == ir.Logical {
				previous = previous.Kids[1]
			}
			if previous.Op == ir.Binary && previous.Kids[1] == shared {
				n.Kids[1].Kids[0] = nil
			}
		}
		return true
	})
	return found
}

// allowForPython2 leaves out what depends on knowing that a file is Python 2.
func (v *inventory) allowForPython2() {
	// A bare print, or print (a) % b, has another meaning in Python 3, which wins.
	v.Calls = slices.DeleteFunc(v.Calls, func(name string) bool { return name == "print" })
	// There, a plain string holds bytes and has no \u, \U or \N escapes.
	v.Strings = slices.DeleteFunc(v.Strings, func(text string) bool {
		return strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f }) ||
			strings.Contains(text, `\u`) || strings.Contains(text, `\U`) || strings.Contains(text, `\N`)
	})
}

// differences describes what only one of two multisets holds.
func differences(got, want []string) (found []string) {
	surplus := map[string]int{}
	for _, item := range got {
		surplus[item]++
	}
	for _, item := range want {
		surplus[item]--
	}
	for item, count := range surplus {
		if count != 0 {
			found = append(found, fmt.Sprintf("%+d %.60q", count, item))
		}
	}
	return found
}

func TestAgreesWithCPython(t *testing.T) {
	if testing.Short() {
		t.Skip("parses Python's whole library")
	}
	var files, calls, texts int
	for answers := json.NewDecoder(bytes.NewReader(runPython(t, "testdata/oracle.py"))); answers.More(); files++ {
		var want inventory
		if err := answers.Decode(&want); err != nil {
			t.Fatal(err)
		}
		compareWithCPython(t, &want)
		calls, texts = calls+len(want.Calls), texts+len(want.Strings)
	}
	if files == 0 {
		t.Fatal("the library has no files")
	}
	t.Logf("%d files, %d calls, %d strings", files, calls, texts)
}

func compareWithCPython(t *testing.T, want *inventory) {
	t.Helper()
	source, err := os.ReadFile(want.Path)
	if err != nil {
		t.Fatal(err)
	}
	for i, encoded := range want.Strings {
		text, err := hex.DecodeString(encoded)
		if err != nil {
			t.Fatal(err)
		}
		want.Strings[i] = string(text)
	}
	tree := Parse(string(source))
	if len(tree.Errors) > 0 || tree.Unread != "" {
		t.Errorf("%s: errors %v, unread %q", want.Path, tree.Errors, tree.Unread)
	}
	got := takeInventory(tree)
	if want.Python2 {
		got.allowForPython2()
		want.allowForPython2()
	}
	if found := differences(got.Calls, want.Calls); len(found) > 0 {
		t.Errorf("%s: calls differ: %v", want.Path, found)
	}
	if found := differences(got.Strings, want.Strings); len(found) > 0 {
		t.Errorf("%s: strings differ: %v", want.Path, found)
	}
}

func BenchmarkParseLibrary(b *testing.B) {
	root := runPython(b, "-c", "import sysconfig; print(sysconfig.get_paths()['stdlib'])")
	var sources []string
	var size int64
	err := filepath.WalkDir(string(bytes.TrimSpace(root)), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "site-packages":
			return fs.SkipDir
		case filepath.Ext(path) != ".py":
			return nil
		}
		source, err := os.ReadFile(path)
		sources, size = append(sources, string(source)), size+int64(len(source))
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		for _, source := range sources {
			Parse(source)
		}
	}
}
