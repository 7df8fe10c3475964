package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/textfile"
)

// OpenAI's limits on one file of requests. What is past them waits for the next.
const (
	maxBatchRequests = 50_000
	maxBatchBytes    = 200_000_000
)

// A Batch stands in for a server. It answers from files in the format of
// OpenAI's Batch API, and collects the requests that those leave open. A request
// is named by a digest of its content, so nothing else passes between runs.
// It is safe for concurrent use.
type Batch struct {
	mu      sync.Mutex
	answers map[string]batchAnswer
	asked   map[string]bool
	open    map[string][]byte
	// complaints are those of the requests that failed.
	complaints []string
}

// A batchAnswer is a line of an output or an error file.
type batchAnswer struct {
	ID       string `json:"custom_id"`
	Response struct {
		Status int             `json:"status_code"`
		Body   json.RawMessage `json:"body"`
	} `json:"response"`
	Error json.RawMessage `json:"error"`
	// Method is only in a file of requests.
	Method string `json:"method"`
}

type batchRequest struct {
	ID     string          `json:"custom_id"`
	Method string          `json:"method"`
	URL    string          `json:"url"`
	Body   json.RawMessage `json:"body"`
}

// NewBatch returns a Batch that has no answers yet.
func NewBatch() *Batch {
	return &Batch{answers: map[string]batchAnswer{}, asked: map[string]bool{}, open: map[string][]byte{}}
}

// ReadAnswers adds those of an output or an error file, in any order.
func (b *Batch) ReadAnswers(in io.Reader) error {
	text, err := textfile.Read(in)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\n"))
		var value json.RawMessage
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("line %d is not valid JSON (%w): download the batch's output file again", lineAt(text, start), err)
		}
		lines := []json.RawMessage{value}
		if value[0] == '[' {
			_ = json.Unmarshal(value, &lines) // it is valid, and a list
		}
		for _, line := range lines {
			if err := b.add(line); err != nil {
				return fmt.Errorf("line %d %w", lineAt(text, start), err)
			}
		}
	}
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

func (b *Batch) add(line []byte) error {
	var a batchAnswer
	switch err := json.Unmarshal(line, &a); {
	case a.Method != "":
		return errors.New("is a request, not an answer: name the output file that the batch gave")
	case err != nil || a.ID == "" || a.Response.Body == nil && a.Error == nil:
		return errors.New("is not a batch's answer: each line needs custom_id, and response or error")
	}
	if a.Response.Status == 0 && bytes.Contains(a.Response.Body, []byte(`"choices"`)) {
		a.Response.Status = http.StatusOK
	}
	if a.Response.Status != http.StatusOK {
		b.complaints = append(b.complaints, complaintIn(a.failure()))
	}
	if b.answers[a.ID].Response.Status != http.StatusOK {
		b.answers[a.ID] = a
	}
	return nil
}

// failure returns the error, which OpenAI puts in the body, and vLLM beside it.
func (a batchAnswer) failure() []byte {
	if len(a.Response.Body) > len("null") {
		return a.Response.Body
	}
	return a.Error
}

// answer returns ErrPending, with the cause if one is known, unless the files settle the request.
func (b *Batch) answer(id string) (reply, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.asked[id] = true
	a, found := b.answers[id]
	if !found {
		return reply{}, ErrPending
	}
	if a.Response.Status == http.StatusOK {
		if r, err := decodeCompletion(a.Response.Body); err == nil {
			return r, nil
		}
		return reply{}, fmt.Errorf("%w, as the last one held no usable completion", ErrPending)
	}
	if r, settled := readComplaint(max(a.Response.Status, http.StatusBadRequest), a.failure()); settled {
		return r, nil
	}
	return reply{}, fmt.Errorf("%w, as the last one failed (%s)", ErrPending, shortened(complaintIn(a.failure())))
}

func (b *Batch) noteAsked(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.asked[id] = true
}

// rejected adds the parameters that the failed requests were rejected for.
func (b *Batch) rejected(dropped parameter) parameter {
	b.mu.Lock()
	defer b.mu.Unlock()
	known := dropped
	for _, complaint := range b.complaints {
		if r, found := remedyFor(complaint, known); found {
			dropped |= r.parameter
		}
	}
	return dropped
}

// leaveOpen reports whether the request is new.
func (b *Batch) leaveOpen(id string, body []byte) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	isNew := b.open[id] == nil
	b.open[id] = body
	return isNew
}

// WriteRequests writes the requests that have no answer, as an input file, and returns how many.
func (b *Batch) WriteRequests(out io.Writer) (written int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	size := 0
	for _, id := range slices.Sorted(maps.Keys(b.open)) {
		line, err := json.Marshal(batchRequest{id, http.MethodPost, "/v1/chat/completions", b.open[id]})
		if size += len(line) + 1; err != nil || written == maxBatchRequests || size > maxBatchBytes {
			return written, err
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return written, err
		}
		written++
	}
	return written, nil
}

// Counts returns how many requests have no answer, and how many answers met no request.
func (b *Batch) Counts() (open, unused int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for id := range b.answers {
		if !b.asked[id] {
			unused++
		}
	}
	return len(b.open), unused
}

// callBatch is call for a Client that has files in place of a server.
func (c *Client) callBatch(id string, request Request, answer *Answer) (reply, error) {
	r, err := c.config.Batch.answer(id)
	if err == nil {
		return c.accept(request, r, answer), nil
	}
	body, encodeErr := c.config.API.encode(c.config.Name, request, c.droppedInBatch())
	if encodeErr != nil {
		return r, encodeErr
	}
	reserved := request.InputTokens() + request.MaxOutput
	if !c.budget.reserve(reserved) {
		return r, ErrBudget
	}
	used := 0
	if c.config.Batch.leaveOpen(id, body) {
		used = reserved
	}
	c.budget.settle(reserved, used)
	return r, err
}

// droppedInBatch keeps what earlier batches were rejected for in the cache, as each rejection can cost a day.
func (c *Client) droppedInBatch() parameter {
	c.readComplaints.Do(func() {
		stored := cache(c.config.CacheDir)
		key, _ := cacheKey(batchEndpoint, c.config.Name, Request{}) // an empty request always encodes
		earlier, _ := stored.get(key)
		// Every model that takes batches knows max_completion_tokens, and some know no max_tokens.
		dropped := c.config.Batch.rejected(earlier.Dropped | maxTokens)
		c.dropped.Store(uint32(dropped))
		_ = stored.put(key, reply{Ending: finished, Dropped: dropped}) // Ask reports a cache that cannot be written
	})
	return parameter(c.dropped.Load())
}
