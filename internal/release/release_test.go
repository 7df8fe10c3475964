package release

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/report"
)

func TestParseSpec(t *testing.T) {
	for text, want := range map[string]string{
		"npm:left-pad":                  "npm left-pad ",
		"NPM:JSONStream@1.3.5":          "npm JSONStream 1.3.5",
		"npm:@a/b@^1.2":                 "npm @a/b ^1.2",
		"npm:@a/b@next":                 "npm @a/b next",
		"pkg:npm/%40a/b@1.0.0%2Bbuild":  "npm @a/b 1.0.0+build",
		"pkg:npm/@a/b":                  "npm @a/b ",
		"pkg:npm/JSONStream@1.3.5":      "npm JSONStream 1.3.5",
		"pypi:Demo_Kit==1.0":            "pypi Demo_Kit 1.0",
		"pypi:demo[socks] >= 1, <2":     "pypi demo >= 1, <2",
		"pypi:demo==1.*":                "pypi demo ==1.*",
		"pkg:pypi/demo@1!2.0.post1":     "pypi demo 1!2.0.post1",
		"npm:":                          "error",
		"npm:a/b":                       "error",
		"npm:@a/..":                     "error",
		"npm:a?b":                       "error",
		"pypi:../x":                     "error",
		"pkg:golang/example.com/m@v1.0": "error",
	} {
		spec, err := ParseSpec(text)
		got := fmt.Sprint(spec.Ecosystem, " ", spec.Name, " ", spec.Version)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%s: got %q (%v), want %q", text, got, err, want)
		}
	}
}

func TestVersionsAreOrdered(t *testing.T) {
	for ecosystem, ascending := range map[report.Ecosystem]string{
		report.NPM:  "junk 0.0.0-a 0.9.0 1.0.0-alpha 1.0.0-alpha.2 1.0.0-alpha.10 1.0.0 1.2.0 1.10.0",
		report.PyPI: "junk 0.9 1.0.dev1 1.0a1.dev1 1.0a1 1.0b2 1.0rc1 1.0 1.0+cpu 1.0.post1.dev1 1.0.post1 1.0.1 1.2.3.4 1.10 2024.1 1!0.1",
	} {
		versions := strings.Fields(ascending)
		for i, a := range versions {
			for _, b := range versions[i+1:] {
				if Compare(ecosystem, a, b) >= 0 || Compare(ecosystem, b, a) <= 0 {
					t.Errorf("%s: %s does not come before %s", ecosystem, a, b)
				}
			}
		}
	}
}

func TestSatisfies(t *testing.T) {
	for _, c := range []struct {
		ecosystem       report.Ecosystem
		wanted, yes, no string
	}{
		{report.NPM, "^1.2.0", "1.2.0 1.9.9", "1.1.0 2.0.0 1.3.0-beta"},
		{report.NPM, "1.x || >=3", "1.5.0 3.0.0", "2.0.0"},
		{report.NPM, "1.2", "1.2.9", "1.3.0"},
		{report.NPM, "nightly", "", "1.0.0"},
		{report.PyPI, "1.0", "1.0 1.0.0 1.0+cpu", "1.0.1 1.0.post1 1!1.0"},
		{report.PyPI, "==1.0+cpu", "1.0+cpu", "1.0 1.0+gpu"},
		{report.PyPI, ">=1, <2, !=1.5.*", "1.0 1.6", "0.9 1.5.2 2.0 2.0rc1 1!1.2"},
		{report.PyPI, "~=1.4.2", "1.4.2 1.4.9", "1.4.1 1.5"},
		{report.PyPI, ">2024", "2024.1 1!0.1", "2024 2024.post1"},
		{report.PyPI, ">=junk", "", "1.0"},
	} {
		for _, version := range strings.Fields(c.yes + " " + c.no) {
			if want := slices.Contains(strings.Fields(c.yes), version); Satisfies(c.ecosystem, version, c.wanted) != want {
				t.Errorf("%s %s within %s: want %v", c.ecosystem, version, c.wanted, want)
			}
		}
	}
}

func TestBump(t *testing.T) {
	for versions, want := range map[[2]string]report.Bump{
		{"1.2.3", "1.2.4"}: report.Patch, {"1.2", "1.2.post1"}: report.Patch, {"1.2.3", "1.3.0"}: report.Minor, {"1", "1.1"}: report.Minor,
		{"1.9.0", "2.0.0"}: report.Major, {"1.0", "1!1.0"}: report.Major, {"", "1.0"}: report.UnknownBump,
	} {
		if got := Bump(versions[0], versions[1]); got != want {
			t.Errorf("%v: got %s, want %s", versions, got, want)
		}
	}
}

func TestHashes(t *testing.T) {
	const digits = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // of "abc"
	for _, text := range []string{digits, "sha256=" + digits, "SHA-256:" + strings.ToUpper(digits), "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=?x"} {
		if got, _ := ParseHash(text); got != SHA256(digits) {
			t.Errorf("%s: got %q", text, got)
		}
	}
	if _, err := ParseHashes("sha512:" + digits); err == nil {
		t.Error("a hash of the wrong length was accepted")
	}
	check := func(expected ...string) error {
		hashes, _ := ParseHashes(expected...)
		verifier := NewVerifier(hashes)
		_, _ = verifier.Write([]byte("abc"))
		_, err := verifier.Check()
		return err
	}
	const sha1 = "a9993e364706816aba3e25717850c26c9cd0d89d"
	if err := errors.Join(check(), check(sha1), check(digits, strings.Repeat("0", 64))); err != nil {
		t.Error(err)
	}
	if check(sha1, strings.Repeat("0", 64)) == nil {
		t.Error("a weak hash that matches outweighed a strong one that does not")
	}
}

func TestFileVersion(t *testing.T) {
	for file, want := range map[string]string{
		"Demo.Kit-1.0.tar.gz": "1.0", "demo-kit-2.0-1.zip": "2.0-1", "demo_kit-1.0+cpu-1-cp312-abi3-win32.whl": "1.0+cpu",
		"demo_kit-1.0-py2.7.egg": "", "other-1.0.tar.gz": "", "demo_kit-1.0.whl": "",
	} {
		if got, _ := FileVersion("demo-kit", file); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestPlatform(t *testing.T) {
	tags := []string{
		"py3-none-any", "cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64", "cp39-abi3-manylinux1_aarch64", "cp311-cp311-musllinux_1_2_x86_64",
		"cp312-cp312-macosx_10_9_universal2", "cp312-cp312-macosx_10_9_x86_64", "cp312-cp312-win_amd64", "cp312-cp312-win32", "py3-none-newos_9",
	}
	for name, want := range map[string]string{
		"all": "012345678", "linux": "0128", "linux/amd64": "018", "manylinux2014_aarch64": "028", "linux-cp311": "028",
		"alpine-x86_64": "038", "macos-arm64": "048", "win_amd64": "068", "win32": "078",
	} {
		platform, err := ParsePlatform(name)
		got := ""
		for i, tag := range tags {
			if platform.Takes("demo-1.0-" + tag + ".whl") {
				got += fmt.Sprint(i)
			}
		}
		if got != want || err != nil || !platform.Takes("demo-1.0.tar.gz") {
			t.Errorf("%s takes wheels %s (%v), want %s and the sdist", name, got, err, want)
		}
	}
	current, _ := ParsePlatform("current")
	if got := current.Takes("demo-1.0-cp312-cp312-musllinux_1_2_" + runtime.GOARCH + ".whl"); got != (runtime.GOOS == "linux") {
		t.Errorf("on %s, current takes musl's wheels: %v", runtime.GOOS, got)
	}
	if _, err := ParsePlatform("linux-amd46"); err == nil {
		t.Error("a mistyped machine was accepted")
	}
}

func TestAMismatchSpellsHashesAsLockfilesDo(t *testing.T) {
	for _, listed := range []string{"sha512-" + strings.Repeat("B", 85) + "A==", "sha256:" + strings.Repeat("b", 64)} {
		hash, _ := ParseHash(listed)
		if _, err := NewVerifier([]Hash{hash}).Check(); err == nil || !strings.HasSuffix(err.Error(), listed+" was expected") {
			t.Errorf("%s: %v", listed, err)
		}
	}
}
