//go:build unix

package eval

import (
	"runtime"
	"syscall"
	"time"
)

// usage returns the process's CPU time so far, and its peak resident bytes.
func usage() (cpu time.Duration, peakBytes int64) {
	var used syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &used) != nil {
		return 0, 0
	}
	peakBytes = int64(used.Maxrss) //nolint:unconvert // 32 bits on some systems
	if runtime.GOOS != "darwin" {
		peakBytes *= 1024
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano()), peakBytes
}
