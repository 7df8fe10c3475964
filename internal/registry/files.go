package registry

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/customs/customs/internal/textfile"
)

// Home returns the user's folder, or "".
func Home(getenv func(string) string) string { return cmp.Or(getenv("HOME"), getenv("USERPROFILE")) }

// Under joins a path, or returns none if its folder is not known.
func Under(folder string, parts ...string) string {
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, filepath.Join(parts...))
}

// ReadFile returns the text of a file, which is empty if there is none.
func ReadFile(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	return ReadFrom(os.DirFS(filepath.Dir(name)), filepath.Base(name), name)
}

// ReadFrom is ReadFile within a folder, which may be nil. An error calls the file shown.
func ReadFrom(folder fs.FS, name, shown string) (string, error) {
	if folder == nil {
		return "", nil
	}
	info, err := fs.Stat(folder, name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	file, err := folder.Open(name)
	text := ""
	if err == nil {
		defer func() { _ = file.Close() }()
		text, err = textfile.Read(file)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the settings in %s: %w", shown, err)
	}
	return text, nil
}
