package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/render"
)

func (a *app) rulesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "rules [ID]",
		Short: "List the rules, or explain one",
		Example: `  customs rules
  customs rules exfiltration/environment
  customs rules --rules ./our-rules --format json`,
		ValidArgsFunction: a.completeRuleID,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.listRules()
			}
			return a.explainRule(args)
		},
	}
	command.AddCommand(&cobra.Command{
		Use:     "list",
		Short:   "List the rules",
		Example: `  customs rules list --format json`,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.listRules() },
	}, &cobra.Command{
		Use:               "explain ID",
		Short:             "Say what a rule detects, why, and what to do",
		Example:           `  customs rules explain exfiltration/environment`,
		ValidArgsFunction: a.completeRuleID,
		RunE:              func(_ *cobra.Command, args []string) error { return a.explainRule(args) },
	})
	command.Args = cobra.ArbitraryArgs
	return command
}

func (a *app) rules() ([]customs.Rule, error) {
	scanner, err := customs.New(a.settings.scanner)
	if err != nil {
		return nil, err
	}
	return scanner.Rules(), nil
}

func (a *app) completeRuleID(_ *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	rules, _ := a.rules() // a broken folder of rules only means no completions
	var ids []cobra.Completion
	for _, rule := range rules {
		if len(args) == 0 && strings.HasPrefix(rule.ID, prefix) {
			ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Summary))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) listRules() error {
	rules, err := a.rules()
	if err != nil {
		return err
	}
	return a.withOutput(nil, func(out io.Writer, style render.Style) error {
		switch a.settings.format {
		case "json":
			return render.WriteJSON(out, rules, true)
		case "jsonl":
			for _, rule := range rules {
				if err := render.WriteJSON(out, rule, false); err != nil {
					return err
				}
			}
			return nil
		}
		_, err := io.WriteString(out, ruleList(rules, style))
		return err
	})
}

func ruleList(rules []customs.Rule, style render.Style) string {
	width := 0
	for _, rule := range rules {
		width = max(width, len(rule.ID))
	}
	var text strings.Builder
	for _, rule := range rules {
		fmt.Fprintf(&text, "%-*s  %s  %s\n", width, render.Escape(rule.ID),
			style.Severity(rule.Severity, fmt.Sprintf("%-8s", rule.Severity)), render.Escape(rule.Summary))
	}
	fmt.Fprintf(&text, "\n%s. Run 'customs rules ID' to have one explained.\n", render.Count(len(rules), "rule"))
	return text.String()
}

func (a *app) explainRule(args []string) error {
	if len(args) != 1 {
		return errors.New("name one rule to explain: 'customs rules' lists them")
	}
	rules, err := a.rules()
	if err != nil {
		return err
	}
	rule, err := findRule(rules, args[0])
	if err != nil {
		return err
	}
	return a.withOutput(nil, func(out io.Writer, style render.Style) error {
		if a.settings.format != "text" {
			return render.WriteJSON(out, rule, a.settings.format == "json")
		}
		_, err := io.WriteString(out, explanation(rule, style))
		return err
	})
}

func findRule(rules []customs.Rule, id string) (customs.Rule, error) {
	var ids []string
	for _, rule := range rules {
		if strings.EqualFold(rule.ID, id) {
			return rule, nil
		}
		ids = append(ids, rule.ID)
	}
	if near := nearest(id, ids); len(near) > 0 {
		return customs.Rule{}, fmt.Errorf("no rule is called %q: did you mean %s?", id, oneOf(near))
	}
	return customs.Rule{}, fmt.Errorf("no rule is called %q: 'customs rules' lists them", id)
}

func explanation(rule customs.Rule, style render.Style) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (%s, %s)\n", style.Heading(render.Escape(rule.ID)),
		style.Severity(rule.Severity, string(rule.Severity)), render.Escape(rule.Source))
	section := func(title, body string) {
		if body != "" {
			text.WriteString("\n" + style.Heading(title) + "\n" + body)
		}
	}
	if style.Width == 0 {
		style.Width = 100
	}
	section("What it detects", paragraphs(rule.Summary, style))
	section("Why it matters", paragraphs(rule.Description, style))
	section("Example", firstExample(rule.Matches))
	section("Near miss, which it spares", firstExample(rule.Spares))
	var steps strings.Builder
	for i, advice := range rule.Advice {
		steps.WriteString(style.Wrap(fmt.Sprintf("  %d. ", i+1), render.Escape(strings.TrimSpace(advice))))
	}
	section("What to do", steps.String())
	return text.String()
}

func paragraphs(text string, style render.Style) string {
	var wrapped []string
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if words := strings.Fields(paragraph); len(words) > 0 {
			wrapped = append(wrapped, style.Wrap("  ", render.Escape(strings.Join(words, " "))))
		}
	}
	return strings.Join(wrapped, "\n")
}

func firstExample(examples []customs.Example) string {
	if len(examples) == 0 {
		return ""
	}
	var text strings.Builder
	files := examples[0].Files
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text.WriteString("  " + render.Escape(name) + "\n")
		for line := range strings.Lines(files[name]) {
			text.WriteString(strings.TrimRight("    | "+render.Escape(strings.TrimRight(line, "\r\n")), " ") + "\n")
		}
	}
	return text.String()
}
