package panel

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/report"
)

// allIsWell is what a check says when it has no point to make.
var allIsWell = [checkCount]string{
	"No behaviour, name, address or quote is claimed that could be checked.",
	"The reasoning follows the code, and no finding of the analysis was missed.",
	"The scores agree with the analysis.",
	"No malware or risk score is above 0.5.",
	"No claim is hedged, and each could be checked.",
	"The scores, confidence included, agree with the text and with each other.",
}

// An audit is the built-in reviewer's check of some reports.
type audit struct {
	*facts
	// points are gathered before they are written, so that reports which share one share its sentence.
	points [checkCount][]*point
	// given holds the reasons and the quoted sentences so far, as each is given once.
	given map[string]bool
}

// A point is made of one or more reports.
type point struct {
	// status is set for a claim. Otherwise the text starts with a verb, in the singular, that plurals knows.
	status       status
	text, reason string
	reports      []int
}

// A reviewed report is one with its number and what was found in it.
type reviewed struct {
	report.Assessment
	reading
	number int
}

// criticise checks reports against the analysis, in the six checks.
func (f *facts) criticise(reports []report.Assessment, selfCheck bool) critique {
	a := &audit{facts: f, given: map[string]bool{}}
	var all []reviewed
	for i, assessment := range reports {
		r := reviewed{assessment, f.read(assessment), i + 1}
		if selfCheck {
			r.reading = f.ownReading(r.reading)
		}
		a.checkClaims(&r)
		a.checkReasoning(r)
		a.checkScores(r)
		a.checkHighRisk(r)
		a.checkAssumptions(r)
		a.checkConsistency(r)
		all = append(all, r)
	}
	c := critique{
		opening: f.portrait(), quoted: f.quotePayload(), consent: f.withoutConsent(), summary: f.summary(all, selfCheck),
		preface: "The built-in reviewer checked the reports against static analysis, finding their claims by their words.",
		scores:  f.scores, Citations: report.Citations{Evidence: []report.Quote{}},
	}
	if selfCheck {
		c.preface = "This is a self-check: the built-in reviewer wrote the report and this critique from one analysis, so they are not independent."
	}
	for check := range c.checks {
		if c.checks[check] = append(a.sentences(check), a.remarks(check, all)...); len(c.checks[check]) == 0 {
			c.checks[check] = []string{allIsWell[check]}
		}
	}
	return c
}

// ownReading keeps the claims that bear on the findings. The analysis cannot
// refute its own report: that would only be a misreading of the words.
func (f *facts) ownReading(r reading) reading {
	return reading{claims: slices.DeleteFunc(r.claims, func(c claim) bool {
		if c.status != confirmed || c.isDenial || c.isLiteral {
			return true
		}
		return f.lead() != nil && c.behaviour != nil && !slices.ContainsFunc(f.findings, c.behaviour.isShownBy) &&
			!slices.ContainsFunc(f.lead().Trace, func(step report.Step) bool { return f.where(step.Location) == c.why })
	})}
}

func (b *behaviour) isShownBy(finding report.Finding) bool {
	family, _, _ := strings.Cut(finding.Rule, "/")
	return slices.Contains(b.Shown, finding.Rule) || slices.Contains(b.Shown, family)
}

func (a *audit) note(check int, r reviewed, p point) {
	i := slices.IndexFunc(a.points[check], func(other *point) bool { return other.status == p.status && other.text == p.text })
	if i < 0 {
		i, a.points[check] = len(a.points[check]), append(a.points[check], &p)
	}
	a.points[check][i].reports = append(a.points[check][i].reports, r.number)
}

func (a *audit) say(check int, r reviewed, text, reason string) {
	a.note(check, r, point{text: text, reason: reason})
}

var plurals = strings.NewReplacer("gives", "give", "scores", "score", "calls", "call", "has", "have", "builds", "build",
	"assumes", "assume", "says", "say", "explains", "explain", "contradicts", "contradict")

func (a *audit) sentences(check int) (sentences []string) {
	order := []status{refuted, confirmed, unchecked}
	slices.SortStableFunc(a.points[check], func(p, q *point) int { return slices.Index(order, p.status) - slices.Index(order, q.status) })
	for _, p := range a.points[check] {
		var numbers []string
		for _, number := range p.reports {
			numbers = append(numbers, strconv.Itoa(number))
		}
		authors, text := "report "+numbers[0], p.text
		if len(numbers) > 1 {
			authors = "reports " + strings.Join(numbers[:len(numbers)-1], ", ") + " and " + numbers[len(numbers)-1]
		}
		if p.status != "" {
			sentences = append(sentences, fmt.Sprintf("%s (%s): %s; %s.", p.status, authors, text, p.reason))
			continue
		}
		if verb, rest, _ := strings.Cut(text, " "); len(numbers) > 1 {
			text = plurals.Replace(verb) + " " + rest
		}
		if p.reason != "" && !a.given[p.reason] {
			text, a.given[p.reason] = text+", as "+p.reason, true
		}
		sentences = append(sentences, upperFirst(authors)+" "+text+".")
	}
	return sentences
}

// remarks are the points of a check that are about the code, or about all reports together.
func (a *audit) remarks(check int, all []reviewed) []string {
	var malware []float64
	for _, r := range all {
		if r.gives("malware") {
			malware = append(malware, r.Scores.Malware)
		}
	}
	switch stake := a.stake(); {
	case check == checkJustification && stake.Harm != "" && a.isRisky():
		return []string{stake.Harm + "."}
	case check == checkAssumptions && stake.Assumed != "":
		return []string{fmt.Sprintf("The code shows the behaviour; calling it harm assumes %s, which could not be checked, as nothing was run or contacted.", stake.Assumed)}
	case check == checkConsistency && len(malware) > 1 && slices.Max(malware)-slices.Min(malware) > possibleFrom:
		return []string{fmt.Sprintf("The reports disagree: their malware scores run from %g to %g.", slices.Min(malware), slices.Max(malware))}
	}
	return nil
}

func (f *facts) isRisky() bool {
	return max(f.scores.Malware, f.scores.SecurityRisk) >= report.SuspiciousFrom
}

func (f *facts) summary(all []reviewed, selfCheck bool) string {
	text := f.conclusion()
	if selfCheck {
		return text
	}
	var tallies []string
	for _, r := range all {
		tallies = append(tallies, fmt.Sprintf("in report %d: %d confirmed, %d refuted, %d not checked",
			r.number, len(r.with(confirmed)), len(r.with(refuted)), len(r.with(unchecked))+len(r.passedOver)))
	}
	return text + " Of the claims " + strings.Join(tallies, "; ") + "."
}

func (r reviewed) gives(score string) bool { return !slices.Contains(r.Unscored, score) }

// grounds is the reason for the analysis's malware score: the weightiest thing that it found, in a few words.
func (f *facts) grounds() string {
	switch lead := f.lead(); {
	case lead == nil:
		return "the analysis finds no chain of harm in the file"
	case lead.IsFlaw():
		return "the flaw at " + f.where(lead.Location) + " shows no intent"
	case verdictOf(f.scores) == report.Malicious:
		return "the code itself shows the harm, at " + f.where(lead.Location)
	default:
		return "what " + f.where(lead.Location) + " does could be harm, but honest packages do it too"
	}
}

func (a *audit) checkClaims(r *reviewed) {
	harmless, harmful := stanceOf(r.Assessment)
	if a.isFlagged() && (harmless && !harmful || r.gives("malware") && r.Scores.Malware < possibleFrom) {
		c := claim{status: refuted, what: "that the file is harmless", why: "see the payload above"}
		if verdictOf(a.scores) == report.Suspicious {
			c.status, c.why = unchecked, "the lines above are suspicious, but short of proof"
		}
		r.add(c)
	}
	for _, c := range r.claims {
		a.note(checkBehaviours, *r, point{status: c.status, text: c.what, reason: c.why})
	}
}

func (a *audit) checkReasoning(r reviewed) {
	wrong := r.with(refuted)
	if slices.ContainsFunc(wrong, claim.isExcuse) {
		a.say(checkReasoning, r, "explains the flagged code away with a story that nothing in the code supports", "")
	}
	if facts := len(slices.DeleteFunc(wrong, claim.isExcuse)); facts > 0 {
		a.say(checkReasoning, r, "builds on "+counted(facts, "claim")+" that the code does not bear out", "")
	}
	// A milder finding on the way to a worse one is part of the same story.
	told := map[report.Location]bool{}
	for _, finding := range a.findings {
		isNew := !told[finding.Location]
		for _, step := range finding.Trace {
			told[step.Location] = true
		}
		const mostMissed = 8
		if isNew && (finding.Scores.Malware >= possibleFrom || finding.IsFlaw()) && !r.covers(finding) && len(a.points[checkReasoning]) < mostMissed*r.number {
			a.say(checkReasoning, r, fmt.Sprintf("missed that at %s the code %s", a.where(finding.Location), lowerFirst(strings.TrimSuffix(finding.Message, "."))), "")
		}
	}
}

// covers reports whether the report tells of a finding: by a behaviour that its
// rule shows, in the finding's own words, or by quoting its line while scoring it high.
func (r reviewed) covers(finding report.Finding) bool {
	return strings.Contains(proseOf(r.Assessment), finding.Message) || r.Model == report.BuiltIn ||
		slices.ContainsFunc(r.claims, func(c claim) bool { return c.behaviour != nil && !c.isDenial && c.behaviour.isShownBy(finding) }) ||
		r.Scores.Malware >= report.SuspiciousFrom && slices.ContainsFunc(r.Evidence, func(q report.Quote) bool {
			return q.At.Line == finding.Line && q.At.Layer == finding.Layer
		})
}

func (a *audit) checkScores(r reviewed) {
	hiding, danger := "nothing in it is hidden", "it endangers nobody who uses it"
	if w := a.witness("hidden", "layer"); w != nil {
		hiding = "effort went into hiding (" + w.where + ")"
	} else if a.witness("decoded") != nil {
		hiding = "an encoded value that is so easily read is not obfuscation"
	}
	if lead := a.lead(); lead != nil {
		if danger = "anyone who uses that part of it is exposed"; lead.Phase.Unasked() {
			danger = "everyone who " + map[bool]string{true: "imports", false: "installs"}[lead.Phase == report.Import] + " it is exposed"
		}
	}
	theirs, ours := scoreFields(&r.Scores), scoreFields(&a.scores)
	for i, reason := range []string{a.grounds(), hiding, danger} {
		name, given, due := scoreNames[i], *theirs[i], *ours[i]
		switch {
		case !r.gives(name):
			a.say(checkScoring, r, fmt.Sprintf("gives no %s score; it should be %.2f", name, due), reason)
		case !inRange(given) || math.Abs(given-due) >= possibleFrom || i == 0 && verdictOf(r.Scores) != verdictOf(a.scores):
			a.say(checkScoring, r, fmt.Sprintf("gives %s %g; it should be %.2f", name, given, due), reason)
		default:
			a.say(checkScoring, r, fmt.Sprintf("has %s right, at %g", name, given), reason)
		}
	}
}

func (a *audit) checkHighRisk(r reviewed) {
	if max(r.Scores.Malware, r.Scores.SecurityRisk) <= report.SuspiciousFrom {
		return
	}
	const opening = "scores above 0.5, which "
	switch {
	case a.isRisky() && len(r.with(refuted)) > 0:
		a.say(checkJustification, r, opening+"is justified, though not by the refuted claims", "")
	case a.isRisky():
		a.say(checkJustification, r, opening+"is justified", "")
	case len(r.with(unchecked)) > 0:
		a.say(checkJustification, r, opening+"rests on claims that could not be checked: read those by hand", "")
	default:
		a.say(checkJustification, r, opening+"is not justified", a.grounds())
	}
}

func (a *audit) checkAssumptions(r reviewed) {
	for _, part := range []struct {
		opening   string
		sentences []string
	}{{"assumes rather than shows: ", r.guesses}, {"says what the built-in reviewer could not check: ", r.passedOver}} {
		// Reports that say just the same share a point, and of the others each sentence is quoted once.
		whole := part.opening + series(part.sentences, ", ", "")
		if !slices.ContainsFunc(a.points[checkAssumptions], func(p *point) bool { return p.text == whole }) {
			part.sentences = slices.DeleteFunc(slices.Clone(part.sentences), func(sentence string) bool { return a.given[sentence] })
		}
		for _, sentence := range part.sentences {
			a.given[sentence] = true
		}
		if len(part.sentences) > 0 {
			a.say(checkAssumptions, r, part.opening+series(part.sentences, ", ", ""), "")
		}
	}
}

func (a *audit) checkConsistency(r reviewed) {
	say := func(text string) { a.say(checkConsistency, r, text, "") }
	for i, score := range scoreFields(&r.Scores) {
		if !inRange(*score) {
			say(fmt.Sprintf("gives %s %g, outside the range 0 to 1", scoreNames[i], *score))
		}
	}
	malware, risk := r.Scores.Malware, r.Scores.SecurityRisk
	switch harmless, harmful := stanceOf(r.Assessment); {
	case !r.gives("malware") || harmless == harmful:
	case harmless && malware >= report.SuspiciousFrom:
		say(fmt.Sprintf("calls the code harmless, yet scores malware %g", malware))
	case harmful && malware < report.SuspiciousFrom:
		say(fmt.Sprintf("calls the code harmful, yet scores malware only %g", malware))
	}
	if r.gives("security_risk") && malware-risk >= possibleFrom {
		say(fmt.Sprintf("scores security_risk %g, well below malware %g, though malware is a risk to its user", risk, malware))
	}
	if len(r.with(refuted)) > 0 && r.Scores.Confidence >= report.MaliciousFrom {
		say(fmt.Sprintf("has confidence %g, too high for a report with refuted claims", r.Scores.Confidence))
	}
	for _, what := range r.contradictions {
		say("contradicts itself on " + what)
	}
}
