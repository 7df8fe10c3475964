package naming

import (
	"fmt"
	"runtime"
	"testing"
)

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
