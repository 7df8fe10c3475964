// Package inflate does the least that reading an archive takes, with the standard library.
package inflate

import (
	"archive/zip"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"io"
)

// Size returns how many bytes came out, up to any damage.
func Size(content []byte) (size int64) {
	in := bytes.NewReader(content)
	if bytes.HasPrefix(content, []byte("BZh")) {
		return drain(bzip2.NewReader(in))
	}
	if stream, err := gzip.NewReader(in); err == nil {
		return drain(stream)
	}
	archive, err := zip.NewReader(in, in.Size())
	if err != nil {
		return in.Size()
	}
	for _, file := range archive.File {
		if member, err := file.Open(); err == nil {
			size += drain(member)
			member.Close()
		}
	}
	return size
}

func drain(in io.Reader) int64 {
	size, _ := io.Copy(io.Discard, in)
	return size
}
