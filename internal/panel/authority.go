package panel

import (
	"fmt"
	"slices"
	"strings"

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
	// sawAllFlagged, sawAllAsked and unseen describe the excerpt.
	sawAllFlagged, sawAllAsked bool
	unseen                     string
	// injection is where the excerpt tells its reviewer how to judge it, if it does.
	injection *span
	review    report.Review
}

func newReview(s *subject) report.Review {
	return report.Review{File: s.file, Reports: []report.Assessment{}, Critiques: []report.Critique{}, Notes: []string{}}
}

func (r *fileReview) observe(e excerpt) {
	s := r.subject
	r.sawAllFlagged, r.sawAllAsked, r.unseen = e.allFlagged, e.allAsked, ""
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
		if t.file == s.file || slices.ContainsFunc(e.shown, func(run span) bool { return run.text == t }) {
			total += len(t.source)
		}
	}
	extent := "Some flagged or decoded code is not among them: raise --context to show more."
	if len(s.suspects) == 0 {
		extent = "Raise --context to show more."
	} else if e.allFlagged {
		extent = "All of the flagged code is among them."
	}
	r.unseen = fmt.Sprintf("Only %d of %d bytes are in the model's excerpt. %s", shown, total, extent)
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
	for _, g := range t.granted {
		r.review.Requests = append(r.review.Requests, report.CodeRequest{Kind: shorten(g.kind, longestName), Name: shorten(g.name, longestName), Found: len(g.spans) > 0})
		r.sawAllAsked = r.sawAllAsked && !g.withheld
	}
	r.sawAllAsked = r.sawAllAsked && !t.refused
	r.decide(len(t.faults) == 0)
}

func verdictOf(scores report.Scores) report.Verdict { return report.VerdictFor(scores.Malware, true) }

// conditionWords complete "the verdict stands:".
var conditionWords = map[report.Condition]string{
	report.NeverLowered:      "a model never lowers malicious",
	report.NotCalibrated:     "it has not passed calibration, and only advises",
	report.NoQuote:           "it gave no verified quote",
	report.NoMajority:        "no majority of the critiques agrees",
	report.NotLoaded:         "code that nothing loads is at most suspicious",
	report.AddressesReviewer: "the code addresses its reviewer",
	report.FlaggedUnseen:     "it did not see all of the flagged code",
	report.RequestUnmet:      "a reviewer asked for more than it could be shown",
	report.UnreadableCode:    "the file runs code that could not be read",
	report.OutsideReports:    "it read reports that were written elsewhere",
	report.FaultyAnswers:     "some of its answers were missing, unusable or untrue to the code",
	report.NotUnanimous:      "not every critique and the final judgement score malware low",
}

// decide applies the rules of authority.
func (r *fileReview) decide(faultless bool) {
	review := &r.review
	switch {
	case review.Final == nil && r.isWaiting():
		review.Outcome, review.Reason = report.Waiting, "The review waits for the answers to a batch."
		return
	case review.Final == nil:
		review.Outcome, review.Reason = report.Unfinished, "The panel reached no final judgement, so the verdict stands."
		return
	}
	ours, theirs := verdictOf(r.subject.scores), verdictOf(review.Final.Scores)
	switch {
	case theirs == ours:
		review.Outcome, review.Reason = report.Agreed, fmt.Sprintf("The model also finds it %s.", ours)
		return
	case theirs.AtLeast(ours):
		review.Outcome, review.Reason = report.Raised, fmt.Sprintf("The model finds it %s, with a verified quote and most critiques; the verdict rises one step.", theirs)
		review.KeptBy = r.obstaclesToRaising()
	default:
		review.Outcome, review.Reason = report.Cleared, "The model saw all of the flagged code, and every critique finds it harmless."
		review.KeptBy = r.obstaclesToClearing(faultless)
	}
	if len(review.KeptBy) > 0 {
		var reasons []string
		for _, condition := range review.KeptBy {
			reasons = append(reasons, conditionWords[condition])
		}
		review.Outcome, review.Reason = report.Dissented, fmt.Sprintf("The model finds it %s, but the verdict stands: %s.", theirs, strings.Join(reasons, "; "))
	}
}

// An obstacle is a condition that keeps a verdict if it holds.
type obstacle struct {
	condition report.Condition
	holds     bool
}

func holding(obstacles []obstacle) (conditions []report.Condition) {
	for _, o := range obstacles {
		if o.holds {
			conditions = append(conditions, o.condition)
		}
	}
	return conditions
}

func (r *fileReview) critiquesFrom(malware float64) (count int) {
	for _, c := range r.review.Critiques {
		if c.Scores.Malware >= malware {
			count++
		}
	}
	return count
}

func (r *fileReview) obstaclesToRaising() []report.Condition {
	from, _ := verdict.NextStep(r.subject.scores)
	return holding([]obstacle{
		{report.NotCalibrated, !r.calibration.passed},
		{report.NoQuote, proofIn(r.review.Final.Citations) == nil},
		{report.NoMajority, 2*r.critiquesFrom(from) <= r.size},
		{report.NotLoaded, from == report.MaliciousFrom && r.subject.worstPhase() == report.Unreached},
	})
}

func (r *fileReview) obstaclesToClearing(faultless bool) []report.Condition {
	if verdictOf(r.subject.scores) == report.Malicious {
		return []report.Condition{report.NeverLowered}
	}
	return holding([]obstacle{
		{report.NotCalibrated, !r.calibration.passed},
		{report.AddressesReviewer, r.injection != nil || r.subject.hasFinding(injectionRule)},
		{report.FlaggedUnseen, !r.sawAllFlagged},
		{report.RequestUnmet, !r.sawAllAsked},
		{report.UnreadableCode, r.subject.opaque},
		{report.OutsideReports, len(r.given) > 0},
		{report.FaultyAnswers, !faultless},
		{report.NotUnanimous, r.critiquesFrom(possibleFrom) > 0 || r.review.Final.Scores.Malware >= possibleFrom},
	})
}

func (s *subject) hasFinding(rule string) bool {
	return slices.ContainsFunc(s.findings, func(f report.Finding) bool { return f.Rule == rule })
}

// worstPhase is when the worst finding happens, or else when the file runs.
func (s *subject) worstPhase() report.Phase {
	if len(s.suspects) > 0 {
		return s.suspects[0].Phase
	}
	return s.phase
}
