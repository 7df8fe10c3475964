package verdict

import (
	"cmp"
	"slices"

	"github.com/customs/customs/report"
)

// InjectionScores are those of text that tells a reviewer how to judge it. They
// stay below suspicious, since libraries hold such text as data.
func InjectionScores() report.Scores {
	return report.Scores{Malware: 0.4, SecurityRisk: 0.4, Confidence: 0.5}
}

// NextStep returns the least and the most malware score of the next worse verdict.
func NextStep(analysed report.Scores) (from, to float64) {
	if analysed.Malware < report.SuspiciousFrom {
		return report.SuspiciousFrom, report.MaliciousFrom - 0.01
	}
	return report.MaliciousFrom, 1
}

// RaisedScores returns a model's scores for a file, held to one step above those of the analysis.
func RaisedScores(analysed, model report.Scores) report.Scores {
	_, ceiling := NextStep(analysed)
	model.Malware = min(model.Malware, ceiling)
	model.SecurityRisk = max(model.SecurityRisk, model.Malware)
	return model
}

// FromReviews gives a package the verdict of its worst file, once a model has
// raised or cleared some, and reports whether that is a change. It never lowers malicious.
func FromReviews(r *report.Report, fileScores map[string]report.Scores, cleared []string) bool {
	worst := report.Scores{Confidence: 1}
	for _, scores := range fileScores {
		if cmp.Or(cmp.Compare(scores.Malware, worst.Malware), cmp.Compare(worst.Confidence, scores.Confidence)) > 0 {
			worst.Malware, worst.Confidence = scores.Malware, scores.Confidence
		}
		worst.Obfuscated, worst.SecurityRisk = max(worst.Obfuscated, scores.Obfuscated), max(worst.SecurityRisk, scores.SecurityRisk)
	}
	// Findings that rest on no file's code, such as an advisory, are not the model's to clear.
	for _, finding := range r.Findings {
		if !slices.Contains(cleared, finding.File) {
			worst.Malware, worst.SecurityRisk = max(worst.Malware, finding.Scores.Malware), max(worst.SecurityRisk, finding.Scores.SecurityRisk)
		}
	}
	verdict := report.VerdictFor(worst.Malware, r.Complete)
	if verdict == r.Verdict || r.Verdict == report.Malicious {
		return false
	}
	r.Verdict, r.Scores, r.DecidedBy, r.Reasons = verdict, worst, report.ByModel, nil
	return true
}
