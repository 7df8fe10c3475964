package scan

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/evidence"
	"github.com/customs/customs/internal/engine/ir"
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
	// worklist is what the panel would be asked to review.
	worklist *panel.Worklist
	// filesRead are the package's own files that its code reads as data.
	filesRead []string
	// lowered holds the language of each file that was read as code.
	lowered map[string]ir.Language
	// parts, for a folder or archive of packages, are the judgements that Report joins.
	parts []*judgement
	// installed, for a part of an image, is what its installer took it for.
	installed *Release
}

type opener func(context.Context) *artifact.Artifact

// analyse judges a target without a model, and keeps what a review of it would need.
func (s *Scanner) analyse(ctx context.Context, target string, allFiles bool, open opener) *judgement {
	return s.withJobSlot(ctx, target, func(ctx context.Context) *judgement { return s.runEngine(ctx, target, allFiles, open) })
}

// withJobSlot waits for one of the Scanner's jobs. Only the work counts against the target's time.
// Some work reads the target before the pipeline does, so a fault becomes a gap here too.
func (s *Scanner) withJobSlot(ctx context.Context, target string, work func(context.Context) *judgement) (j *judgement) {
	defer func() {
		if fault := recover(); fault != nil {
			j = s.unjudged(target, faultGap(fmt.Sprint(fault)))
		}
	}()
	select {
	case s.jobs <- struct{}{}:
		defer func() { <-s.jobs }()
	case <-ctx.Done(): // the work ends at once, with a gap
	}
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	return work(ctx)
}

func (s *Scanner) runEngine(ctx context.Context, target string, allFiles bool, open opener) *judgement {
	j := &judgement{name: target, worklist: &panel.Worklist{}}
	var packages []*judgement
	j.Report = s.pipeline.judge(ctx, target, func() *artifact.Artifact { return open(ctx) }, func(r *report.Report, a analysis) {
		r.Profile, j.Manifest = profile.Of(a.artifact, a.layout, a.result.Effects)
		j.filesRead, j.lowered = a.read, a.lowered
		packages = append(s.judgePackages(ctx, a.artifact, allFiles), s.judgeImage(ctx, a.artifact, allFiles)...)
		if s.options.WholeLayers {
			r.Layers = evidence.WholeLayers(a.result.Layers, r.Findings)
		}
		if s.panel != nil || allFiles {
			j.worklist = panel.Gather(r, panel.Analysis{Artifact: a.artifact, Entries: a.layout.Entries, Result: a.result, Matches: a.matches}, s.scopeFor(a.artifact, allFiles))
		}
	})
	j.Report = cache.AsKept(j.Report)
	if j.worklist.Report = j.Report; len(packages) > 0 {
		return collect(j, packages)
	}
	return j
}

func (s *Scanner) analyseTarget(ctx context.Context, target string) *judgement {
	return s.analysePath(ctx, "", target)
}

func (s *Scanner) analysePath(ctx context.Context, ecosystem report.Ecosystem, path string) *judgement {
	j := s.analyseOnce(ctx, contentID{filepath.Base(path), s.digestIfWorthCaching(ctx, path), ecosystem}, nil, func(ctx context.Context) *artifact.Artifact {
		return s.pipeline.reader.Open(ctx, path)
	})
	j.Report.Target = path
	return j
}

func (s *Scanner) analyseOnce(ctx context.Context, id contentID, wheels *sharedWheels, read opener) *judgement {
	if j := s.fromCache(id); j != nil {
		return j
	}
	open := func(ctx context.Context) *artifact.Artifact {
		a := read(ctx)
		a.FetchedBy = id.ecosystem
		return a
	}
	j := s.withJobSlot(ctx, id.name, func(ctx context.Context) *judgement {
		if wheels != nil && s.panel == nil && s.asked == nil {
			return wheels.analyse(ctx, s, id.name, open)
		}
		if s.cache != nil && id.ecosystem != "" {
			return s.analyseContent(ctx, id.name, open)
		}
		return s.runEngine(ctx, id.name, s.reviewsAllFiles(), open)
	})
	r := j.Report
	// The hashes differ if the file changed while it was being read.
	if id.digest != "" && j.parts == nil && isRepeatable(r) && len(r.Artifacts) == 1 && r.Artifacts[0].SHA256 == id.digest {
		cache.Put(s.cache, s.analysisKey(id), j)
	}
	return j
}

// unjudged returns a judgement that is only a blocking gap.
func (s *Scanner) unjudged(name string, gap report.Gap) *judgement {
	gap.Blocking = true
	return s.onlyGap(name, gap)
}

func (s *Scanner) onlyGap(name string, gap report.Gap) *judgement {
	r := s.pipeline.newReport(name)
	r.Gaps = append(r.Gaps, gap)
	evidence.Fill(r, effect.Result{}, nil)
	return &judgement{Report: r, name: name, worklist: &panel.Worklist{Report: r}}
}
