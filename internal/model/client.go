package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-cleanhttp"

	"github.com/customs/customs/report"
)

// The errors of Ask that say something of the question or the model, not of the server.
var (
	ErrRefused   = errors.New("the model refused to answer: read the file by hand, or try another model")
	ErrCutOff    = errors.New("the answer was cut off: raise --answer-tokens")
	ErrThinking  = errors.New("the answer was cut off, as thinking counts against its tokens: raise --answer-tokens")
	ErrPending   = errors.New("the answer waits for the next batch")
	ErrPromptCut = errors.New("the prompt did not fit the server's context: lower --context, or give the server more")
	ErrBudget    = errors.New("the token budget is spent: raise --max-tokens")
)

var (
	errInterrupted = errors.New("the call was interrupted: run again to go on from the cached answers")
	errTimedOut    = errors.New("the call timed out")
)

// A Request is one question. Requests that are equal share a cached answer.
type Request struct {
	System, User      string
	Temperature, TopP float64
	// MaxOutput is in tokens.
	MaxOutput int
	Schema    Schema
}

// InputTokens estimates the size of the prompt, with what a chat template adds.
func (r Request) InputTokens() int {
	const template = 20
	return Tokens(r.System) + Tokens(r.User) + template
}

// An Answer is a model's text. Usage and Notes hold even when Ask fails.
type Answer struct {
	Text  string
	Usage report.Usage
	// Notes tell of trouble that was overcome.
	Notes []string
	// Window, with ErrPromptCut, is the server's context, or 0 if that is not known.
	Window int
}

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	config   Config
	endpoint *url.URL
	http     *http.Client
	slots    chan struct{}
	budget   *budget
	breaker  breaker
	// secrets are what a server is trusted with, and must not pass back into a report.
	secrets *strings.Replacer
	// dropped is the set of parameters that the server has rejected.
	dropped        atomic.Uint32
	readComplaints sync.Once
}

// New returns a Client, without calling the server. Jobs, Timeout and Getenv must be set.
func New(config Config) (*Client, error) {
	endpoint, err := config.resolve()
	if err != nil {
		return nil, err
	}
	return &Client{
		config: config, endpoint: endpoint, slots: make(chan struct{}, config.Jobs), budget: newBudget(config.MaxTokens),
		secrets: redactor(config.Key, endpoint),
		http: &http.Client{
			Transport: cleanhttp.DefaultPooledTransport(), Timeout: config.Timeout,
			// A redirect would take the key and the code to a host that the user did not name.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Ask returns the model's answer, from the cache if it was ever paid for.
func (c *Client) Ask(ctx context.Context, request Request) (answer Answer, err error) {
	key, err := cacheKey(c.endpoint.String(), c.config.Name, request)
	if err != nil {
		return answer, err
	}
	stored, batch := cache(c.config.CacheDir), c.config.Batch
	r, found := stored.get(key)
	switch {
	case found && batch != nil:
		batch.noteAsked(key)
		fallthrough
	case found:
		answer.Usage.Cached = 1
	case batch != nil:
		r, err = c.callBatch(key, request, &answer)
	default:
		r, err = c.call(ctx, request, &answer)
	}
	if err != nil {
		return answer, err
	}
	// A server may be given a larger context before the next run.
	if !found && (r.Ending != tooLong || batch != nil) && stored.put(key, r) != nil {
		answer.Notes = append(answer.Notes, "Answers could not be cached: name a folder that you can write to with --cache-dir.")
	}
	switch {
	case r.Ending == refused:
		return answer, ErrRefused
	case r.Ending == tooLong:
		answer.Window = r.Window
		return answer, ErrPromptCut
	case r.Ending == cutOff && (r.Thought || strings.TrimSpace(r.Text) == ""):
		return answer, ErrThinking
	case r.Ending == cutOff:
		return answer, ErrCutOff
	}
	answer.Text = r.Text
	return answer, nil
}

// IsBatch reports whether the Client answers from files, so that its answers may take several runs.
func (c *Client) IsBatch() bool { return c.config.Batch != nil }

// call asks the server, within the limits, and enters the cost in answer.
func (c *Client) call(ctx context.Context, request Request, answer *Answer) (reply, error) {
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return reply{}, errInterrupted
	}
	if err := c.breaker.check(); err != nil {
		return reply{}, err
	}
	reserved := request.InputTokens() + request.MaxOutput
	if !c.budget.reserve(reserved) {
		return reply{}, ErrBudget
	}
	answer.Usage.Calls = 1
	r, err := c.exchange(ctx, request, func(note string) { answer.Notes = append(answer.Notes, note) })
	if ctx.Err() == nil {
		c.breaker.record(err)
	}
	if err == nil {
		r = c.accept(request, r, answer)
	}
	used := answer.Usage.InputTokens + answer.Usage.OutputTokens
	if errors.Is(err, errTimedOut) { // it may have been paid for in full
		used = reserved
	}
	c.budget.settle(reserved, used)
	return r, err
}

// accept enters the cost of a reply, and checks that its server read all of the prompt.
func (c *Client) accept(request Request, r reply, answer *Answer) reply {
	if answer.Usage.Calls = 1; r.Ending == tooLong {
		return r
	}
	r.Text = c.secrets.Replace(strings.ToValidUTF8(r.Text, "\uFFFD"))
	answer.Usage.InputTokens = cmp.Or(max(r.InputTokens, 0), request.InputTokens())
	answer.Usage.OutputTokens = cmp.Or(max(r.OutputTokens, 0), Tokens(r.Text))
	if window, cut := truncation(request.System+"\n"+request.User, r.InputTokens); cut {
		return reply{Ending: tooLong, Window: window}
	}
	return r
}

// A breaker rests a server that keeps failing, so that a long run does not
// wait out the same time-out for every file.
type breaker struct {
	mu       sync.Mutex
	failures int
	last     error
	until    time.Time
}

const (
	failuresInARow = 6
	restPeriod     = 5 * time.Minute
)

func (b *breaker) check() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Now().Before(b.until) {
		return fmt.Errorf("the model was not asked, as %d calls in a row had failed; last, %w", failuresInARow, b.last)
	}
	return nil
}

func (b *breaker) record(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if err == nil {
		b.failures, b.until = 0, time.Time{}
		return
	}
	b.last = err
	if b.failures++; b.failures >= failuresInARow {
		b.until = time.Now().Add(restPeriod)
	}
}
