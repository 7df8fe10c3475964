package cli

import (
	"github.com/spf13/cobra"

	"github.com/customs/customs"
)

const (
	reviewFlagged = "flagged"
	reviewAll     = "all"
)

func (s *settings) addModelFlags(command *cobra.Command) {
	flags, m := command.Flags(), &s.scanner.Model
	m.Panel, m.Jobs = customs.DefaultPanel, customs.DefaultModelJobs
	flags.StringVar(&m.Name, "model", "", "send code for review to the language model `NAME`, such as gpt-4.1-nano")
	flags.StringVar(&m.URL, "model-url", "", "call the model at `URL`, such as http://127.0.0.1:8080/v1")
	addChoice(command, flags, &m.API, "model-api", "", "the model server's `protocol`", []string{"openai", "azure", "anthropic"})
	flags.Var(count{&m.Jobs, 1}, "model-jobs", "make at most `N` calls to the model at once")
	flags.Var(duration{&m.Timeout}, "model-timeout", "give up on a call after `TIME` (default: 2m, or --timeout if less)")
	flags.Var(count{&m.Panel, 1}, "panel", "ask for `N` reports on a file, and as many critiques")
	flags.Var(count{&m.Context, 1}, "context", "fit each prompt and its answer in `N` tokens (default: 64000, or what the server takes)")
	flags.Var(count{&m.AnswerTokens, 1}, "answer-tokens", "allow `N` tokens for an answer and its thinking (default: a share of --context)")
	flags.Var(count{&m.MaxTokens, 1}, "max-tokens", "spend at most `N` tokens in all (default: no limit)")
	flags.BoolVar(&m.DryRun, "dry-run", false, "show what a model would be sent and the cost, and send nothing")
}

func (s *settings) addScopeFlag(command *cobra.Command) {
	s.reviewScope = reviewFlagged
	addChoice(command, command.Flags(), &s.reviewScope, "review", "", "which `files` go to the model", []string{reviewFlagged, reviewAll})
}
