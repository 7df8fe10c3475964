package artifact

import (
	"context"
	"path"
	"slices"
	"unsafe"

	"github.com/customs/customs/report"
)

// ManifestFolder returns the folder that a file marks as a package, if it does.
func ManifestFolder(name string) (folder string, found bool) {
	if folder = FolderOf(name); isMetadataFolder(path.Base(folder)) {
		return ParentOf(folder), true
	}
	return folder, namesManifest(name[len(folder):])
}

// isLoose reports whether an archive lies outside any package, and so is not a package's data.
func (l *loader) isLoose(f *File) bool {
	if a := l.artifact; a.Kind == Single || a.InstalledAs != "" || a.collected {
		return false
	}
	for folder := FolderOf(f.Path); !l.packageFolders[folder]; folder = ParentOf(folder) {
		if folder == "" {
			return true
		}
	}
	return false
}

// NamedLikePackage goes by the names that installers take, and that other archives seldom have.
func NamedLikePackage(name string) bool {
	return slices.Contains([]string{".whl", ".egg", ".tgz", ".crate", ".gem"}, extension(name))
}

// isPackage also holds for an archive that is too damaged to tell.
func (s *listing) isPackage() bool {
	isManifest := func(f *File) bool {
		_, found := ManifestFolder(f.Path)
		return found
	}
	isDamage := func(gap report.Gap) bool {
		return gap.Blocking && gap.Cause != report.Limit || gap.Cause == report.Corrupt
	}
	return slices.ContainsFunc(s.files, isManifest) || slices.ContainsFunc(s.hidden, isManifest) || slices.ContainsFunc(s.gaps, isDamage)
}

// OpenPackage reads one of an artifact's Packages as if it were given by itself.
// The caller must Close the result.
func (r *Reader) OpenPackage(ctx context.Context, f *File) *Artifact {
	return r.load(ctx, path.Base(f.InstallPath()), func(l *loader) {
		l.artifact.collected = true
		if err := l.readPackage(f); err != nil {
			l.fail(report.Unreadable, "%s; scan it by itself", reason(err))
		}
	})
}

func (l *loader) readPackage(f *File) error {
	if f.onDisk != "" && !f.whole() {
		return l.readPath(f.onDisk)
	}
	text, err := f.Text()
	if err == nil {
		l.readBytes(unsafe.Slice(unsafe.StringData(text), len(text))) // it is only read
	}
	return err
}
