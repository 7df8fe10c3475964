package main

import (
	_ "embed"
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/verdict"
)

const (
	// blockedFrom is the log-odds of a malicious score. A flagged one starts at 0.
	blockedFrom = 1.1
	// sharpness scales a margin, so that a package well on the right side stops pulling.
	sharpness = 6
	// falseAlarmCost and falseBlockCost are in misses.
	falseAlarmCost, falseBlockCost = 2, 10
	// brokenCaseCost is that of a written case that gets the wrong verdict, which the tests forbid.
	brokenCaseCost = 50
	// pull is the cost of moving a weight by 1 from its prior.
	pull = 12
	// step is what weights are rounded to.
	step = 0.1
)

//go:embed priors.yaml
var priorsFile []byte

// A weight is one of the rules' own, so that a change to it shows in their findings.
type weight struct {
	*verdict.Weight
	prior float64
}

func withPriors(inForce []*verdict.Weight) (weights []weight, err error) {
	var priors map[string]float64
	if err := yaml.Unmarshal(priorsFile, &priors); err != nil {
		return nil, fmt.Errorf("priors.yaml: %w", err)
	}
	for _, w := range inForce {
		prior, known := priors[w.ID]
		if !known {
			return nil, fmt.Errorf("%s has no prior: add one to priors.yaml", w.ID)
		}
		weights = append(weights, weight{w, prior})
	}
	return weights, nil
}

func (e *example) logOdds() float64 {
	const nothingFound = -6
	if len(e.findings) == 0 {
		return nothingFound
	}
	return verdict.LogOdds(e.findings)
}

// loss is logistic, at each of the two thresholds.
func (e *example) loss() float64 {
	at := func(margin float64, want answer, falseCost float64) float64 {
		// A package that is far off shows a fault of the engine or a wrong label, which no weight should mend.
		const farthest = 1
		cost := math.Abs(float64(want))
		if want == no {
			cost = falseCost
		}
		// Half a step keeps a sum that lands on a threshold on the side where the verdict puts it.
		return cost * math.Log1p(math.Exp(sharpness*min(-float64(want)*(margin+step/2), farthest)))
	}
	sum := e.logOdds()
	loss := e.importance * (at(sum, e.want.flagged, falseAlarmCost) + at(sum-blockedFrom, e.want.blocked, falseBlockCost))
	if e.isWritten && e.isMisjudged() {
		loss += brokenCaseCost
	}
	return loss
}

// fit starts from the priors, and moves one weight at a time by a step while that
// lowers the loss. No weight changes its sign.
func fit(weights []weight, examples []*example) {
	bearsOn := map[*verdict.Weight][]*example{}
	for _, e := range examples {
		for _, finding := range e.findings {
			for _, w := range finding.Weights {
				if !slices.Contains(bearsOn[w], e) {
					bearsOn[w] = append(bearsOn[w], e)
				}
			}
		}
	}
	for _, w := range weights {
		w.Value = w.prior
	}
	for moved := true; moved; {
		moved = false
		for _, w := range weights {
			moved = w.improve(bearsOn[w.Weight]) || moved
		}
	}
}

func (w weight) improve(examples []*example) (moved bool) {
	lossAt := func(value float64) float64 {
		w.Value = value
		total := pull * (value - w.prior) * (value - w.prior)
		for _, e := range examples {
			total += e.loss()
		}
		return total
	}
	start := w.Value
	best, least := start, lossAt(start)
	for _, change := range []float64{-step, step} {
		if value := math.Round((start+change)/step) / (1 / step); value*w.prior > 0 {
			if loss := lossAt(value); loss < least {
				best, least = value, loss
			}
		}
	}
	w.Value = best
	return best != start
}
