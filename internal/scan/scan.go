// Package scan takes a target from its name to its report: it fetches, analyses,
// caches, and merges the files of a release.
package scan

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/customs/customs/internal/advisory"
	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// DefaultTimeout is the time allowed for one target when Options sets none.
const DefaultTimeout = 5 * time.Minute

// DefaultMaxNodes is about 200 MB of ordinary source.
const DefaultMaxNodes = 20_000_000

// Options configure a Scanner. The zero value asks for the defaults.
type Options struct {
	// Version is that of customs, for reports.
	Version string
	// Jobs is how many packages are analysed at once; 0 means one for each core.
	Jobs int
	// RuleDirs are folders of rules to add to the built-in ones.
	RuleDirs []string
	Limits   Limits
	// Timeout is the time allowed to analyse each archive, and again to fetch it;
	// 0 means DefaultTimeout.
	Timeout time.Duration
	// Exhaustive takes no shortcut: it also tries unknown arguments on functions that
	// have run, and called and stored nothing. The findings are the same.
	Exhaustive bool
	// Model adds a language model's review of what the analysis flags.
	Model    ModelOptions
	Registry RegistryOptions
	// CacheDir is the folder that keeps analyses between runs; if empty, none are kept.
	CacheDir string
	// AdvisoryDir is the folder that "customs db" has filled with known-malware
	// data; if empty, none is consulted.
	AdvisoryDir string
	// Warn, if set, is told of trouble that changes no report, such as a damaged cache.
	Warn func(message string)
}

// Limits bound what is read of one target. Going past one leaves a gap in the
// report. A field that is 0 gets a default well above real packages.
type Limits struct {
	// MaxBytes bounds the unpacked total, and MaxFileBytes one file.
	MaxBytes, MaxFileBytes int64
	// MaxFiles bounds the entries, and MaxDepth archives within archives.
	MaxFiles, MaxDepth int
	// MaxNodes bounds the parsed code, at about 64 bytes of memory for each node.
	MaxNodes int
}

// A Scanner judges packages. It is safe for concurrent use.
type Scanner struct {
	options Options
	engine  engine
	// panel is nil without a model.
	panel    *panel.Panel
	registry *registry.Client
	platform release.Platform
	// cache and advisories are nil without a folder.
	cache      *cache.Cache
	advisories *advisory.Store
	// jobs holds a token for each analysis under way.
	jobs chan struct{}
}

// New returns a Scanner. It fails if an option is negative, a rule, address or
// platform is invalid, or the model lacks an address or a key.
func New(options Options) (*Scanner, error) {
	limits := options.Limits
	if options.Jobs < 0 || options.Timeout < 0 ||
		min(limits.MaxBytes, limits.MaxFileBytes) < 0 || min(limits.MaxFiles, limits.MaxDepth, limits.MaxNodes) < 0 {
		return nil, errors.New("jobs, timeout and limits cannot be negative: use 0 for the default")
	}
	options.Jobs = cmp.Or(options.Jobs, runtime.GOMAXPROCS(0))
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	engine, err := newEngine(options)
	if err != nil {
		return nil, err
	}
	panel, err := newPanel(options)
	if err != nil {
		return nil, err
	}
	s := &Scanner{options: options, engine: engine, panel: panel, jobs: make(chan struct{}, options.Jobs)}
	if err := s.connect(); err != nil {
		return nil, err
	}
	return s, nil
}

// connect opens nothing yet, so that a scan of a small file starts quickly.
func (s *Scanner) connect() (err error) {
	options, from := s.options, s.options.Registry
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.CacheDir != "" {
		s.cache = cache.New(options.CacheDir, options.Warn)
	}
	if options.AdvisoryDir != "" {
		s.advisories = advisory.NewStore(options.AdvisoryDir)
	}
	if s.platform, err = release.ParsePlatform(from.Platform); err != nil {
		return err
	}
	s.registry, err = registry.New(registry.Options{
		NPM: from.NPM, PyPI: from.PyPI, Project: from.Project, Getenv: from.Getenv, Offline: from.Offline,
		Patience: min(registry.DefaultPatience, options.Timeout),
	})
	return err
}

// Close releases the files of the cache and the known-malware data. No scan may be under way.
func (s *Scanner) Close() error {
	if s.advisories == nil {
		return s.cache.Close()
	}
	return errors.Join(s.cache.Close(), s.advisories.Close())
}

// Scan judges an archive, a folder, one source file, or a release that
// ParseRelease can read. It always returns a report: whatever went wrong,
// cancellation included, is among its gaps.
func (s *Scanner) Scan(ctx context.Context, target string) *report.Report {
	if !namesRelease(target) {
		return s.concludeLocal(ctx, s.withReviews(ctx, s.analyseTarget(ctx, target)))
	}
	r, err := ParseRelease(target)
	if err != nil {
		return s.unjudged(target, report.Gap{Cause: report.Unsupported, Detail: err.Error()}).Report
	}
	return s.ScanRelease(ctx, r)
}

// namesRelease goes by the text alone, so that a file named npm:x cannot stand in for the package.
func namesRelease(target string) bool { return release.IsSpec(target) }

// ScanFiles judges a package that is given as the content of each file, by path.
func (s *Scanner) ScanFiles(ctx context.Context, name string, files map[string]string) *report.Report {
	open := func(context.Context) *artifact.Artifact { return artifact.FromFiles(name, files) }
	return s.withReviews(ctx, s.analyse(ctx, name, s.reviewsAllFiles(), open))
}

// ScanAll scans targets in parallel, and yields one report for each in the
// order given, even after ctx is cancelled. Leaving the loop stops the scans.
func (s *Scanner) ScanAll(ctx context.Context, targets []string) iter.Seq[*report.Report] {
	switch {
	case slices.ContainsFunc(targets, namesRelease):
		return inOrder(ctx, targets, s.options.Jobs+downloadsAhead, s.Scan)
	case s.panel != nil && s.options.Model.MaxTokens > 0:
		return s.scanByDoubt(ctx, targets)
	}
	return inOrder(ctx, targets, s.options.Jobs, s.Scan)
}

// inOrder lets workers run ahead of a slow target: their reports wait in memory.
func inOrder[Target, T any](ctx context.Context, targets []Target, jobs int, scan func(context.Context, Target) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		ctx, cancel := context.WithCancel(ctx)
		results := make([]chan T, len(targets))
		for i := range results {
			results[i] = make(chan T, 1)
		}
		count := int64(len(targets))
		var taken atomic.Int64
		var workers sync.WaitGroup
		for range min(jobs, len(targets)) {
			workers.Go(func() {
				for i := taken.Add(1) - 1; i < count; i = taken.Add(1) - 1 {
					results[i] <- scan(ctx, targets[i])
				}
			})
		}
		defer func() {
			taken.Store(count)
			cancel()
			workers.Wait()
		}()
		for _, result := range results {
			if !yield(<-result) {
				return
			}
		}
	}
}
