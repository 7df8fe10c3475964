// Package customs tells whether a PyPI or npm package is malware, by working
// out what its code does and when. It never runs that code, and needs no network.
package customs

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/review"
	"github.com/customs/customs/report"
)

// DefaultTimeout is the time allowed for one target when Options sets none.
const DefaultTimeout = 5 * time.Minute

// Options configure a Scanner. The zero value asks for the defaults.
type Options struct {
	// Jobs is how many targets ScanAll reads at once; 0 means one for each core.
	Jobs int
	// RuleDirs are folders of rules to add to the built-in ones.
	RuleDirs []string
	Limits   Limits
	// Timeout is the time allowed for each target; 0 means DefaultTimeout.
	Timeout time.Duration
	// Exhaustive takes no shortcuts: it also runs the functions that can reach
	// nothing that a rule looks at. The findings are the same, and come slower.
	Exhaustive bool
	// Model adds a language model's review of what the analysis flags.
	Model ModelOptions
}

// Limits bound what is read of one target. Going past one leaves a gap in the
// report. A field that is 0 gets a default well above real packages.
type Limits struct {
	// MaxBytes bounds the unpacked total, and MaxFileBytes one file.
	MaxBytes, MaxFileBytes int64
	// MaxFiles bounds the entries, and MaxDepth archives within archives.
	MaxFiles, MaxDepth int
}

// A Scanner judges packages. It is safe for concurrent use.
type Scanner struct {
	options Options
	engine  engine
	// panel is nil without a model.
	panel *review.Panel
}

// New returns a Scanner. It fails if an option is negative, a rule is invalid,
// or the model lacks an address or a key.
func New(options Options) (*Scanner, error) {
	limits := options.Limits
	if options.Jobs < 0 || options.Timeout < 0 ||
		min(limits.MaxBytes, limits.MaxFileBytes) < 0 || min(limits.MaxFiles, limits.MaxDepth) < 0 {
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
	return &Scanner{options: options, engine: engine, panel: panel}, nil
}

// Scan judges an archive, a folder or one source file. It always returns a
// report: whatever went wrong, cancellation included, is among its gaps.
func (s *Scanner) Scan(ctx context.Context, target string) *report.Report {
	return s.withReviews(ctx, s.analyseTarget(ctx, target))
}

// ScanFiles judges a package that is given as the content of each file, by path.
func (s *Scanner) ScanFiles(ctx context.Context, name string, files map[string]string) *report.Report {
	open := func(context.Context) *artifact.Artifact { return artifact.FromFiles(name, files) }
	return s.withReviews(ctx, s.analyse(ctx, name, s.panel != nil && s.options.Model.AllFiles, open))
}

// ScanAll scans targets in parallel, and yields one report for each in the
// order given, even after ctx is cancelled. Leaving the loop stops the scans.
func (s *Scanner) ScanAll(ctx context.Context, targets []string) iter.Seq[*report.Report] {
	if s.panel != nil && s.options.Model.MaxTokens > 0 {
		return s.scanByDoubt(ctx, targets)
	}
	return inOrder(ctx, targets, s.options.Jobs, s.Scan)
}

// inOrder lets workers run ahead of a slow target: their reports wait in memory.
func inOrder[T *report.Report | *review.Docket](ctx context.Context, targets []string, jobs int, scan func(context.Context, string) T) iter.Seq[T] {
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

// version is set by -ldflags "-X github.com/customs/customs.version=1.2.3".
var version string

// Version returns the version of customs, without a leading v.
func Version() string { return strings.TrimPrefix(cmp.Or(version, moduleVersion(), "0.1.0-dev"), "v") }

var moduleVersion = sync.OnceValue(func() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, module := range append(info.Deps, &info.Main) {
		if module.Path == "github.com/customs/customs" && module.Version != "(devel)" {
			return module.Version
		}
	}
	return ""
})
