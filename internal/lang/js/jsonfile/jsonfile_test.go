package jsonfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/customs/customs/internal/document"
)

// describe lists the strings, lists and objects below n, with their spans.
func describe(n *document.Node) string {
	var all strings.Builder
	n.Walk(func(n *document.Node) {
		if n.Kind != document.Scalar || n.Quoted() != "" {
			fmt.Fprintf(&all, "%d %q %q %v %d\n", n.Kind, n.Key, n.Quoted(), n.Span, len(n.All()))
		}
	})
	return all.String()
}

func TestDamagedFilesAreSalvaged(t *testing.T) {
	for _, text := range []string{`{"a": "x"}`, `{a: 'x', b: [,,1], ...c}`, `{"a": "x", "b": `, "\ufeff" + `{"a": "x"}`, "{// \r\"a\": \"x\"\n}"} {
		root, _ := Read(text)
		if a := root.Get("a"); a.Quoted() != "x" || text[a.Span.Start+1:a.Span.End-1] != "x" {
			t.Errorf("%q gives %s", text, describe(root))
		}
	}
}

func FuzzSalvageAgreesWithTheReader(f *testing.F) {
	for _, text := range []string{
		`{"a": [1, -2e3, null, true, "\u00e9\n\/"], "b": {"c": "d"}, "a": {"__proto__": "e"},}`,
		"/* a */ [ // b\r\n\"c\", ]", `"\ud800"`, "\"\xff\\n\"",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, _ := Read(text)
		salvaged, _ := salvage(text)
		if got, want := describe(read), describe(salvaged); got != want {
			t.Errorf("got\n%swant\n%s", got, want)
		}
	})
}
