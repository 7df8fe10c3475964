package panel

import (
	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/report"
)

// plan counts the calls that a review would make, with every answer at its longest, none cached and no request for more.
func (p *Panel) plan(r *fileReview) {
	count := func(request model.Request, calls, opinionTokens int) {
		r.usage.Add(report.Usage{Calls: calls, InputTokens: calls * (request.InputTokens() + opinionTokens), OutputTokens: calls * request.MaxOutput})
	}
	w := p.options.windowOf(p.windows.start)
	e := slice(r.subject, nil, w.codeTokens())
	r.observe(e)
	r.injection = nil
	r.review = newReview(r.subject)
	r.review.Outcome, r.review.Reason = report.Planned, "This is a dry run: nothing was sent."
	m := p.slotFor(r)
	m.Lock()
	defer m.Unlock()
	if r.review.Reused = m.transcript != nil; r.review.Reused {
		return
	}
	m.transcript = &transcript{}
	p.calibrating.Lock()
	if p.calibration == nil {
		p.calibration = &calibration{}
		for _, t := range trials() {
			count(t.inquiry(w).request(), 1, 0)
		}
	}
	p.calibrating.Unlock()

	size, q := p.options.Size, question{Code: e.text, Number: 1, MayAsk: w.mayAsk()}
	first := reportStage.request(q, w.answer)
	if len(r.given) == 0 {
		count(first, size, 0)
	} else {
		withReports := q
		withReports.Opinions = opinions(r.given, nil, w.opinionTokens())
		first = critiqueStage.request(withReports, w.answer)
	}
	count(critiqueStage.request(q, w.answer), size, w.opinionTokens())
	count(finalStage.request(q, w.answer), 1, w.opinionTokens())
	r.review.Prompt = first.System + "\n" + first.User
}
