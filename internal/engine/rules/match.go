package rules

import (
	"cmp"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// A Match is a rule that holds of an effect.
type Match struct {
	Rule   *Rule
	Effect *effect.Effect
	// Origins are the sources that the rule asked about, and Companion the other
	// effect that it needed, if any.
	Origins   []*effect.Origin
	Source    *effect.Origin
	Companion *effect.Effect
	Scores    report.Scores
}

// IsWeightyGuess reports whether only the coarse pass found the flow, and it could alter a verdict.
func (m Match) IsWeightyGuess() bool {
	return m.Effect.Coarse && (m.Scores.Malware >= report.SuspiciousFrom || m.Scores.Malware >= verdict.DoubtedSuspicion && m.Effect.Phase.Unasked())
}

// Match returns the best match of each rule at each place, worst first.
func (s *Set) Match(effects []*effect.Effect) []Match {
	subjects := make([]subject, len(effects))
	for i, e := range effects {
		subjects[i] = subject{Effect: e, target: operand{Operand: e.Target}, data: operand{Operand: e.Data}}
	}
	all := &subjectSet{subjects: subjects, met: map[*Condition][]*subject{}}
	var matches []Match
	for i := range subjects {
		for _, rule := range s.Rules {
			if match, ok := rule.match(&subjects[i], all); ok {
				matches = append(matches, match)
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(b.Scores.Malware, a.Scores.Malware), cmp.Compare(b.Scores.SecurityRisk, a.Scores.SecurityRisk))
	})
	type place struct {
		site effect.Site
		rule *Rule
	}
	seen := map[place]bool{}
	return slices.DeleteFunc(matches, func(m Match) bool {
		repeated := seen[place{m.Effect.Site, m.Rule}] || m.Rule.Fallback && seen[place{site: m.Effect.Site}]
		seen[place{m.Effect.Site, m.Rule}], seen[place{site: m.Effect.Site}] = true, true
		return repeated
	})
}

func (r *Rule) match(s *subject, all *subjectSet) (best Match, found bool) {
	for i := range r.When {
		c := &r.When[i]
		if found && c.Malware <= best.Scores.Malware {
			continue
		}
		held, companion := c.match(s, all)
		if held == no {
			continue
		}
		scores := verdict.FindingScores(verdict.Weights{Malware: c.Malware, Obfuscated: r.Obfuscated, Risk: r.Risk}, held == weakly || s.Coarse, s.Phase)
		if found && scores.Malware <= best.Scores.Malware {
			continue
		}
		best, found = Match{Rule: r, Effect: s.Effect, Scores: scores, Origins: origins(s.Effect, c), Source: s.source()}, true
		if companion != nil {
			best.Companion = companion.Effect
		}
	}
	return best, found
}

func origins(e *effect.Effect, c *Case) (found []*effect.Origin) {
	const most = 4
	for label := range (c.Data.labels() & catalog.Traced).Each() {
		if origin := e.Data.Taint.Origin(label); origin != nil && !slices.Contains(found, origin) && len(found) < most {
			found = append(found, origin)
		}
	}
	return found
}

// ForScoring returns what the scores of a package depend on.
func ForScoring(matches []Match) []verdict.Finding {
	findings := make([]verdict.Finding, len(matches))
	for i, match := range matches {
		findings[i] = verdict.Finding{Family: match.Rule.family(), Scores: match.Scores}
	}
	return findings
}
