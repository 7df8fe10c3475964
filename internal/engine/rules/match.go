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
	// Finding is what is weighed, and Scores are what it comes to by itself.
	Finding verdict.Finding
	Scores  report.Scores
}

// IsWeightyGuess reports whether only the coarse pass found the flow, and it would block the package if it were firm.
func (m Match) IsWeightyGuess() bool {
	return m.Effect.Coarse && m.Scores.Malware >= report.SuspiciousFrom
}

// Candidates returns every match, however little it weighs.
func (s *Set) Candidates(effects []*effect.Effect) (matches []Match) {
	all := newSubjectSet(effects)
	for i := range all.subjects {
		for _, rule := range s.Rules {
			if match, ok := s.match(rule, &all.subjects[i], all); ok {
				matches = append(matches, match)
			}
		}
	}
	return matches
}

// Match returns the best match of each rule at each place. The one on which the
// package's score rests comes first, and then the others, worst first.
func (s *Set) Match(effects []*effect.Effect) []Match {
	matches := slices.DeleteFunc(s.Candidates(effects), func(m Match) bool { return !m.Finding.IsWorthReporting() })
	slices.SortStableFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(b.Scores.Malware, a.Scores.Malware), cmp.Compare(b.Scores.SecurityRisk, a.Scores.SecurityRisk))
	})
	matches = withoutRepeats(matches)
	if lead := verdict.Lead(ForScoring(matches)); lead > 0 {
		matches = slices.Concat(matches[lead:lead+1], matches[:lead], matches[lead+1:])
	}
	return matches
}

// withoutRepeats takes matches worst first. A sign says nothing of what a chain does, so it displaces none.
func withoutRepeats(matches []Match) []Match {
	told := map[effect.Site]bool{}
	type place struct {
		site effect.Site
		rule *Rule
	}
	seen := map[place]bool{}
	return slices.DeleteFunc(matches, func(m Match) bool {
		site := m.Effect.Site
		repeated := seen[place{site, m.Rule}] || m.Rule.Fallback && (told[site] || m.Rule.Kind != verdict.Chain && seen[place{site: site}])
		seen[place{site, m.Rule}], seen[place{site: site}] = true, true
		told[site] = told[site] || m.Rule.Kind != verdict.Sign
		return repeated
	})
}

// match takes the case that scores most or, of a chain or sign, the first that holds firmly.
func (s *Set) match(r *Rule, found *subject, all *subjectSet) (best Match, ok bool) {
	for i := range r.When {
		c := &r.When[i]
		held, companion := c.match(found, all)
		if held == no {
			continue
		}
		finding := verdict.Finding{
			Family: r.family(), Kind: r.Kind, Weights: []*verdict.Weight{&r.base}, Malware: c.Malware, Obfuscated: r.Obfuscated, Risk: r.Risk,
			Evasive: r.Obfuscated > 0 || r.family() == "evasion", Guessed: held == weakly || found.Coarse,
			Stray: found.isStray(&c.Condition), Routine: found.isRoutine(), Phase: found.Phase, Run: found.Run, Offset: int(found.Site.Span.Start),
		}
		if found.Site.Unit != nil {
			finding.File = found.Site.Unit.File
		}
		if r.Kind != verdict.Scored {
			finding.Weights = append(finding.Weights, s.circumstancesOf(found, companion, finding.Guessed, all)...)
		}
		scores := finding.Scores()
		if ok && scores.Malware <= best.Scores.Malware && (r.Kind == verdict.Scored || finding.Guessed) {
			continue
		}
		best, ok = Match{Rule: r, Effect: found.Effect, Finding: finding, Scores: scores, Origins: origins(found.Effect, c), Source: found.source(&c.Condition)}, true
		if companion != nil {
			best.Companion = companion.Effect
		}
		if r.Kind != verdict.Scored && !finding.Guessed {
			break
		}
	}
	return best, ok
}

func origins(e *effect.Effect, c *Case) (found []*effect.Origin) {
	const most = 4
	if origin := e.Target.Taint.Origin(c.Target.labels() & catalog.Request); origin != nil {
		found = append(found, origin)
	}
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
		findings[i] = match.Finding
	}
	return findings
}
