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
	// Body, if set, is sent as it is.
	Body string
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
		_, _ = io.WriteString(w, reply.BodyFor(call))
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
	data, err := io.ReadAll(request.Body)
	if err != nil {
		return Call{}, err
	}
	call, err := CallOf(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	call.Number, call.Path, call.Header = len(s.calls)+1, request.URL.RequestURI(), request.Header
	s.calls = append(s.calls, call)
	return call, err
}

// CallOf reads the body of a request.
func CallOf(data []byte) (call Call, err error) {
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
	return call, err
}

// BodyFor returns the reply as it is sent.
func (r Reply) BodyFor(call Call) string {
	if r.Body != "" {
		return r.Body
	}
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
