package rules

import (
	"cmp"
	"math"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/report"
)

// A Match is a rule that holds of an effect.
type Match struct {
	Rule   *Rule
	Effect *interp.Effect
	// Origins are the sources that the rule asked about, and Companion the other
	// effect that it needed, if any.
	Origins   []*interp.Origin
	Source    *interp.Origin
	Companion *interp.Effect
	Scores    report.Scores
}

const (
	// doubtfulCeiling is the most that a guessed flow, or code that nothing
	// loads, can score: someone should look, but no install is blocked.
	doubtfulCeiling = 0.6
	// doubtedSuspicion is what is left of a suspicious finding that rests on a guess.
	doubtedSuspicion = report.SuspiciousFrom - 2*supportBonus
	// supportBonus is what each further family of findings adds.
	supportBonus = 0.05
	// supportFrom is the least score that counts as support.
	supportFrom = 0.25
)

// IsWeightyGuess reports whether only the coarse pass found the flow, and it could alter a verdict.
func (m Match) IsWeightyGuess() bool {
	return m.Effect.Coarse && (m.Scores.Malware >= report.SuspiciousFrom || m.Scores.Malware >= doubtedSuspicion && m.Effect.Phase.Unasked())
}

// Match returns the best match of each rule at each place, worst first.
func (s *Set) Match(effects []*interp.Effect) []Match {
	subjects := make([]subject, len(effects))
	for i, effect := range effects {
		subjects[i] = subject{Effect: effect, target: operand{Operand: effect.Target}, data: operand{Operand: effect.Data}}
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
		site interp.Site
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
		scores := r.scores(c.Malware, held == weakly || s.Coarse, s.Phase)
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

// scores gives one finding its scores. Doubt takes it down a band.
func (r *Rule) scores(malware float64, guessed bool, phase report.Phase) report.Scores {
	confidence := 0.55 + 0.4*malware
	if guessed || phase == report.Unreached {
		confidence = 0.5
		if malware >= report.MaliciousFrom {
			malware = doubtfulCeiling
		} else {
			malware = min(malware, doubtedSuspicion)
		}
	}
	risk := r.Risk
	if malware < report.MaliciousFrom {
		risk = min(risk, malware+0.3)
	}
	return rounded(report.Scores{Malware: malware, Obfuscated: r.Obfuscated, SecurityRisk: max(risk, malware), Confidence: confidence})
}

func origins(effect *interp.Effect, c *Case) (found []*interp.Origin) {
	const most = 4
	for label := range (c.Data.labels() & catalog.Traced).Each() {
		if origin := effect.Data.Taint.Origin(label); origin != nil && !slices.Contains(found, origin) && len(found) < most {
			found = append(found, origin)
		}
	}
	return found
}

// Score gives a package its scores. Each is that of its worst finding. Findings
// of other families add a little to malware, but never lift it to the next
// verdict: that takes one finding that is bad enough by itself.
func Score(matches []Match, complete bool) report.Scores {
	const cleanConfidence, incompleteConfidence = 0.9, 0.3
	if len(matches) == 0 && complete {
		return report.Scores{Confidence: cleanConfidence}
	} else if len(matches) == 0 {
		return report.Scores{Confidence: incompleteConfidence}
	}
	total := matches[0].Scores
	ceiling := 1.0
	for _, threshold := range []float64{report.MaliciousFrom, report.SuspiciousFrom} {
		if total.Malware < threshold {
			ceiling = threshold - 0.01
		}
	}
	families := map[string]bool{matches[0].Rule.family(): true}
	for _, match := range matches[1:] {
		total.Obfuscated = max(total.Obfuscated, match.Scores.Obfuscated)
		total.SecurityRisk = max(total.SecurityRisk, match.Scores.SecurityRisk)
		if family := match.Rule.family(); !families[family] && match.Scores.Malware >= supportFrom {
			families[family] = true
			total.Malware = min(total.Malware+supportBonus, ceiling)
		}
	}
	total.SecurityRisk = max(total.SecurityRisk, total.Malware)
	if total.Malware < report.SuspiciousFrom {
		if total.Confidence = cleanConfidence - total.Malware/2; !complete {
			total.Confidence = incompleteConfidence
		}
	}
	return rounded(total)
}

func rounded(s report.Scores) report.Scores {
	round := func(score float64) float64 { return math.Round(score*100) / 100 }
	return report.Scores{Malware: round(s.Malware), Obfuscated: round(s.Obfuscated), SecurityRisk: round(s.SecurityRisk), Confidence: round(s.Confidence)}
}
