// Package verdict is the only writer of a report's Verdict, Scores, Reasons,
// Complete and DecidedBy. The analysis gives the first verdict. A model's review, the other
// files of a release, advisories, signals and a former release may then change it, in that order.
package verdict

import (
	"slices"

	"github.com/customs/customs/report"
)

// NewReport returns a report that has no verdict yet, and whose lists are empty rather than null.
func NewReport(target string, engine report.Engine) *report.Report {
	return &report.Report{
		Schema: report.Schema, Target: target, Engine: engine, DecidedBy: report.ByAnalysis,
		Artifacts: []report.Artifact{}, Findings: []report.Finding{}, Capabilities: []report.Capability{},
		Indicators: []report.Indicator{}, Layers: []report.Layer{}, Recommendations: []string{}, Gaps: []report.Gap{},
	}
}

// FromAnalysis judges a report by its gaps and by all that the rules found, worst first.
func FromAnalysis(r *report.Report, findings []Finding) {
	r.Complete = isComplete(r)
	r.Scores = PackageScores(findings, r.Complete)
	r.Verdict = report.VerdictFor(r.Scores.Malware, r.Complete)
	_, total := strongest(findings, true)
	r.Reasons = total.reasons
}

// FromGaps judges a report on something that was never analysed, and so has no scores.
func FromGaps(r *report.Report) {
	r.Complete = isComplete(r)
	r.Verdict = report.VerdictFor(0, r.Complete)
}

func isComplete(r *report.Report) bool {
	return !slices.ContainsFunc(r.Gaps, func(gap report.Gap) bool { return gap.Blocking })
}

// MarkIncomplete follows a blocking gap that was added after the verdict. A
// worse verdict than clean stands, with its own summary.
func MarkIncomplete(r *report.Report, summary string) {
	if r.Complete = false; r.Verdict == report.Clean {
		r.Verdict, r.Summary = report.Incomplete, summary
	}
}
