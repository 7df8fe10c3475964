package artifact

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"github.com/customs/customs/report"
)

var errNotRegular = errors.New("it is not a regular file")

// openRegular opens the file that info describes, and nothing that has taken its place.
func openRegular(name string, info fs.FileInfo) (*os.File, error) {
	if !info.Mode().IsRegular() {
		return nil, errNotRegular
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if opened, err := file.Stat(); err != nil || !os.SameFile(info, opened) {
		_ = file.Close()
		return nil, errors.New("it was replaced while being read")
	}
	return file, nil
}

func (l *loader) readFolder(root string) error {
	l.artifact.Kind = Folder
	// Joining names cleans "..", which is only right once links are resolved.
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	var list listing
	l.walk(&list, root, "")
	l.allowance = l.limits.allowance(l.artifact.UnpackedBytes)
	l.place(&list, rootRule{})
	return nil
}

func (l *loader) walk(list *listing, onDisk, folder string) {
	entries, err := os.ReadDir(onDisk)
	if err != nil {
		list.unreadable(folder, err)
	}
	for _, entry := range entries {
		name, child := path.Join(folder, entry.Name()), filepath.Join(onDisk, entry.Name())
		if !l.admitEntry(name) {
			return
		}
		l.readEntry(list, child, name, entry.Type())
	}
}

func (l *loader) readEntry(list *listing, onDisk, name string, mode fs.FileMode) {
	switch {
	case mode.IsDir():
		if path.Base(name) != ".git" {
			l.walk(list, onDisk, name)
		}
	case mode&fs.ModeSymlink != 0:
		target, _ := os.Readlink(onDisk)
		list.link(name, filepath.ToSlash(target), true)
	case !mode.IsRegular():
		list.special(name)
	default:
		if err := l.readFromDisk(list, onDisk, name); err != nil {
			list.unreadable(name, err)
		}
	}
}

// OpenInstalled reads the named files of a folder, which other packages may
// share. The caller must Close the result.
func (r *Reader) OpenInstalled(ctx context.Context, ecosystem report.Ecosystem, folder string, names []string) *Artifact {
	return r.load(ctx, filepath.Base(folder), func(l *loader) {
		l.artifact.Kind, l.artifact.InstalledAs = Folder, ecosystem
		var list listing
		for _, name := range names {
			if !l.admitEntry(name) {
				break
			}
			onDisk := filepath.Join(folder, name)
			if info, err := os.Lstat(onDisk); err != nil {
				list.unreadable(name, err)
			} else {
				l.readEntry(&list, onDisk, name, info.Mode())
			}
		}
		l.allowance = l.limits.allowance(l.artifact.UnpackedBytes)
		l.place(&list, rootRule{})
	})
}

func (l *loader) readFromDisk(list *listing, onDisk, name string) error {
	info, err := os.Lstat(onDisk)
	if err != nil || !l.admitBytes(list, name, info.Size()) {
		return err
	}
	file, err := openRegular(onDisk, info)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	f, err := l.readFile(name, info.Size(), file)
	if err != nil {
		return err
	}
	if f.onDisk = onDisk; !f.whole() {
		f.reread = func() (string, error) { return rereadFromDisk(onDisk, info) }
	}
	list.files = append(list.files, f)
	return nil
}

func rereadFromDisk(name string, info fs.FileInfo) (string, error) {
	file, err := openRegular(name, info)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	text, err := readString(file, "", info.Size())
	if err != nil {
		return "", err
	}
	return text, nil
}

func (s *listing) unreadable(name string, err error) {
	s.fail(report.Unreadable, name, "%s; check its permissions and scan again", reason(err))
}

func (s *listing) special(name string) {
	s.note(report.Unsupported, name, "it is a device, pipe or socket, and was not opened")
}
