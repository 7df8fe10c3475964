package pyc

import (
	"encoding/binary"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// samples returns testdata/sample.py as each version of Python compiles it.
func samples(tb testing.TB) map[string]string {
	tb.Helper()
	paths, err := filepath.Glob("testdata/sample-*.hex")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no samples: %v", err)
	}
	files := map[string]string{}
	for _, path := range paths {
		encoded, err := os.ReadFile(path)
		if err != nil {
			tb.Fatal(err)
		}
		data, err := hex.DecodeString(strings.TrimSpace(string(encoded)))
		if err != nil {
			tb.Fatal(err)
		}
		files[filepath.Base(path)] = string(data)
	}
	return files
}

func listingOf(t *testing.T, data string) string {
	t.Helper()
	tree, ok := Lower(data)
	if !ok {
		t.Fatal("not recognised")
	}
	if len(tree.Errors) > 0 || tree.Unread != "" {
		t.Errorf("errors %v, unread %q in\n%s", tree.Errors, tree.Unread, tree.Source)
	}
	return tree.Source
}

var (
	decompiledLines = []string{
		"import os as os\n",
		"import json as codec\n",
		"from collections import OrderedDict as Table\n",
		`greeting = "hello " + os.getenv("NAME", "world")`,
		"def shout(text, times=2):\n  global last",
		"  last = text[None:None:-1]\n  return text.upper() * times\n",
		"class Greeter(Table):\n",
		"  def greet(self, loud):\n",
		`open("greeting.txt", mode="w")`,
		" as file: pass\n",
		"shout(greeting)",
		"for number in b\"\\x00\\xff\":\n" + `  codec.dumps({"number": number ^ 7, "big": 0x100000000}, indent=1)`,
		"if (__name__ == \"__main__\"):\n  Greeter().greet(True)\n",
	}
	inventoryLines = []string{
		`__bytecode__(names=["os.path", "os", "json", "codec"`,
		`__bytecode__(names=["last", "upper"], constants=[None, -1])`,
		`"greeting.txt"`,
	}
)

func TestEveryVersion(t *testing.T) {
	for name, file := range samples(t) {
		t.Run(name, func(t *testing.T) {
			v, headerLength, _ := readHeader(file)
			if !IsFile(file) || !IsFile(file[:4]) || IsFile(file[headerLength:]) {
				t.Error("the header is not told from the code")
			}
			source, want := listingOf(t, file), decompiledLines
			if v == python27 {
				want = inventoryLines
			} else if strings.Contains(source, "__bytecode__") {
				t.Errorf("not all was decompiled:\n%s", source)
			}
			for _, text := range want {
				if !strings.Contains(source, text) {
					t.Errorf("no %q in\n%s", text, source)
				}
			}
			if bare := listingOf(t, file[headerLength:]); bare != source {
				t.Errorf("without its header it reads\n%s\ninstead of\n%s", bare, source)
			}
			for end := range len(file) {
				if _, ok := Lower(file[:end]); ok {
					t.Fatalf("accepted when cut to %d bytes", end)
				}
			}
		})
	}
}

func int32Of(n int) string { return string(binary.LittleEndian.AppendUint32(nil, uint32(n))) }

// module writes a .pyc of Python 3.8 around marshalled tuples of constants and names.
func module(instructions, constants, names string) string {
	return "\x55\x0d\r\n" + strings.Repeat("\x00", 12) + "c" + strings.Repeat("\x00", 24) +
		"s" + int32Of(len(instructions)) + instructions + constants + names +
		")\x00)\x00)\x00z\x00z\x00" + int32Of(1) + "s" + int32Of(0)
}

func TestUnusualInput(t *testing.T) {
	const loadName, loadConstant, call, storeName = "e\x00", "d\x00", "\x83\x01", "Z\x00"
	for _, c := range []struct{ name, data, want string }{
		{"marshalled source", "z\x03f()", "f()"},
		{"name that spells code", module(loadName+loadConstant+call+storeName, ")\x01N", ")\x01z\x02#\n"), "_x_230a = _x_230a(None)\n"},
		{"unknown opcode", module("\xff\x00", ")\x01z\x01c", ")\x01z\x01n"), `__bytecode__(names=["n"], constants=["c"])` + "\n"},
		{"constant that holds itself", module(loadConstant+storeName, ")\x01\xa9\x01r"+int32Of(0), ")\x01z\x01n"), "n = (None,)\n"},
	} {
		if got := listingOf(t, c.data); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestOtherDataIsRefused(t *testing.T) {
	tooDeep := module("", strings.Repeat(")\x01", maxMarshalDepth+1)+"N", ")\x00")
	for _, data := range []string{"", "N", "import os\n", "class A: pass\n", "x\r\r\nsome text that is long", tooDeep} {
		if _, ok := Lower(data); ok {
			t.Errorf("accepted %.40q", data)
		}
	}
}

func TestReferenceBombIsUnread(t *testing.T) {
	const levels = 100
	constants := ")" + string(rune(levels+1)) + "\xa9\x00"
	for i := range levels {
		constants += "\xa9\x02" + strings.Repeat("r"+int32Of(i), 2)
	}
	tree, ok := Lower(module("d"+string(rune(levels)), constants, ")\x00"))
	if !ok || tree.Unread == "" || len(tree.Source) > 1<<20 {
		t.Errorf("recognised: %t, tree: %.200v", ok, tree)
	}
}

func FuzzLower(f *testing.F) {
	for _, file := range samples(f) {
		_, headerLength, _ := readHeader(file)
		f.Add(file)
		f.Add(file[headerLength:])
	}
	f.Fuzz(func(t *testing.T, data string) {
		if _, isText := marshalledText(data); isText {
			return
		}
		if tree, ok := Lower(data); ok && len(tree.Errors) > 0 {
			t.Fatalf("errors %v in\n%s", tree.Errors, tree.Source)
		}
	})
}
