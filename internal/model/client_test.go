package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/customs/customs/internal/model/modeltest"
	"github.com/customs/customs/report"
)

const key = "key-that-must-not-leak"

var question = Request{
	System: "Be brief.", User: "Is it harmless?", Temperature: 0.75, TopP: 0.6, MaxOutput: 100,
	Schema: Object(Property{"answer", Schema{Type: "string", MaxLength: 20}}),
}

var atOnce = http.Header{"Retry-After": {"0"}}

func noVariables(string) string { return "" }

// serve starts a scripted server, and returns a client of it.
func serve(t *testing.T, config Config, script func(modeltest.Call) modeltest.Reply) (*Client, *modeltest.Server) {
	t.Helper()
	server := modeltest.Start(t, script)
	config.URL = server.URL
	return newClient(t, config), server
}

func newClient(t *testing.T, config Config) *Client {
	t.Helper()
	config.Key, config.Getenv, config.Jobs = key, noVariables, max(config.Jobs, 1)
	if config.Timeout == 0 {
		config.Timeout = time.Minute
	}
	client, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func always(reply modeltest.Reply) func(modeltest.Call) modeltest.Reply {
	return func(modeltest.Call) modeltest.Reply { return reply }
}

var yes = always(modeltest.Reply{Text: "yes, it is", PromptTokens: 31})

func TestEachAPIGetsItsOwnRequest(t *testing.T) {
	for api, want := range map[API]struct{ path, header, value, schemaField string }{
		OpenAI:    {"/v1/chat/completions", "Authorization", "Bearer " + key, "response_format"},
		Azure:     {"/openai/v1/chat/completions", "Api-Key", key, "response_format"},
		Anthropic: {"/v1/messages", "X-Api-Key", key, "output_config"},
	} {
		client, server := serve(t, Config{Name: "m", API: api}, yes)
		answer, err := client.Ask(t.Context(), question)
		if err != nil || answer.Text != "yes, it is" || answer.Usage != (report.Usage{Calls: 1, InputTokens: 31, OutputTokens: 2}) {
			t.Fatalf("%s: %+v, %v", api, answer, err)
		}
		call := server.Calls()[0]
		if call.Path != want.path || call.Header.Get(want.header) != want.value || !strings.Contains(call.Prompt, "Be brief.\nIs it harmless?") {
			t.Errorf("%s: %+v", api, call)
		}
		if got := fmt.Sprintf("%s %s %s", call.Fields["temperature"], call.Fields["top_p"], call.Fields["max_tokens"]); got != "0.75 0.6 100" {
			t.Errorf("%s: sampled with %s", api, got)
		}
		if schema := string(call.Fields[want.schemaField]); !strings.Contains(schema, `"required":["answer"]`) || strings.Contains(schema, "maxLength") == (api == Anthropic) {
			t.Errorf("%s: the schema is %s", api, schema)
		}
	}
}

func TestWhatIsRetried(t *testing.T) {
	for name, c := range map[string]struct {
		reply modeltest.Reply
		calls int
		want  string
	}{
		"time-out of the server": {modeltest.Reply{Status: 408, Header: atOnce}, 4, "408"},
		"conflict":               {modeltest.Reply{Status: 409, Header: atOnce}, 4, "409"},
		"rate limit":             {modeltest.Reply{Status: 429, Header: atOnce}, 4, "lower --model-jobs"},
		"overload":               {modeltest.Reply{Status: 529, Header: atOnce}, 4, "try again later"},
		"a wait of an hour":      {modeltest.Reply{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, 1, "429"},
		"no quota":               {modeltest.Reply{Status: 429, Text: "insufficient_quota"}, 1, "add credit"},
		"wrong key":              {modeltest.Reply{Status: 401}, 1, "check OPENAI_API_KEY"},
		"unknown model":          {modeltest.Reply{Status: 404, Text: "no such model"}, 1, "(no such model): check --model"},
		"long prompt":            {modeltest.Reply{Status: 400, Text: "exceeds the available context size"}, 1, "lower --context"},
		"prompt cut in silence":  {modeltest.Reply{Text: "yes", PromptTokens: 2}, 1, "lower --context"},
		"filtered prompt":        {modeltest.Reply{Status: 400, Text: "content_filter"}, 1, "refused"},
	} {
		client, server := serve(t, Config{}, always(c.reply))
		_, err := client.Ask(t.Context(), question)
		if err == nil || !strings.Contains(err.Error(), c.want) || len(server.Calls()) != c.calls {
			t.Errorf("%s: %d calls, then %v", name, len(server.Calls()), err)
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	var arrivals [2]atomic.Int64
	client, _ := serve(t, Config{}, func(call modeltest.Call) modeltest.Reply {
		if arrivals[call.Number-1].Store(time.Now().UnixMilli()); call.Number == 1 {
			return modeltest.Reply{Status: 429, Header: http.Header{"Retry-After": {"1"}}}
		}
		return yes(call)
	})
	answer, err := client.Ask(t.Context(), question)
	if waited := arrivals[1].Load() - arrivals[0].Load(); err != nil || waited < 990 || len(answer.Notes) != 1 || answer.Usage.Calls != 1 {
		t.Errorf("waited %d ms for %+v, %v", waited, answer, err)
	}
}

func TestARejectedParameterIsRemembered(t *testing.T) {
	for field, complaint := range map[string]string{
		"temperature":     "Unsupported value: 'temperature' does not support 0.75 with this model.",
		"top_p":           "`temperature` and `top_p` cannot both be specified for this model.",
		"max_tokens":      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
		"response_format": "'response_format' of type 'json_schema' is not supported with this model.",
	} {
		client, server := serve(t, Config{}, func(call modeltest.Call) modeltest.Reply {
			if call.Fields[field] != nil {
				return modeltest.Reply{Status: 400, Text: complaint}
			}
			return yes(call)
		})
		for range 2 {
			if _, err := client.Ask(t.Context(), question); err != nil {
				t.Fatalf("%s: %v", field, err)
			}
		}
		calls := server.Calls()
		if renamed := calls[len(calls)-1].Fields["max_completion_tokens"] != nil; len(calls) != 3 || renamed != (field == "max_tokens") {
			t.Errorf("%s: %d calls, the last with %s", field, len(calls), calls[len(calls)-1].Fields)
		}
	}
}

func TestNothingIsPaidForTwice(t *testing.T) {
	server, folder := modeltest.Start(t, yes), t.TempDir()
	ask := func(name string, request Request) report.Usage {
		answer, err := newClient(t, Config{Name: name, URL: server.URL, CacheDir: folder}).Ask(t.Context(), request)
		if err != nil || answer.Text != "yes, it is" {
			t.Fatalf("%+v, %v", answer, err)
		}
		return answer.Usage
	}
	ask("m", question)
	if again := ask("m", question); again != (report.Usage{Cached: 1}) {
		t.Errorf("the same question cost %+v", again)
	}
	if err := os.WriteFile(entriesIn(t, folder)[0], []byte(`{"text":"y`), 0o600); err != nil {
		t.Fatal(err)
	}
	other := question
	other.User += " Really?"
	if paid := ask("m", question).Calls + ask("another", question).Calls + ask("m", other).Calls; paid != 3 {
		t.Errorf("a damaged entry, another model and another question took %d calls", paid)
	}
}

func entriesIn(t *testing.T, folder string) []string {
	t.Helper()
	entries, err := filepath.Glob(filepath.Join(folder, "answers", "*", "*"))
	if err != nil || len(entries) == 0 {
		t.Fatalf("nothing is cached: %v", err)
	}
	return entries
}

func TestAFailureIsNotCached(t *testing.T) {
	client, _ := serve(t, Config{CacheDir: t.TempDir()}, func(call modeltest.Call) modeltest.Reply {
		if call.Number == 1 {
			return modeltest.Reply{Status: 404}
		}
		return yes(call)
	})
	_, first := client.Ask(t.Context(), question)
	if _, second := client.Ask(t.Context(), question); first == nil || second != nil {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestSecretsThatAServerEchoesAreRemoved(t *testing.T) {
	const password, token = "password-that-must-not-leak", "token-that-must-not-leak"
	server := modeltest.Start(t, func(call modeltest.Call) modeltest.Reply {
		reply := modeltest.Reply{Text: strings.Join([]string{"got", key, password, call.Path}, " "), PromptTokens: 31}
		if call.Number == 1 {
			reply.Status = 401
		}
		return reply
	})
	folder := t.TempDir()
	client := newClient(t, Config{URL: strings.Replace(server.URL, "//", "//me:"+password+"@", 1) + "?code=" + token, CacheDir: folder})
	_, refusal := client.Ask(t.Context(), question)
	answer, _ := client.Ask(t.Context(), question)
	stored, _ := os.ReadFile(entriesIn(t, folder)[0])
	for _, text := range []string{fmt.Sprint(refusal), answer.Text, string(stored)} {
		if strings.Contains(text, "must-not-leak") || !strings.Contains(text, "got [key] [key]") {
			t.Errorf("got %s", text)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := modeltest.Start(t, yes)
	client, _ := serve(t, Config{}, always(modeltest.Reply{Status: 307, Header: http.Header{"Location": {elsewhere.URL}}}))
	if _, err := client.Ask(t.Context(), question); err == nil || len(elsewhere.Calls()) > 0 {
		t.Errorf("got %v, and %d calls elsewhere", err, len(elsewhere.Calls()))
	}
}

func TestCallsAtOnceKeepToTheirLimits(t *testing.T) {
	const jobs, affordable = 3, 7
	var underWay atomic.Int32
	most := question.InputTokens() + question.MaxOutput
	client, server := serve(t, Config{Jobs: jobs, MaxTokens: affordable*most + most/2}, func(modeltest.Call) modeltest.Reply {
		if n := underWay.Add(1); n > jobs {
			t.Errorf("%d calls are under way", n)
		}
		defer underWay.Add(-1)
		time.Sleep(10 * time.Millisecond)
		return modeltest.Reply{Text: strings.Repeat("word", question.MaxOutput), PromptTokens: question.InputTokens()}
	})
	var askers sync.WaitGroup
	for range 20 {
		askers.Go(func() {
			if _, err := client.Ask(t.Context(), question); err != nil && !errors.Is(err, ErrBudget) {
				t.Error(err)
			}
		})
	}
	if askers.Wait(); len(server.Calls()) != affordable {
		t.Errorf("a budget for %d calls bought %d", affordable, len(server.Calls()))
	}
}

func TestAHangIsChargedToTheBudget(t *testing.T) {
	config := Config{Timeout: 50 * time.Millisecond, MaxTokens: question.InputTokens() + question.MaxOutput}
	client, _ := serve(t, config, always(modeltest.Reply{Hang: true}))
	_, first := client.Ask(t.Context(), question)
	if _, second := client.Ask(t.Context(), question); !errors.Is(first, errTimedOut) || !errors.Is(second, ErrBudget) {
		t.Errorf("got %v, then %v", first, second)
	}
}

func TestAFailingServerIsRested(t *testing.T) {
	client, server := serve(t, Config{}, always(modeltest.Reply{Status: 401}))
	var err error
	for range 2 * failuresInARow {
		_, err = client.Ask(t.Context(), question)
	}
	if len(server.Calls()) != failuresInARow || !strings.Contains(fmt.Sprint(err), "401") {
		t.Errorf("%d calls, then %v", len(server.Calls()), err)
	}
}

func TestCancellingEndsACall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	client, _ := serve(t, Config{}, func(modeltest.Call) modeltest.Reply { cancel(); return modeltest.Reply{Hang: true} })
	if _, err := client.Ask(ctx, question); !errors.Is(err, errInterrupted) {
		t.Errorf("got %v", err)
	}
}

func FuzzReply(f *testing.F) {
	f.Add(`{"choices":[{"message":{"content":null,"refusal":"no"},"finish_reason":"stop"}],"usage":null}`)
	f.Add(`{"content":[{"type":"thinking"},{"type":"text","text":"a"}],"stop_reason":"end_turn"}`)
	f.Add(`<html>Bad gateway</html>`)
	f.Fuzz(func(t *testing.T, body string) {
		for api := range providers {
			if r, err := api.decode([]byte(body)); (err == nil) == (r.Ending == "") {
				t.Errorf("%s: %+v, %v", api, r, err)
			}
		}
		if complaint := complaintIn([]byte(body)); strings.Contains(complaint, "\n") {
			t.Errorf("the complaint is not one line: %q", complaint)
		}
	})
}
