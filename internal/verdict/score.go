package verdict

import (
	"math"

	"github.com/customs/customs/report"
)

const (
	// doubtfulCeiling is the most that a guessed flow, or code that nothing
	// loads, can score: someone should look, but no install is blocked.
	doubtfulCeiling = 0.6
	// DoubtedSuspicion is what is left of a suspicious finding that rests on a guess.
	DoubtedSuspicion = report.SuspiciousFrom - 2*supportBonus
	// supportBonus is what each further family of findings, or kind of signal, adds.
	supportBonus = 0.05
	// supportFrom is the least score that counts as support.
	supportFrom = 0.25
)

// A Finding is what scoring needs to know of a rule's match.
type Finding struct {
	// Family is the first part of the rule's ID. Findings of one family do not support each other.
	Family string
	Scores report.Scores
}

// Weights are what a rule gives one of its cases, before the circumstances count.
type Weights struct{ Malware, Obfuscated, Risk float64 }

// FindingScores gives one finding its scores. Doubt takes it down a band.
func FindingScores(w Weights, guessed bool, phase report.Phase) report.Scores {
	malware, risk, confidence := w.Malware, w.Risk, 0.55+0.4*w.Malware
	if guessed || phase == report.Unreached {
		confidence = 0.5
		if malware >= report.MaliciousFrom {
			malware = doubtfulCeiling
		} else {
			malware = min(malware, DoubtedSuspicion)
		}
	}
	if malware < report.MaliciousFrom {
		risk = min(risk, malware+0.3)
	}
	return rounded(report.Scores{Malware: malware, Obfuscated: w.Obfuscated, SecurityRisk: max(risk, malware), Confidence: confidence})
}

// PackageScores takes findings worst first. Each score is that of the worst finding.
// Findings of other families add a little to malware, but never lift it to the next
// verdict: that takes one finding that is bad enough by itself.
func PackageScores(findings []Finding, complete bool) report.Scores {
	const cleanConfidence, incompleteConfidence = 0.9, 0.3
	if len(findings) == 0 && complete {
		return report.Scores{Confidence: cleanConfidence}
	} else if len(findings) == 0 {
		return report.Scores{Confidence: incompleteConfidence}
	}
	total := findings[0].Scores
	ceiling := 1.0
	for _, threshold := range []float64{report.MaliciousFrom, report.SuspiciousFrom} {
		if total.Malware < threshold {
			ceiling = threshold - 0.01
		}
	}
	families := map[string]bool{findings[0].Family: true}
	for _, finding := range findings[1:] {
		total.Obfuscated = max(total.Obfuscated, finding.Scores.Obfuscated)
		total.SecurityRisk = max(total.SecurityRisk, finding.Scores.SecurityRisk)
		if family := finding.Family; !families[family] && finding.Scores.Malware >= supportFrom {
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
