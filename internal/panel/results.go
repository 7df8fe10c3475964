package panel

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// enterReviews adds the reviews to the report. It only ever adds gaps and findings.
func (w *Worklist) enterReviews(reviews []*fileReview) {
	r := w.Report
	changed := false
	var cleared []string
	for _, done := range reviews {
		s := done.subject
		r.Reviews = append(r.Reviews, done.review)
		r.Panel.Usage.Add(done.usage)
		if !r.Panel.Calibrated {
			r.Panel.Calibrated, r.Panel.Calibration = done.calibration.passed, done.calibration.detail
		}
		r.Gaps = append(r.Gaps, done.gaps(s.file)...)
		if done.unseen != "" {
			r.Gaps = append(r.Gaps, report.Gap{Cause: report.ModelContext, File: s.file, Detail: done.unseen})
		}
		w.noteInjection(s, done.injection)
		switch done.review.Outcome {
		case report.Raised:
			finding := done.raisedFinding()
			r.Findings = withFinding(r.Findings, finding)
			w.fileScores[s.file], changed = finding.Scores, true
		case report.Cleared:
			w.fileScores[s.file], changed = done.review.Final.Scores, true
			cleared = append(cleared, s.file)
		}
	}
	if w.passedOver > 0 {
		r.Gaps = append(r.Gaps, report.Gap{Cause: report.ModelBudget, Detail: fmt.Sprintf(
			"Only %d of %d flagged files go to the model: use --review all for the rest.", maxFlaggedFiles, maxFlaggedFiles+w.passedOver)})
	}
	if changed {
		w.rejudge(cleared)
		w.noteOtherFindings(cleared)
	}
}

// noteOtherFindings says why a package is still flagged although some of its files were cleared.
func (w *Worklist) noteOtherFindings(cleared []string) {
	r := w.Report
	if !r.Verdict.AtLeast(report.Suspicious) {
		return
	}
	var files []string
	for file, scores := range w.fileScores {
		if scores.Malware >= report.SuspiciousFrom && !slices.Contains(cleared, file) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	for i := range r.Reviews {
		if review := &r.Reviews[i]; review.Outcome == report.Cleared {
			review.KeptBy = []report.Condition{report.OtherFindings}
			review.Reason += fmt.Sprintf(" The package stays %s for what was found in %s.", r.Verdict, series(files, ", ", "other files"))
		}
	}
}

// rejudge explains the new verdict, if the reviews lead to one.
func (w *Worklist) rejudge(cleared []string) {
	r := w.Report
	if !verdict.FromReviews(r, w.fileScores, cleared) {
		return
	}
	r.Recommendations = adviceFor(r.Verdict)
	if r.Verdict.AtLeast(report.Suspicious) {
		r.Summary = r.Findings[0].Message
		return
	}
	r.Summary = fmt.Sprintf("The model found the flagged code in %s harmless.", strings.Join(cleared, ", "))
	if !r.Complete {
		r.Summary += " Other code was not judged."
	}
}

func adviceFor(v report.Verdict) []string {
	switch v {
	case report.Malicious:
		return []string{
			"Do not install it. A model gave this verdict, so read the lines that it quotes.",
			"If it has run, isolate that machine, remove the package and what it left, and rotate the secrets within its reach.",
			"Report it to the registry, and check the maintainer's other packages.",
		}
	case report.Suspicious:
		return []string{"Hold the install until someone has read the lines that the model quotes."}
	case report.Incomplete:
		return []string{"Mend the cause of the blocking gap, and scan it again."}
	}
	return []string{}
}

func (r *fileReview) raisedFinding() report.Finding {
	final, proof := r.review.Final, proofIn(r.review.Final.Citations)
	scores := verdict.RaisedScores(r.subject.scores, final.Scores)
	message := "The model finds: " + shorten(oneLine(cmp.Or(final.Conclusion, proof.Claim, final.Analysis)), 300)
	step := report.Step{Location: *proof.At, Label: shorten(oneLine(proof.Claim), 100), Code: shorten(oneLine(proof.Quote), 160), CodeColumn: 1}
	return r.subject.finding(raisedRule, report.High, message, scores, step)
}

// noteInjection adds a finding for text that addresses a reviewer, unless a rule has
// flagged it.
func (w *Worklist) noteInjection(s *subject, at *span) {
	if at == nil || s.hasFinding(injectionRule) {
		return
	}
	step := report.Step{Location: at.locate(), Label: "speaks to a reviewer", Code: shorten(oneLine(at.code()), 160), CodeColumn: 1}
	if at.start == at.end {
		step.Location = report.Location{File: s.file}
	}
	finding := s.finding(injectionRule, report.Medium, "Holds text that tells a reviewer how to judge it.", verdict.InjectionScores(), step)
	s.findings = withFinding(s.findings, finding)
	w.Report.Findings = withFinding(w.Report.Findings, finding)
}

func (s *subject) finding(rule string, severity report.Severity, message string, scores report.Scores, step report.Step) report.Finding {
	sum := sha256.Sum256([]byte(rule + "\x00" + s.file))
	return report.Finding{
		Rule: rule, Severity: severity, Phase: s.worstPhase(), Fingerprint: fmt.Sprintf("%x", sum[:8]),
		Message: message, Location: step.Location, Scores: scores, Trace: []report.Step{step},
	}
}

// withFinding keeps the findings worst first.
func withFinding(findings []report.Finding, finding report.Finding) []report.Finding {
	findings = append(findings, finding)
	slices.SortStableFunc(findings, func(a, b report.Finding) int { return cmp.Compare(b.Scores.Malware, a.Scores.Malware) })
	return findings
}

// WithoutRepeats keeps one of the reviews that the builds of a release have in common.
func WithoutRepeats(reviews []report.Review) (kept []report.Review) {
	for _, review := range reviews {
		if !slices.ContainsFunc(kept, func(other report.Review) bool {
			return other.File == review.File && other.Outcome == review.Outcome && (review.Reused || other.Prompt == review.Prompt &&
				slices.EqualFunc(other.Critiques, review.Critiques, func(a, b report.Critique) bool { return a.Review == b.Review }))
		}) {
			kept = append(kept, review)
		}
	}
	return kept
}
