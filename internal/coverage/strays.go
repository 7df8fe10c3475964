package coverage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

// maxStrayBytes bounds the work on code that nothing starts. Python packages ship
// megabytes of JavaScript for browsers, which would cost more than all their own code.
const maxStrayBytes = 512 << 10

// Strays returns an unreached entry for each file that has none and is not in the
// ecosystem's own language, smallest first, and the files for which there was no room.
func Strays(a *artifact.Artifact, entries []program.Entry, own program.Resolver) (strays []program.Entry, skipped []*artifact.File) {
	if own == nil {
		return nil, nil
	}
	entered := make(map[string]bool, len(entries))
	for _, entry := range entries {
		entered[entry.File] = true
	}
	var files []*artifact.File
	for _, f := range a.Files {
		if entered[f.Path] || f.Content != artifact.Text {
			continue
		}
		if language := readableLanguage(f); language != "" && language != own.Language() {
			files = append(files, f)
		}
	}
	slices.SortStableFunc(files, func(x, y *artifact.File) int { return cmp.Compare(x.Size, y.Size) })
	room := int64(maxStrayBytes)
	for i, f := range files {
		if room -= f.Size; room < 0 {
			return strays, files[i:]
		}
		strays = append(strays, program.Entry{
			Phase: report.Unreached, File: f.Path, Language: readableLanguage(f), Main: true,
			Trigger: "nothing in the package is known to run " + f.Path,
		})
	}
	return strays, nil
}

// Skipped returns a gap for the files that Strays had no room for, unless code led to them all.
func Skipped(files []*artifact.File, lowered map[string]ir.Language) []report.Gap {
	files = slices.DeleteFunc(slices.Clone(files), func(f *artifact.File) bool { return lowered[f.Path] != "" })
	if len(files) == 0 {
		return nil
	}
	return []report.Gap{{
		Cause: report.Limit, File: files[len(files)-1].Path,
		Detail: fmt.Sprintf("Source in another language than the package's, which nothing in it starts, was left unread (files: %d; this is the largest). Scan it by itself to have it read.", len(files)),
	}}
}
