// Command floor only inflates the archives named on standard input, one a line,
// with the standard library. No scanner that reads them can take less time.
package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"os"
)

func main() {
	var total int64
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		content, err := os.ReadFile(lines.Text())
		if err != nil {
			log.Print(err)
			continue
		}
		total += inflate(content)
	}
	fmt.Println(total)
}

// inflate returns how many bytes came out, up to any damage.
func inflate(content []byte) (size int64) {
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
