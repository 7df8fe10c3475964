package stored

import (
	"bytes"
	"strings"

	"github.com/customs/customs/internal/ondisk"
)

const pipTitle = "pip's cache"

// inPipCache finds the responses in pip's cache. Each lies five folders below http or http-v2,
// under the hash of its address, so only its content says what it is.
func inPipCache(f *ondisk.Folder) bool {
	const depth = 5
	if len(f.Name) != 1 || len(f.Parent) != 1 || !strings.HasPrefix(f.Above(depth), "http") {
		return false
	}
	f.Owned = true
	for _, entry := range f.Entries {
		c := ondisk.Copy{Form: ondisk.Archive, Path: f.Join(entry.Name()), Kind: pipTitle}
		if strings.HasSuffix(c.Path, ".body") {
			f.Add(c)
		} else if f.Above(depth) == "http" && entry.Type().IsRegular() {
			addEmbedded(f, c)
		}
	}
	return true
}

// addEmbedded is for pip before 23.3, which kept the body as the first value within a MessagePack map.
func addEmbedded(f *ondisk.Folder, c ondisk.Copy) {
	const headBytes, bodyKey, firstBinaryType = 64, "\xa4body", 0xc4
	head, err := ondisk.ReadPart(c.Path, 0, headBytes, headBytes)
	if err != nil {
		f.Problems = append(f.Problems, ondisk.Unread(c.Path, err))
	}
	_, value, found := bytes.Cut(head, []byte(bodyKey))
	if !found || len(value) < 5 || value[0]-firstBinaryType > 2 {
		return
	}
	length := value[1:][:1<<(value[0]-firstBinaryType)]
	for _, digit := range length {
		c.Size = c.Size<<8 | int64(digit)
	}
	if c.Offset = int64(len(head) - len(value) + 1 + len(length)); c.Size > 0 {
		f.Add(c)
	}
}
