package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
)

// The words with which servers turn a request down for what it holds, and not for a fault of their own.
var (
	tooLongWords = []string{
		"context length", "context_length", "context window", // OpenAI, Azure, vLLM
		"maximum model length", "max_model_len", // vLLM
		"context size", "exceed_context_size", // llama.cpp
		"prompt is too long", "request_too_large", // Anthropic
		"exceeds the maximum number of tokens",                           // Gemini
		"tokens is too large", "maximum allowed number of output tokens", // the answer's limit is above the model's
	}
	refusalWords = []string{
		"invalid_prompt", "content_policy_violation", // OpenAI
		"content_filter", "responsibleaipolicyviolation", // Azure
	}
)

// readComplaint turns an error reply that is about the request itself into an ending.
func readComplaint(status int, body []byte) (r reply, isAboutRequest bool) {
	switch {
	// llama.cpp answers 500 if the window fills up while it writes.
	case (isRejection(status) || status == http.StatusInternalServerError) && mentions(string(body), tooLongWords...):
		return reply{Ending: tooLong}, true
	case isRejection(status) && mentions(string(body), refusalWords...):
		return reply{Ending: refused}, true
	}
	return reply{}, false
}

func isRejection(status int) bool {
	return status == http.StatusBadRequest || status == http.StatusUnprocessableEntity || status == http.StatusRequestEntityTooLarge
}

// complaintIn returns the message of an error reply, wherever the server put it.
func complaintIn(body []byte) string {
	var listed []json.RawMessage
	if json.Unmarshal(body, &listed) == nil && len(listed) > 0 { // as Gemini does
		body = listed[0]
	}
	var nested struct{ Error struct{ Message string } }
	var flat struct{ Error, Message string }
	// A field of the other shape fails to decode, and stays empty.
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &flat)
	return strings.Join(strings.Fields(cmp.Or(nested.Error.Message, flat.Error, flat.Message, string(body))), " ")
}
