package cache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"regexp"
	"runtime"
	"sync"
)

// Build identifies the code of the running program. A version would not do, as
// it stays the same while the engine is being worked on.
var Build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	if runtime.GOOS == "linux" {
		path = "/proc/self/exe" // which stays this program, even once an upgrade has replaced its file
	}
	program, err := os.Open(path)
	if err != nil {
		return rand.Text()
	}
	defer func() { _ = program.Close() }()
	return identify(program)
})

// identify returns the build ID that the Go linker puts near the start of a
// program, or for one built without, a hash of it all.
func identify(program io.Reader) string {
	head, _ := io.ReadAll(io.LimitReader(program, 32<<10))
	if found := regexp.MustCompile(`Go(?:\x00\x00| build ID: ")((?:[\w-]{20}/){3}[\w-]{20})`).FindSubmatch(head); found != nil {
		return string(found[1])
	}
	digest := sha256.New()
	if _, err := io.Copy(digest, io.MultiReader(bytes.NewReader(head), program)); err != nil {
		return rand.Text()
	}
	return hex.EncodeToString(digest.Sum(nil))
}
