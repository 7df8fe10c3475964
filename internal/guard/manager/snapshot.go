package manager

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/customs/customs/internal/project"
)

// A Snapshot holds the content of files by absolute path, and nil for one that does not exist.
type Snapshot map[string][]byte

// Take reads files, each from where locate says.
func Take(files []string, locate func(string) string) (Snapshot, error) {
	state := Snapshot{}
	for _, file := range files {
		data, err := os.ReadFile(locate(file))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		state[file] = data
	}
	return state, nil
}

// InPlace locates a file where it is.
func InPlace(file string) string { return file }

// Write touches only the files that differ.
func (state Snapshot) Write() (failure error) {
	for file, data := range state {
		current, err := os.ReadFile(file)
		switch {
		case data == nil && err == nil:
			failure = cmp.Or(failure, os.Remove(file))
		case data != nil && (err != nil || !slices.Equal(current, data)):
			failure = cmp.Or(failure, os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, data, 0o666))
		}
	}
	return failure
}

// Open makes a snapshot the disk as it would be once written.
func (state Snapshot) Open(name string) (fs.File, error) {
	if data := state[Absolute(name)]; data != nil {
		return fstest.MapFS{"file": {Data: data}}.Open("file")
	}
	return project.Disk.Open(name)
}

// A Mirror is a folder that stands for the root of the disk.
type Mirror string

// Path returns where a file of the disk lies in the mirror.
func (m Mirror) Path(file string) string {
	return filepath.Join(string(m), strings.TrimPrefix(file, filepath.VolumeName(file)))
}

// Fill writes files, and links all else in the folders above them, so that relative paths still lead somewhere.
func (m Mirror) Fill(files Snapshot, folders ...string) error {
	for file, data := range files {
		if data == nil {
			continue
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(m.Path(file)), 0o700), os.WriteFile(m.Path(file), data, 0o600)); err != nil {
			return err
		}
		folders = append(folders, filepath.Dir(file))
	}
	var real []string
	for _, folder := range folders {
		if err := os.MkdirAll(m.Path(folder), 0o700); err != nil {
			return err
		}
		real = append(real, Upward(folder)...)
	}
	slices.Sort(real)
	for _, folder := range slices.Compact(real) {
		entries, _ := os.ReadDir(folder) // what cannot be listed is left out
		for _, entry := range entries {
			if file := filepath.Join(folder, entry.Name()); entry.Name() != "node_modules" {
				if err := os.Symlink(file, m.Path(file)); err != nil && !errors.Is(err, fs.ErrExist) {
					return err
				}
			}
		}
	}
	return nil
}
