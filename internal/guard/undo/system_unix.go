//go:build unix

package undo

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

func sameDevice(a, b string) bool {
	var first, second syscall.Stat_t
	return syscall.Stat(a, &first) == nil && syscall.Stat(b, &second) == nil && first.Dev == second.Dev
}

// Watch starts a process that runs rescue, with the point's folder as its last argument, if this one dies
// before it calls stop. That process first waits for every other that has been handed lifeline.
func (p *Point) Watch(rescue []string, stderr io.Writer) (lifeline []*os.File, stop func()) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, func() {}
	}
	defer io.Closer(read).Close()
	watcher := exec.Command("/bin/sh", slices.Concat([]string{"-c", `read -r done || exec "$@"`, "sh"}, rescue, []string{p.Folder})...)
	// A group of its own outlives a signal to ours.
	watcher.Stdin, watcher.SysProcAttr = read, &syscall.SysProcAttr{Setpgid: true}
	if file, ok := stderr.(*os.File); ok {
		watcher.Stderr = file
	}
	if watcher.Start() != nil {
		_ = write.Close()
		return nil, func() {}
	}
	return []*os.File{write}, func() {
		_, _ = io.WriteString(write, "done\n")
		_, _ = write.Close(), watcher.Wait()
	}
}
