package verdict

import (
	"slices"

	"github.com/customs/customs/report"
)

const (
	// signWeight is what the first sign beside a finding adds to the log-odds. Each further one adds half as much.
	signWeight = 0.8
	// supportBonus is what a further family of Scored findings, or kind of signal, adds to the score.
	supportBonus = 0.05
	// mostWeighed bounds the pairs that are tried in a package with thousands of findings.
	mostWeighed = 200
	// nearBytes keeps the unrelated libraries of one bundle apart.
	nearBytes = 20_000
)

// A weighed finding has been summed by itself.
type weighed struct {
	*Finding
	score float64
}

// PackageScores takes findings worst first. Malware is that of the strongest
// finding with the signs beside it, and each other score that of the worst finding.
func PackageScores(findings []Finding, complete bool) report.Scores {
	var total report.Scores
	for i := range findings {
		scores := findings[i].Scores()
		total.Obfuscated, total.SecurityRisk = max(total.Obfuscated, scores.Obfuscated), max(total.SecurityRisk, scores.SecurityRisk)
	}
	if len(findings) > 0 {
		total.Malware = scoreOf(LogOdds(findings))
	}
	total.SecurityRisk, total.Confidence = max(total.SecurityRisk, total.Malware), confidenceAt(total.Malware)
	if !complete && total.Malware < report.SuspiciousFrom {
		total.Confidence = incompleteConfidence
	}
	return total
}

// LogOdds returns the sum behind the malware score of a package that has findings.
func LogOdds(findings []Finding) float64 {
	_, total := strongest(findings, false)
	return total.sum
}

// Lead returns the index of the finding on which a package's score rests.
func Lead(findings []Finding) int {
	lead, _ := strongest(findings, false)
	return lead
}

func strongest(findings []Finding, explained bool) (lead int, total tally) {
	all := make([]weighed, min(len(findings), mostWeighed))
	for i := range all {
		t := findings[i].weigh(false)
		all[i] = weighed{&findings[i], t.score()}
	}
	for i, f := range all {
		t := f.withSigns(all, explained)
		// Of a chain and the sign that goes with it, the chain says more.
		if i == 0 || t.sum > total.sum || t.sum == total.sum && f.Kind == Chain && all[lead].Kind == Sign {
			lead, total = i, t
		}
	}
	if len(all) > 0 {
		all[lead].addScored(all, &total)
	}
	return lead, total
}

// withSigns sums a finding and the independent signs that share its run or its file.
func (f weighed) withSigns(all []weighed, explained bool) tally {
	t := f.weigh(explained)
	if f.Kind == Scored || f.isDoubtful() || f.score < possibleFrom {
		return t
	}
	families, weight := []string{f.Family}, signWeight
	mayBlock := f.Kind == Chain && f.score >= report.SuspiciousFrom
	for _, sign := range all {
		if sign.Kind != Sign || sign.isDoubtful() || sign.score < possibleFrom || slices.Contains(families, sign.Family) || !f.isWith(sign) {
			continue
		}
		t.add(sign.Weights[0].ID, sign.Weights[0].Text, weight)
		families, weight = append(families, sign.Family), weight/2
		mayBlock = mayBlock || f.isStrongAndUnasked() && sign.isStrongAndUnasked() && (f.Evasive || sign.Evasive)
	}
	if (!mayBlock || f.restsOnHiding()) && t.score() > unblockedCeiling {
		t.moveTo("no-firm-chain", "No firm chain of harm was shown", unblockedCeiling)
	}
	return t
}

func (f weighed) isStrongAndUnasked() bool {
	return f.score >= report.SuspiciousFrom && f.Phase.Unasked()
}

func (f weighed) isWith(other weighed) bool {
	return f.Run == other.Run || f.File == other.File && max(f.Offset-other.Offset, other.Offset-f.Offset) < nearBytes
}

// addScored lets other families add a little where either rule gives its own
// scores. They never lift a score to the next verdict.
func (f weighed) addScored(all []weighed, t *tally) {
	ceiling := 1.0
	for _, threshold := range []float64{report.MaliciousFrom, report.SuspiciousFrom} {
		if t.score() < threshold {
			ceiling = threshold - 0.01
		}
	}
	families := []string{f.Family}
	for _, other := range all {
		if (f.Kind == Scored || other.Kind == Scored) && other.score >= possibleFrom && !slices.Contains(families, other.Family) {
			families = append(families, other.Family)
			t.moveTo(other.Weights[0].ID, other.Weights[0].Text, min(t.score()+supportBonus, ceiling))
		}
	}
}
