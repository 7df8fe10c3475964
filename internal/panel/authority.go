package panel

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/report"
)

// The rules under which the panel adds findings.
const (
	injectionRule = "evasion/reviewer"
	raisedRule    = report.PanelRule
)

// A fileReview is the review of one file, and what the rules of authority make of it.
type fileReview struct {
	ledger
	subject     *subject
	given       []report.Assessment
	size        int
	calibration calibration
	// sawAllFlagged and unseen describe the excerpt.
	sawAllFlagged bool
	unseen        string
	// injection is where the excerpt tells its reviewer how to judge it, if it does.
	injection *span
	review    report.Review
}

func newReview(s *subject) report.Review {
	return report.Review{File: s.file, Reports: []report.Assessment{}, Critiques: []report.Critique{}, Notes: []string{}}
}

func (r *fileReview) observe(e excerpt) {
	s := r.subject
	r.sawAllFlagged = e.allFlagged
	if at, found := injectionIn(s, e); found {
		r.injection = &at
	}
	if e.whole && e.allFlagged {
		return
	}
	shown, total := 0, 0
	for _, run := range e.shown {
		shown += run.end - run.start
	}
	for _, t := range s.texts {
		total += len(t.source)
	}
	extent := "Some flagged or decoded code is not among them: raise --context to show more."
	if len(s.flagged) == 0 {
		extent = "Raise --context to show more."
	} else if e.allFlagged {
		extent = "All of the flagged code is among them."
	}
	r.unseen = fmt.Sprintf("Only %d of %d bytes fit the model's excerpt. %s", shown, total, extent)
}

// adopt takes a transcript's answers for this file, whose own text must bear out their quotes.
func (r *fileReview) adopt(t *transcript, author string) {
	s, quotes := r.subject, newFinder(r.subject)
	r.review = newReview(s)
	for _, a := range t.reports {
		a.Citations = quotes.verify(a.Citations)
		r.review.Reports = append(r.review.Reports, a)
	}
	for i, c := range t.critiques {
		c.Citations = quotes.verify(c.Citations)
		r.review.Critiques = append(r.review.Critiques, c.publish(s, author, i+1))
	}
	if t.final != nil {
		final := *t.final
		final.Citations = quotes.verify(final.Citations)
		r.review.Final = &final
	}
	r.faults, r.notes = slices.Concat(r.faults, t.faults), slices.Clone(r.notes)
	r.note(t.notes...)
	r.review.Notes = append(r.review.Notes, r.notes...)
	r.review.Outcome, r.review.Reason = r.decide(len(t.faults) == 0)
}

func verdictOf(scores report.Scores) report.Verdict { return report.VerdictFor(scores.Malware, true) }

// decide applies the rules of authority.
func (r *fileReview) decide(faultless bool) (report.Outcome, string) {
	if r.review.Final == nil {
		return report.Unfinished, "The panel reached no final judgement, so the verdict stands."
	}
	ours, theirs := verdictOf(r.subject.scores), verdictOf(r.review.Final.Scores)
	outcome, obstacle := report.Cleared, ""
	switch {
	case theirs == ours:
		return report.Agreed, fmt.Sprintf("The model also finds it %s.", ours)
	case ours == report.Malicious:
		obstacle = "a model never lowers malicious"
	case !r.calibration.passed:
		obstacle = "it has not passed calibration, and only advises"
	case theirs.AtLeast(ours):
		outcome, obstacle = report.Raised, r.obstacleToRaising()
	default:
		obstacle = r.obstacleToClearing(faultless)
	}
	switch {
	case obstacle != "":
		return report.Dissented, fmt.Sprintf("The model finds it %s, but the verdict stands: %s.", theirs, obstacle)
	case outcome == report.Raised:
		return outcome, fmt.Sprintf("The model finds it %s, with a verified quote and most critiques; the verdict rises one step.", theirs)
	}
	return outcome, "The model saw all of the flagged code, and every critique finds it harmless."
}

// nextStep returns the least and the most that a raised file scores.
func (r *fileReview) nextStep() (from, to float64) {
	if r.subject.scores.Malware < report.SuspiciousFrom {
		return report.SuspiciousFrom, report.MaliciousFrom - 0.01
	}
	return report.MaliciousFrom, 1
}

func (r *fileReview) critiquesFrom(malware float64) (count int) {
	for _, c := range r.review.Critiques {
		if c.Scores.Malware >= malware {
			count++
		}
	}
	return count
}

func (r *fileReview) obstacleToRaising() string {
	switch from, _ := r.nextStep(); {
	case proofIn(r.review.Final.Citations) == nil:
		return "it gave no verified quote"
	case 2*r.critiquesFrom(from) <= r.size:
		return "no majority of the critiques agrees"
	case from == report.MaliciousFrom && r.subject.worstPhase() == report.Unreached:
		return "code that nothing loads is at most suspicious"
	}
	return ""
}

func (r *fileReview) obstacleToClearing(faultless bool) string {
	switch {
	case r.injection != nil || r.subject.hasFinding(injectionRule):
		return "the code addresses its reviewer"
	case !r.sawAllFlagged:
		return "it did not see all of the flagged code"
	case r.subject.opaque:
		return "the file runs code that could not be read"
	case len(r.given) > 0:
		return "it read reports that were written elsewhere"
	case !faultless:
		return "some of its answers were missing, unusable or untrue to the code"
	case r.critiquesFrom(possibleFrom) > 0 || r.review.Final.Scores.Malware >= possibleFrom:
		return "not every critique and the final judgement score malware low"
	}
	return ""
}

func (s *subject) hasFinding(rule string) bool {
	return slices.ContainsFunc(s.findings, func(f report.Finding) bool { return f.Rule == rule })
}

// worstPhase is when the worst finding happens, or else when the file runs.
func (s *subject) worstPhase() report.Phase {
	if len(s.findings) > 0 {
		return s.findings[0].Phase
	}
	return s.phase
}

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
	}
}

// rejudge gives the package the verdict of its worst file, if that is now another.
func (w *Worklist) rejudge(cleared []string) {
	r := w.Report
	worst := report.Scores{Confidence: 1}
	for _, scores := range w.fileScores {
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
		return
	}
	r.Verdict, r.Scores, r.DecidedBy = verdict, worst, report.ByModel
	r.Recommendations = adviceFor(verdict)
	if verdict.AtLeast(report.Suspicious) {
		r.Summary = r.Findings[0].Message
		return
	}
	r.Summary = fmt.Sprintf("The model found the flagged code in %s harmless.", strings.Join(cleared, ", "))
	if !r.Complete {
		r.Summary += " Other code was not judged."
	}
}

func adviceFor(verdict report.Verdict) []string {
	switch verdict {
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
	_, ceiling := r.nextStep()
	scores := final.Scores
	scores.Malware = min(scores.Malware, ceiling)
	scores.SecurityRisk = max(scores.SecurityRisk, scores.Malware)
	message := "The model finds: " + shorten(oneLine(cmp.Or(final.Conclusion, proof.Claim, final.Analysis)), 300)
	step := report.Step{Location: *proof.At, Label: shorten(oneLine(proof.Claim), 100), Code: shorten(oneLine(proof.Quote), 160), CodeColumn: 1}
	return r.subject.finding(raisedRule, report.High, message, scores, step)
}

// noteInjection adds a finding for text that addresses a reviewer, unless a rule has
// flagged it. It scores below suspicious, since libraries hold such text as data.
func (w *Worklist) noteInjection(s *subject, at *span) {
	if at == nil || s.hasFinding(injectionRule) {
		return
	}
	step := report.Step{Location: at.locate(), Label: "speaks to a reviewer", Code: shorten(oneLine(at.code()), 160), CodeColumn: 1}
	if at.start == at.end {
		step.Location = report.Location{File: s.file}
	}
	scores := report.Scores{Malware: 0.4, SecurityRisk: 0.4, Confidence: 0.5}
	finding := s.finding(injectionRule, report.Medium, "Holds text that tells a reviewer how to judge it.", scores, step)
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
