// Package panel gathers several reports on a file, critiques that check
// those reports against the code, and a final judgement. A model may sit on it,
// under rules of authority; without one, the built-in reviewer does.
package panel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/report"
)

// The defaults and bounds of Options.
const (
	DefaultSize    = 3
	DefaultContext = 8000
	MinContext     = 3000
	MaxSize        = 9
	// MinAnswerTokens leaves room for a few words in each field.
	MinAnswerTokens = 256
)

// instructionTokens covers the longest prompt without its code and opinions.
const instructionTokens = 900

// maxTranscripts bounds the payloads that a long-running panel keeps answers for.
const maxTranscripts = 4096

// Options configure a Panel. A number that is 0 gets its default.
type Options struct {
	Model string
	// Size is the number of reports, and of critiques.
	Size int
	// Context bounds a prompt and its answer together, and AnswerTokens the answer.
	Context, AnswerTokens int
	// Files is how many files are reviewed at once.
	Files int
}

// A Panel reviews files with a model. It is safe for concurrent use.
type Panel struct {
	options Options
	// client is nil in a dry run.
	client *model.Client

	calibrating sync.Mutex
	calibration *calibration

	transcriptsMu sync.Mutex
	transcripts   map[[sha256.Size]byte]*transcriptSlot
}

// A transcriptSlot holds the transcript for a payload. Its lock is held while the model is asked.
type transcriptSlot struct {
	sync.Mutex
	transcript *transcript
}

// A transcript is what the model said of one excerpt. It does not change once written.
type transcript struct {
	ledger
	excerpt [sha256.Size]byte
	// sawInjection says that the excerpt addressed the model, so the answers serve no other.
	sawInjection bool
	reports      []report.Assessment
	critiques    []critique
	final        *report.Assessment
}

// NewPanel returns a Panel. With a nil client it only plans its calls.
func NewPanel(options Options, client *model.Client) (*Panel, error) {
	options.Size, options.Context = cmp.Or(options.Size, DefaultSize), cmp.Or(options.Context, DefaultContext)
	options.AnswerTokens, options.Files = cmp.Or(options.AnswerTokens, min(options.Context/8, 4096)), max(options.Files, 1)
	switch {
	case options.Size < 1 || options.Size > MaxSize:
		return nil, fmt.Errorf("a panel of %d is out of range: set --panel from 1 to %d", options.Size, MaxSize)
	case options.Context < MinContext:
		return nil, fmt.Errorf("a context of %d tokens leaves no room for code: set --context to %d or more", options.Context, MinContext)
	case options.AnswerTokens < MinAnswerTokens || options.AnswerTokens > options.Context/3:
		return nil, fmt.Errorf("answers of %d tokens do not suit a context of %d: set --answer-tokens from %d to %d, or raise --context",
			options.AnswerTokens, options.Context, MinAnswerTokens, options.Context/3)
	}
	return &Panel{options: options, client: client, transcripts: map[[sha256.Size]byte]*transcriptSlot{}}, nil
}

func (p *Panel) opinionTokens() int { return p.options.Context / 4 }

func (p *Panel) codeTokens() int {
	return p.options.Context - p.options.AnswerTokens - p.opinionTokens() - instructionTokens
}

// Review holds the reviews of all the worklists, the most doubtful file first,
// and enters the results in their reports.
func (p *Panel) Review(ctx context.Context, worklists ...*Worklist) {
	var pending []*fileReview
	reviews := make([][]*fileReview, len(worklists))
	for i, w := range worklists {
		for _, s := range w.subjects {
			reviews[i] = append(reviews[i], &fileReview{subject: s, given: w.Given, size: p.options.Size})
		}
		pending = append(pending, reviews[i]...)
	}
	slices.SortStableFunc(pending, func(a, b *fileReview) int { return compareDoubt(a.subject.scores, b.subject.scores) })
	var group errgroup.Group
	group.SetLimit(p.options.Files)
	for _, r := range pending {
		group.Go(func() error { p.reviewFile(ctx, r); return nil })
	}
	_ = group.Wait() // faults are in the reviews
	for i, w := range worklists {
		w.Report.Panel = &report.Panel{Model: p.options.Model, DryRun: p.client == nil, AnalysisVerdict: w.Report.Verdict}
		w.enterReviews(reviews[i])
	}
}

// reviewFile reviews one file, with the answers for another that has its payload where that is safe.
func (p *Panel) reviewFile(ctx context.Context, r *fileReview) {
	defer func() {
		if problem := recover(); problem != nil {
			r.review = newReview(r.subject)
			r.review.Outcome, r.review.Reason = r.decide(false)
			r.faults = append(r.faults, fault{cause: report.Internal, call: "the review", detail: fmt.Sprintf("customs failed (%v); please report that as a bug", problem)})
		}
	}()
	e := slice(r.subject, p.codeTokens())
	if p.client == nil {
		p.plan(r, e)
		return
	}
	r.calibration = p.calibrate(ctx, &r.ledger)
	r.observe(e)
	m := p.slotFor(r)
	m.Lock()
	defer m.Unlock()
	// Other code around the same payload may change its meaning, so clearing is never borrowed.
	if t := m.transcript; t != nil {
		borrowed := *r
		borrowed.adopt(t, p.options.Model)
		if t.excerpt == sha256.Sum256([]byte(e.text)) || borrowed.review.Outcome != report.Cleared && !t.sawInjection {
			*r = borrowed
			r.review.Reused = true
			return
		}
	}
	t := p.runStages(ctx, r.subject, e, r.given)
	t.sawInjection = r.injection != nil
	r.usage.Add(t.usage)
	r.adopt(t, p.options.Model)
	if !t.hadTransientFault() {
		m.transcript = t
	}
}

func (p *Panel) slotFor(r *fileReview) *transcriptSlot {
	if len(r.given) > 0 {
		return &transcriptSlot{}
	}
	key := r.subject.payload()
	p.transcriptsMu.Lock()
	defer p.transcriptsMu.Unlock()
	if p.transcripts[key] == nil {
		if len(p.transcripts) == maxTranscripts {
			clear(p.transcripts)
		}
		p.transcripts[key] = &transcriptSlot{}
	}
	return p.transcripts[key]
}

// runStages runs the three stages, as far as there are answers to go on with.
func (p *Panel) runStages(ctx context.Context, s *subject, e excerpt, given []report.Assessment) *transcript {
	t, quotes := &transcript{excerpt: sha256.Sum256([]byte(e.text))}, newFinder(s)
	assess := func(l *ledger, call string, st stage, q question) (report.Assessment, bool) {
		a, answered := ask(ctx, p, l, call, st.request(q, p.options.AnswerTokens), readAssessment)
		if a.Model = p.options.Model; answered {
			a.Citations = l.verify(quotes, call, a.Citations)
		}
		return a, answered
	}
	for _, a := range given {
		a.Citations = quotes.verify(a.Citations)
		t.reports = append(t.reports, a)
	}
	if len(given) == 0 {
		t.reports = poll(p.options.Size, &t.ledger, func(l *ledger, number int) (report.Assessment, bool) {
			a, answered := assess(l, fmt.Sprint("report ", number), reportStage, question{Code: e.text, Number: number})
			a.Viewpoint = viewpointOf(number).Role
			return a, answered
		})
	}
	if len(t.reports) == 0 {
		return t
	}
	reports := opinions(t.reports, nil, p.opinionTokens())
	t.critiques = poll(p.options.Size, &t.ledger, func(l *ledger, number int) (critique, bool) {
		call := fmt.Sprint("critique ", number)
		c, answered := ask(ctx, p, l, call, critiqueStage.request(question{Code: e.text, Opinions: reports, Number: number}, p.options.AnswerTokens), readCritique)
		if answered {
			c.Citations = l.verify(quotes, call, c.Citations)
		}
		return c, answered
	})
	if len(t.critiques) == 0 {
		return t
	}
	q := question{Code: e.text, Opinions: opinions(t.reports, t.critiques, p.opinionTokens()), Number: 1}
	if final, answered := assess(&t.ledger, "the final judgement", finalStage, q); answered {
		t.final = &final
	}
	return t
}

func (l *ledger) verify(quotes finder, call string, citations report.Citations) report.Citations {
	citations = quotes.verify(citations)
	if len(citations.Struck) > 0 {
		l.faults = append(l.faults, fault{cause: report.ModelAnswer, call: call, detail: "a quote is not in the code, and was struck with its claim"})
	}
	return citations
}

// poll asks all members at once, and returns the answers in the members' order.
func poll[T report.Assessment | critique](size int, l *ledger, member func(*ledger, int) (T, bool)) (answers []T) {
	all, answered, ledgers := make([]T, size), make([]bool, size), make([]ledger, size)
	var members sync.WaitGroup
	for i := range size {
		members.Go(func() { all[i], answered[i] = member(&ledgers[i], i+1) })
	}
	members.Wait()
	for i := range size {
		if l.merge(&ledgers[i]); answered[i] {
			answers = append(answers, all[i])
		}
	}
	return answers
}

// plan counts the calls that a review would make, with every answer at its longest and none cached.
func (p *Panel) plan(r *fileReview, e excerpt) {
	count := func(request model.Request, calls, opinionTokens int) {
		r.usage.Add(report.Usage{Calls: calls, InputTokens: calls * (request.InputTokens() + opinionTokens), OutputTokens: calls * request.MaxOutput})
	}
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
			count(p.trialRequest(t), 1, 0)
		}
	}
	p.calibrating.Unlock()

	size, answer, q := p.options.Size, p.options.AnswerTokens, question{Code: e.text, Number: 1}
	first := reportStage.request(q, answer)
	if len(r.given) == 0 {
		count(first, size, 0)
	} else {
		first = critiqueStage.request(question{Code: e.text, Opinions: opinions(r.given, nil, p.opinionTokens()), Number: 1}, answer)
	}
	count(critiqueStage.request(q, answer), size, p.opinionTokens())
	count(finalStage.request(q, answer), 1, p.opinionTokens())
	r.review.Prompt = first.System + "\n" + first.User
}
