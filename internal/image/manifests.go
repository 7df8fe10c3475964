// Package image finds the packages in a saved container image. It applies the layers in memory, and writes nothing.
package image

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/customs/customs/internal/artifact"
)

// A recipe names the files of an artifact that make up one image.
type recipe struct {
	config string
	layers []string
}

// A layout is the files of a saved image, under each name that links give them.
type layout struct {
	artifact.Members
	recipes []recipe
	// seen holds the manifests that were read, as an index can name one twice, or itself.
	seen map[v1.Hash]bool
}

func (l *layout) open(name string) (io.ReadCloser, error) {
	files := l.Named(path.Clean(name))
	if len(files) == 0 {
		return nil, fmt.Errorf("%.100s: %w", name, fs.ErrNotExist)
	}
	return files[0].Stream()
}

// decode reads a manifest, an index or a configuration.
func decode[T any](l *layout, name string) (value T, err error) {
	const maxBytes = 16 << 20
	in, err := l.open(name)
	if err != nil {
		return value, err
	}
	defer io.Closer(in).Close()
	if err = json.NewDecoder(io.LimitReader(in, maxBytes)).Decode(&value); err != nil {
		err = fmt.Errorf("%.100s: %w", name, err)
	}
	return value, err
}

// findRecipes reads both listings, as Docker writes both and each runtime picks one.
func (l *layout) findRecipes() error {
	saved, err := decode[tarball.Manifest](l, "manifest.json")
	for _, image := range saved {
		l.add(recipe{image.Config, image.Layers})
	}
	err = errors.Join(unlessAbsent(err), unlessAbsent(l.addIndex("index.json")))
	if err == nil && l.recipes == nil {
		return errors.New("it lists no image that it holds")
	}
	return err
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (l *layout) add(r recipe) {
	if !slices.ContainsFunc(l.recipes, func(known recipe) bool { return known.config == r.config && slices.Equal(known.layers, r.layers) }) {
		l.recipes = append(l.recipes, r)
	}
}

func blob(digest v1.Hash) string { return path.Join("blobs", digest.Algorithm, digest.Hex) }

// addIndex passes over the manifests that are absent, as an index lists every platform and a save may hold one.
func (l *layout) addIndex(name string) error {
	index, err := decode[v1.IndexManifest](l, name)
	for _, entry := range index.Manifests {
		if l.seen[entry.Digest] || err != nil {
			continue
		}
		if l.seen[entry.Digest] = true; entry.MediaType.IsIndex() {
			err = unlessAbsent(l.addIndex(blob(entry.Digest)))
		} else {
			err = unlessAbsent(l.addManifest(blob(entry.Digest)))
		}
	}
	return err
}

func (l *layout) addManifest(name string) error {
	manifest, err := decode[v1.Manifest](l, name)
	r := recipe{config: blob(manifest.Config.Digest)}
	for _, layer := range manifest.Layers {
		// Attestations and signatures are stored as images too.
		if !strings.HasSuffix(string(layer.MediaType), "json") {
			r.layers = append(r.layers, blob(layer.Digest))
		}
	}
	if r.layers != nil {
		l.add(r)
	}
	return err
}
