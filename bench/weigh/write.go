package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

const (
	rulesFolder    = "internal/engine/rules"
	confidencePath = "internal/verdict/confidence.yaml"
)

// writeWeights edits the text of the files, so that their comments and layout stay.
func writeWeights(folder string, weights []weight) error {
	for _, w := range weights {
		path := filepath.Join(folder, "circumstances.yaml")
		if strings.Contains(w.ID, "/") {
			path = filepath.Join(folder, "builtin", w.ID+".yaml")
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		at := regexp.MustCompile(`(?s)id: ` + regexp.QuoteMeta(w.ID) + `\n.*?\bweight: (\S+)`).FindSubmatchIndex(text)
		if at == nil {
			return fmt.Errorf("%s gives %s no weight", path, w.ID)
		}
		if err := os.WriteFile(path, fmt.Appendf(nil, "%s%.1f%s", text[:at[2]], w.Value, text[at[3]:]), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func writeConfidence(path string, examples []*example) error {
	var right, total [verdict.Bands]int
	for _, e := range examples {
		if score := e.score(); e.inCorpus {
			band := verdict.BandOf(score)
			if total[band]++; (score >= report.SuspiciousFrom) == (e.want.flagged == yes) {
				right[band]++
			}
		}
	}
	text := []byte("# For each band of the malware score, lowest first: the share of the corpus's tuning\n" +
		"# part that was rightly flagged or rightly passed. bench/weigh writes this file.\n")
	for band := range total {
		// One more of each kind, and rounding down, keep a rate short of certainty.
		rate := math.Floor(100*float64(right[band]+1)/float64(total[band]+2)) / 100
		text = fmt.Appendf(text, "- %.2f # %d of %d\n", rate, right[band], total[band])
	}
	return os.WriteFile(path, text, 0o644)
}
