package panel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/report"
)

// opinions retells earlier answers in that many tokens. Where they do not fit,
// the longest fields of the longest answers are shortened, so that none is lost.
// Struck claims are not passed on.
func opinions(reports []report.Assessment, critiques []critique, tokens int) string {
	var all [][]string
	for i, a := range reports {
		all = append(all, retell(fmt.Sprintf("Report %d", i+1), a.Scores, a.Unscored, a.Citations, []string{
			"conclusion", a.Conclusion, "flows", a.Flows, "analysis", a.Analysis, "anomalies", a.Anomalies,
			"sources", a.Sources, "sinks", a.Sinks, "purpose", a.Purpose,
		}))
	}
	for i, c := range critiques {
		fields := []string{"summary", c.summary, "payload", c.payload, "without_consent", c.consent}
		for j, check := range c.checks {
			fields = append(fields, critiqueStage.prose[j], strings.Join(check, " "))
		}
		fields = append(fields, "recommendations", strings.Join(c.recommendations, " "))
		all = append(all, retell(fmt.Sprintf("Critique %d", i+1), c.scores, nil, c.Citations, fields))
	}
	var whole []string
	for _, lines := range all {
		whole = append(whole, strings.Join(lines, ""))
	}
	var out strings.Builder
	share := fairShare(whole, tokens)
	for _, lines := range all {
		// The first line has the scores. A field keeps its name and a few words, or else the last are dropped.
		const leastTokens = 16
		most, retold := max(fairShare(lines[1:], share-model.Tokens(lines[0])), leastTokens), lines[0]
		for _, line := range lines[1:] {
			retold += clip(line, most)
		}
		out.WriteString(clip(retold, share))
	}
	return clip(out.String(), tokens)
}

// fairShare returns the most tokens that any one text may keep, so that all together fit.
func fairShare(texts []string, tokens int) int {
	var needs []int
	for _, text := range texts {
		needs = append(needs, model.Tokens(text))
	}
	slices.Sort(needs)
	for i, need := range needs {
		if share := tokens / (len(needs) - i); need > share {
			return share
		}
		tokens -= need
	}
	return slices.Max(append(needs, 0))
}

// retell returns an answer's lines. It takes fields as names, each followed by its text.
func retell(title string, scores report.Scores, unscored []string, citations report.Citations, fields []string) []string {
	lines := []string{title + ": " + listScores(scores, unscored) + "\n"}
	if struck := len(citations.Struck); struck > 0 {
		lines = append(lines, fmt.Sprintf("quotes struck as not in the code: %d\n", struck))
	}
	for i := 0; i < len(fields); i += 2 {
		if fields[i+1] != "" {
			lines = append(lines, fields[i]+": "+visible(oneLine(fields[i+1]))+"\n")
		}
	}
	for _, quote := range citations.Evidence {
		lines = append(lines, visible(fmt.Sprintf("evidence: `%s` %s\n", oneLine(remarks().ReplaceAllString(quote.Quote, "")), oneLine(quote.Claim))))
	}
	return lines
}
