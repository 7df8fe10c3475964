package scan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/cache"
)

// analyseInstalled judges a package where its installer put it.
func (s *Scanner) analyseInstalled(ctx context.Context, r Release) *judgement {
	id := contentID{filepath.Base(r.Path), s.digestOfFiles(ctx, r), r.Ecosystem}
	if j := s.fromCache(id); j != nil {
		return j
	}
	j := s.analyseOnce(ctx, contentID{name: id.name, ecosystem: r.Ecosystem}, nil, func(ctx context.Context) *artifact.Artifact {
		return s.pipeline.reader.OpenInstalled(ctx, r.Ecosystem, r.Path, r.Installed)
	})
	// The digests differ if a file changed while it was being read.
	if id.digest != "" && isRepeatable(j.Report) && id.digest == s.digestOfFiles(ctx, r) {
		cache.Put(s.cache, s.analysisKey(id), j)
	}
	return j
}

// digestOfFiles stands in for an archive's hash. It is empty if there is no cache, or a file cannot be read.
func (s *Scanner) digestOfFiles(ctx context.Context, r Release) string {
	if s.cache == nil {
		return ""
	}
	digest, buffer := sha256.New(), make([]byte, 64<<10)
	for _, name := range r.Installed {
		size, err := copyFile(digest, filepath.Join(r.Path, name), buffer)
		if err != nil || ctx.Err() != nil {
			return ""
		}
		_, _ = fmt.Fprintf(digest, "\x00%s\x00%d\x00", name, size) // hashing cannot fail
	}
	return fmt.Sprintf("installed:%s:%x", r.Ecosystem, digest.Sum(nil))
}

// copyFile writes the target of a link in place of content, and then returns a size of -1.
func copyFile(to io.Writer, name string, buffer []byte) (int64, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		target, err := os.Readlink(name)
		_, _ = io.WriteString(to, target)
		return -1, err
	}
	file, err := os.Open(name)
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	return io.CopyBuffer(to, io.LimitReader(file, info.Size()), buffer)
}
