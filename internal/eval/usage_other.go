//go:build !unix && !windows

package eval

import "time"

// usage returns zeros, for a system that tells neither.
func usage() (cpu time.Duration, peakBytes int64) { return 0, 0 }
