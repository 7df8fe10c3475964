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
}

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	config   Config
	endpoint *url.URL
	http     *http.Client
	slots    chan struct{}
	budget   budget
	breaker  breaker
	// secrets are what a server is trusted with, and must not pass back into a report.
	secrets *strings.Replacer
	// dropped is the set of parameters that the server has rejected.
	dropped atomic.Uint32
}

// New returns a Client, without calling the server. Jobs, Timeout and Getenv must be set.
func New(config Config) (*Client, error) {
	endpoint, err := config.resolve()
	if err != nil {
		return nil, err
	}
	return &Client{
		config: config, endpoint: endpoint, slots: make(chan struct{}, config.Jobs), budget: budget{limit: config.MaxTokens},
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
	stored := cache(c.config.CacheDir)
	r, found := stored.get(key)
	if found {
		answer.Usage.Cached = 1
	} else {
		if r, err = c.call(ctx, request, &answer); err != nil {
			return answer, err
		}
		if err := stored.put(key, r); err != nil {
			answer.Notes = append(answer.Notes, "Answers could not be cached: name a folder that you can write to with --cache-dir.")
		}
	}
	switch r.Ending {
	case refused:
		return answer, ErrRefused
	case cutOff:
		return answer, ErrCutOff
	}
	answer.Text = r.Text
	return answer, nil
}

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
	usage := &answer.Usage
	usage.Calls = 1
	r, err := c.exchange(ctx, request, func(note string) { answer.Notes = append(answer.Notes, note) })
	// A call that timed out may have been paid for in full, so it keeps what it reserved.
	if !errors.Is(err, errTimedOut) {
		defer func() { c.budget.settle(reserved, usage.InputTokens+usage.OutputTokens) }()
	}
	if ctx.Err() == nil && !errors.Is(err, ErrPromptCut) {
		c.breaker.record(err)
	}
	if err != nil {
		return r, err
	}
	r.Text = c.secrets.Replace(strings.ToValidUTF8(r.Text, "\uFFFD"))
	usage.InputTokens = cmp.Or(max(r.InputTokens, 0), request.InputTokens())
	usage.OutputTokens = cmp.Or(max(r.OutputTokens, 0), Tokens(r.Text))
	if wasTruncated(request.System+"\n"+request.User, r.InputTokens) {
		return r, ErrPromptCut
	}
	return r, nil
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
