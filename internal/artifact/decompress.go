package artifact

import (
	"bufio"
	"compress/bzip2"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/customs/customs/internal/engine/codec"
)

// maxWindow is the largest history that any compressor's presets use.
const maxWindow = 128 << 20

type compression int

const (
	uncompressed compression = iota
	deflated
	gzipped
	bzipped
	xzipped
	lzmaAlone
	zstandard
)

func compressionOf(head string) compression {
	switch {
	case strings.HasPrefix(head, "\x1f\x8b\x08"):
		return gzipped
	case len(head) >= 10 && strings.HasPrefix(head, "BZh") && head[4:10] == "1AY&SY":
		return bzipped
	case strings.HasPrefix(head, codec.XZMagic):
		return xzipped
	case strings.HasPrefix(head, "\x5d\x00\x00"):
		return lzmaAlone
	case strings.HasPrefix(head, "\x28\xb5\x2f\xfd"):
		return zstandard
	}
	return uncompressed
}

// A decompressor holds buffers and tables that cost more to make than a small
// member costs to inflate. It serves one stream at a time.
type decompressor struct {
	in    *bufio.Reader
	out   *bufio.Reader
	flate io.ReadCloser
	gzip  gzip.Reader
	zstd  *zstd.Decoder
}

var decompressors = sync.Pool{New: func() any {
	return &decompressor{in: bufio.NewReaderSize(nil, 32<<10), out: bufio.NewReaderSize(nil, 32<<10)}
}}

func newDecompressor() *decompressor { return decompressors.Get().(*decompressor) }

func (d *decompressor) release() {
	d.in.Reset(nil)
	d.out.Reset(nil)
	decompressors.Put(d)
}

func (d *decompressor) open(method compression, packed io.Reader) (io.Reader, error) {
	if method == uncompressed {
		return packed, nil
	}
	d.in.Reset(packed)
	switch method {
	case deflated:
		if d.flate == nil {
			d.flate = flate.NewReader(d.in)
			return d.flate, nil
		}
		return d.flate, d.flate.(flate.Resetter).Reset(d.in, nil)
	case gzipped:
		return &d.gzip, d.gzip.Reset(d.in)
	case bzipped:
		return bzip2.NewReader(d.in), nil
	case xzipped:
		return codec.NewXZReader(d.in, maxWindow)
	case lzmaAlone:
		return codec.NewLZMAReader(d.in, maxWindow)
	}
	if d.zstd == nil {
		var err error
		// With a concurrency of 1 the decoder starts no goroutine, so it needs no Close.
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, err
		}
	}
	return d.zstd, d.zstd.Reset(d.in)
}
