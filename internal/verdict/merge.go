package verdict

import (
	"cmp"

	"github.com/customs/customs/report"
)

// CompareHarm orders reports from the mildest to the worst.
func CompareHarm(a, b *report.Report) int {
	if a.Verdict == b.Verdict {
		return cmp.Compare(a.Scores.Malware, b.Scores.Malware)
	} else if a.Verdict.AtLeast(b.Verdict) {
		return 1
	}
	return -1
}

// Merge lets the report r on one file of a release bear on all, which began as a copy of the worst.
func Merge(all, r *report.Report) {
	all.Complete = all.Complete && r.Complete
	all.Scores.Obfuscated = max(all.Scores.Obfuscated, r.Scores.Obfuscated)
	all.Scores.SecurityRisk = max(all.Scores.SecurityRisk, r.Scores.SecurityRisk)
}
