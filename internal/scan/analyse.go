package scan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/engine/evidence"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/internal/profile"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// A judgement is the pure analysis of one artifact. Its JSON form is what the cache keeps.
type judgement struct {
	Report *report.Report
	// Manifest is an npm package's own.
	Manifest *registry.Manifest `json:",omitempty"`

	// name is the file's in its release, even if it could not be read.
	name string
	// queue holds what a review would need.
	queue *panel.Queue
	// filesRead are the package's own files that its code reads as data.
	filesRead []string
}

type opener func(context.Context) *artifact.Artifact

// A specimen is all that an analysis depends on, apart from the Scanner.
type specimen struct {
	// name bears on how an archive is unpacked.
	name string
	// digest is that of the content. Without one, the cache is not used.
	digest string
	// ecosystem, if known, overrules what the content looks like: an npm
	// package must not hide its scripts by dressing as an sdist.
	ecosystem report.Ecosystem
}

// analyse judges a target without a model, and keeps what a review of it would need.
func (s *Scanner) analyse(ctx context.Context, target string, allFiles bool, open opener) *panel.Queue {
	return s.inTurn(ctx, func(ctx context.Context) *judgement { return s.examine(ctx, target, allFiles, open) }).queue
}

// inTurn waits for one of the Scanner's jobs. Only the work counts against the target's time.
func (s *Scanner) inTurn(ctx context.Context, work func(context.Context) *judgement) *judgement {
	select {
	case s.jobs <- struct{}{}:
		defer func() { <-s.jobs }()
	case <-ctx.Done(): // the work ends at once, with a gap
	}
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	return work(ctx)
}

func (s *Scanner) examine(ctx context.Context, target string, allFiles bool, open opener) *judgement {
	j := &judgement{name: target, queue: &panel.Queue{}}
	j.Report = s.engine.judge(ctx, target, func() *artifact.Artifact { return open(ctx) }, func(r *report.Report, a analysis) {
		r.Profile, j.Manifest = profile.Of(a.artifact, a.layout, a.result.Effects)
		j.filesRead = a.read
		if s.panel != nil || allFiles {
			j.queue = panel.Gather(r, panel.Analysis{Artifact: a.artifact, Entries: a.layout.Entries, Result: a.result, Matches: a.matches}, allFiles)
		}
	})
	j.Report = cache.AsKept(j.Report)
	j.queue.Report = j.Report
	return j
}

func (s *Scanner) reviewsAllFiles() bool { return s.panel != nil && s.options.Model.AllFiles }

func (s *Scanner) reviewed(ctx context.Context, j *judgement) *judgement {
	j.Report = s.withReviews(ctx, j.queue)
	return j
}

func (s *Scanner) analyseTarget(ctx context.Context, target string) *panel.Queue {
	return s.analysePath(ctx, "", target).queue
}

func (s *Scanner) analysePath(ctx context.Context, ecosystem report.Ecosystem, path string) *judgement {
	j := s.analyseOnce(ctx, specimen{filepath.Base(path), s.digestIfWorthCaching(ctx, path), ecosystem}, nil, func(ctx context.Context) *artifact.Artifact {
		return s.engine.reader.Open(ctx, path)
	})
	j.Report.Target = path
	return j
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

func (s *Scanner) analyseOnce(ctx context.Context, what specimen, twins *twins, read opener) *judgement {
	if j := s.recall(what); j != nil {
		return j
	}
	open := func(ctx context.Context) *artifact.Artifact {
		a := read(ctx)
		a.FetchedBy = what.ecosystem
		return a
	}
	j := s.inTurn(ctx, func(ctx context.Context) *judgement {
		if twins != nil && s.panel == nil {
			return twins.examine(ctx, s, what.name, open)
		}
		return s.examine(ctx, what.name, s.reviewsAllFiles(), open)
	})
	r := j.Report
	// The hashes differ if the file changed while it was being read.
	if what.digest != "" && isLasting(r) && len(r.Artifacts) == 1 && r.Artifacts[0].SHA256 == what.digest {
		cache.Put(s.cache, s.analysisKey(what), j)
	}
	return j
}

// isLasting reports whether another scan of the same bytes would give the same report.
func isLasting(r *report.Report) bool {
	return !slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool {
		return gap.Cause == report.Interrupted || gap.Cause == report.Unreadable || gap.Cause == report.Internal
	})
}

// recall returns nil if there is no judgement in the cache, or a model needs the code behind it.
func (s *Scanner) recall(what specimen) *judgement {
	if s.cache == nil || what.digest == "" || s.reviewsAllFiles() {
		return nil
	}
	j, _, found := cache.Get[*judgement](s.cache, s.analysisKey(what))
	if !found || s.panel != nil && len(j.Report.Findings) > 0 {
		return nil
	}
	j.name, j.queue = what.name, &panel.Queue{Report: j.Report}
	return j
}

func (s *Scanner) analysisKey(what specimen) cache.Key {
	return cache.NewKey("analysis", cache.Build(), s.engine.rules.Digest, fmt.Sprint(s.options.Limits, s.options.Exhaustive),
		what.name, what.digest, string(what.ecosystem))
}

// unjudged returns a judgement that is only a blocking gap.
func (s *Scanner) unjudged(name string, gap report.Gap) *judgement {
	r := s.engine.newReport(name)
	gap.Blocking = true
	r.Gaps = append(r.Gaps, gap)
	evidence.Fill(r, interp.Result{}, nil)
	return &judgement{Report: r, name: name, queue: &panel.Queue{Report: r}}
}
