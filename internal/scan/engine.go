package scan

import (
	"context"
	"fmt"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/engine/evidence"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// fileMemory is how much file content all workers together keep in memory.
const fileMemory = 384 << 20

// An engine is the pipeline from an artifact to a report.
type engine struct {
	version    string
	reader     *artifact.Reader
	rules      *rules.Set
	exhaustive bool
	maxNodes   int
}

func newEngine(options Options, set *rules.Set) engine {
	return engine{
		version: options.Version, reader: artifact.NewReader(options.Limits, fileMemory), rules: set,
		exhaustive: options.Exhaustive, maxNodes: options.MaxNodes,
	}
}

// An analysis is what a report was written from.
type analysis struct {
	artifact *artifact.Artifact
	layout   *ecosystem.Layout
	result   interp.Result
	matches  []rules.Match
	read     []string
}

// judge opens an artifact and writes its report. A fault of our own becomes a
// gap, so that one bad target never ends a run. If inspect is not nil, it is
// called with the finished report while the artifact is still open.
func (e engine) judge(ctx context.Context, target string, open func() *artifact.Artifact, inspect func(*report.Report, analysis)) (r *report.Report) {
	r = e.newReport(target)
	defer func() {
		if fault := recover(); fault != nil {
			r = e.newReport(target)
			r.Gaps = append(r.Gaps, report.Gap{
				Cause: report.Internal, Blocking: true,
				Detail: fmt.Sprintf("customs failed on this target (%v). Please report that as a bug.", fault),
			})
			evidence.Fill(r, interp.Result{}, nil)
		}
	}()
	a := open()
	defer a.Close()
	if a.SHA256 != "" || len(a.Files) > 0 {
		r.Artifacts = append(r.Artifacts, report.Artifact{Name: a.Name, SHA256: a.SHA256, Files: len(a.Files), UnpackedBytes: a.UnpackedBytes})
	}
	layout := ecosystems.LayoutOf(a)
	sources := &loader{layout: layout, artifact: a, spareNodes: e.maxNodes}
	result := interp.Analyze(ctx, sources, layout.Entries, layout.Declarations, e.exhaustive)
	sources.release()
	matches := e.rules.Match(result.Effects)

	r.Package = layout.Package
	r.Gaps = slices.Concat(r.Gaps, a.Gaps, layout.Gaps, sources.gaps)
	if i := slices.IndexFunc(matches, rules.Match.IsWeightyGuess); i >= 0 {
		r.Gaps = append(r.Gaps, report.Gap{
			Cause: report.Budget, Blocking: true, File: matches[i].Effect.Site.Unit.File,
			Detail: "A flow here could only be guessed, as the code took too many steps to follow. Read it by hand.",
		})
	}
	if r.Gaps == nil {
		r.Gaps = []report.Gap{}
	}
	evidence.Fill(r, result, matches)
	if inspect != nil {
		inspect(r, analysis{a, layout, result, matches, sources.read})
	}
	return r
}

func (e engine) newReport(target string) *report.Report {
	return verdict.NewReport(target, report.Engine{Version: e.version, Rules: e.rules.Digest})
}
