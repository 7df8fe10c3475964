package textfile

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for name, data := range map[string]string{
		"UTF-8":           "é\nb\n",
		"UTF-8 with mark": "\ufeffé\r\nb\r\n",
		"joined files":    "\ufeffé\n\ufeffb\n",
		"old Mac":         "é\rb\r",
		"Windows-1252":    "\xe9\r\nb\r\n\x1a",
		"UTF-16LE":        "\xff\xfe\xe9\x00\n\x00b\x00\n\x00",
		"UTF-16BE":        "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
		"UTF-16 unmarked": "\xe9\x00\n\x00b\x00\n\x00",
	} {
		if got, err := Read(strings.NewReader(data)); got != "é\nb\n" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestEveryByteOfWindows1252(t *testing.T) {
	from0x80 := []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ")
	for b := range rune(256) {
		want := b
		if 0x80 <= b && b < 0xa0 {
			want = from0x80[b-0x80]
		}
		if got := fromWindows1252(string([]byte{byte(b)})); got != string(want) {
			t.Errorf("%#x: got %q, want %q", b, got, want)
		}
	}
}

func TestReadRejectsBinary(t *testing.T) {
	for _, data := range []string{"PK\x03\x04\x14\x00\x00\x00\x08\x00name", strings.Repeat("a", sniffBytes) + "\x00"} {
		if _, err := Read(strings.NewReader(data)); !errors.Is(err, ErrBinary) {
			t.Errorf("%.10q: got %v", data, err)
		}
	}
}

func TestEntries(t *testing.T) {
	got := Entries("# wheels\n a.whl\u00a0\n\n\"b c.zip\"\n'#d'\n“e”\n\"\nf#g")
	if want := []string{"a.whl", "b c.zip", "#d", "e", `"`, "f#g"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
