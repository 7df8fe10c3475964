package model

import (
	"cmp"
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
)

// A reply is what a server answered, in either protocol.
type reply struct {
	Text         string `json:"text"`
	Ending       ending `json:"ending"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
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

var errNotAReply = errors.New("the server's reply is not in the protocol asked for: check --model-url and --model-api")

func (api API) decode(body []byte) (reply, error) {
	if api == Anthropic {
		return decodeMessage(body)
	}
	return decodeCompletion(body)
}

func decodeCompletion(body []byte) (reply, error) {
	var completion struct {
		Choices []struct {
			Message      struct{ Content, Refusal string }
			FinishReason string `json:"finish_reason"`
		}
		Usage struct {
			Input  int `json:"prompt_tokens"`
			Output int `json:"completion_tokens"`
		}
	}
	if json.Unmarshal(body, &completion) != nil || len(completion.Choices) == 0 {
		return reply{}, errNotAReply
	}
	choice := completion.Choices[0]
	r := reply{choice.Message.Content, endingOf(choice.FinishReason), completion.Usage.Input, completion.Usage.Output}
	if choice.Message.Refusal != "" {
		r.Ending = refused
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
	r := reply{"", endingOf(m.StopReason), m.Usage.Input + m.Usage.CacheRead + m.Usage.CacheWrite, m.Usage.Output}
	for _, block := range m.Content {
		if block.Type == "text" {
			r.Text += block.Text
		}
	}
	return r, nil
}

func endingOf(reason string) ending {
	switch reason {
	case "length", "max_tokens", "model_context_window_exceeded", "pause_turn":
		return cutOff
	case "content_filter", "refusal":
		return refused
	}
	return finished
}

// complaintIn returns the message of an error reply, wherever the server put it.
func complaintIn(body []byte) string {
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message string }
	// A field of the other shape fails to decode, and stays empty.
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &flat)
	return strings.Join(strings.Fields(cmp.Or(nested.Error.Message, flat.Error, flat.Message, string(body))), " ")
}
