package undo

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// mirror makes to the same as from, and touches only what differs. A file is linked if it lies inPackage.
func mirror(from, to string, inPackage bool) error {
	source, err := os.Lstat(from)
	if err != nil {
		return err
	}
	present, absent := os.Lstat(to)
	if absent == nil && (!source.IsDir() || !present.IsDir()) {
		if isSame(from, to, source, present) {
			return nil
		}
		if err := os.RemoveAll(to); err != nil {
			return err
		}
	}
	switch {
	case source.IsDir():
		return mirrorFolder(from, to, source.Mode().Perm())
	case source.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !source.Mode().IsRegular(), inPackage && filepath.Ext(from) != ".pth" && os.Link(from, to) == nil:
		return nil
	}
	return copyFile(from, to, source)
}

// recordFolders hold what installers rewrite in place, which a link would not protect.
var recordFolders = regexp.MustCompile(`^(\..*|\d+|node_modules|bin|Scripts)$`)

func mirrorFolder(from, to string, mode fs.FileMode) error {
	wanted, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, mode|0o700); errors.Is(err, fs.ErrExist) {
		if err := removeOthers(to, wanted); err != nil {
			return err
		}
	} else if err != nil {
		return err
	}
	inPackage := !recordFolders.MatchString(filepath.Base(from))
	for _, entry := range wanted {
		if err := mirror(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()), inPackage); err != nil {
			return err
		}
	}
	return nil
}

// removeOthers needs wanted sorted by name.
func removeOthers(folder string, wanted []fs.DirEntry) error {
	present, err := os.ReadDir(folder)
	for _, entry := range present {
		if _, found := slices.BinarySearchFunc(wanted, entry.Name(), func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) }); !found {
			err = cmp.Or(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}

func isSame(from, to string, source, present fs.FileInfo) bool {
	if source.Mode().Type() == fs.ModeSymlink {
		wanted, _ := os.Readlink(from)
		target, err := os.Readlink(to)
		return err == nil && target == wanted
	}
	return os.SameFile(source, present) ||
		source.Mode() == present.Mode() && source.Size() == present.Size() && source.ModTime().Equal(present.ModTime())
}

func copyFile(from, to string, info fs.FileInfo) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer io.Closer(in).Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close(), os.Chmod(to, info.Mode().Perm()), os.Chtimes(to, time.Time{}, info.ModTime()))
}
