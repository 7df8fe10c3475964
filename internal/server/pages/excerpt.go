package pages

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

const (
	maxExcerpts   = 6
	contextLines  = 12
	maxLineLength = 400
)

// An excerpt is the code around the traces in one file. Its lines are already inert.
type excerpt struct {
	File  string
	Lines []sourceLine
}

type sourceLine struct {
	// Number is 0 where lines are left out.
	Number int
	Text   string
	Traced bool
}

// excerptsOf returns nothing if the archive was not kept, or is too large to open while someone waits.
func excerptsOf(ctx context.Context, archive store.Archive, r *report.Report, findings []report.Finding) (excerpts []excerpt) {
	if !slices.ContainsFunc(r.Artifacts, func(a report.Artifact) bool { return a.Name == archive.Name }) {
		return nil
	}
	var paths []string
	traced := map[string][]int{}
	for _, f := range findings {
		for _, step := range f.Trace {
			if step.Layer != 0 || step.Line == 0 || step.Artifact != "" && step.Artifact != archive.Name {
				continue
			}
			if traced[step.File] == nil {
				paths = append(paths, step.File)
			}
			traced[step.File] = append(traced[step.File], step.Line)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	const maxBytes, maxFileBytes, memory = 256 << 20, 16 << 20, 32 << 20
	opened := artifact.NewReader(artifact.Limits{MaxBytes: maxBytes, MaxFileBytes: maxFileBytes}, memory).OpenBytes(ctx, archive.Name, archive.Content)
	defer opened.Close()
	for _, path := range paths[:min(len(paths), maxExcerpts)] {
		if file := opened.File(path); file != nil && file.Content == artifact.Text {
			if text, err := file.Text(); err == nil {
				excerpts = append(excerpts, excerpt{path, linesAround(text, traced[path])})
			}
		}
	}
	return excerpts
}

func linesAround(text string, traced []int) (lines []sourceLine) {
	number, skipping := 0, false
	for line := range strings.Lines(text) {
		number++
		near := slices.ContainsFunc(traced, func(n int) bool { return n-contextLines <= number && number <= n+contextLines })
		if near {
			if line = strings.TrimRight(line, "\n"); len(line) > maxLineLength {
				line = strings.ToValidUTF8(line[:maxLineLength], "") + "…"
			}
			lines = append(lines, sourceLine{number, inertCode(line), slices.Contains(traced, number)})
		} else if !skipping {
			lines = append(lines, sourceLine{})
		}
		skipping = !near
	}
	return lines
}
