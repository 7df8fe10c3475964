package eval

import (
	"syscall"
	"time"
)

// usage returns the process's CPU time so far. Peak memory is not measured here.
func usage() (cpu time.Duration, peakBytes int64) {
	var created, exited, kernel, user syscall.Filetime
	process, err := syscall.GetCurrentProcess()
	if err != nil || syscall.GetProcessTimes(process, &created, &exited, &kernel, &user) != nil {
		return 0, 0
	}
	for _, spent := range []syscall.Filetime{kernel, user} {
		cpu += time.Duration(int64(spent.HighDateTime)<<32|int64(spent.LowDateTime)) * 100 * time.Nanosecond
	}
	return cpu, 0
}
