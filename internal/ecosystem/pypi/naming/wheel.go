package naming

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// IsWheel reports whether a file is named like a wheel.
func IsWheel(file string) bool { return strings.HasSuffix(strings.ToLower(file), ".whl") }

var sdistSuffixes = []string{".tar.gz", ".zip", ".tar.bz2", ".tar.xz", ".tar.zst", ".tar.lz", ".tar.lzma", ".tgz", ".tbz", ".txz", ".tlz", ".tar"}

// FileVersion returns the version in the name of a project's wheel or sdist.
// It returns false for a file that installers ignore.
func FileVersion(project, file string) (string, bool) {
	project, file = Normalise(project), strings.ToLower(file)
	if IsWheel(file) {
		parts := strings.Split(file, "-")
		if len(parts) < 5 || Normalise(parts[0]) != project {
			return "", false
		}
		return strings.ReplaceAll(parts[1], "_", "-"), true
	}
	for _, suffix := range sdistSuffixes {
		stem, found := strings.CutSuffix(file, suffix)
		for i := 0; found && i < len(stem)-1; i++ {
			if stem[i] == '-' && Normalise(stem[:i]) == project {
				return stem[i+1:], true
			}
		}
	}
	return "", false
}

// A Platform narrows the wheels of a release. The zero value takes all.
type Platform struct {
	system, machine string
	// python is the minor version of Python 3, or 0 for any.
	python int
	// eitherLibc takes musl's wheels as well as glibc's, as the Python on this machine may use either.
	eitherLibc bool
}

var (
	systems = map[string]string{
		"linux": "linux", "manylinux": "linux", "musl": "musllinux", "musllinux": "musllinux", "alpine": "musllinux",
		"macos": "macosx", "macosx": "macosx", "darwin": "macosx", "windows": "win", "win": "win", "win32": "win",
	}
	machines = map[string]string{
		"amd64": "amd64", "x64": "amd64", "arm64": "arm64", "aarch64": "arm64", "i686": "x86", "i386": "x86", "386": "x86", "x86": "x86", "win32": "x86",
		"armv7l": "arm", "armv6l": "arm", "arm": "arm", "ppc64le": "ppc64le", "s390x": "s390x", "riscv64": "riscv64",
	}
)

// ParsePlatform reads a system with an optional machine and Python, such as
// linux-x86_64-cp312, a wheel's platform tag, "current" or "all".
func ParsePlatform(text string) (Platform, error) {
	if text = strings.ToLower(text); text == "" || text == "all" {
		return Platform{}, nil
	}
	platform, understood := readPlatform(strings.Replace(text, "current", runtime.GOOS+"-"+runtime.GOARCH, 1))
	if !understood || platform.system == "" {
		return Platform{}, fmt.Errorf("%q is not a platform: use current, or one like linux-x86_64, macos-arm64 or windows-amd64-cp312", text)
	}
	platform.eitherLibc = strings.Contains(text, "current") && platform.system == "linux"
	return platform, nil
}

func readPlatform(text string) (platform Platform, understood bool) {
	understood = true
	text = strings.NewReplacer("x86_64", "amd64", "x86-64", "amd64", "manylinux", "linux_").Replace(text)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("-_/", r) }) {
		minor, isPython := strings.CutPrefix(word, "cp3")
		if isPython {
			platform.python, _ = strconv.Atoi(minor)
		}
		if system := systems[word]; system != "" {
			platform.system = system
		}
		if machine := machines[word]; machine != "" {
			platform.machine = machine
		}
		_, notNumber := strconv.Atoi(word)
		understood = understood && (isPython || systems[word] != "" || machines[word] != "" || notNumber == nil)
	}
	return platform, understood
}

// Takes reports whether an installer on the platform could pick a file. It can
// always fall back on an sdist, and a tag that is not understood is kept.
func (p Platform) Takes(file string) bool {
	tags := strings.Split(strings.TrimSuffix(strings.ToLower(file), ".whl"), "-")
	if p == (Platform{}) || !IsWheel(file) || len(tags) < 5 {
		return true
	}
	python, abi, platforms := tags[len(tags)-3], tags[len(tags)-2], tags[len(tags)-1]
	if p.python != 0 && abi != "none" && abi != "abi3" && !slices.Contains(strings.Split(python, "."), "cp3"+strconv.Itoa(p.python)) {
		return false
	}
	return slices.ContainsFunc(strings.Split(platforms, "."), func(tag string) bool {
		built, _ := readPlatform(tag)
		sameSystem := built.system == p.system || p.system == "musllinux" && strings.HasPrefix(tag, "linux_") || p.eitherLibc && built.system == "musllinux"
		return built.system == "" || sameSystem && (p.machine == "" || built.machine == "" || built.machine == p.machine)
	})
}
