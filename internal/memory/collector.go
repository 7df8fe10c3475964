package memory

import (
	"os"
	"runtime"
	"runtime/debug"
)

// steerCollector trades memory for speed while little is in use: a scan makes many short-lived
// trees and keeps little. The soft limit then rises with what is kept, as a fixed one would
// have the collector run without pause on a large package. The user's own settings stand.
func steerCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		followLiveBytes()
	}
}

func followLiveBytes() {
	debug.SetMemoryLimit(softLimit(Current().total, liveBytes()))
	// The next collection frees this, and so calls again.
	runtime.AddCleanup(new(*byte), func(struct{}) { followLiveBytes() }, struct{}{})
}

func softLimit(total, live int64) int64 {
	const least, heapPercent = 600 << 20, 75
	return min(max(least, live+live*2/3), total/100*heapPercent)
}
