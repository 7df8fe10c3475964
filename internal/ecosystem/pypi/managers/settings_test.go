package managers

import (
	"testing"

	"github.com/customs/customs/internal/ecosystem/pypi/naming"
)

func TestEveryWheelThatCouldBeInstalledIsJudged(t *testing.T) {
	glibc, musl := "/lib64/ld-linux-x86-64.so.2", "/lib/ld-musl-x86_64.so.1"
	for _, c := range []struct {
		system, machine string
		loaders         []string
		tag             string
		judged          bool
	}{
		{"linux", "amd64", []string{glibc}, "manylinux_2_17_x86_64", true},
		{"linux", "amd64", []string{glibc}, "musllinux_1_2_x86_64", false},
		{"linux", "amd64", []string{musl}, "musllinux_1_2_x86_64", true},
		{"linux", "amd64", []string{glibc, musl}, "musllinux_1_2_x86_64", true},
		{"darwin", "arm64", nil, "macosx_11_0_x86_64", true},
		{"darwin", "arm64", nil, "win_amd64", false},
		{"windows", "amd64", nil, "win32", true},
	} {
		platform, err := naming.ParsePlatform(platformFor(c.system, c.machine, c.loaders))
		if err != nil || platform.Takes("demo-1.0-cp312-cp312-"+c.tag+".whl") != c.judged {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
