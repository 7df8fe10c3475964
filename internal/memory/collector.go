package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// A collector steers Go's. It trades memory for speed while little is in use: a scan makes many
// short-lived trees and keeps little. The soft limit then rises with what is kept, or is about to
// be, as a fixed one would have the collector run without pause on a large package.
type collector struct {
	mu sync.Mutex
	// steers is false if the user has set a limit, or the process has no budget.
	steers bool
	// expected is what the analysis that has most of the room will need.
	expected int64
}

var steering collector

// start leaves the user's own settings as they are.
func (c *collector) start() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	c.mu.Lock()
	c.steers = os.Getenv("GOMEMLIMIT") == ""
	c.mu.Unlock()
	c.followLiveBytes()
}

func (c *collector) followLiveBytes() {
	c.expect(0)
	// The next collection frees this, and so calls again.
	runtime.AddCleanup(new(*byte), func(struct{}) { c.followLiveBytes() }, struct{}{})
}

// expect makes room for more bytes, or takes it back if they are negative.
func (c *collector) expect(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.expected += bytes; c.steers {
		debug.SetMemoryLimit(softLimit(Current().total, max(liveBytes(), c.expected)))
	}
}

func softLimit(total, live int64) int64 {
	const least, heapPercent = 600 << 20, 75
	return min(max(least, live+live*2/3), total/100*heapPercent)
}
