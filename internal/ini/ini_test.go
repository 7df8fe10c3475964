package ini

import (
	"fmt"
	"testing"
)

func TestDialects(t *testing.T) {
	const text = "top = 1\n; note = 2\n[main] ignored\nlist:\n  a = b\n\n  # note\n  c\n//host/:key=x\n"
	for dialect, want := range map[Dialect]string{
		ConfigParser:      `[{false "" "top" ["1"]} {true "main" "list" ["a = b" "c"]} {true "main" "//host/" ["key=x"]}]`,
		{Separators: "="}: `[{false "" "top" ["1"]} {true "main" "a" ["b"]} {true "main" "//host/:key" ["x"]}]`,
	} {
		var got []string
		for _, o := range dialect.Parse(text) {
			got = append(got, fmt.Sprintf("{%t %q %q %q}", o.InSection, o.Section, o.Key, o.Lines))
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%+v: got %s", dialect, got)
		}
	}
}
