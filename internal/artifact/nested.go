package artifact

import (
	"io"
	"strings"

	"github.com/customs/customs/report"
)

type nestedArchive struct {
	file  *File
	depth int
}

// openNested reads archives within the package, shallow ones first and only
// after the package itself, so that they cannot use up its limits.
func (l *loader) openNested() {
	for i := 0; i < len(l.pending) && !l.stopped && !l.interrupted(); i++ {
		f := l.pending[i].file
		l.depth = l.pending[i].depth
		var list listing
		loose := l.isLoose(f)
		if loose && NamedLikePackage(f.Path) {
			l.artifact.Packages = append(l.artifact.Packages, f)
			continue
		}
		if f.Size > l.limits.MaxFileBytes {
			l.skipLargeArchive(f, loose)
			continue
		}
		if l.readNested(&list, f); loose && list.isPackage() {
			l.artifact.Packages = append(l.artifact.Packages, f)
			continue
		}
		l.place(&list, rootRule{container: f.Path})
	}
}

func (l *loader) skipLargeArchive(f *File, loose bool) {
	if isZip(f.Head()) || NamedLikeArchive(f.Path) {
		// Models and data sets come as large zips; inside a package, only a wheel or egg is sure to hold code.
		l.artifact.Gaps = append(l.artifact.Gaps, report.Gap{
			Cause: report.Limit, Blocking: loose || namedLikeBundle(f.Path), File: f.Path,
			Detail: tooLarge(f.Size, l.limits.MaxFileBytes),
		})
	}
}

func (l *loader) readNested(list *listing, f *File) {
	source := func() (*io.SectionReader, error) {
		text, err := f.Text()
		return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))), err
	}
	data, err := source()
	if err != nil {
		list.note(report.Corrupt, "", damage(err))
		return
	}
	zipped := isZip(f.Head())
	if f.Content != Packed {
		_, zipped = findZipDirectory(data)
	}
	switch {
	case l.depth > l.limits.MaxDepth:
		if zipped || holdsTar(data) {
			list.fail(report.Limit, "", "archives are nested more than %d deep; raise --max-depth to open it", l.limits.MaxDepth)
		}
	case zipped:
		l.readZip(list, source)
	case !l.readTar(list, source) && NamedLikeArchive(f.Path):
		list.note(report.Corrupt, "", "it is named like an archive but is no readable zip or tar")
	}
}
