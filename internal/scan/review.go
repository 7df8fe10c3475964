package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/report"
)

// The defaults of ModelOptions.
const (
	DefaultPanel        = panel.DefaultSize
	DefaultContext      = panel.DefaultContext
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
	// Context bounds the tokens of a prompt and its answer together.
	// AnswerTokens bounds the answer, by default to an eighth of that.
	Context, AnswerTokens int
	// MaxTokens bounds what the Scanner spends in all; 0 is no bound.
	MaxTokens int
	// Jobs is how many calls may be under way at once.
	Jobs int
	// Timeout bounds each call. Its default is no more than Options.Timeout.
	Timeout time.Duration
	// CacheDir keeps answers between runs; if empty, none are kept.
	CacheDir string
	// AllFiles sends every source file, not only those with findings.
	AllFiles bool
	// DryRun reports what would be sent and what that would cost, and sends nothing.
	DryRun bool
	// Offline makes New fail unless the model's server is on this machine.
	Offline bool
}

// ErrNotOneFile is returned by Review for an archive or a folder.
var ErrNotOneFile = errors.New("it is a package, not one source file")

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
	if config.Getenv == nil {
		config.Getenv = os.Getenv
	}
	settings := panel.Options{Model: m.Name, Size: m.Panel, Context: m.Context, AnswerTokens: m.AnswerTokens, Files: config.Jobs}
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

// Review holds the three-stage panel on one source file, flagged or not, with
// the built-in reviewer if no model is set. Reports written elsewhere, if
// given, take the place of the first stage. The result has one entry in
// Reviews, or none if the file could not be read.
func (s *Scanner) Review(ctx context.Context, file string, given []report.Assessment) (*report.Report, error) {
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s: %w", file, ErrNotOneFile)
	}
	isPackage := false
	queue := s.analyse(ctx, file, true, func(ctx context.Context) *artifact.Artifact {
		a := s.engine.reader.Open(ctx, file)
		isPackage = a.Kind != artifact.Single
		return a
	})
	if isPackage {
		return nil, fmt.Errorf("%s: %w", file, ErrNotOneFile)
	}
	if queue.Given = given; s.panel == nil {
		queue.ReviewBuiltIn()
	} else {
		s.panel.Review(ctx, queue)
		queue.FillIn()
	}
	return queue.Report, nil
}

// ReadReports reads reports that were written elsewhere, for Review: JSON, an
// array or JSON Lines, with scores nested or flat.
func ReadReports(in io.Reader) ([]report.Assessment, error) { return panel.ReadReports(in) }

func (s *Scanner) withReviews(ctx context.Context, queue *panel.Queue) *report.Report {
	if s.panel != nil {
		s.panel.Review(ctx, queue)
	}
	return queue.Report
}

// scanByDoubt analyses every target before it asks the model, so that a token
// budget goes to the most doubtful files of the whole run.
func (s *Scanner) scanByDoubt(ctx context.Context, targets []string) iter.Seq[*report.Report] {
	return func(yield func(*report.Report) bool) {
		queues := slices.Collect(inOrder(ctx, targets, s.options.Jobs, s.analyseTarget))
		s.panel.Review(ctx, queues...)
		for _, queue := range queues {
			if !yield(s.concludeLocal(ctx, queue.Report)) {
				return
			}
		}
	}
}
