package scan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/report"
)

// A contentID names all that an analysis depends on, apart from the Scanner.
type contentID struct {
	// name bears on how an archive is unpacked.
	name string
	// digest is that of the content. Without one, the cache is not used.
	digest string
	// ecosystem, if known, overrules what the content looks like: an npm
	// package must not hide its scripts by dressing as an sdist.
	ecosystem report.Ecosystem
}

// fromCache returns nil if there is no judgement in the cache, or a model needs the code behind it.
func (s *Scanner) fromCache(id contentID) *judgement {
	if s.cache == nil || id.digest == "" || s.reviewsAllFiles() {
		return nil
	}
	j, _, found := cache.Get[*judgement](s.cache, s.analysisKey(id))
	if !found || s.panel != nil && panel.MayNeedCode(j.Report) {
		return nil
	}
	j.name, j.worklist = id.name, &panel.Worklist{Report: j.Report}
	return j
}

func (s *Scanner) analysisKey(id contentID) cache.Key {
	return cache.NewKey("analysis", cache.Build(), s.pipeline.digest, fmt.Sprint(s.options.Limits, s.options.MaxNodes, s.options.Exhaustive, s.options.WholeLayers),
		id.name, id.digest, string(id.ecosystem))
}

// isRepeatable reports whether another scan of the same bytes would give the same report.
func isRepeatable(r *report.Report) bool {
	return !slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool {
		return gap.Cause == report.Interrupted || gap.Cause == report.Unreadable || gap.Cause == report.Internal
	})
}

// digestIfWorthCaching passes over a file so small that judging it is quicker than opening the cache.
func (s *Scanner) digestIfWorthCaching(ctx context.Context, path string) string {
	const smallest, chunk = 32 << 10, 16 << 20
	if info, err := os.Stat(path); s.cache == nil || err != nil || !info.Mode().IsRegular() || info.Size() < smallest {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	digest := sha256.New()
	for err == nil && ctx.Err() == nil {
		_, err = io.CopyN(digest, file, chunk)
	}
	if !errors.Is(err, io.EOF) {
		return ""
	}
	return hex.EncodeToString(digest.Sum(nil))
}
