package panel

import (
	"fmt"
	"slices"

	"github.com/customs/customs/internal/verdict"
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

func (r *fileReview) critiquesFrom(malware float64) (count int) {
	for _, c := range r.review.Critiques {
		if c.Scores.Malware >= malware {
			count++
		}
	}
	return count
}

func (r *fileReview) obstacleToRaising() string {
	switch from, _ := verdict.NextStep(r.subject.scores); {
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
