package customs

import (
	"slices"
	"strings"

	"github.com/customs/customs/report"
)

// A Rule describes one kind of finding.
type Rule struct {
	// ID is its family and name, such as exfiltration/environment.
	ID string `json:"id"`
	// Severity is that of its worst findings.
	Severity report.Severity `json:"severity"`
	// Summary says in a line what it detects, and Description why that matters.
	Summary     string `json:"summary"`
	Description string `json:"description"`
	// Advice says what to do about a finding.
	Advice []string `json:"advice"`
	// Matches are packages that the rule flags, and Spares look-alikes that it must not.
	Matches []Example `json:"matches"`
	Spares  []Example `json:"spares"`
	// Source is "built-in", or the path of the rule's file.
	Source string `json:"source"`
}

// An Example is a small, inert package.
type Example struct {
	// Files holds the content of each file, by path.
	Files map[string]string `json:"files"`
}

// Rules returns the rules in force, sorted by ID.
func (s *Scanner) Rules() []Rule {
	var described []Rule
	for _, rule := range s.rules.Rules {
		described = append(described, Rule{
			ID: rule.ID, Severity: rule.Severity, Summary: rule.Summary, Description: strings.TrimSpace(rule.Description),
			Advice: slices.Concat([]string{}, rule.Advice), Matches: examples(rule.Matches), Spares: examples(rule.Spares), Source: rule.Source,
		})
	}
	return described
}

func examples(packages []map[string]string) []Example {
	all := make([]Example, len(packages))
	for i, files := range packages {
		all[i].Files = files
	}
	return all
}

// RulesDigest identifies the catalog and the rules in force.
func (s *Scanner) RulesDigest() string { return s.rules.Digest }
