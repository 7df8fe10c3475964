package verdict

import (
	"github.com/customs/customs/report"
)

// ListedScores are those of a package that an advisory lists as malware.
func ListedScores() report.Scores {
	return report.Scores{Malware: 1, SecurityRisk: 1, Confidence: 0.95}
}

// FromAdvisory makes a listed package malicious, and reports whether that is a
// change. If it was so already, the lines that prove it say more than a listing.
func FromAdvisory(r *report.Report) bool {
	if r.Verdict == report.Malicious {
		return false
	}
	scores := ListedScores()
	scores.Obfuscated = r.Scores.Obfuscated
	r.Verdict, r.DecidedBy, r.Scores, r.Reasons = report.Malicious, report.ByAdvisory, scores, nil
	return true
}

// FromAdvisoryAlone is FromAdvisory for a package that was matched and not analysed.
func FromAdvisoryAlone(r *report.Report) {
	r.Complete = isComplete(r)
	FromAdvisory(r)
}

// FromIndicatorAlone is for a file that has a listed name or names a listed address, as an honest one can.
func FromIndicatorAlone(r *report.Report) {
	r.Complete, r.Scores = isComplete(r), report.Scores{Malware: 0.6, SecurityRisk: 0.6, Confidence: 0.5}
	r.Verdict, r.DecidedBy = report.Suspicious, report.ByAdvisory
}
