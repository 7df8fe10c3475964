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
		if f.Size > l.limits.MaxFileBytes {
			l.skipLargeArchive(f)
			continue
		}
		l.readNested(&list, f)
		l.place(&list, rootRule{container: f.Path})
	}
}

func (l *loader) skipLargeArchive(f *File) {
	if isZip(f.Head()) || namedLikeArchive(f.Path) {
		// Models and data sets come as large zips; only a wheel or egg is sure to hold code.
		l.artifact.Gaps = append(l.artifact.Gaps, report.Gap{
			Cause: report.Limit, Blocking: namedLikeBundle(f.Path), File: f.Path,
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
	case !l.readTar(list, source) && namedLikeArchive(f.Path):
		list.note(report.Corrupt, "", "it is named like an archive but is no readable zip or tar")
	}
}
