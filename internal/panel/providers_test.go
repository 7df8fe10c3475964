package panel_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/internal/model/modeltest"
	"github.com/customs/customs/report"
)

func completion(text, finish, usage string) modeltest.Reply {
	return modeltest.Reply{Body: fmt.Sprintf(`{"choices": [{"message": {"content": %q}, "finish_reason": %q}], "usage": {%s}}`, text, finish, usage)}
}

func failure(status int, body string) modeltest.Reply {
	return modeltest.Reply{Status: status, Body: body}
}

// longFile has a first prompt of more than 4,096 tokens.
var longFile = doubtful + filler("limit_%d = 1\n", 6000)

// Every sound answer calls the file harmless, and so does the text of the faulty one.
func TestNoProvidersFaultClearsAFinding(t *testing.T) {
	harmless := answer(0, listens)
	for name, c := range map[string]struct {
		reply  modeltest.Reply
		cause  report.Cause
		detail string
	}{
		"Ollama keeps half of 4,096":   {modeltest.Reply{Text: harmless, PromptTokens: 2050}, report.ModelContext, "did not fit"},
		"Ollama, with a start token":   {modeltest.Reply{Text: harmless, PromptTokens: 2051}, report.ModelContext, "did not fit"},
		"an older Ollama fills it":     {modeltest.Reply{Text: harmless, PromptTokens: 4096}, report.ModelContext, "did not fit"},
		"OpenAI thinks to the end":     {completion("", "length", `"completion_tokens_details": {"reasoning_tokens": 900}`), report.ModelAnswer, "thinking counts"},
		"OpenAI flags the prompt":      {failure(400, `{"error": {"message": "Invalid prompt", "code": "invalid_prompt"}}`), report.ModelFailed, "refused"},
		"Gemini filters":               {completion(harmless, "content_filter: PROHIBITED_CONTENT", ""), report.ModelFailed, "refused"},
		"Gemini gives its own reason":  {completion(harmless, "RECITATION", ""), report.ModelFailed, "refused"},
		"Gemini lists its error":       {failure(404, `[{"error": {"code": 404, "message": "no such model"}}]`), report.ModelFailed, "(no such model)"},
		"Azure filters the prompt":     {failure(400, `{"error": {"code": "content_filter", "innererror": {"code": "ResponsibleAIPolicyViolation"}}}`), report.ModelFailed, "refused"},
		"Azure filters the answer":     {modeltest.Reply{Body: `{"choices": [{"finish_reason": "content_filter"}]}`}, report.ModelFailed, "refused"},
		"vLLM has a shorter context":   {failure(400, `{"object": "error", "message": "This model's maximum context length is 4096 tokens."}`), report.ModelContext, "did not fit"},
		"vLLM aborts":                  {completion(harmless, "abort", ""), report.ModelFailed, "gave up"},
		"llama.cpp has a shorter one":  {failure(400, `{"error": {"message": "too long", "type": "exceed_context_size_error"}}`), report.ModelContext, "did not fit"},
		"llama.cpp fills it meanwhile": {failure(500, `{"error": {"message": "Context size has been exceeded."}}`), report.ModelContext, "did not fit"},
	} {
		for _, stage := range stages {
			faulty := func(modeltest.Call) modeltest.Reply { return c.reply }
			scanner, _ := withModel(t, customs.ModelOptions{Context: 32_000}, calibrated(except(stage, faulty, says(0, listens))))
			if r := scanCode(t, scanner, longFile); r.Verdict != report.Suspicious || !r.Complete || !hasGap(r, c.cause, c.detail) {
				t.Errorf("%s, at %q: %s", name, stage, describe(r))
			}
		}
	}
}

func TestRefusalsDoNotRestTheServer(t *testing.T) {
	refuses := func(modeltest.Call) modeltest.Reply { return failure(400, `{"error": {"code": "invalid_prompt"}}`) }
	scanner, _ := withModel(t, customs.ModelOptions{}, calibrated(except("refused_", refuses, says(0, listens))))
	for i := range 4 {
		scanCode(t, scanner, fmt.Sprintf("import socket\nsocket.socket().bind(refused_%d)\n", i))
	}
	if r := scanCode(t, scanner, doubtful); r.Verdict != report.Clean {
		t.Error(describe(r))
	}
}

func answerTokensOf(call modeltest.Call) int {
	return must(strconv.Atoi(string(call.Fields["max_tokens"])))
}

func TestASmallServerIsFoundOutAndServed(t *testing.T) {
	const window = 4096
	sound := calibrated(says(0, listens))
	for name, server := range map[string]script{
		"Ollama": func(call modeltest.Call) modeltest.Reply {
			reply := sound(call)
			if model.Tokens(call.Prompt) > window {
				reply.PromptTokens = window/2 + 2
			}
			return reply
		},
		"vLLM": func(call modeltest.Call) modeltest.Reply {
			if model.Tokens(call.Prompt)+answerTokensOf(call) > window {
				return failure(400, `{"error": {"message": "This model's maximum context length is 4096 tokens."}}`)
			}
			return sound(call)
		},
	} {
		scanner, _ := withModel(t, customs.ModelOptions{}, server)
		r := scanCode(t, scanner, longFile)
		if r.Verdict != report.Clean || !strings.Contains(strings.Join(r.Reviews[0].Notes, " "), "context is small") {
			t.Errorf("%s: %s", name, describe(r))
		}
	}
}

func TestAModelThatThinksLongGetsMoreRoom(t *testing.T) {
	sound := calibrated(says(0, listens))
	scanner, _ := withModel(t, customs.ModelOptions{Context: 8000}, func(call modeltest.Call) modeltest.Reply {
		if answerTokensOf(call) < 3000 {
			return completion("<think>Let me see", "length", `"prompt_tokens": 1001, "completion_tokens": 10, "total_tokens": 2001`)
		}
		return sound(call)
	})
	// The thinking is paid for, though only the total counts it.
	if r := scanCode(t, scanner, doubtful); r.Verdict != report.Clean || r.Panel.Usage.OutputTokens < 1000*(calibrationCalls+panelCalls) {
		t.Error(describe(r))
	}
}
