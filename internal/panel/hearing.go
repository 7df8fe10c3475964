package panel

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"github.com/customs/customs/report"
)

// A transcript is what the model said of one excerpt. It does not change once written.
type transcript struct {
	ledger
	excerpt [sha256.Size]byte
	// sawInjection says that the excerpt addressed the model, so the answers serve no other.
	sawInjection bool
	// granted is what reviewers were shown on request, and refused says that one still wanted more.
	granted   []grant
	refused   bool
	reports   []report.Assessment
	critiques []critique
	final     *report.Assessment
}

// A hearing is the three stages on one subject, under way.
type hearing struct {
	*transcript
	panel   *Panel
	window  window
	subject *subject
	// shown grows as reviewers ask for more.
	shown  excerpt
	quotes finder
	rounds int
}

// hear runs the three stages, as far as there are answers to go on with. It also returns the last excerpt.
func (p *Panel) hear(ctx context.Context, s *subject, w window, first excerpt, given []report.Assessment) (*transcript, excerpt) {
	h := &hearing{transcript: &transcript{excerpt: first.digest()}, panel: p, window: w, subject: s, shown: first, quotes: newFinder(s)}
	h.takeReports(ctx, given)
	if len(h.reports) > 0 && !h.mustStop() {
		h.takeCritiques(ctx)
	}
	if len(h.critiques) > 0 && !h.mustStop() {
		h.takeFinal(ctx)
	}
	return h.transcript, h.shown
}

func (e excerpt) digest() [sha256.Size]byte { return sha256.Sum256([]byte(e.text)) }

func (h *hearing) question(number int, opinions string) question {
	return question{Code: h.shown.text, Opinions: opinions, Number: number, MayAsk: h.window.mayAsk() && h.rounds < maxRounds, Round: h.rounds}
}

func (h *hearing) assess(ctx context.Context, l *ledger, call string, st stage, q question) opinion[report.Assessment] {
	o := ask(ctx, h.panel, l, inquiry{call, st, q, h.window}, readAssessment)
	if o.value.Model = h.panel.options.Model; o.given {
		o.value.Citations = l.verify(h.quotes, call, o.value.Citations)
	}
	return o
}

func (h *hearing) takeReports(ctx context.Context, given []report.Assessment) {
	for _, a := range given {
		a.Citations = h.quotes.verify(a.Citations)
		h.reports = append(h.reports, a)
	}
	if len(given) > 0 {
		return
	}
	h.reports = poll(h, func(l *ledger, number int) opinion[report.Assessment] {
		o := h.assess(ctx, l, fmt.Sprint("report ", number), reportStage, h.question(number, ""))
		o.value.Viewpoint = viewpointOf(number).Role
		return o
	})
}

func (h *hearing) takeCritiques(ctx context.Context) {
	reports := opinions(h.reports, nil, h.window.opinionTokens())
	h.critiques = poll(h, func(l *ledger, number int) opinion[critique] {
		call := fmt.Sprint("critique ", number)
		o := ask(ctx, h.panel, l, inquiry{call, critiqueStage, h.question(number, reports), h.window}, readCritique)
		if o.given {
			o.value.Citations = l.verify(h.quotes, call, o.value.Citations)
		}
		return o
	})
}

func (h *hearing) takeFinal(ctx context.Context) {
	q := question{Code: h.shown.text, Opinions: opinions(h.reports, h.critiques, h.window.opinionTokens()), Number: 1}
	if o := h.assess(ctx, &h.ledger, "the final judgement", finalStage, q); o.given {
		h.final, h.refused = &o.value, h.refused || h.wantsMore(o.requests)
	}
}

func (l *ledger) verify(quotes finder, call string, citations report.Citations) report.Citations {
	citations = quotes.verify(citations)
	if len(citations.Struck) > 0 {
		l.faults = append(l.faults, fault{cause: report.ModelAnswer, call: call, detail: "a quote is not in the code, and was struck with its claim"})
	}
	return citations
}

// poll asks all members at once, and again those who are shown more. It returns the answers in the members' order.
func poll[T report.Assessment | critique](h *hearing, member func(*ledger, int) opinion[T]) (answers []T) {
	all := make([]opinion[T], h.panel.options.Size)
	due := slices.Repeat([]bool{true}, len(all))
	for slices.Contains(due, true) {
		ledgers := make([]ledger, len(all))
		var members sync.WaitGroup
		for i := range all {
			if due[i] {
				members.Go(func() { all[i] = member(&ledgers[i], i+1) })
			}
		}
		members.Wait()
		var requests []request
		for i, o := range all {
			h.merge(&ledgers[i])
			if due[i] = due[i] && len(o.requests) > 0 && (!o.given || h.wantsMore(o.requests)); due[i] {
				requests = append(requests, o.requests...)
			}
		}
		if len(requests) > 0 && !h.grant(requests) {
			break
		}
	}
	for _, o := range all {
		if o.given {
			answers = append(answers, o.value)
		}
	}
	return answers
}

// wantsMore reports whether any request is for something that is neither shown nor answered.
func (h *hearing) wantsMore(requests []request) bool {
	return slices.ContainsFunc(requests, func(wish request) bool {
		if h.wasGranted(wish) {
			return false
		}
		spans := h.subject.look(wish).spans
		return len(spans) == 0 || slices.ContainsFunc(spans, func(at span) bool { return !h.shown.shows(at) })
	})
}

func (h *hearing) wasGranted(wish request) bool {
	return slices.ContainsFunc(h.granted, func(g grant) bool { return g.request == wish })
}

// grant starts another round, with an excerpt that holds what was asked for. It is false if there can be none.
func (h *hearing) grant(requests []request) bool {
	if h.mustStop() {
		return false
	}
	if !h.question(0, "").MayAsk {
		h.refused = true
		return false
	}
	h.rounds++
	for _, wish := range requests {
		if !h.wasGranted(wish) {
			h.granted = append(h.granted, h.subject.look(wish))
		}
	}
	h.shown, h.quotes = slice(h.subject, h.granted, h.window.codeTokens()), newFinder(h.subject)
	return true
}
