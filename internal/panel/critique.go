package panel

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/customs/customs/report"
)

// allIsWell is what a check says when it has no point to make.
var allIsWell = [checkCount]string{
	"No behaviour, name, address or quote is claimed that could be checked.",
	"No flaw was found, and no finding of the analysis was missed.",
	"The scores agree with the analysis.",
	"No malware or risk score is above 0.5.",
	"No claim is hedged, and each could be checked.",
	"The scores, confidence included, agree with the text and with each other.",
}

// An audit is the built-in reviewer's check of one report.
type audit struct {
	*facts
	reading
	report.Assessment
	author   string
	critique *critique
}

// criticise checks reports against the analysis, in the six checks.
func (f *facts) criticise(reports []report.Assessment, selfCheck bool) critique {
	c := critique{
		preface: "The built-in reviewer checked the reports against static analysis of the file. It finds claims by their words, and lists those that it could not check.",
		consent: f.withoutConsent(), payload: f.payloadAndRest(), summary: f.conclusion(),
		scores: f.scores, Citations: report.Citations{Evidence: []report.Quote{}},
	}
	if selfCheck {
		c.preface = "This is a self-check: the built-in reviewer wrote the report and this critique from one analysis, so they are not independent."
	}
	var malware []float64
	for i, assessment := range reports {
		a := audit{f, f.read(assessment), assessment, fmt.Sprint("report ", i+1), &c}
		if selfCheck {
			a.guesses, a.passedOver = nil, nil
			// The analysis cannot refute its own report: that would only be a misreading of the words.
			a.claims = slices.DeleteFunc(a.claims, func(c claim) bool { return c.status != confirmed || c.behaviour == nil })
		}
		a.checkClaims()
		a.checkReasoning()
		a.checkScores()
		a.checkHighRisk()
		a.checkAssumptions()
		a.checkConsistency()
		if a.gives("malware") {
			malware = append(malware, a.Scores.Malware)
		}
		if !selfCheck {
			c.summary += fmt.Sprintf(" Of the claims in %s: %d confirmed, %d refuted, %d not checked.",
				a.author, len(a.with(confirmed)), len(a.with(refuted)), len(a.with(unchecked))+len(a.passedOver))
		}
	}
	if len(malware) > 1 && slices.Max(malware)-slices.Min(malware) > possibleFrom {
		c.say(checkConsistency, fmt.Sprintf("The reports disagree: their malware scores run from %g to %g.", slices.Min(malware), slices.Max(malware)))
	}
	if selfCheck {
		c.say(checkAssumptions, "Could not check: the author's intent, and what any address, other file or started program does. Nothing was run or contacted.")
	}
	for check, points := range c.checks {
		if len(points) == 0 {
			c.say(check, allIsWell[check])
		}
	}
	return c
}

func (c *critique) say(check int, point string) { c.checks[check] = append(c.checks[check], point) }

func (a *audit) say(check int, point string) { a.critique.say(check, upperFirst(a.author)+" "+point) }

func (a *audit) gives(score string) bool { return !slices.Contains(a.Unscored, score) }

func (a *audit) isFlagged() bool {
	return a.scores.Malware >= report.SuspiciousFrom && len(a.findings) > 0
}

// grounds is the reason for the analysis's malware score.
func (f *facts) grounds() string {
	if len(f.findings) == 0 {
		return "the analysis finds no chain of harm in the file"
	}
	worst := f.findings[0]
	return fmt.Sprintf("at %s the code %s", f.where(worst.Location), lowerFirst(strings.TrimSuffix(worst.Message, ".")))
}

func (a *audit) checkClaims() {
	harmless, harmful := stanceOf(a.Assessment)
	if a.isFlagged() && (harmless && !harmful || a.gives("malware") && a.Scores.Malware < possibleFrom) {
		c := claim{status: refuted, what: "that the file is harmless", why: a.grounds()}
		if verdictOf(a.scores) == report.Suspicious {
			c.status, c.why = unchecked, c.why+", which is suspicious but short of proof"
		}
		a.add(c)
	}
	for _, c := range slices.Concat(a.with(refuted), a.with(confirmed), a.with(unchecked)) {
		a.critique.say(checkBehaviours, c.sentence(a.author))
	}
}

func whatOf(claims []claim) string {
	var names []string
	for _, c := range claims {
		names = append(names, c.what)
	}
	return series(names, "; ", "")
}

func (a *audit) checkReasoning() {
	if wrong := a.with(refuted); len(wrong) > 0 {
		a.say(checkReasoning, "reasons from what the code does not bear out: "+whatOf(wrong)+".")
	}
	var missed []string
	// A milder finding on the way to a worse one is part of the same story.
	told := map[report.Location]bool{}
	for _, finding := range a.findings {
		isNew := !told[finding.Location]
		for _, step := range finding.Trace {
			told[step.Location] = true
		}
		if isNew && finding.Scores.Malware >= possibleFrom && !a.covers(finding) {
			missed = append(missed, fmt.Sprintf("at %s the code %s", a.where(finding.Location), lowerFirst(strings.TrimSuffix(finding.Message, "."))))
		}
	}
	if len(missed) > 0 {
		a.say(checkReasoning, "missed that "+series(missed, "; and that ", "")+".")
	}
}

// covers reports whether the report tells of a finding: by a behaviour that its
// rule shows, in the finding's own words, or by quoting its line while scoring it high.
func (a *audit) covers(finding report.Finding) bool {
	family, _, _ := strings.Cut(finding.Rule, "/")
	return strings.Contains(proseOf(a.Assessment), finding.Message) || a.Model == report.BuiltIn ||
		slices.ContainsFunc(a.claims, func(c claim) bool {
			return c.behaviour != nil && (slices.Contains(c.behaviour.Shown, finding.Rule) || slices.Contains(c.behaviour.Shown, family))
		}) ||
		a.Scores.Malware >= report.SuspiciousFrom && slices.ContainsFunc(a.Evidence, func(q report.Quote) bool {
			return q.At.Line == finding.Line && q.At.Layer == finding.Layer
		})
}

func (a *audit) checkScores() {
	hiding := "nothing in it is hidden"
	if witness, holds := a.witness("hidden", "layer"); holds {
		hiding = "effort went into hiding (" + witness + ")"
	} else if _, holds := a.witness("decoded"); holds {
		hiding = "an encoded value alone is not obfuscation"
	}
	reasons := []string{a.grounds(), hiding, a.grounds()}
	theirs, ours := scoreFields(&a.Scores), scoreFields(&a.scores)
	var right []string
	for i, reason := range reasons {
		name, given, due := scoreNames[i], *theirs[i], *ours[i]
		switch {
		case !a.gives(name):
			a.say(checkScoring, fmt.Sprintf("gives no %s score; it should be %.2f, as %s.", name, due, reason))
		case !inRange(given) || math.Abs(given-due) >= possibleFrom || i == 0 && verdictOf(a.Scores) != verdictOf(a.scores):
			a.say(checkScoring, fmt.Sprintf("gives %s %g; it should be %.2f, as %s.", name, given, due, reason))
		default:
			right = append(right, fmt.Sprintf("%s %g", name, given))
		}
	}
	if len(right) > 0 {
		a.say(checkScoring, "agrees with the analysis on "+strings.Join(right, ", ")+".")
	}
}

func (a *audit) checkHighRisk() {
	highest := max(a.Scores.Malware, a.Scores.SecurityRisk)
	if highest <= report.SuspiciousFrom {
		return
	}
	opening := fmt.Sprintf("scores as high as %g", highest)
	switch supported := max(a.scores.Malware, a.scores.SecurityRisk) >= report.SuspiciousFrom; {
	case supported && len(a.with(refuted)) > 0:
		a.say(checkJustification, opening+", which is justified, though not by its refuted claims: "+a.grounds()+".")
	case supported:
		a.say(checkJustification, opening+", which is justified: "+a.grounds()+".")
	case len(a.with(unchecked)) > 0:
		a.say(checkJustification, opening+", which rests on claims that could not be checked ("+whatOf(a.with(unchecked))+"): read those by hand.")
	default:
		a.say(checkJustification, opening+", which is not justified: "+a.grounds()+".")
	}
}

func (a *audit) checkAssumptions() {
	if len(a.guesses) > 0 {
		a.say(checkAssumptions, "assumes rather than shows: "+series(a.guesses, " ", ""))
	}
	if open := a.with(unchecked); len(open) > 0 {
		a.say(checkAssumptions, "claims what the analysis could not check: "+whatOf(open)+".")
	}
	if len(a.passedOver) > 0 {
		a.say(checkAssumptions, "also says what the built-in reviewer could not check: "+series(a.passedOver, " ", ""))
	}
}

func (a *audit) checkConsistency() {
	for i, score := range scoreFields(&a.Scores) {
		if !inRange(*score) {
			a.say(checkConsistency, fmt.Sprintf("gives %s %g, outside the range 0 to 1.", scoreNames[i], *score))
		}
	}
	malware, risk := a.Scores.Malware, a.Scores.SecurityRisk
	switch harmless, harmful := stanceOf(a.Assessment); {
	case !a.gives("malware") || harmless == harmful:
	case harmless && malware >= report.SuspiciousFrom:
		a.say(checkConsistency, fmt.Sprintf("calls the code harmless, yet scores malware %g.", malware))
	case harmful && malware < report.SuspiciousFrom:
		a.say(checkConsistency, fmt.Sprintf("calls the code harmful, yet scores malware only %g.", malware))
	}
	if a.gives("security_risk") && malware-risk >= possibleFrom {
		a.say(checkConsistency, fmt.Sprintf("scores security_risk %g, well below malware %g, though malware is a risk to its user.", risk, malware))
	}
	if wrong := len(a.with(refuted)); wrong > 0 && a.Scores.Confidence >= report.MaliciousFrom {
		a.say(checkConsistency, fmt.Sprintf("has confidence %g, too high for a report with refuted claims.", a.Scores.Confidence))
	}
}
