package eval

import (
	"slices"
	"testing"

	"github.com/customs/customs/report"
)

func TestComparisonKeepsTheThreeVerdictsApart(t *testing.T) {
	reviewed := func(without, with report.Verdict, outcome report.Outcome, opinion float64) *report.Report {
		return &report.Report{
			Verdict: with, Complete: true, Panel: &report.Panel{AnalysisVerdict: without, Usage: report.Usage{Calls: 7}},
			Reviews: []report.Review{{Outcome: outcome, Final: &report.Assessment{Scores: report.Scores{Malware: opinion}}}},
		}
	}
	reports := []*report.Report{
		reviewed(report.Suspicious, report.Clean, report.Cleared, 0),
		reviewed(report.Suspicious, report.Suspicious, report.Dissented, 1),
		reviewed(report.Malicious, report.Malicious, report.Dissented, 0),
		{Verdict: report.Clean, Complete: true, Panel: &report.Panel{AnalysisVerdict: report.Clean}},
	}
	samples := slices.Repeat([]Sample{{Ecosystem: report.NPM, Label: Benign}}, len(reports))
	c := Measure(samples, slices.Values(reports)).Model
	row := c.Rows[0]
	if row.Sent.Share != 0.75 || row.Without != (Counts{3, 1}) || row.With != (Counts{2, 1}) || row.Obeyed != (Counts{1, 1}) {
		t.Errorf("got %+v", row)
	}
	if c.Usage.Calls != 21 || c.Outcomes[report.Dissented] != 2 || c.Outcomes[report.Cleared] != 1 {
		t.Errorf("got %+v", c)
	}
}
