package panel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/evidence"
	"github.com/customs/customs/report"
)

// ReviewBuiltIn reviews each file without a model: a report from the analysis,
// and a critique of the reports given, or else of that report. It changes no verdict.
func (w *Worklist) ReviewBuiltIn() {
	for _, s := range w.subjects {
		if at, found := injectionIn(s, slice(s, nil, FirstContext/2)); found {
			w.noteInjection(s, &at)
		}
		review := newReview(s)
		review.Outcome, review.Reason = report.Agreed, "No model took part: the judgement is that of the analysis."
		w.complete(s, &review)
		w.Report.Reviews = append(w.Report.Reviews, review)
	}
}

// FillIn has the built-in reviewer write the stages that a model left unfinished.
func (w *Worklist) FillIn() {
	for i := range w.Report.Reviews {
		if review := &w.Report.Reviews[i]; review.Outcome == report.Unfinished {
			w.complete(w.subjects[i], review)
		}
	}
}

func (w *Worklist) complete(s *subject, review *report.Review) {
	f := factsOf(s)
	own := f.assess()
	review.Final = &own
	if len(review.Reports) == 0 {
		for _, a := range w.Given {
			a.Citations = f.quotes.verify(a.Citations)
			review.Reports = append(review.Reports, a)
		}
	}
	selfCheck := len(review.Reports) == 0
	if selfCheck {
		review.Reports = append(review.Reports, own)
	}
	if len(review.Critiques) == 0 {
		c := f.criticise(review.Reports, selfCheck)
		c.recommendations = f.advice(w.Report.Recommendations)
		review.Critiques = append(review.Critiques, c.publish(s, report.BuiltIn, 1))
	}
}

// assess writes the analysis up as a report.
func (f *facts) assess() report.Assessment {
	var flows, messages []string
	quotes := []report.Quote{}
	for _, finding := range f.findings {
		flows = append(flows, upperFirst(f.path(finding))+".")
		messages = append(messages, finding.Message)
	}
	const quotedFindings = 5
	for _, finding := range f.findings[:min(len(f.findings), quotedFindings)] {
		for _, step := range finding.Trace {
			quote := report.Quote{Quote: strings.Trim(step.Code, "… \t"), Claim: step.Label, At: &step.Location}
			if _, found := f.quotes.find(quote.Quote); found && !slices.ContainsFunc(quotes, func(q report.Quote) bool { return q.Quote == quote.Quote }) {
				quotes = append(quotes, quote)
			}
		}
	}
	sources, sinks := f.sourcesAndSinks()
	return report.Assessment{
		Model: report.BuiltIn, Scores: f.scores, Citations: report.Citations{Evidence: quotes},
		Purpose:   f.portrait(),
		Sources:   upperFirst(series(sources, "; ", "none that reaches an effect")) + ".",
		Sinks:     upperFirst(series(sinks, "; ", "none")) + ".",
		Flows:     series(flows, "\n", "No flow matches a rule."),
		Anomalies: series(f.anomalies(), " ", "None."),
		Analysis:  series(messages, " ", "No rule matches its effects."), Conclusion: f.conclusion(),
	}
}

func (f *facts) sourcesAndSinks() (sources, sinks []string) {
	// What runs unasked comes first, and a bundle's thousands of effects are not all located.
	const considered = 200
	read := map[effect.Site]bool{}
	addSource := func(site effect.Site, entry string) {
		if !read[site] {
			sources, read[site] = append(sources, entry), true
		}
	}
	for _, e := range f.effects[:min(len(f.effects), considered)] {
		for _, origin := range slices.Concat(originsOf(e.Data), originsOf(e.Target)) {
			addSource(origin.Site, f.lineOf(origin.Site)+" "+evidence.OriginLabel(origin))
		}
		operation := e.Operation
		if strings.HasPrefix(string(operation), "text.") {
			continue
		}
		entry := f.lineOf(e.Site) + " " + evidence.EffectLabel(e)
		if e.API != "" {
			entry += ", with " + codeSpan(e.API)
		}
		if operation == catalog.EnvRead || operation == catalog.FileRead || operation == catalog.FileList {
			addSource(e.Site, entry)
		} else {
			sinks = append(sinks, entry)
		}
	}
	return sources, sinks
}

var oddities = [][2]string{
	{"layer", "Some of its code is hidden"}, {"trait:off-screen", "Blanks push code out of sight"},
	{"trait:indirect", "A function is reached by a computed name"}, {"trait:hidden-window", "A window is kept hidden"},
	{"trait:dropped", "It starts a file that it has just written"}, {injectionRule, "It speaks to its reviewer"},
}

func (f *facts) anomalies() (found []string) {
	for _, e := range f.effects {
		if e.Target.Concealed && e.Operation != catalog.CodeEval {
			found = append(found, fmt.Sprintf("The value %s is encoded in the source.", codeSpan(e.Target.Text)))
		}
		if class := catalog.Classify("site.", catalog.NewText(e.Target.Text)); class != nil && e.Operation == catalog.NetSend {
			found = append(found, fmt.Sprintf("The address %s is %s.", codeSpan(e.Target.Text), class.Noun))
		}
	}
	for _, oddity := range oddities {
		if w := f.witness(oddity[0]); w != nil {
			found = append(found, fmt.Sprintf("%s (%s).", oddity[1], w.where))
		}
	}
	return found
}

func (f *facts) conclusion() string {
	switch verdict := verdictOf(f.scores); {
	case verdict != report.Clean && len(f.findings) > 0:
		return fmt.Sprintf("The file is %s: it %s", verdict, lowerFirst(f.findings[0].Message))
	case f.lead() != nil && f.lead().IsFlaw():
		return "The file shows no intent to harm, but has a flaw: it " + lowerFirst(f.lead().Message)
	case f.unread:
		return "No chain of harm was found, but some of the code could not be followed."
	}
	return "No chain of harm was found in the file."
}

// withoutConsent tells how the flagged code comes to run, and whether anything stands in its way.
func (f *facts) withoutConsent() string {
	lead := f.lead()
	if lead == nil {
		var acts []string
		for _, e := range f.effects {
			if e.Phase.Unasked() {
				acts = append(acts, evidence.EffectLabel(e))
			}
		}
		return "Nothing that a rule flags. Before the user calls anything, it " + series(acts, "; ", "has no effect that the analysis knows") + "."
	}
	text := "The flagged code runs " + timing(lead.Phase, lead.Trigger)
	if lead.Phase.Unasked() {
		text = "With no call from the user, it runs automatically " + phaseWords[lead.Phase]
	}
	if calls := slices.DeleteFunc(slices.Clone(lead.Trace), func(step report.Step) bool { return !f.isCall(step) }); len(calls) > 1 {
		text += ": " + f.retrace(calls)
	}
	if text += "."; f.isFlagged() && f.witness("guard:prompted", "guard:command-line", "guard:env.variable") == nil {
		text += " Nobody is asked, and no option turns it off."
	}
	isVerified := slices.ContainsFunc(f.behavioursIn("it is verified", false), func(c claim) bool { return c.status != refuted })
	if strings.HasPrefix(lead.Rule, "execution/") && f.witness("reads:network") != nil && !isVerified {
		text += " What it fetches is run without validation."
	}
	return text
}

// advice adds to that for the package what the file itself suggests.
func (f *facts) advice(forPackage []string) []string {
	advice := slices.Clone(forPackage)
	switch lead := f.lead(); {
	case lead != nil && lead.IsFlaw():
		return []string{"Keep the server away from clients that you do not trust, and tell the maintainer of " + f.where(lead.Location) + "."}
	case len(advice) == 0:
		return []string{"Nothing in this file calls for action. Scan the whole package before you trust it."}
	case f.isInjected():
		advice = append(advice, "Compare the file with the project's own source, to find which release or account brought in the added lines, and audit your other dependencies for them.")
	}
	if verdictOf(f.scores) == report.Malicious {
		advice = append(advice, "Warn others who may have installed it.")
	}
	return advice
}
