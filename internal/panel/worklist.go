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
	// maxDoubtedFiles is how many of those may be there for a doubt alone.
	maxDoubtedFiles = 2
)

// An Analysis is what the engine worked out of an artifact that is still open.
type Analysis struct {
	Artifact *artifact.Artifact
	Entries  []program.Entry
	Result   effect.Result
	Matches  []rules.Match
}

func (a Analysis) sourceBytes() (bytes int64) {
	counted := map[string]bool{}
	for _, entry := range a.Entries {
		if f := a.Artifact.File(entry.File); f != nil && !counted[entry.File] {
			bytes, counted[entry.File] = bytes+f.Size, true
		}
	}
	return bytes
}

// A Scope says which files of a package are reviewed.
type Scope int

// The scopes.
const (
	// Doubtful files have a finding that is worth a call, or a doubt.
	Doubtful Scope = iota
	// Notable files are those, and the ones with a lesser finding or a flaw; in
	// a package that has none, it is the file that runs first. The worst comes first.
	Notable
	// Worst is the first of the notable files.
	Worst
	AllFiles
)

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

// Gather picks the files to review.
func Gather(r *report.Report, analysis Analysis, scope Scope) *Worklist {
	w := &Worklist{Report: r, fileScores: map[string]report.Scores{}}
	matches, doubts := map[string][]rules.Match{}, map[string][]doubt{}
	for _, match := range analysis.Matches {
		file := match.Effect.Site.Unit.File
		matches[file] = append(matches[file], match)
	}
	for file, found := range matches {
		scores := verdict.PackageScores(rules.ForScoring(found), r.Complete)
		// Signs in other files may add to the finding on which the package's score rests.
		if found[0].Effect == analysis.Matches[0].Effect {
			scores.Malware = max(scores.Malware, r.Scores.Malware)
		}
		w.fileScores[file] = scores
	}
	files := w.flaggedFiles(matches, scope)
	if r.Verdict != report.Malicious {
		most := max(len(files), min(len(files)+maxDoubtedFiles, maxFlaggedFiles))
		for _, d := range doubtsIn(r, analysis) {
			file := d.effect.Site.Unit.File
			if doubts[file] = append(doubts[file], d); len(files) < most && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	if files = withEntries(files, analysis, scope); len(files) == 0 {
		return w
	}
	shelf := newShelf(r, analysis)
	for _, file := range files {
		s := newSubject(r, analysis, shelf, file, matches[file], doubts[file])
		s.isChosen = scope != Doubtful
		if scores, flagged := w.fileScores[file]; flagged {
			s.scores = scores
		}
		if strings.TrimSpace(s.texts[0].source) != "" || len(s.findings) > 0 {
			w.subjects = append(w.subjects, s)
		}
	}
	return w
}

func (w *Worklist) flaggedFiles(matches map[string][]rules.Match, scope Scope) (files []string) {
	for file := range matches {
		scores := w.fileScores[file]
		isNotable := scores.Malware >= possibleFrom || scores.SecurityRisk >= report.SuspiciousFrom
		if scope == AllFiles || scores.Malware >= worthACallFrom || scope != Doubtful && isNotable {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b string) int {
		order := compareDoubt(w.fileScores[a], w.fileScores[b])
		if scope != Doubtful {
			order = cmp.Compare(w.fileScores[b].Malware, w.fileScores[a].Malware)
		}
		return cmp.Or(order, strings.Compare(a, b))
	})
	if (scope == Doubtful || scope == Notable) && len(files) > maxFlaggedFiles {
		files, w.passedOver = files[:maxFlaggedFiles], len(files)-maxFlaggedFiles
	}
	return files
}

// withEntries adds the files that the scope takes although nothing in them stands out.
func withEntries(files []string, analysis Analysis, scope Scope) []string {
	switch {
	case scope == AllFiles:
		listed := map[string]bool{}
		for _, entry := range analysis.Entries {
			files = append(files, entry.File)
		}
		return slices.DeleteFunc(files, func(file string) bool {
			repeated := listed[file]
			listed[file] = true
			return repeated
		})
	case scope != Doubtful && len(files) == 0:
		return firstToRun(analysis)
	case scope == Worst:
		return files[:1]
	}
	return files
}

// firstToRun returns the file with the first effect, or else the earliest entry point that holds code.
func firstToRun(analysis Analysis) []string {
	if effects := analysis.Result.Effects; len(effects) > 0 && effects[0].Phase != report.Unreached {
		return []string{effects[0].Site.Unit.File}
	}
	var first *program.Entry
	for i, entry := range analysis.Entries {
		if f := analysis.Artifact.File(entry.File); f != nil && strings.TrimSpace(f.Head()) != "" && (first == nil || entry.Phase.Before(first.Phase)) {
			first = &analysis.Entries[i]
		}
	}
	if first == nil {
		return nil
	}
	return []string{first.File}
}

// compareDoubt puts first the scores nearest to where clean ends and suspicious starts.
func compareDoubt(a, b report.Scores) int {
	return cmp.Compare(math.Abs(a.Malware-report.SuspiciousFrom), math.Abs(b.Malware-report.SuspiciousFrom))
}
