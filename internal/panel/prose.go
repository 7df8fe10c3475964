package panel

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/report"
)

// markdownPatterns take a report in prose or Markdown apart.
type markdownPatterns struct{ title, heading, item, statedScore, toldScore *regexp.Regexp }

var markdown = sync.OnceValue(func() markdownPatterns {
	const (
		score  = `(?i)\b(malware|obfuscat\w+|risk|confidence)`
		number = `(\d+(?:[.,]\d+)?(?: ?%| ?/ ?[1-9]\d*)?)`
	)
	return markdownPatterns{
		title:       regexp.MustCompile(`(?im)^(?:#+ *|\*\*)?(?:report|review|critique) #?\d+\b[^\n]{0,60}$`),
		heading:     regexp.MustCompile(`^(?:#+ +[*_]*([^\n]+?)[*_:]*|[*_]{2}([^*\n]+?):?[*_]{2}:?|([A-Z][a-z]+):)$`),
		item:        regexp.MustCompile(`^([-*+•>|]|\d+[.)])`),
		statedScore: regexp.MustCompile(score + `(?:[ _]score)?(?: estimate)?[*_ \t]*[:=|][*_ \t]*` + number),
		toldScore:   regexp.MustCompile(score + ` score (?:of|is|at) [*_]*` + number),
	}
})

// reportsInProse splits a text at titles such as "Report 2", if it has several.
func reportsInProse(text string) (reports []report.Assessment) {
	var starts []int
	if titles := markdown().title.FindAllStringIndex(text, -1); len(titles) > 1 {
		for _, title := range titles[1:] {
			starts = append(starts, title[0])
		}
	}
	from := 0
	for _, end := range append(starts, len(text)) {
		a := report.Assessment{Model: "unknown", Analysis: text[from:end], Unscored: slices.Clone(scoreNames[:]), Citations: report.Citations{Evidence: []report.Quote{}}}
		readProse(&a)
		reports, from = append(reports, a), end
	}
	return reports
}

// readProse finds the scores that a report states only in words. If its analysis
// is all that it has, it also finds the conclusion and the quotes in that.
func readProse(a *report.Assessment) {
	a.Analysis = strings.ReplaceAll(a.Analysis, "\u00a0", " ")
	readScores(a)
	if proseOf(*a) == strings.TrimSpace(a.Analysis) && strings.Contains(strings.TrimSpace(a.Analysis), "\n") {
		readSections(a)
	}
}

// readScores takes the last mention of each, and one that is stated over one that is told of.
func readScores(a *report.Assessment) {
	missing := slices.Clone(a.Unscored)
	for _, pattern := range []*regexp.Regexp{markdown().toldScore, markdown().statedScore} {
		for _, found := range pattern.FindAllStringSubmatch(proseOf(*a), -1) {
			for i, name := range scoreNames {
				if slices.Contains(missing, name) && strings.Contains(name, strings.ToLower(found[1][:4])) {
					*scoreFields(&a.Scores)[i], _ = numberOf(found[2])
					a.Unscored = slices.DeleteFunc(a.Unscored, func(other string) bool { return other == name })
				}
			}
		}
	}
}

// readSections joins wrapped lines, and leaves out headings and advice, which claim nothing.
func readSections(a *report.Assessment) {
	var analysis, conclusion, advice []string
	section, inCode, continues := &analysis, false, false
	for line := range strings.Lines(a.Analysis) {
		line = strings.TrimSpace(line)
		heading := markdown().heading.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			inCode, continues = !inCode, false
		case inCode:
			if isQuotable(line) && section != &advice {
				a.Evidence = append(a.Evidence, report.Quote{Quote: line})
			}
		case heading != nil && !markdown().statedScore.MatchString(line) && (line[0] == '#' || !strings.HasSuffix(heading[2], ".")):
			switch title := strings.ToLower(strings.Join(heading[1:], "")); {
			case strings.Contains(title, "recommend") || strings.Contains(title, "remediat") || strings.Contains(title, "next steps"):
				section = &advice
			case strings.Contains(title, "conclusion") || strings.Contains(title, "verdict") || strings.Contains(title, "summary"):
				section = &conclusion
			default:
				section = &analysis
			}
			continues = false
		case strings.Trim(line, "-=*_|: ") == "":
			continues = false
		case continues && !markdown().item.MatchString(line) && !markdown().statedScore.MatchString(line):
			(*section)[len(*section)-1] += " " + line
		default:
			*section, continues = append(*section, line), true
		}
	}
	if len(analysis)+len(conclusion) > 0 {
		a.Analysis, a.Conclusion = strings.Join(analysis, "\n"), strings.Join(conclusion, "\n")
	}
}

// isQuotable leaves out the lines of a block of code that are short, abridged or the writer's comments.
func isQuotable(line string) bool {
	return len(line) >= shortestEvidence && !strings.Contains(line, "...") && !strings.Contains(line, "…") &&
		!strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "//")
}

// looksLikeCode is true of a source file that was named by mistake.
func looksLikeCode(text string) bool {
	symbols := len(text) - len(strings.Map(func(r rune) rune {
		if strings.ContainsRune("(){}[]=;", r) {
			return -1
		}
		return r
	}, text))
	return symbols*25 > len(text) && !strings.Contains(text, "`") && !markdown().statedScore.MatchString(text) && !strings.HasSuffix(strings.TrimSpace(text), ".")
}
