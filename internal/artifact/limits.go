package artifact

import "cmp"

// Limits bound what is read of one artifact. A field that is not positive means
// the default.
type Limits struct {
	// MaxBytes bounds the unpacked total. An artifact that grows more than 200
	// times gets a sixteenth of it, but no less than 1 GiB, so that a bomb ends early.
	MaxBytes int64
	// MaxFileBytes bounds one file held in memory.
	MaxFileBytes int64
	// MaxFiles bounds the entries, folders and links included.
	MaxFiles int
	// MaxDepth bounds archives within archives: 1 opens those in the package,
	// but none inside them.
	MaxDepth int
}

// DefaultLimits returns limits that the largest real packages stay well within.
func DefaultLimits() Limits {
	return Limits{MaxBytes: 32 << 30, MaxFileBytes: 128 << 20, MaxFiles: 500_000, MaxDepth: 5}
}

// WithDefaults returns the limits that apply.
func (l Limits) WithDefaults() Limits {
	defaults := DefaultLimits()
	// The caps keep sums and products of limits from overflowing.
	return Limits{
		MaxBytes:     min(cmp.Or(max(l.MaxBytes, 0), defaults.MaxBytes), 1<<52),
		MaxFileBytes: cmp.Or(max(l.MaxFileBytes, 0), defaults.MaxFileBytes),
		MaxFiles:     min(cmp.Or(max(l.MaxFiles, 0), defaults.MaxFiles), 1<<30),
		MaxDepth:     cmp.Or(max(l.MaxDepth, 0), defaults.MaxDepth),
	}
}

// allowance returns how far an input of the given size may be unpacked.
func (l Limits) allowance(packed int64) int64 {
	const plausibleRatio = 200
	return min(l.MaxBytes, max(1<<30, l.MaxBytes/16, min(packed, l.MaxBytes)*plausibleRatio))
}
