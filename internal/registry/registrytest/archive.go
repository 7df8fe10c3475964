// Package registrytest builds packages that real installers accept, and serves
// them as an npm registry and a Python index on loopback.
package registrytest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// A Package describes an archive to build. Equal packages give equal bytes.
type Package struct {
	Name, Version string
	// Files holds the content of each file by path. One given here replaces
	// the manifest of that name that would be written.
	Files map[string]string
	// Dependencies holds a range for each name: "^1.0.0" on npm, ">=1" or "" on PyPI.
	Dependencies map[string]string
	// Scripts are npm's.
	Scripts map[string]string
	// Tag is a wheel's, by default py3-none-any.
	Tag string

	// The rest is what the registry says. Published defaults to long ago.
	Published          time.Time
	Publisher          string
	Provenance, Yanked bool
	// Listed replaces members of npm's copy of the manifest, each given as JSON.
	Listed map[string]string
}

// An Archive is a built package.
type Archive struct {
	// FileName is the name that a registry gives it.
	FileName string
	Data     []byte
	// URL is set once a Server has it.
	URL string

	Package
}

// SHA256 returns the archive's hash in hexadecimal.
func (a *Archive) SHA256() string {
	sum := sha256.Sum256(a.Data)
	return hex.EncodeToString(sum[:])
}

// Integrity returns the archive's hash as npm's lockfiles write it.
func (a *Archive) Integrity() string {
	sum := sha512.Sum512(a.Data)
	return "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
}

var longAgo = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

// Tarball builds an npm package.
func Tarball(p Package) *Archive {
	files := p.with(map[string]string{"package.json": p.manifest()})
	return &Archive{Package: p, FileName: path.Base(p.Name) + "-" + p.Version + ".tgz", Data: tarGzip("package/", files)}
}

func (p Package) manifest() string {
	return cmp.Or(p.Files["package.json"], string(encode(struct {
		Name         string            `json:"name"`
		Version      string            `json:"version"`
		Scripts      map[string]string `json:"scripts,omitempty"`
		Dependencies map[string]string `json:"dependencies,omitempty"`
	}{p.Name, p.Version, p.Scripts, p.Dependencies})))
}

// Wheel builds a wheel.
func Wheel(p Package) *Archive {
	tag, folder := cmp.Or(p.Tag, "py3-none-any"), p.stem()+".dist-info/"
	files := p.with(map[string]string{
		folder + "METADATA": p.metadata(),
		folder + "WHEEL":    "Wheel-Version: 1.0\nGenerator: registrytest\nRoot-Is-Purelib: true\nTag: " + tag + "\n",
	})
	record := ""
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sum := sha256.Sum256([]byte(files[name]))
		record += fmt.Sprintf("%s,sha256=%s,%d\n", name, base64.RawURLEncoding.EncodeToString(sum[:]), len(files[name]))
	}
	files[folder+"RECORD"] = record + folder + "RECORD,,\n"

	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member := must(archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: longAgo}))
		must(member.Write([]byte(files[name])))
	}
	must(0, archive.Close())
	return &Archive{Package: p, FileName: p.stem() + "-" + tag + ".whl", Data: data.Bytes()}
}

// Sdist builds a source distribution. Unless it is given a setup.py or a
// pyproject.toml, it brings a build backend of its own, and so builds with no other package.
func Sdist(p Package) *Archive {
	generated := map[string]string{"PKG-INFO": p.metadata()}
	if p.Files["setup.py"] == "" && p.Files["pyproject.toml"] == "" {
		generated["pyproject.toml"] = "[build-system]\nrequires = []\nbuild-backend = \"backend\"\nbackend-path = [\"_build\"]\n"
		generated["_build/backend.py"] = strings.ReplaceAll(backend, "STEM", p.stem())
	}
	return &Archive{Package: p, FileName: p.stem() + ".tar.gz", Data: tarGzip(p.stem()+"/", p.with(generated))}
}

const backend = `import os
import zipfile


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    name = "STEM-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, name), "w") as wheel:
        for folder, _, files in os.walk("."):
            for file in files:
                if file.endswith(".py") and file != "backend.py":
                    wheel.write(os.path.join(folder, file))
        wheel.write("PKG-INFO", "STEM.dist-info/METADATA")
        wheel.writestr("STEM.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("STEM.dist-info/RECORD", "")
    return name
`

func (p Package) stem() string {
	return strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(p.Name)) + "-" + p.Version
}

func (p Package) metadata() string {
	text := fmt.Sprintf("Metadata-Version: 2.2\nName: %s\nVersion: %s\n", p.Name, p.Version)
	for _, name := range slices.Sorted(maps.Keys(p.Dependencies)) {
		text += "Requires-Dist: " + name + p.Dependencies[name] + "\n"
	}
	return text
}

func (p Package) with(generated map[string]string) map[string]string {
	maps.Copy(generated, p.Files)
	return generated
}

func tarGzip(folder string, files map[string]string) []byte {
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(0, archive.WriteHeader(&tar.Header{Name: folder + name, Mode: 0o644, Size: int64(len(files[name])), ModTime: longAgo}))
		must(archive.Write([]byte(files[name])))
	}
	must(0, cmp.Or(archive.Close(), compressed.Close()))
	return data.Bytes()
}

func encode[T any](value T) json.RawMessage { return must(json.Marshal(value)) }

// must is for writes to memory, which only a mistake in a test can make fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
