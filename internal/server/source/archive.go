// Package source lays out a package's files and layers for people to read: in
// numbered rows, coloured, marked, searched, and beside a former version.
package source

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/internal/textfile"
)

// reader is shared, so that all who browse at once keep to one budget of memory.
var reader = sync.OnceValue(func() *artifact.Reader {
	const maxBytes, maxFileBytes, memory = 1 << 30, 64 << 20, 256 << 20
	return artifact.NewReader(artifact.Limits{MaxBytes: maxBytes, MaxFileBytes: maxFileBytes}, memory)
})

// Open unpacks an archive in memory. What it cannot read in time is among the gaps. The caller must call done.
func Open(ctx context.Context, name string, content []byte) (files *artifact.Artifact, done func()) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	files = reader().OpenBytes(ctx, name, content)
	return files, func() { files.Close(); cancel() }
}

// Text returns a file as the analysis reads it, so that a report's lines and columns fit.
func Text(file *artifact.File) (string, error) {
	content, err := file.Text()
	if err != nil {
		return "", err
	}
	if language := languages.All.Of(file.Path, file.Head()); language != nil && language.Decode != nil {
		return language.Decode(content), nil
	}
	if file.Content == artifact.Text || strings.HasPrefix(content, "\xff\xfe") || strings.HasPrefix(content, "\xfe\xff") {
		content, _ = textfile.FromUTF16(content)
	}
	return content, nil
}
