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
	DefaultSize = 3
	// FirstContext is tried when none is named. Hosted models all take it.
	FirstContext = 64_000
	MinContext   = 3000
	MaxSize      = 9
	// MinAnswerTokens leaves room for a few words in each field.
	MinAnswerTokens = 256
)

// maxTranscripts bounds the payloads that a long-running panel keeps answers for.
const maxTranscripts = 4096

// Options configure a Panel. A number that is 0 gets its default.
type Options struct {
	Model string
	// Size is the number of reports, and of critiques.
	Size int
	// Context bounds a prompt and its answer together, and AnswerTokens the answer.
	// With no Context, the panel falls back from FirstContext to what the server takes.
	Context, AnswerTokens int
	// MaxTokens is the client's budget, or 0.
	MaxTokens int
	// Files is how many files are reviewed at once.
	Files int
}

// A Panel reviews files with a model. It is safe for concurrent use.
type Panel struct {
	options Options
	// client is nil in a dry run.
	client  *model.Client
	windows windowFinder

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

// NewPanel returns a Panel. With a nil client it only plans its calls.
func NewPanel(options Options, client *model.Client) (*Panel, error) {
	options.Size, options.Files = cmp.Or(options.Size, DefaultSize), max(options.Files, 1)
	w := options.windowOf(cmp.Or(options.Context, FirstContext))
	switch {
	case options.Size < 1 || options.Size > MaxSize:
		return nil, fmt.Errorf("a panel of %d is out of range: set --panel from 1 to %d", options.Size, MaxSize)
	case w.context < MinContext:
		return nil, fmt.Errorf("a context of %d tokens leaves no room for code: set --context to %d or more", w.context, MinContext)
	case options.AnswerTokens < 0 || w.answer < MinAnswerTokens || w.answer > w.context/3:
		return nil, fmt.Errorf("answers of %d tokens do not suit a context of %d: set --answer-tokens from %d to %d, or raise --context",
			options.AnswerTokens, w.context, MinAnswerTokens, w.context/3)
	}
	return &Panel{
		options: options, client: client, windows: windowFinder{start: w.context, falls: map[int]int{}},
		transcripts: map[[sha256.Size]byte]*transcriptSlot{},
	}, nil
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
			r.decide(false)
			r.faults = append(r.faults, fault{cause: report.Internal, call: "the review", detail: fmt.Sprintf("customs failed (%v); please report that as a bug", problem)})
		}
	}()
	if p.client == nil {
		p.plan(r)
		return
	}
	r.calibration = p.calibrate(ctx, &r.ledger)
	m := p.slotFor(r)
	m.Lock()
	defer m.Unlock()
	var t *transcript
	p.inWindow(&r.ledger, func(w window) *ledger {
		e := slice(r.subject, nil, w.codeTokens())
		if r.observe(e); r.borrow(m.transcript, e, p.options.Model) {
			t = nil
			return &ledger{}
		}
		t, e = p.hear(ctx, r.subject, w, e, r.given)
		r.observe(e)
		return &t.ledger
	})
	if t == nil {
		return
	}
	t.sawInjection = r.injection != nil
	r.usage.Add(t.usage)
	r.adopt(t, p.options.Model)
	// What a reviewer asked for belongs to one package.
	if !t.hadTransientFault() && len(t.granted) == 0 && !t.refused {
		m.transcript = t
	}
}

// borrow adopts the transcript of another file with the same payload, if there is
// one. Other code around a payload may change its meaning, so clearing is never borrowed.
func (r *fileReview) borrow(t *transcript, e excerpt, author string) bool {
	if t == nil {
		return false
	}
	borrowed := *r
	borrowed.adopt(t, author)
	if t.excerpt != e.digest() && (borrowed.review.Outcome == report.Cleared || t.sawInjection) {
		return false
	}
	*r = borrowed
	r.review.Reused = true
	return true
}

// slotFor shares none in a batch, whose requests must not depend on the order of the files.
func (p *Panel) slotFor(r *fileReview) *transcriptSlot {
	if len(r.given) > 0 || p.client != nil && p.client.IsBatch() {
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
