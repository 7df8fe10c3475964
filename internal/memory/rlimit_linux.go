package memory

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// fromResourceLimits returns the room under ulimit -v and -d. Go reserves much
// address space that it never uses, so what is taken already is left out.
func fromResourceLimits() (uint64, error) {
	var space, data syscall.Rlimit
	var size, resident, shared, text, library, written uint64
	pages, err := os.ReadFile("/proc/self/statm")
	_, scanErr := fmt.Sscan(string(pages), &size, &resident, &shared, &text, &library, &written)
	if err := errors.Join(err, scanErr, syscall.Getrlimit(syscall.RLIMIT_AS, &space), syscall.Getrlimit(syscall.RLIMIT_DATA, &data)); err != nil {
		return 0, err
	}
	page := uint64(os.Getpagesize())
	return min(space.Cur-min(size*page, space.Cur), data.Cur-min(written*page, data.Cur)), nil
}
