//go:build !unix

package undo

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

func sameDevice(a, b string) bool {
	return strings.EqualFold(filepath.VolumeName(a), filepath.VolumeName(b))
}

// Watch does nothing on this system, where a child cannot be handed a pipe to wait on.
func (p *Point) Watch([]string, io.Writer) (lifeline []*os.File, stop func()) { return nil, func() {} }
