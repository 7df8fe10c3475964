package memory

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Available returns the least of the machine's memory, the cgroup's limit and what the process's own limits leave.
func Available() int64 {
	least := uint64(math.MaxInt64)
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromResourceLimits} {
		if bytes, err := limit(); err == nil { // most often there is none
			least = min(least, bytes)
		}
	}
	return int64(least)
}
