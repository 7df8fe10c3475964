// Package model calls language models over the OpenAI and Anthropic protocols,
// with retries, a cache, and limits on concurrency, time and tokens.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/customs/customs/internal/engine/catalog"
)

// An API is a protocol, with its way of passing a key.
type API string

// The APIs. OpenAI's is also that of llama.cpp, Ollama and vLLM.
const (
	OpenAI    API = "openai"
	Azure     API = "azure"
	Anthropic API = "anthropic"
)

// A provider holds the conventions of an API's own SDK.
type provider struct{ keyVariable, urlVariable, defaultURL string }

var providers = map[API]provider{
	OpenAI:    {"OPENAI_API_KEY", "OPENAI_BASE_URL", "https://api.openai.com/v1"},
	Azure:     {"AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", ""},
	Anthropic: {"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "https://api.anthropic.com"},
}

// A Config says which model to call, and within what limits.
type Config struct {
	Name string
	// API, if empty, is Anthropic for a Claude model with no URL, and else OpenAI.
	API API
	// URL and Key, if empty, come from the provider's usual variables.
	URL, Key string
	Getenv   func(string) string
	// Jobs is how many calls may be under way, and Timeout bounds each attempt.
	Jobs    int
	Timeout time.Duration
	// MaxTokens bounds input and output together over the client's life; 0 is no bound.
	MaxTokens int
	// CacheDir is empty for no cache.
	CacheDir string
	// Offline allows only a server on this machine.
	Offline bool
	// Batch, if set, takes the place of the server.
	Batch *Batch
}

// batchEndpoint stands for the address in the cache keys of a batch.
const batchEndpoint = "batch"

// resolve fills in the API and the key, and returns the address to post to.
func (c *Config) resolve() (*url.URL, error) {
	if c.Batch != nil {
		if c.API = cmp.Or(c.API, OpenAI); c.API == Anthropic {
			return nil, errors.New("batch files are in OpenAI's format: drop --model-api anthropic")
		}
		return &url.URL{Path: batchEndpoint}, nil
	}
	if c.API == "" && c.URL == "" && strings.HasPrefix(c.Name, "claude") {
		c.API = Anthropic
	}
	c.API = cmp.Or(c.API, OpenAI)
	p, known := providers[c.API]
	if !known {
		return nil, fmt.Errorf("the model API %q is unknown: use openai, azure or anthropic", c.API)
	}
	c.Key = strings.TrimSpace(cmp.Or(c.Key, c.Getenv(p.keyVariable)))
	base := strings.TrimSpace(cmp.Or(c.URL, c.Getenv(p.urlVariable)))
	switch {
	case strings.ContainsFunc(c.Key, unicode.IsControl):
		return nil, fmt.Errorf("%s holds a line break or control character: set it to the key alone", p.keyVariable)
	case base == "" && p.defaultURL == "":
		return nil, fmt.Errorf("the %s API has no default address: set --model-url or %s", c.API, p.urlVariable)
	case base == "" && c.Key == "":
		return nil, fmt.Errorf("the model %s needs a key: set %s, or name your own server with --model-url", c.Name, p.keyVariable)
	}
	// The address may hold a password, so errors do not repeat it.
	address, err := url.Parse(cmp.Or(base, p.defaultURL))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("the model's address is not an HTTP URL: write it like http://127.0.0.1:8080/v1")
	}
	if c.Offline && !(catalog.Text{Host: strings.ToLower(address.Hostname())}).IsLoopback() {
		return nil, fmt.Errorf("--offline forbids calling %s: drop it, or point --model-url at this machine", address.Hostname())
	}
	address.Path, address.RawPath = c.API.route(address.Path), ""
	return address, nil
}

// route completes a path, which users give with or without its version and route.
func (api API) route(base string) string {
	base = strings.TrimRight(base, "/")
	if api == Anthropic {
		return strings.TrimSuffix(strings.TrimSuffix(base, "/messages"), "/v1") + "/v1/messages"
	}
	const completions = "/chat/completions"
	switch {
	case base == "" && api == Azure:
		base = "/openai/v1"
	case base == "":
		base = "/v1"
	}
	return strings.TrimSuffix(base, completions) + completions
}
