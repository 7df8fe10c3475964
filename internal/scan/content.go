package scan

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/cache"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/report"
)

// analyseContent is runEngine, unless the same files were judged in another form:
// an installed tree is the archive that it came from, and so is a repacked one.
func (s *Scanner) analyseContent(ctx context.Context, name string, open opener) *judgement {
	a := open(ctx)
	defer a.Close()
	digest, unread := contentDigest(a)
	id := contentID{digest: digest}
	if j := s.fromCache(id); j != nil {
		j.name, j.Report.Target, j.Report.Artifacts = name, name, []report.Artifact{describe(a)}
		return j
	}
	j := s.runEngine(ctx, name, s.reviewsAllFiles(), func(context.Context) *artifact.Artifact { return a })
	if digest != "" && j.parts == nil && isRepeatable(j.Report) && !j.readAny(unread) {
		cache.Put(s.cache, s.analysisKey(id), j)
	}
	return j
}

func (j *judgement) readAny(files []string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return slices.Contains(j.filesRead, file) || j.lowered[file] != "" })
}

// contentDigest covers all that an analysis sees: the layout, the gaps and the files. Of native
// code and large data, whose paths it returns, it takes only the size and the head. It is empty
// if a file cannot be read, if there is none, or if some are packages.
func contentDigest(a *artifact.Artifact) (_ string, unread []string) {
	if len(a.Files) == 0 || len(a.Packages) > 0 {
		return "", nil
	}
	digest, layout := sha256.New(), ecosystems.LayoutOf(a)
	_, _ = fmt.Fprintf(digest, "%#v %#v %#v %#v %q %q %#v %q\n", // hashing cannot fail
		layout.Package, layout.Entries, layout.Declarations, layout.Gaps, layout.Folders, layout.Traits, a.Gaps, a.Links)
	for _, f := range a.Files {
		text, err := f.Head(), error(nil)
		if f.IsReadWhole() {
			text, err = f.Text()
		} else {
			unread = append(unread, f.Path)
		}
		if err != nil {
			return "", nil
		}
		_, _ = fmt.Fprintf(digest, "%q %q %t %d %d\n", f.Path, f.InstallPath(), f.Nested, f.Size, len(text))
		_, _ = io.WriteString(digest, text)
	}
	return "content:" + hex.EncodeToString(digest.Sum(nil)), unread
}

func describe(a *artifact.Artifact) report.Artifact {
	return report.Artifact{Name: a.Name, SHA256: a.SHA256, Files: len(a.Files), UnpackedBytes: a.UnpackedBytes}
}
