package sweep

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/release"
)

// A Trace is a file that an indicator fits.
type Trace struct {
	Path string
	// Line is where an address stands, or else 0.
	Line int
	// Indicator is the hash, the name or the address, and Reason a sentence on how it fits.
	Indicator, Reason string
	// IsCertain is set for a hash. An honest file can have a listed name, or warn of a listed address.
	IsCertain bool
	// Host is set for an address.
	Host string
}

// documents may tell of an outbreak, so outside packages they are not searched for addresses.
var documents = []string{".md", ".txt", ".rst", ".html", ".htm", ".csv", ".tsv", ".eml", ".pdf", ".jsonl"}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (in *Indicators) lookInFile(s *search, v *visit, name string) {
	if !in.concernFiles() || s.ctx.Err() != nil {
		return
	}
	place := v.Join(name)
	in.lookAtName(v, place)
	isCode := v.Owned || !slices.Contains(documents, artifact.Extension(name))
	if len(in.hashes) == 0 && (len(in.addresses) == 0 || !isCode) {
		return
	}
	file, size, err := ondisk.Open(place)
	if err == nil {
		defer io.Closer(file).Close()
		buffer := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		if buffer.Reset(); s.isWithinLimit(v, place, size) {
			_, err = buffer.ReadFrom(io.LimitReader(file, size))
			in.lookAtContent(v, place, buffer.Bytes(), isCode)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.Problems = append(v.Problems, ondisk.Unread(place, err))
	}
}

func (in *Indicators) lookInMember(o *opening, place string, size int64, read func() string) {
	if !in.concernFiles() {
		return
	}
	if in.lookAtName(o.visit, place); len(in.hashes)+len(in.addresses) > 0 && o.isWithinLimit(o.visit, place, size) {
		in.lookAtContent(o.visit, place, []byte(read()), true)
	}
}

func (s *search) isWithinLimit(v *visit, place string, size int64) bool {
	limit := s.archives.Limits().MaxFileBytes
	if size > limit {
		v.note(place, fmt.Sprintf("it is larger than %d MiB, and was not hashed or searched: raise --max-file-bytes", limit>>20))
	}
	return size <= limit
}

func (in *Indicators) lookAtName(v *visit, place string) {
	if len(in.files) == 0 {
		return
	}
	lower := strings.ToLower(place)
	for _, c := range in.files[path.Base(lower)] {
		if strings.HasSuffix(lower, "/"+c.text) {
			v.traces = append(v.traces, Trace{Path: place, Indicator: c.text, Reason: fmt.Sprintf("A file has the name on line %d of the list.", c.line)})
		}
	}
}

func (in *Indicators) lookAtContent(v *visit, place string, content []byte, isCode bool) {
	for _, example := range in.hashes {
		hash := release.Sum(example, content)
		// Lists do include the hash of an empty file.
		if matches := in.Match(advisory.Subject{Hashes: []release.Hash{hash}}); matches != nil && len(content) > 0 {
			v.traces = append(v.traces, Trace{Path: place, Indicator: string(hash), IsCertain: true, Reason: "A file has the hash that is listed as malware in " + matches[0].ID + "."})
		}
	}
	kind := artifact.Sniff(string(content[:min(len(content), artifact.HeadSize)]))
	if len(in.addresses) == 0 || !isCode || kind == artifact.Packed || kind == artifact.Binary && !v.Owned {
		return
	}
	var found []clue
	for start, end := range hostsIn(content) {
		host := bytes.ToLower(content[start:end])
		for more := true; more; _, host, more = bytes.Cut(host, []byte(".")) {
			for _, c := range in.addresses[string(host)] {
				if below := c.text[len(host):]; !slices.Contains(found, c) && startsPath(content[end:], below) {
					found = append(found, c)
					v.traces = append(v.traces, Trace{
						Path: place, Line: 1 + bytes.Count(content[:start], []byte("\n")), Indicator: c.text, Host: string(host),
						Reason: fmt.Sprintf("A file names the address on line %d of the list.", c.line),
					})
				}
			}
		}
	}
}

// startsPath reports whether the text after a host has a path, with or without a port before it.
func startsPath(text []byte, below string) bool {
	text = bytes.TrimLeft(text, ":0123456789")
	return len(text) >= len(below) && strings.EqualFold(string(text[:len(below)]), below)
}

func isInHost(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '.' || c == '-' || c == '_'
}

// hostsIn yields where each run of characters starts and ends that has a dot, and could be a host.
func hostsIn(text []byte) func(yield func(start, end int) bool) {
	const maxHostBytes = 253
	return func(yield func(start, end int) bool) {
		for end := 0; ; {
			dot := bytes.IndexByte(text[end:], '.')
			if dot < 0 {
				return
			}
			start := end + dot
			for end = start; end < len(text) && isInHost(text[end]); {
				end++
			}
			for start > 0 && isInHost(text[start-1]) {
				start--
			}
			last := start + len(bytes.TrimRight(text[start:end], "."))
			if !yield(max(start, last-maxHostBytes), last) {
				return
			}
		}
	}
}
