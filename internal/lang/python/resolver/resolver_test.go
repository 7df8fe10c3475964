package resolver

import (
	"testing"

	"github.com/customs/customs/internal/artifact"
)

func TestMembersAloneSuffice(t *testing.T) {
	r := New(artifact.MembersOf(artifact.FromFiles("p", map[string]string{"src/p/__init__.py": "", "src/p/m.py": "", "a.py": "", "os.py": ""})))
	for _, c := range [][3]string{{"a.py", "p.m", "src/p/m.py"}, {"src/p/m.py", ".", "src/p/__init__.py"}, {"a.py", "os", ""}} {
		if got, found := r.Resolve(c[0], c[1]); got != c[2] || found != (c[2] != "") {
			t.Errorf("%q from %q is %q, want %q", c[1], c[0], got, c[2])
		}
	}
}
