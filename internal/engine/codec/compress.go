package codec

import (
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"io"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	gzipMagic = "\x1f\x8b\x08"
	zstdMagic = "\x28\xb5\x2f\xfd"
	lzmaMagic = "\x5d\x00\x00" // the usual properties and dictionary sizes
)

// An opener starts a decompression of which at most limit bytes will be read.
type opener func(input string, limit int) (io.Reader, error)

func decompressor(open opener) transform {
	return func(out *output, input string) bool {
		in, err := open(input, out.limit)
		if err != nil {
			return false
		}
		return !isDamage(out.fill(in))
	}
}

// isDamage lets pass what Python and Node let pass: other data after a whole stream.
func isDamage(err error) bool {
	const bzip2Trailer = bzip2.StructuralError("bad magic value in continuation file")
	return err != nil && !errors.Is(err, gzip.ErrHeader) && !errors.Is(err, bzip2Trailer)
}

// An inflater holds a window of 32 KB, and packers inflate thousands of short strings.
var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// inflateRaw reads a deflate stream, and returns what follows it.
func inflateRaw(out *output, input string) (rest string, ok bool) {
	inflater := inflaters.Get().(flate.Resetter)
	defer inflaters.Put(inflater)
	in := strings.NewReader(input)
	ok = input != "" && inflater.Reset(in, nil) == nil && out.fill(inflater.(io.Reader)) == nil
	return input[len(input)-in.Len():], ok
}

func decodeDeflate(out *output, input string) bool {
	_, ok := inflateRaw(out, input)
	return ok
}

func decodeZlib(out *output, input string) bool {
	if !hasZlibHeader(input) {
		return false
	}
	rest, ok := inflateRaw(out, input[2:])
	return ok && len(rest) >= adler32.Size && binary.BigEndian.Uint32([]byte(rest[:adler32.Size])) == adler32.Checksum(out.bytes)
}

func openGzip(input string, _ int) (io.Reader, error) {
	// Python skips any zeros after the stream; with these, too few to be taken
	// for a cut header are trailing data like any other.
	const headerOfZeros = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	return gzip.NewReader(io.MultiReader(strings.NewReader(input), strings.NewReader(headerOfZeros)))
}

func openBzip2(input string, _ int) (io.Reader, error) {
	return bzip2.NewReader(strings.NewReader(input)), nil
}

func openLZMA(input string, limit int) (io.Reader, error) {
	const largestPreset = 64 << 20
	window := min(limit, largestPreset)
	if strings.HasPrefix(input, XZMagic) {
		return NewXZReader(strings.NewReader(input), window)
	}
	return NewLZMAReader(strings.NewReader(input), window)
}

func openZstd(input string, limit int) (io.Reader, error) {
	if input == "" {
		return nil, io.ErrUnexpectedEOF
	}
	// Streaming encoders ask for their usual window however little they write.
	const usualWindow, largestWindow = 8 << 20, 128 << 20
	window := min(max(limit, usualWindow), largestWindow)
	// With a concurrency of 1 the decoder starts no goroutine, so it needs no Close.
	return zstd.NewReader(strings.NewReader(input),
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxWindow(uint64(window)))
}

func openBrotli(input string, _ int) (io.Reader, error) {
	if input == "" {
		return nil, io.ErrUnexpectedEOF
	}
	return brotli.NewReader(strings.NewReader(input)), nil
}

func hasZlibHeader(s string) bool {
	return len(s) >= 2 && s[0]&0x8f == 8 && (int(s[0])<<8|int(s[1]))%31 == 0
}

func inflate(out *output, input string) bool {
	if strings.HasPrefix(input, gzipMagic) {
		return decompressor(openGzip)(out, input)
	}
	if decodeZlib(out, input) {
		return true
	}
	out.bytes = out.bytes[:0]
	return decodeDeflate(out, input)
}

func encodeZlib(out *output, input string) bool { return encodeWith(zlib.NewWriter(out), input) }
