package codec

import (
	"errors"
	"io"
	"unicode/utf8"
	"unsafe"
)

var errFull = errors.New("codec: output past the limit")

// An output is a buffer that never grows past its limit.
type output struct {
	bytes []byte
	limit int
	// full says that something did not fit.
	full bool
}

func newOutput(expected, limit int) *output {
	return &output{bytes: make([]byte, 0, min(expected, limit)), limit: limit}
}

func (o *output) reserve(n int) bool {
	needed := len(o.bytes) + n
	if needed > o.limit {
		o.full = true
	} else if needed > cap(o.bytes) {
		o.bytes = append(make([]byte, 0, min(max(needed, 2*cap(o.bytes)), o.limit)), o.bytes...)
	}
	return !o.full
}

func (o *output) add(bytes ...byte) {
	if o.reserve(len(bytes)) {
		o.bytes = append(o.bytes, bytes...)
	}
}

func (o *output) addRune(r rune) {
	var encoded [utf8.UTFMax]byte
	o.add(encoded[:utf8.EncodeRune(encoded[:], r)]...)
}

func (o *output) Write(p []byte) (int, error) {
	if o.add(p...); o.full {
		return 0, errFull
	}
	return len(p), nil
}

// fill reads in to its end straight into the buffer.
func (o *output) fill(in io.Reader) error {
	for len(o.bytes) < o.limit {
		o.reserve(min(512, o.limit-len(o.bytes)))
		n, err := in.Read(o.bytes[len(o.bytes):cap(o.bytes)])
		o.bytes = o.bytes[:len(o.bytes)+n]
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	n, err := io.CopyN(io.Discard, in, 1)
	if o.full = n > 0; errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// text gives up the buffer.
func (o *output) text() string { return unsafe.String(unsafe.SliceData(o.bytes), len(o.bytes)) }
