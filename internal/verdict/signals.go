package verdict

import (
	"cmp"
	"slices"

	"github.com/customs/customs/report"
)

// AddSignals adds signals to a report. If one of the findings that they bear on is
// possibly malware, they raise the score: perhaps to suspicious, never to malicious.
func AddSignals(r *report.Report, findings []report.Finding, signals []report.Signal) {
	kinds := map[report.SignalKind]bool{}
	for _, s := range signals {
		if !slices.Contains(r.Signals, s) {
			r.Signals, kinds[s.Kind] = append(r.Signals, s), true
		}
	}
	scores := &r.Scores
	if len(kinds) == 0 || !slices.ContainsFunc(findings, isSupportable) || scores.Malware >= report.MaliciousFrom || r.DecidedBy != report.ByAnalysis {
		return
	}
	moveScore(r, "signals", "Signals from the registry or the former release", min(scores.Malware+supportBonus*float64(len(kinds)), unblockedCeiling))
	if verdict := report.VerdictFor(scores.Malware, r.Complete); verdict != r.Verdict {
		finding := slices.MaxFunc(findings, func(a, b report.Finding) int { return cmp.Compare(a.Scores.Malware, b.Scores.Malware) })
		r.Verdict, r.Summary = verdict, finding.Message
		r.Recommendations = slices.Concat([]string{"Hold the install until someone has read the lines above."}, r.Recommendations)
	}
}

func isSupportable(f report.Finding) bool { return f.Scores.Malware >= possibleFrom }
