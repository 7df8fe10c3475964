package model

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
)

// An ending says why a model stopped writing.
type ending string

const (
	finished ending = "finished"
	cutOff   ending = "cut-off"
	refused  ending = "refused"
	// tooLong is a prompt that the server turned down, or cut.
	tooLong   ending = "too-long"
	abandoned ending = "abandoned"
)

// A reply is what a server answered, in either protocol.
type reply struct {
	Text         string `json:"text"`
	Ending       ending `json:"ending"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
	// Thought says that some of the output went on thinking.
	Thought bool `json:"thought,omitempty"`
	// Window is the context of a server that cut the prompt, if that can be told.
	Window int `json:"window,omitempty"`
	// Dropped is only in the entry that remembers what batches were rejected for.
	Dropped parameter `json:"dropped,omitempty"`
}

// A parameter is a set of the parts of a request that a server may reject.
type parameter uint32

const (
	topP parameter = 1 << iota
	temperature
	maxTokens
	schemaBounds
	schema
)

// A remedy says how to know that a parameter was rejected, and what is done about it.
type remedy struct {
	parameter parameter
	mentions  []string
	note      string
}

// remedies are in the order to try: Anthropic names both sampling parameters when it wants only one.
var remedies = []remedy{
	{topP, []string{"top_p"}, "The server rejected top_p, which was dropped."},
	{temperature, []string{"temperature"}, "The server rejected temperature, which was dropped."},
	{maxTokens, []string{"max_completion_tokens", "unsupported parameter: 'max_tokens'"}, "The server rejected max_tokens, which was renamed max_completion_tokens."},
	{schemaBounds, []string{"maxlength", "maxitems"}, "The server rejected the limits in the answer's schema, which were dropped."},
	{schema, []string{"response_format", "output_config", "output format", "schema", "grammar"}, "The server rejected the answer's schema, which was dropped."},
}

func remedyFor(complaint string, dropped parameter) (remedy, bool) {
	for _, r := range remedies {
		if dropped&r.parameter == 0 && mentions(complaint, r.mentions...) {
			return r, true
		}
	}
	return remedy{}, false
}

func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A requestBody holds the fields of both protocols; each leaves the other's empty.
type requestBody struct {
	Model               string         `json:"model"`
	System              string         `json:"system,omitempty"`
	Messages            []message      `json:"messages"`
	Temperature         *float64       `json:"temperature,omitempty"`
	TopP                float64        `json:"top_p,omitempty"`
	MaxTokens           int            `json:"max_tokens,omitempty"`
	MaxCompletionTokens int            `json:"max_completion_tokens,omitempty"`
	ResponseFormat      responseFormat `json:"response_format,omitzero"`
	OutputConfig        outputConfig   `json:"output_config,omitzero"`
}

type responseFormat struct {
	Type       string `json:"type"`
	JSONSchema struct {
		Name   string  `json:"name"`
		Strict bool    `json:"strict"`
		Schema *Schema `json:"schema"`
	} `json:"json_schema"`
}

type outputConfig struct {
	Format struct {
		Type   string  `json:"type"`
		Schema *Schema `json:"schema"`
	} `json:"format"`
}

func (api API) encode(name string, request Request, dropped parameter) ([]byte, error) {
	body := requestBody{Model: name, MaxTokens: request.MaxOutput, Messages: []message{{"user", request.User}}}
	if dropped&temperature == 0 {
		body.Temperature = &request.Temperature
	}
	if dropped&topP == 0 {
		body.TopP = request.TopP
	}
	shape := request.Schema
	if dropped&schemaBounds != 0 || api == Anthropic {
		shape = shape.unbounded()
	}
	if api == Anthropic {
		body.System = request.System
		if format := &body.OutputConfig.Format; dropped&schema == 0 {
			format.Type, format.Schema = "json_schema", &shape
		}
		return json.Marshal(body)
	}
	body.Messages = slices.Insert(body.Messages, 0, message{"system", request.System})
	if dropped&maxTokens != 0 {
		body.MaxTokens, body.MaxCompletionTokens = 0, request.MaxOutput
	}
	if format := &body.ResponseFormat; dropped&schema == 0 {
		format.Type = "json_schema"
		format.JSONSchema.Name, format.JSONSchema.Strict, format.JSONSchema.Schema = "answer", true, &shape
	}
	return json.Marshal(body)
}

func (api API) authorise(header http.Header, key string) {
	if api == Anthropic {
		header.Set("Anthropic-Version", "2023-06-01")
	}
	switch {
	case key == "":
	case api == Anthropic:
		header.Set("X-Api-Key", key)
	case api == Azure:
		header.Set("Api-Key", key)
	default:
		header.Set("Authorization", "Bearer "+key)
	}
}

var (
	errNotAReply = errors.New("the server's reply is not in the protocol asked for: check --model-url and --model-api")
	errAbandoned = errors.New("the server gave up on the answer: check its log, or try again later")
)

func (api API) decode(body []byte) (reply, error) {
	if api == Anthropic {
		return decodeMessage(body)
	}
	return decodeCompletion(body)
}

func decodeCompletion(body []byte) (reply, error) {
	var completion struct {
		Choices []struct {
			Message struct {
				Content, Refusal string
				// Ollama and vLLM give thinking under the one name, llama.cpp under the other.
				Reasoning        json.RawMessage
				ReasoningContent string `json:"reasoning_content"`
			}
			FinishReason string `json:"finish_reason"`
		}
		Usage struct {
			Input   int `json:"prompt_tokens"`
			Output  int `json:"completion_tokens"`
			Total   int `json:"total_tokens"`
			Details struct {
				Thinking int `json:"reasoning_tokens"`
			} `json:"completion_tokens_details"`
		}
	}
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) == 0 {
		return reply{}, errNotAReply
	}
	choice, usage := completion.Choices[0], completion.Usage
	// Gemini counts thinking only in the total.
	r := reply{Text: choice.Message.Content, Ending: endingOf(choice.FinishReason), InputTokens: usage.Input, OutputTokens: max(usage.Output, usage.Total-usage.Input)}
	r.Thought = r.OutputTokens > usage.Output || usage.Details.Thinking > 0 || len(choice.Message.Reasoning) > len("null") ||
		choice.Message.ReasoningContent != "" || strings.Contains(r.Text, "<think>")
	switch {
	case choice.Message.Refusal != "":
		r.Ending = refused
	case r.Ending == abandoned:
		return r, errAbandoned
	}
	return r, nil
}

func decodeMessage(body []byte) (reply, error) {
	var m struct {
		Content    []struct{ Type, Text string }
		StopReason string `json:"stop_reason"`
		Usage      struct {
			Input      int `json:"input_tokens"`
			CacheRead  int `json:"cache_read_input_tokens"`
			CacheWrite int `json:"cache_creation_input_tokens"`
			Output     int `json:"output_tokens"`
		}
	}
	if json.Unmarshal(body, &m) != nil || m.Content == nil && m.StopReason == "" {
		return reply{}, errNotAReply
	}
	r := reply{Ending: endingOf(m.StopReason), InputTokens: m.Usage.Input + m.Usage.CacheRead + m.Usage.CacheWrite, OutputTokens: m.Usage.Output}
	for _, block := range m.Content {
		if block.Type == "text" {
			r.Text += block.Text
		}
		r.Thought = r.Thought || strings.HasSuffix(block.Type, "thinking")
	}
	return r, nil
}

// endingOf also reads Gemini's reasons, which come bare or as "content_filter: REASON".
func endingOf(reason string) ending {
	switch reason, _, _ = strings.Cut(strings.ToLower(reason), ":"); reason {
	case "length", "max_tokens", "model_length", "model_context_window_exceeded", "pause_turn":
		return cutOff
	case "content_filter", "refusal", "safety", "recitation", "blocklist", "prohibited_content", "spii":
		return refused
	case "abort", "error", "other":
		return abandoned
	}
	return finished
}
