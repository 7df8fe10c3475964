package customs

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/report"
)

// The defaults of ModelOptions.
const (
	DefaultPanel = panel.DefaultSize
	// FirstContext is tried first if Context is 0. DefaultContext is one that suits a small local model.
	FirstContext        = panel.FirstContext
	DefaultContext      = 8000
	DefaultModelJobs    = 4
	DefaultModelTimeout = 2 * time.Minute
)

// ModelOptions put a language model on the panel. Code leaves the machine only
// if Name is set. A number that is 0 gets its default.
type ModelOptions struct {
	// Name is the model, or on Azure the deployment.
	Name string
	// API is "openai", "azure" or "anthropic". If empty it is "anthropic" for a
	// Claude model with no URL, and else "openai".
	API string
	// URL and Key, if empty, come from the provider's usual variables, as read by
	// Getenv or else from the process's environment.
	URL, Key string
	Getenv   func(string) string
	// Panel is the number of reports on a file, and of critiques.
	Panel int
	// Context bounds the tokens of a prompt and its answer together. If it is
	// 0, it falls from FirstContext to what the server takes. AnswerTokens bounds
	// the answer with its thinking: by default to a quarter of a large context,
	// and an eighth of a small one.
	Context, AnswerTokens int
	// MaxTokens bounds what the Scanner spends in all; 0 is no bound.
	MaxTokens int
	// Jobs is how many calls may be under way at once.
	Jobs int
	// Timeout bounds each call. Its default is no more than Options.Timeout.
	Timeout time.Duration
	// CacheDir keeps answers between runs; if empty, none are kept.
	CacheDir string
	// AllFiles sends every source file, not only those with findings or doubts.
	AllFiles bool
	// DryRun reports what would be sent and what that would cost, and sends nothing.
	DryRun bool
	// Offline makes New fail unless the model's server is on this machine.
	Offline bool
	// Batch, if set, takes the place of the server: no address or key is needed, and nothing is sent.
	Batch *Batch
}

// newPanel returns nil if no model is wanted.
func newPanel(options Options) (*panel.Panel, error) {
	m := options.Model
	if m.Name == report.BuiltIn {
		m.Name = ""
	}
	if m.Name == "" && !m.DryRun {
		return nil, nil
	}
	if min(m.MaxTokens, m.Jobs) < 0 || m.Timeout < 0 {
		return nil, errors.New("the model's tokens, jobs and timeout cannot be negative: use 0 for the default")
	}
	config := model.Config{
		Name: m.Name, API: model.API(m.API), URL: m.URL, Key: m.Key, Getenv: m.Getenv, MaxTokens: m.MaxTokens, CacheDir: m.CacheDir, Offline: m.Offline,
		Jobs: cmp.Or(m.Jobs, DefaultModelJobs), Timeout: cmp.Or(m.Timeout, min(DefaultModelTimeout, options.Timeout)),
	}
	if m.Batch != nil {
		config.Batch = m.Batch.batch
	}
	if config.Getenv == nil {
		config.Getenv = os.Getenv
	}
	settings := panel.Options{Model: m.Name, Size: m.Panel, Context: m.Context, AnswerTokens: m.AnswerTokens, MaxTokens: m.MaxTokens, Files: config.Jobs}
	if m.MaxTokens > 0 || m.DryRun {
		settings.Files = 1 // so that a budget buys whole reviews, not the first stage of many
	}
	if m.DryRun {
		return panel.NewPanel(settings, nil)
	}
	client, err := model.New(config)
	if err != nil {
		return nil, err
	}
	return panel.NewPanel(settings, client)
}
