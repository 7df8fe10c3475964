// Package modeltest is a scripted model server on loopback, for tests. It
// speaks the OpenAI or the Anthropic protocol, by the route that is called.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Call is a request that the server got.
type Call struct {
	// Number counts from 1.
	Number int
	Path   string
	Header http.Header
	// Fields are those of the JSON body, and Prompt all of its messages.
	Fields map[string]json.RawMessage
	Prompt string
}

// A Reply says how to answer a Call.
type Reply struct {
	// Text is the model's answer or, with a Status, the error's message.
	Text   string
	Status int
	Header http.Header
	// Hang answers nothing until the client gives up.
	Hang, Refuse, CutOff bool
	// PromptTokens, if 0, is a quarter of the prompt's bytes, made odd so as not to look like a full window.
	PromptTokens int
}

// A Server answers by a script.
type Server struct {
	URL   string
	mu    sync.Mutex
	calls []Call
}

// Start returns a server that lasts as long as the test. The script may be called concurrently.
func Start(t testing.TB, script func(Call) Reply) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		call, err := s.record(request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		reply := script(call)
		if reply.Hang {
			<-request.Context().Done()
			return
		}
		for name, values := range reply.Header {
			w.Header()[name] = values
		}
		w.WriteHeader(max(reply.Status, http.StatusOK))
		_, _ = io.WriteString(w, reply.body(call))
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Calls returns the requests so far.
func (s *Server) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *Server) record(request *http.Request) (Call, error) {
	call := Call{Path: request.URL.RequestURI(), Header: request.Header}
	data, err := io.ReadAll(request.Body)
	if err != nil {
		return call, err
	}
	var body struct {
		System   string
		Messages []struct{ Content string }
	}
	if err := json.Unmarshal(data, &body); err != nil {
		return call, err
	}
	call.Prompt = body.System
	for _, message := range body.Messages {
		call.Prompt += "\n" + message.Content
	}
	err = json.Unmarshal(data, &call.Fields)
	s.mu.Lock()
	defer s.mu.Unlock()
	call.Number = len(s.calls) + 1
	s.calls = append(s.calls, call)
	return call, err
}

func (r Reply) body(call Call) string {
	text, _ := json.Marshal(r.Text) // a string always encodes
	if r.Status > http.StatusOK {
		return fmt.Sprintf(`{"type":"error","error":{"message":%s}}`, text)
	}
	input, output := r.PromptTokens, len(r.Text)/4
	if input == 0 {
		input = len(call.Prompt)/4 | 1
	}
	finish, stop := "stop", "end_turn"
	switch {
	case r.Refuse:
		finish, stop = "content_filter", "refusal"
	case r.CutOff:
		finish, stop = "length", "max_tokens"
	}
	if strings.HasSuffix(call.Path, "/messages") {
		return fmt.Sprintf(`{"content":[{"type":"text","text":%s}],"stop_reason":%q,"usage":{"input_tokens":%d,"output_tokens":%d}}`,
			text, stop, input, output)
	}
	return fmt.Sprintf(`{"choices":[{"message":{"content":%s,"refusal":null},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`,
		text, finish, input, output)
}
