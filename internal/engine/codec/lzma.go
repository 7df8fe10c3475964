package codec

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/ulikunitz/xz/lzma"
)

// XZMagic starts an xz stream.
const XZMagic = "\xfd7zXZ\x00"

var errXZ = errors.New("xz: damaged or unsupported framing")

// NewLZMAReader decompresses the classic LZMA format. Whatever the header asks
// for, the dictionary takes at most maxWindow bytes.
func NewLZMAReader(r io.Reader, maxWindow int) (io.Reader, error) {
	header := make([]byte, lzma.HeaderLen)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, unexpected(err)
	}
	window := clampWindow(int64(binary.LittleEndian.Uint32(header[1:])), maxWindow)
	binary.LittleEndian.PutUint32(header[1:], uint32(window))
	return lzma.NewReader(bufio.NewReader(io.MultiReader(bytes.NewReader(header), r)))
}

// NewXZReader decompresses xz with one dictionary of at most maxWindow bytes.
// The library's own reader allocates up to 4 GiB for each block, on the word of
// its header. Checksums are not verified.
func NewXZReader(r io.Reader, maxWindow int) (io.Reader, error) {
	chunks := &xzChunks{in: bufio.NewReader(r)}
	if err := chunks.startStream(); err != nil {
		return nil, unexpected(err)
	}
	if err := chunks.startBlock(); err != nil {
		return nil, unexpected(err)
	}
	return lzma.Reader2Config{DictCap: clampWindow(chunks.window, maxWindow)}.NewReader2(chunks)
}

func clampWindow(asked int64, limit int) int {
	return int(max(min(asked, int64(limit)), lzma.MinDictCap))
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// xzChunks strips the framing of xz. Each block resets the dictionary, so the
// chunks of all blocks form one LZMA2 stream.
type xzChunks struct {
	in        *bufio.Reader
	window    int64
	checkSize int
	blockSize int // bytes of chunks in this block so far
	left      int // bytes of this chunk still to pass on
	done      bool
}

func (x *xzChunks) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	for x.left == 0 {
		if x.done {
			p[0] = 0 // the LZMA2 end mark
			return 1, nil
		}
		if err := x.startChunk(); err != nil {
			return 0, unexpected(err)
		}
	}
	n, err := x.in.Read(p[:min(len(p), x.left)])
	x.left -= n
	return n, unexpected(err)
}

func (x *xzChunks) startStream() error {
	header, err := x.in.Peek(12)
	if err != nil {
		return err
	}
	if string(header[:len(XZMagic)]) != XZMagic {
		return errXZ
	}
	x.checkSize = 0
	if check := header[7] & 0x0f; check != 0 {
		x.checkSize = 4 << ((check - 1) / 3)
	}
	_, err = x.in.Discard(len(header))
	return err
}

// startBlock moves to the first chunk of the next block, or sets done.
func (x *xzChunks) startBlock() error {
	for !x.done {
		words, err := x.in.ReadByte()
		if err != nil {
			return err
		}
		if words != 0 {
			return x.readBlockHeader(int(words)*4 + 3)
		}
		if err := x.endStream(); err != nil {
			return err
		}
	}
	return nil
}

func (x *xzChunks) readBlockHeader(size int) error {
	header, err := x.in.Peek(size)
	if err != nil {
		return err
	}
	flags, rest := header[0], header[1:]
	for _, hasSize := range []bool{flags&0x40 != 0, flags&0x80 != 0} {
		if hasSize {
			_, n := binary.Uvarint(rest)
			rest = rest[max(n, 0):]
		}
	}
	const lzma2Filter = 0x21
	if flags&3 != 0 || len(rest) < 3 || rest[0] != lzma2Filter {
		return errXZ
	}
	if x.window, err = lzma.DecodeDictCap(rest[2]); err != nil {
		return err
	}
	x.blockSize = 0
	_, err = x.in.Discard(size)
	return err
}

// endStream skips the index and footer, and starts the next stream if there is one.
func (x *xzChunks) endStream() error {
	size := 1
	for i, numbers := uint64(0), uint64(1); i < numbers; i++ {
		n, err := binary.ReadUvarint(x.in)
		if err != nil {
			return err
		}
		if i == 0 {
			numbers += 2 * n
		}
		size += len(binary.AppendUvarint(make([]byte, 0, binary.MaxVarintLen64), n))
	}
	const checksumAndFooter = 4 + 12
	if _, err := x.in.Discard(-size&3 + checksumAndFooter); err != nil {
		return err
	}
	for {
		next, _ := x.in.Peek(len(XZMagic))
		if string(next) == XZMagic {
			return x.startStream()
		}
		if len(next) == 0 || next[0] != 0 {
			x.done = true
			return nil
		}
		_, _ = x.in.Discard(1)
	}
}

func (x *xzChunks) startChunk() error {
	// At least an index and a footer follow, so six bytes are there.
	header, err := x.in.Peek(6)
	if err != nil {
		return err
	}
	switch control := header[0]; {
	case control == 0:
		if _, err := x.in.Discard(1 + -(x.blockSize+1)&3 + x.checkSize); err != nil {
			return err
		}
		return x.startBlock()
	case control <= 2:
		x.left = 3 + int(binary.BigEndian.Uint16(header[1:])) + 1
	case control >= 0xc0:
		x.left = 6 + int(binary.BigEndian.Uint16(header[3:])) + 1
	case control >= 0x80:
		x.left = 5 + int(binary.BigEndian.Uint16(header[3:])) + 1
	default:
		return errXZ
	}
	x.blockSize += x.left
	return nil
}
