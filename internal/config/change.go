package config

import (
	"slices"

	"github.com/customs/customs/report"
)

// Weights are those of a change, lightest first.
var Weights = []string{string(report.Low), string(report.Medium), string(report.High), string(report.Critical)}

func weightOf(weight report.Severity) int { return slices.Index(Weights, string(weight)) }

// GateChange marks a change as failing if it weighs failOn or more. An empty failOn fails none.
func GateChange(change *report.Change, failOn report.Severity) {
	if change != nil && failOn != "" {
		change.Fails = weightOf(change.Weight) >= weightOf(failOn)
	}
}
