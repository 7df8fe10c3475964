package verdict

import (
	"math"
	"slices"

	"github.com/customs/customs/report"
)

const (
	// doubtfulCeiling is the most that a guessed flow, or code that nothing
	// loads, can score: someone should look, but no install is blocked.
	doubtfulCeiling = 0.6
	// DoubtedSuspicion is what is left of a suspicious finding that rests on a guess.
	DoubtedSuspicion = 0.4
	// possibleFrom is where the second band starts. It is the least score that supports another.
	possibleFrom = 0.25
	// unblockedCeiling is the most that a package can score and not be malicious.
	unblockedCeiling = report.MaliciousFrom - 0.01
)

// A Kind says how a rule's findings count.
type Kind string

// The kinds of rule.
const (
	// Scored is a rule whose cases give their own scores.
	Scored Kind = ""
	// Chain is harm from source to sink.
	Chain Kind = "chain"
	// Sign is something that goes with harm. Alone it is at most suspicious.
	Sign Kind = "sign"
)

// A Weight is what a rule or a circumstance adds to the log-odds of malware.
type Weight struct {
	ID    string  `yaml:"id"`
	Text  string  `yaml:"text"`
	Value float64 `yaml:"weight"`
	// Forgeable marks a look of honesty that costs an attacker nothing.
	Forgeable bool `yaml:"forgeable"`
	// Hiding marks what is true of any code that is hidden, honest code too.
	Hiding bool `yaml:"hiding"`
	// Alarming marks what makes even a guessed flow worth a look, whoever starts it.
	Alarming bool `yaml:"alarming"`
}

// A Finding is what scoring needs to know of a rule's match.
type Finding struct {
	// Family is the first part of the rule's ID. Findings of one family do not support each other.
	Family string
	Kind   Kind
	// Weights are the rule's, and then those of the circumstances that hold.
	Weights []*Weight
	// Malware is the score that a Scored rule's case gives. Obfuscated and Risk are the rule's.
	Malware, Obfuscated, Risk float64
	// Evasive marks concealment or evasion.
	Evasive bool
	// Guessed says that the flow rests on a guess.
	Guessed bool
	// Stray says that the guessed data comes from an unrelated part of the program.
	Stray bool
	// Routine says that honest programs often do the like.
	Routine bool
	Phase   report.Phase
	// Run, File and Offset tell which findings belong together.
	Run    int
	File   string
	Offset int
}

// A tally adds up log-odds and, if asked to, the reasons for them.
type tally struct {
	sum       float64
	explained bool
	reasons   []report.Reason
}

func (t *tally) add(id, text string, weight float64) {
	t.sum += weight
	if weight = hundredths(weight); t.explained && (weight != 0 || len(t.reasons) == 0) {
		t.reasons = append(t.reasons, report.Reason{ID: id, Text: text, Weight: weight})
	}
}

// moveTo adds whatever brings the tally to that score.
func (t *tally) moveTo(id, text string, score float64) { t.add(id, text, logOdds(score)-t.sum) }

func (t *tally) score() float64 { return scoreOf(t.sum) }

func (f *Finding) isDoubtful() bool { return f.Guessed || f.Phase == report.Unreached }

// weigh sums a finding by itself.
func (f *Finding) weigh(explained bool) tally {
	t, forged := tally{explained: explained}, 0.0
	for _, w := range f.Weights {
		if f.Kind == Scored {
			t.add(w.ID, w.Text, logOdds(f.Malware))
		} else if t.add(w.ID, w.Text, w.Value); w.Forgeable {
			forged += w.Value
		}
	}
	plain := scoreOf(t.sum - forged)
	if f.Kind == Sign {
		plain = min(plain, unblockedCeiling)
	}
	if floor := bandBelow(plain); t.score() < floor {
		t.moveTo("forgeable", "What an author can forge lowers a score by one band at most", floor)
	}
	if f.Kind == Sign && t.score() > unblockedCeiling {
		t.moveTo("sign-alone", "A sign alone is at most suspicious", unblockedCeiling)
	}
	if f.restsOnHiding() && t.score() > unblockedCeiling {
		t.moveTo("hiding-alone", "It would be clean in the open, and hiding alone is at most suspicious", unblockedCeiling)
	}
	if score := t.score(); f.isDoubtful() && score > DoubtedSuspicion {
		id, text, ceiling := "guessed", "The flow rests on a guess", DoubtedSuspicion
		if !f.Guessed {
			id, text = "unreached", "Nothing loads this code"
		}
		if score >= report.MaliciousFrom && !f.isIdleGuess() {
			ceiling = doubtfulCeiling
		}
		t.moveTo(id, text, ceiling)
	}
	return t
}

// isIdleGuess reports a guess about routine code. Every large program gives some.
func (f *Finding) isIdleGuess() bool {
	isAlarming := slices.ContainsFunc(f.Weights, func(w *Weight) bool { return w.Alarming })
	return f.Kind != Scored && f.Guessed && (f.isDoubtedTwice() || f.Routine && !isAlarming)
}

func (f *Finding) isDoubtedTwice() bool { return f.Guessed && (f.Phase == report.Unreached || f.Stray) }

// restsOnHiding reports whether a chain is hidden, and would be clean if it were not.
func (f *Finding) restsOnHiding() bool {
	isHiding := func(w *Weight) bool { return w.Hiding }
	if f.Kind != Chain || !slices.ContainsFunc(f.Weights, isHiding) {
		return false
	}
	open := Finding{Kind: Chain, Weights: slices.DeleteFunc(slices.Clone(f.Weights), isHiding)}
	sum := open.weigh(false)
	return sum.score() < report.SuspiciousFrom
}

// IsWorthReporting is false for a chain or sign that circumstances, other than forgeable ones, explain away.
// It is false too for a guess with a second doubt on top, unless it would block the package.
func (f *Finding) IsWorthReporting() bool {
	const faintest = 0.1
	sum := 0.0
	for _, w := range f.Weights {
		if !w.Forgeable {
			sum += w.Value
		}
	}
	return f.Kind == Scored || scoreOf(sum) >= faintest && (!f.isDoubtedTwice() || scoreOf(sum) >= report.MaliciousFrom)
}

// Scores returns what the finding alone would give a package.
func (f *Finding) Scores() report.Scores {
	// mostExcessRisk keeps a rule's full risk for the findings that show harm.
	const mostExcessRisk = 0.3
	t := f.weigh(false)
	malware, risk := t.score(), f.Risk
	if isFlaw := f.Kind == Scored && f.Malware == 0 && !f.isDoubtful(); malware < report.MaliciousFrom && !isFlaw {
		risk = min(risk, malware+mostExcessRisk)
	}
	return report.Scores{Malware: malware, Obfuscated: f.Obfuscated, SecurityRisk: hundredths(max(risk, malware)), Confidence: confidenceAt(malware)}
}

// bandBelow returns the least score of the band under that of score.
func bandBelow(score float64) float64 {
	switch {
	case score >= report.MaliciousFrom:
		return report.SuspiciousFrom
	case score >= report.SuspiciousFrom:
		return possibleFrom
	}
	return 0
}

// logOdds is finite at 0 and 1, and rounds back to them.
func logOdds(score float64) float64 {
	const margin = 0.004
	score = min(max(score, margin), 1-margin)
	return math.Log(score / (1 - score))
}

func scoreOf(logOdds float64) float64 { return hundredths(1 / (1 + math.Exp(-logOdds))) }

func hundredths(x float64) float64 { return math.Round(x*100) / 100 }
