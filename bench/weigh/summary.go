package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

func (e *example) score() float64 { return verdict.PackageScores(e.findings, true).Malware }

func (e *example) isMisjudged() bool {
	isWrong := func(want answer, got bool) bool { return want != either && got != (want == yes) }
	return isWrong(e.want.flagged, e.score() >= report.SuspiciousFrom) || isWrong(e.want.blocked, e.score() >= report.MaliciousFrom)
}

func summarise(examples []*example) string {
	total, flagged, blocked := map[string]int{}, map[string]int{}, map[string]int{}
	for _, e := range examples {
		total[e.group]++
		if e.score() >= report.SuspiciousFrom {
			flagged[e.group]++
		}
		if e.score() >= report.MaliciousFrom {
			blocked[e.group]++
		}
	}
	var text strings.Builder
	for _, group := range slices.Sorted(maps.Keys(total)) {
		share := func(count int) float64 { return 100 * float64(count) / float64(total[group]) }
		fmt.Fprintf(&text, "  %-20s %5d, flagged %4d (%5.1f%%), malicious %4d (%5.1f%%)\n",
			group, total[group], flagged[group], share(flagged[group]), blocked[group], share(blocked[group]))
	}
	return text.String()
}

func listMoved(weights []weight) string {
	var text strings.Builder
	for _, w := range weights {
		if w.Value != w.prior {
			fmt.Fprintf(&text, "  %-30s %4.1f, from a prior of %4.1f\n", w.ID, w.Value, w.prior)
		}
	}
	return text.String()
}

func listErrors(examples []*example) string {
	var text strings.Builder
	for _, e := range examples {
		if !e.isMisjudged() {
			continue
		}
		fmt.Fprintf(&text, "%s: %s %.2f", e.group, e.name, e.score())
		if len(e.matches) > 0 {
			lead := e.matches[verdict.Lead(e.findings)]
			for _, w := range lead.Finding.Weights {
				text.WriteString(" " + w.ID)
			}
			fmt.Fprintf(&text, " in %s (%s, guessed %t) %.80q", lead.Finding.File, lead.Effect.Phase, lead.Finding.Guessed, lead.Effect.Target.Text)
		}
		text.WriteString("\n")
	}
	return text.String()
}
