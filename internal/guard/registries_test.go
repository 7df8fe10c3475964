package guard_test

import (
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/testtool"
)

// startRegistry runs a server until the test ends. Its command line has PORT for a free one.
func startRegistry(t *testing.T, line string, content files) (address string) {
	testtool.Require(t, strings.Fields(line)[0])
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	address = "http://127.0.0.1:" + port + "/"
	_ = listener.Close()
	server := newRig(t, address, address+"simple/", content).command("exec " + strings.ReplaceAll(line, "PORT", port))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() }) // the test's context kills it
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if response, err := http.Get(address); err == nil {
			response.Body.Close()
			return address
		}
	}
	t.Fatalf("%s did not start", line)
	return ""
}

func compareWithPlain(t *testing.T, newRig func() *rig, block, clean string) {
	plain, guarded := newRig(), newRig()
	guarded.blocks(block)
	plain.run(clean, 0)
	guarded.run("customs guard "+clean, 0, "checked 2 packages, blocked none")
	guarded.same(clean, guarded.tree(), plain.tree())
	plain.infects(block)
}

func TestVerdaccio(t *testing.T) {
	testtool.Require(t, "npm")
	t.Parallel()
	address := startRegistry(t, "verdaccio --config config.yaml --listen 127.0.0.1:PORT", files{
		"config.yaml": "storage: ./storage\nuplinks: {}\npackages:\n  '**': {access: $all, publish: $all}\n",
	})
	publisher := newRig(t, address, address, files{".npmrc": strings.TrimPrefix(address, "http:") + ":_authToken=none\n", "package.json": "{}"})
	for _, archive := range archives() {
		if strings.HasSuffix(archive.FileName, ".tgz") && archive.Name != "other" {
			publisher.write(files{archive.FileName: string(archive.Data)})
		}
	}
	publisher.run("for archive in *.tgz; do npm publish --ignore-scripts ./$archive || exit; done", 0)
	newRig := func() *rig { return newRig(t, address, address, nodeProject) }
	compareWithPlain(t, newRig, "npm install carrier", "npm install good")
	newRig().run("customs guard npx -y good", 0, "hello from 2.0.0")
}

func TestPypiserver(t *testing.T) {
	testtool.Require(t, "pip")
	testtool.Require(t, "uv")
	t.Parallel()
	packages := files{}
	for _, archive := range archives() {
		if !strings.HasSuffix(archive.FileName, ".tgz") {
			packages[archive.FileName] = string(archive.Data)
		}
	}
	address := startRegistry(t, "pypi-server run --disable-fallback -i 127.0.0.1 -p PORT .", packages)
	newRig := func() *rig { return newRig(t, address, address+"simple/", files{"pyproject.toml": pyproject}) }
	compareWithPlain(t, newRig, "pip install --dry-run carrier", "pip install --target lib good")
	compareWithPlain(t, newRig, "uv add carrier", "uv add good")
	newRig().run("customs guard --min-age 48h pip download good", 0, "the registry gives no time")
}
