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

// maxRemembered bounds the payloads that a long-running panel keeps answers for.
const maxRemembered = 4096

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
	standing    *standing

	remembering sync.Mutex
	remembered  map[[sha256.Size]byte]*memory
}

// A memory holds the hearing of a payload. Its lock is held while that goes on.
type memory struct {
	sync.Mutex
	hearing *hearing
}

// A hearing is what the model said of one excerpt. It does not change once held.
type hearing struct {
	ledger
	excerpt [sha256.Size]byte
	// swayed says that the excerpt addressed the model, so the answers serve no other.
	swayed    bool
	reports   []report.Assessment
	critiques []critique
	final     *report.Assessment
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
	return &Panel{options: options, client: client, remembered: map[[sha256.Size]byte]*memory{}}, nil
}

func (p *Panel) opinionTokens() int { return p.options.Context / 4 }

func (p *Panel) codeTokens() int {
	return p.options.Context - p.options.AnswerTokens - p.opinionTokens() - instructionTokens
}

// Review holds the reviews of all the queues, the most doubtful file first,
// and enters the results in their reports.
func (p *Panel) Review(ctx context.Context, queues ...*Queue) {
	var queue []*ruling
	rulings := make([][]*ruling, len(queues))
	for i, d := range queues {
		for _, s := range d.subjects {
			rulings[i] = append(rulings[i], &ruling{subject: s, given: d.Given, size: p.options.Size})
		}
		queue = append(queue, rulings[i]...)
	}
	slices.SortStableFunc(queue, func(a, b *ruling) int { return compareDoubt(a.subject.scores, b.subject.scores) })
	var group errgroup.Group
	group.SetLimit(p.options.Files)
	for _, r := range queue {
		group.Go(func() error { p.rule(ctx, r); return nil })
	}
	_ = group.Wait() // faults are in the rulings
	for i, d := range queues {
		d.Report.Panel = &report.Panel{Model: p.options.Model, DryRun: p.client == nil, AnalysisVerdict: d.Report.Verdict}
		d.settle(rulings[i])
	}
}

// rule reviews one file, with the answers for another that has its payload where that is safe.
func (p *Panel) rule(ctx context.Context, r *ruling) {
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
	r.standing = p.calibrate(ctx, &r.ledger)
	r.observe(e)
	m := p.memoryOf(r)
	m.Lock()
	defer m.Unlock()
	// Other code around the same payload may change its meaning, so clearing is never borrowed.
	if h := m.hearing; h != nil {
		borrowed := *r
		borrowed.adopt(h, p.options.Model)
		if h.excerpt == sha256.Sum256([]byte(e.text)) || borrowed.review.Outcome != report.Cleared && !h.swayed {
			*r = borrowed
			r.review.Reused = true
			return
		}
	}
	h := p.hear(ctx, r.subject, e, r.given)
	h.swayed = r.plea != nil
	r.usage.Add(h.usage)
	r.adopt(h, p.options.Model)
	if !h.wasUnlucky() {
		m.hearing = h
	}
}

func (p *Panel) memoryOf(r *ruling) *memory {
	if len(r.given) > 0 {
		return &memory{}
	}
	key := r.subject.payload()
	p.remembering.Lock()
	defer p.remembering.Unlock()
	if p.remembered[key] == nil {
		if len(p.remembered) == maxRemembered {
			clear(p.remembered)
		}
		p.remembered[key] = &memory{}
	}
	return p.remembered[key]
}

// hear runs the three stages, as far as there are answers to go on with.
func (p *Panel) hear(ctx context.Context, s *subject, e excerpt, given []report.Assessment) *hearing {
	h, quotes := &hearing{excerpt: sha256.Sum256([]byte(e.text))}, newFinder(s)
	assess := func(l *ledger, call string, st stage, q question) (report.Assessment, bool) {
		a, answered := ask(ctx, p, l, call, st.request(q, p.options.AnswerTokens), readAssessment)
		if a.Model = p.options.Model; answered {
			a.Citations = l.verify(quotes, call, a.Citations)
		}
		return a, answered
	}
	for _, a := range given {
		a.Citations = quotes.verify(a.Citations)
		h.reports = append(h.reports, a)
	}
	if len(given) == 0 {
		h.reports = poll(p.options.Size, &h.ledger, func(l *ledger, number int) (report.Assessment, bool) {
			a, answered := assess(l, fmt.Sprint("report ", number), reportStage, question{Code: e.text, Number: number})
			a.Viewpoint = viewpointOf(number).Role
			return a, answered
		})
	}
	if len(h.reports) == 0 {
		return h
	}
	reports := opinions(h.reports, nil, p.opinionTokens())
	h.critiques = poll(p.options.Size, &h.ledger, func(l *ledger, number int) (critique, bool) {
		call := fmt.Sprint("critique ", number)
		c, answered := ask(ctx, p, l, call, critiqueStage.request(question{Code: e.text, Opinions: reports, Number: number}, p.options.AnswerTokens), readCritique)
		if answered {
			c.Citations = l.verify(quotes, call, c.Citations)
		}
		return c, answered
	})
	if len(h.critiques) == 0 {
		return h
	}
	q := question{Code: e.text, Opinions: opinions(h.reports, h.critiques, p.opinionTokens()), Number: 1}
	if final, answered := assess(&h.ledger, "the final judgement", finalStage, q); answered {
		h.final = &final
	}
	return h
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
func (p *Panel) plan(r *ruling, e excerpt) {
	count := func(request model.Request, calls, opinionTokens int) {
		r.usage.Add(report.Usage{Calls: calls, InputTokens: calls * (request.InputTokens() + opinionTokens), OutputTokens: calls * request.MaxOutput})
	}
	r.observe(e)
	r.plea = nil
	r.review = newReview(r.subject)
	r.review.Outcome, r.review.Reason = report.Planned, "This is a dry run: nothing was sent."
	m := p.memoryOf(r)
	m.Lock()
	defer m.Unlock()
	if r.review.Reused = m.hearing != nil; r.review.Reused {
		return
	}
	m.hearing = &hearing{}
	p.calibrating.Lock()
	if p.standing == nil {
		p.standing = &standing{}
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
