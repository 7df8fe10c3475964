// Package scan takes a target from its name to its report: it fetches, analyses,
// caches, and merges the files of a release.
package scan

import (
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/memory"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// Options are a Scanner's settings. The caller has checked them, and filled in the defaults.
type Options struct {
	// Version is that of customs, for reports.
	Version string
	Jobs    int
	// Timeout is the time allowed to analyse each archive, and again to fetch it.
	Timeout    time.Duration
	Limits     artifact.Limits
	MaxNodes   int
	Exhaustive bool
	Offline    bool
	// BlockNamesakes lets a record decide on any package of its name, wherever that comes from.
	BlockNamesakes bool
	// WholeLayers leaves the layers of a report uncut.
	WholeLayers bool
	// ReviewAllFiles sends the panel every source file, not only those with findings.
	ReviewAllFiles bool
	// HasTokenBudget says that the panel may not be able to review all that is flagged.
	HasTokenBudget bool
}

// Parts are what a Scanner works with. Panel, Cache and Advisories may be nil.
type Parts struct {
	Rules      *rules.Set
	Registry   *registry.Client
	Platform   ecosystems.Platform
	Panel      *panel.Panel
	Cache      *cache.Cache
	Advisories *advisory.Store
}

// A Scanner judges packages. It is safe for concurrent use.
type Scanner struct {
	options  Options
	pipeline pipeline
	// panel is nil without a model.
	panel    *panel.Panel
	registry *registry.Client
	platform ecosystems.Platform
	// cache and advisories are nil without a folder.
	cache      *cache.Cache
	advisories *advisory.Store
	// asked is set in the copy of a Scanner that serves one ReviewTarget.
	asked *askedReview
	// jobs holds a token for each analysis under way.
	jobs chan struct{}
}

// New returns a Scanner, whose Close closes the parts.
func New(options Options, parts Parts) *Scanner {
	options, lowered := options.withinBudget(memory.Current())
	return &Scanner{
		options: options, pipeline: newPipeline(options, parts.Rules, parts.Panel != nil, lowered), panel: parts.Panel,
		registry: parts.Registry, platform: parts.Platform, cache: parts.Cache, advisories: parts.Advisories,
		jobs: make(chan struct{}, options.Jobs),
	}
}

// Close releases the files of the cache and the known-malware data. No scan may be under way.
func (s *Scanner) Close() error {
	if s.advisories == nil {
		return s.cache.Close()
	}
	return errors.Join(s.cache.Close(), s.advisories.Close())
}

// Scan judges a path, or a release that is named as text. What goes wrong becomes a gap.
func (s *Scanner) Scan(ctx context.Context, target string) *report.Report {
	if !namesRelease(target) {
		return s.concludeLocal(ctx, s.reviewed(ctx, s.analyseTarget(ctx, target)))
	}
	spec, err := ecosystems.ParseSpec(target)
	if err != nil {
		return s.unjudged(target, report.Gap{Cause: report.Unsupported, Detail: err.Error()}).Report
	}
	return s.ScanRelease(ctx, Release{Spec: spec, Target: target})
}

// namesRelease goes by the text alone, so that a file named npm:x cannot stand in for the package.
func namesRelease(target string) bool { return ecosystems.IsSpec(target) }

// ScanFiles judges a package that is given as the content of each file, by path.
func (s *Scanner) ScanFiles(ctx context.Context, name string, files map[string]string) *report.Report {
	open := func(context.Context) *artifact.Artifact { return artifact.FromFiles(name, files) }
	return s.reviewed(ctx, s.analyse(ctx, name, s.reviewsAllFiles(), open)).Report
}

// ScanAll scans targets in parallel, and yields their reports in order.
func (s *Scanner) ScanAll(ctx context.Context, targets []string) iter.Seq[*report.Report] {
	switch {
	case slices.ContainsFunc(targets, namesRelease):
		return inOrder(ctx, targets, s.options.Jobs+downloadsAhead, s.Scan)
	case s.panel != nil && s.options.HasTokenBudget:
		return s.scanWithinBudget(ctx, targets)
	}
	return inOrderStarting(ctx, targets, largestFirst(targets, s.options.Jobs), s.options.Jobs, s.Scan)
}
