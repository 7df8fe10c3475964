package model

import (
	"fmt"
	"strings"
	"testing"
)

func TestAddressesAsPeopleGiveThem(t *testing.T) {
	variables := map[string]string{"OPENAI_API_KEY": " k\n", "ANTHROPIC_API_KEY": "k", "AZURE_OPENAI_ENDPOINT": "https://team.example/"}
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{Name: "gpt-4.1-nano"}, "https://api.openai.com/v1/chat/completions"},
		{Config{Name: "claude-haiku-4-5"}, "https://api.anthropic.com/v1/messages"},
		{Config{Name: "claude", URL: "http://proxy.example/v1"}, "http://proxy.example/v1/chat/completions"},
		{Config{URL: "http://localhost:11434", Offline: true}, "http://localhost:11434/v1/chat/completions"},
		{Config{URL: " http://[::1]:8080/v1/ ", Offline: true}, "http://[::1]:8080/v1/chat/completions"},
		{Config{URL: "http://a.example/api/v1/chat/completions"}, "http://a.example/api/v1/chat/completions"},
		{Config{API: Anthropic, URL: "http://a.example/v1/messages"}, "http://a.example/v1/messages"},
		{Config{API: Azure}, "https://team.example/openai/v1/chat/completions"},
		{Config{API: Azure, URL: "https://a.example/openai/deployments/d?api-version=1"}, "https://a.example/openai/deployments/d/chat/completions?api-version=1"},
	} {
		c.config.Getenv = func(name string) string { return variables[name] }
		if address, err := c.config.resolve(); err != nil || address.String() != c.want {
			t.Errorf("got %v, %v, want %s", address, err, c.want)
		}
	}
}

func TestABadConfigNamesTheNextStep(t *testing.T) {
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{Name: "gpt-4.1-nano"}, "set OPENAI_API_KEY"},
		{Config{API: Azure}, "set --model-url or AZURE_OPENAI_ENDPOINT"},
		{Config{API: "other"}, "use openai, azure or anthropic"},
		{Config{Key: "secret\nline"}, "set it to the key alone"},
		{Config{URL: "me:secret@localhost:8080"}, "write it like http://"},
		{Config{Key: "secret", Offline: true}, "--offline forbids"},
		{Config{URL: "http://127.0.0.1.example", Offline: true}, "--offline forbids"},
	} {
		c.config.Getenv = noVariables
		_, err := c.config.resolve()
		if text := fmt.Sprint(err); !strings.Contains(text, c.want) || strings.Contains(text, "secret") {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
