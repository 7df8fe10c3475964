package verdict

import (
	"slices"

	"github.com/customs/customs/report"
)

const (
	// concealedFrom is the least obfuscated score of a finding that shows concealed code.
	concealedFrom = 0.75
	// newlyConcealedScore is that of a release that gained such code.
	newlyConcealedScore = 0.85
)

// FromChange makes a release malicious if it has concealed code that runs
// unasked, and the former release, read in full, had none. It returns the
// finding that did so, or nil. Authors who always hide their code are left alone.
func FromChange(former, current *report.Report, added []report.Finding) *report.Finding {
	i := slices.IndexFunc(added, isConcealedAndUnasked)
	if i < 0 || current.Verdict == report.Malicious || !former.Complete || slices.ContainsFunc(former.Findings, isConcealedAndUnasked) {
		return nil
	}
	moveScore(current, "newly-concealed", "The former release had no concealed code that runs unasked", newlyConcealedScore)
	current.Verdict, current.DecidedBy = report.Malicious, report.ByAnalysis
	return &added[i]
}

func isConcealedAndUnasked(f report.Finding) bool {
	return f.Phase.Unasked() && f.Scores.Obfuscated >= concealedFrom && f.Scores.Malware > DoubtedSuspicion
}

// moveScore changes a report's malware score, and keeps its reasons adding up.
func moveScore(r *report.Report, id, text string, malware float64) {
	t := tally{explained: true, reasons: slices.Clone(r.Reasons)}
	for _, reason := range r.Reasons {
		t.sum += reason.Weight
	}
	t.moveTo(id, text, malware)
	r.Reasons, r.Scores.Malware = t.reasons, hundredths(malware)
	r.Scores.SecurityRisk, r.Scores.Confidence = max(r.Scores.SecurityRisk, r.Scores.Malware), confidenceAt(r.Scores.Malware)
}
