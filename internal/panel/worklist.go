package panel

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

const (
	// possibleFrom is where the band "possible" starts.
	possibleFrom = 0.25
	// worthACallFrom leaves out what honest packages do all the time, such as
	// fetching an installer in a bootstrap script.
	worthACallFrom = 0.35
	// maxFlaggedFiles bounds what one package can cost, unless all files are asked for.
	maxFlaggedFiles = 5
)

// An Analysis is what the engine worked out of an artifact that is still open.
type Analysis struct {
	Artifact *artifact.Artifact
	Entries  []program.Entry
	Result   effect.Result
	Matches  []rules.Match
}

// A Worklist is a report and the files of it that await review. It outlives the artifact.
type Worklist struct {
	Report *report.Report
	// Given, if not empty, are reports written elsewhere, which stand in for the first stage.
	Given    []report.Assessment
	subjects []*subject
	// fileScores covers every file with a finding, reviewed or not.
	fileScores map[string]report.Scores
	passedOver int
}

// Gather picks the files to review: those with a finding that is worth a
// call, or with all set, every source file.
func Gather(r *report.Report, analysis Analysis, all bool) *Worklist {
	w := &Worklist{Report: r, fileScores: map[string]report.Scores{}}
	matches := map[string][]rules.Match{}
	var files []string
	for _, match := range analysis.Matches {
		file := match.Effect.Site.Unit.File
		if matches[file] == nil && (all || match.Scores.Malware >= worthACallFrom) {
			files = append(files, file)
		}
		matches[file] = append(matches[file], match)
	}
	for file, found := range matches {
		w.fileScores[file] = verdict.PackageScores(rules.ForScoring(found), r.Complete)
	}
	if all {
		for _, entry := range analysis.Entries {
			files = append(files, entry.File)
		}
	}
	slices.SortFunc(files, func(a, b string) int {
		return cmp.Or(compareDoubt(w.fileScores[a], w.fileScores[b]), strings.Compare(a, b))
	})
	if files = slices.Compact(files); !all && len(files) > maxFlaggedFiles {
		files, w.passedOver = files[:maxFlaggedFiles], len(files)-maxFlaggedFiles
	}
	for _, file := range files {
		if s := newSubject(r, analysis, file, matches[file]); strings.TrimSpace(s.texts[0].source) != "" || len(s.findings) > 0 {
			w.subjects = append(w.subjects, s)
		}
	}
	return w
}

// compareDoubt puts first the scores nearest to where clean ends and suspicious starts.
func compareDoubt(a, b report.Scores) int {
	return cmp.Compare(math.Abs(a.Malware-report.SuspiciousFrom), math.Abs(b.Malware-report.SuspiciousFrom))
}
