package cli

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/customs/customs/internal/testtool"
)

func TestTheActionTakesOnlyACheckedRelease(t *testing.T) {
	testtool.Require(t, "curl")
	name := "customs_1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	var archive bytes.Buffer
	compressor := gzip.NewWriter(&archive)
	members := tar.NewWriter(compressor)
	if err := errors.Join(members.AddFS(fstest.MapFS{name + "/customs": {Data: []byte("program"), Mode: 0o755}}), members.Close(), compressor.Close()); err != nil {
		t.Fatal(err)
	}
	sums := &fstest.MapFile{Data: fmt.Appendf(nil, "%x  %s.tar.gz\n", sha256.Sum256(archive.Bytes()), name)}
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"good/v1.2.3/customs_1.2.3_checksums.txt": sums, "good/v1.2.3/" + name + ".tar.gz": {Data: archive.Bytes()},
		"swapped/v1.2.3/customs_1.2.3_checksums.txt": sums, "swapped/v1.2.3/" + name + ".tar.gz": {Data: append(bytes.Clone(archive.Bytes()), 0)},
	}))
	defer server.Close()
	for _, c := range []struct {
		folder, ref string
		status      int
	}{{"good", "v1.2.3", 0}, {"swapped", "v1.2.3", 1}, {"good", "v9.9.9", 3}, {"good", "main", 3}} {
		into := t.TempDir()
		command := exec.Command(testtool.Require(t, "bash"), "../../scripts/fetch-release", server.URL+"/"+c.folder, c.ref, into)
		command.Env = []string{"PATH=" + os.Getenv("PATH")}
		output, _ := command.CombinedOutput()
		program, _ := os.ReadFile(filepath.Join(into, "customs"))
		if command.ProcessState.ExitCode() != c.status || (string(program) == "program") != (c.status == 0) {
			t.Errorf("%+v: got %v and %q\n%s", c, command.ProcessState, program, output)
		}
	}
}
