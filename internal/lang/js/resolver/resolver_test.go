package resolver

import (
	"testing"

	"github.com/customs/customs/internal/artifact"
)

func TestMembersAloneSuffice(t *testing.T) {
	r := New(artifact.MembersOf(artifact.FromFiles("p", map[string]string{"ui/package.json": `{"main": "m"}`, "ui/m.js": "", "a.js": ""})))
	for _, c := range [][3]string{{"a.js", "./ui", "ui/m.js"}, {"ui/m.js", "../a", "a.js"}, {"a.js", "fs", ""}} {
		if got, found := r.Resolve(c[0], c[1]); got != c[2] || found != (c[2] != "") {
			t.Errorf("%q from %q is %q, want %q", c[1], c[0], got, c[2])
		}
	}
}
