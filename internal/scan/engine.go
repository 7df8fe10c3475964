package scan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/coverage"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/engine"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/evidence"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/lang/languages"
	"github.com/customs/customs/internal/memory"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// A pipeline leads from an artifact to its report.
type pipeline struct {
	version string
	reader  *artifact.Reader
	engine  *engine.Engine
	rules   *rules.Set
	// digest identifies the catalog and the rules.
	digest string
	// budget is nil if memory has no bound, and lowered names the flags whose limits it has lowered.
	budget  *memory.Budget
	lowered []string
}

func newPipeline(options Options, set *rules.Set, takesNotes bool, lowered []string) pipeline {
	budget := memory.Current()
	const digestBytes = 6
	e := engine.New(languages.All, engine.Options{MaxNodes: options.MaxNodes, Exhaustive: options.Exhaustive, TakesNotes: takesNotes})
	digest := sha256.Sum256(append(e.Digest(), set.Digest...))
	return pipeline{
		version: options.Version, reader: artifact.NewReader(options.Limits, budget.Cap(fileMemory, filesDivisor)), engine: e,
		rules: set, digest: hex.EncodeToString(digest[:digestBytes]), budget: budget, lowered: lowered,
	}
}

// An analysis is what a report was written from.
type analysis struct {
	artifact *artifact.Artifact
	layout   *ecosystem.Layout
	result   effect.Result
	matches  []rules.Match
	read     []string
	lowered  map[string]ir.Language
}

// judge opens an artifact and writes its report. A fault of our own becomes a
// gap, so that one bad target never ends a run. If inspect is not nil, it is
// called with the finished report while the artifact is still open.
func (p pipeline) judge(ctx context.Context, target string, open func() *artifact.Artifact, inspect func(*report.Report, analysis)) (r *report.Report) {
	r = p.newReport(target)
	defer func() {
		if fault := recover(); fault != nil {
			r = p.newReport(target)
			r.Gaps = append(r.Gaps, faultGap(fmt.Sprint(fault)))
			evidence.Fill(r, effect.Result{}, nil)
		}
	}()
	a := open()
	defer a.Close()
	if a.SHA256 != "" || len(a.Files) > 0 {
		r.Artifacts = append(r.Artifacts, describe(a))
	}
	layout := ecosystems.LayoutOf(a)
	strays, skipped := coverage.Strays(a, layout.Entries, layout.Resolver)
	layout.Entries = append(layout.Entries, strays...)
	found := p.analyse(ctx, a, layout)
	result := layout.Complete(found.Result, found.Lowered)
	matches := p.rules.Match(result.Effects)

	r.Package = layout.Package
	r.Gaps = slices.Concat(r.Gaps, a.Gaps, layout.Gaps, found.SourceGaps, coverage.Skipped(skipped, found.Lowered))
	r.Coverage = coverage.Of(a, found.Lowered)
	if gap, foreign := coverage.Foreign(a, r.Coverage, r.Package.Ecosystem != ""); foreign {
		r.Gaps = append(r.Gaps, gap)
	}
	if i := slices.IndexFunc(matches, rules.Match.IsWeightyGuess); i >= 0 {
		r.Gaps = append(r.Gaps, report.Gap{
			Cause: report.Budget, Blocking: true, File: matches[i].Effect.Site.Unit.File,
			Detail: "A flow here could only be guessed, as the code took too many steps to follow. Read it by hand.",
		})
	}
	if r.Gaps == nil {
		r.Gaps = []report.Gap{}
	}
	p.blameMemory(r.Gaps)
	evidence.Fill(r, result, matches)
	if inspect != nil {
		inspect(r, analysis{a, layout, result, matches, found.FilesRead, found.Lowered})
	}
	return r
}

func faultGap(fault string) report.Gap {
	return report.Gap{Cause: report.Internal, Blocking: true, Detail: "customs failed on this target (" + fault + "). Please report that as a bug."}
}

func (p pipeline) newReport(target string) *report.Report {
	return verdict.NewReport(target, report.Engine{Version: p.version, Rules: p.digest})
}
