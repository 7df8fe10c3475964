package ondisk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"unsafe"

	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// Open opens a regular file, and does not wait for a pipe.
func Open(name string) (file *os.File, size int64, err error) {
	if file, err = os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = errors.New("it is not a regular file")
	}
	if err != nil {
		_ = file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// ReadPart returns size bytes at an offset, or with a size of 0 the whole file. It refuses more than limit.
func ReadPart(name string, offset, size, limit int64) ([]byte, error) {
	file, whole, err := Open(name)
	if err != nil {
		return nil, err
	}
	defer io.Closer(file).Close()
	if size == 0 || size > whole {
		size = whole
	}
	if size > limit {
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	data := make([]byte, size)
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) { // it has shrunk, or was cut short: what reads it will tell
		err = nil
	}
	return data[:n], err
}

// ReadFile returns a manifest or an index.
func ReadFile(name string) (string, error) {
	const maxBytes = 64 << 20
	data, err := ReadPart(name, 0, 0, maxBytes)
	return unsafe.String(unsafe.SliceData(data), len(data)), err
}

// Unread returns the problem of a place that could not be read.
func Unread(name string, err error) project.Problem {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	advice := ": look at it by hand"
	if errors.Is(err, fs.ErrPermission) {
		advice = ": sweep it as a user who may read it"
	}
	return project.NewProblem(report.Unreadable, name, 0, err.Error()+advice)
}
