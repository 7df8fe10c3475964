// Package customs tells whether a package or a developer's tool is malware, by working
// out what its code does and when. It never runs that code, and uses the network
// only to fetch a release that is asked for by name.
package customs

import (
	"context"
	"iter"

	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/memory"
	"github.com/customs/customs/internal/scan"
	"github.com/customs/customs/report"
)

// A Scanner judges packages. It is safe for concurrent use.
type Scanner struct {
	scanner *scan.Scanner
	rules   *rules.Set
}

// New returns a Scanner. It fails if an option is negative, a rule, address or
// platform is invalid, or the model lacks an address or a key.
func New(options Options) (*Scanner, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	options = options.withDefaults()
	parts, err := options.parts()
	if err != nil {
		return nil, err
	}
	return &Scanner{scanner: scan.New(options.forScan(), parts), rules: parts.Rules}, nil
}

// LimitMemory bounds the memory of the whole process for the Scanners made after it, and tunes
// the garbage collector to match. With 0 the bound is what the machine, the cgroup and the
// resource limits allow. Large packages then take turns, and one that cannot fit is incomplete.
func LimitMemory(bytes int64) { memory.Limit(max(bytes, 0)) }

// Close releases the files of the cache and the known-malware data. No scan may be under way.
func (s *Scanner) Close() error {
	return s.scanner.Close()
}

// Scan judges an archive, a folder, one source file, or a release that
// ParseRelease can read. It always returns a report: whatever went wrong,
// cancellation included, is among its gaps.
func (s *Scanner) Scan(ctx context.Context, target string) *report.Report {
	return s.scanner.Scan(ctx, target)
}

// ScanFiles judges a package that is given as the content of each file, by path.
func (s *Scanner) ScanFiles(ctx context.Context, name string, files map[string]string) *report.Report {
	return s.scanner.ScanFiles(ctx, name, files)
}

// ScanAll scans targets in parallel, and yields one report for each in the
// order given, even after ctx is cancelled. Leaving the loop stops the scans.
func (s *Scanner) ScanAll(ctx context.Context, targets []string) iter.Seq[*report.Report] {
	return s.scanner.ScanAll(ctx, targets)
}

// Compare records in current.Change how a package differs from its former
// version, and returns that. A hook or dependency that a patch release adds, a
// new publisher and lost provenance become signals, which support new findings.
func Compare(former, current *report.Report) *report.Change {
	return scan.Compare(former, current)
}
