package image

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
)

var (
	errLimit     = errors.New("it is past a limit")
	errAmbiguous = errors.New("runtimes may unpack other files than were read")
)

// A stack is as much of an image as flattening needs.
type stack struct {
	v1.Image
	layers []v1.Layer
}

func (s stack) Layers() ([]v1.Layer, error) { return s.layers, nil }

// A stored layer is a file of the layout, compressed or not.
type stored struct {
	partial.CompressedLayer
	layout *layout
	name   string
}

func (s stored) Compressed() (io.ReadCloser, error) { return s.layout.open(s.name) }

// A budget is what remains of the limits, for all the images of an artifact.
type budget struct {
	ctx          context.Context
	bytes, files int64
}

// flatten returns a tar of the files that the layers leave.
func (l *layout) flatten(r recipe, left *budget) (io.ReadCloser, error) {
	image := stack{Image: empty.Image}
	for _, name := range r.layers {
		layer, err := partial.CompressedToLayer(stored{layout: l, name: name})
		if err != nil {
			return nil, err
		}
		image.layers = append(image.layers, checked{layer, left})
	}
	return mutate.Extract(image), nil
}

// A checked layer fails where it passes a limit, or holds a file twice: the library keeps the first, and runtimes the last.
type checked struct {
	v1.Layer
	left *budget
}

func (c checked) Uncompressed() (io.ReadCloser, error) {
	in, err := c.Layer.Uncompressed()
	if err != nil {
		return nil, err
	}
	out, passed := io.Pipe()
	go func() {
		defer io.Closer(in).Close()
		defer func() {
			// Decompressors of others parse hostile input here.
			if fault := recover(); fault != nil {
				passed.CloseWithError(fmt.Errorf("reading a layer failed: %v", fault))
			}
		}()
		passed.CloseWithError(c.left.check(tar.NewReader(io.TeeReader(in, passed))))
	}()
	return out, nil
}

func (b *budget) check(entries *tar.Reader) error {
	// taken holds the paths that the layer has given a file, or has deleted.
	taken := map[string]bool{}
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if b.bytes, b.files = b.bytes-header.Size, b.files-1; b.bytes < 0 || b.files < 0 {
			return fmt.Errorf("%w: raise --max-bytes or --max-files to read it all", errLimit)
		} else if err := b.ctx.Err(); err != nil {
			return err
		}
		if header.Typeflag == tar.TypeDir {
			continue
		}
		folder, base := path.Split(path.Join("/", header.Name))
		name, isWhiteout := folder+strings.TrimPrefix(base, ".wh."), strings.HasPrefix(base, ".wh.")
		for above := name; above != "/" && !isWhiteout; above = path.Dir(above) {
			if taken[above] {
				return fmt.Errorf("one layer gives %.200s twice, so %w", above, errAmbiguous)
			}
		}
		taken[name] = true
	}
}
