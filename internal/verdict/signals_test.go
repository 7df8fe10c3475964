package verdict

import (
	"testing"

	"github.com/customs/customs/report"
)

func TestSignalsNeverMakeAVerdictAlone(t *testing.T) {
	all := []report.Signal{{Kind: report.SimilarName}, {Kind: report.YoungRelease}, {Kind: report.MetadataMismatch}, {Kind: report.NewHook}}
	for malware, want := range map[float64]report.Verdict{
		0: report.Clean, 0.24: report.Clean, 0.4: report.Suspicious, 0.74: report.Suspicious, 0.9: report.Malicious,
	} {
		scores := report.Scores{Malware: malware}
		r := &report.Report{
			Complete: true, Verdict: report.VerdictFor(malware, true), DecidedBy: report.ByAnalysis, Scores: scores, Findings: []report.Finding{{Scores: scores}},
		}
		if AddSignals(r, r.Findings, all); r.Verdict != want || r.Verdict != report.VerdictFor(r.Scores.Malware, true) || len(r.Signals) != len(all) {
			t.Errorf("from %v: got %s at %v, want %s", malware, r.Verdict, r.Scores.Malware, want)
		}
	}
}
