package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

// maxComment keeps the output within what GitHub takes for a comment, 65,536 characters.
const maxComment = 60_000

type markdownWriter struct {
	digest
	out io.Writer
}

func newMarkdownWriter(out io.Writer, _ Style) Writer { return &markdownWriter{out: out} }

func (w *markdownWriter) Close() error {
	w.sortWorstFirst()
	var text strings.Builder
	fmt.Fprintf(&text, "## customs: %s\n", w.Outcome())
	closing := w.inventory.markdown()
	for i, section := range w.sections(maxComment - text.Len() - len(closing)) {
		if text.Len()+len(section)+len(closing) > maxComment {
			fmt.Fprintf(&text, "\n… and %s, which `--format html` shows.\n", Count(len(w.Notable)-i, "more report"))
			break
		}
		text.WriteString(section)
	}
	text.WriteString(closing)
	fmt.Fprintf(&text, "\n<sub>%s judged by %s.</sub>\n", Count(w.Total, "target"), markdownText(Escape(w.Colophon())))
	_, err := io.WriteString(w.out, text.String())
	return err
}

// sections gives the stages of reviews only the room that the reports leave.
func (w *markdownWriter) sections(room int) (sections []string) {
	for _, r := range w.Notable {
		section := markdownSection(r, false)
		if sections, room = append(sections, section), room-len(section); room < 0 {
			return sections
		}
	}
	for i, r := range w.Notable {
		if len(r.Reviews) == 0 {
			continue
		}
		if full := markdownSection(r, true); len(full)-len(sections[i]) <= room {
			sections[i], room = full, room-(len(full)-len(sections[i]))
		}
	}
	return sections
}

func markdownSection(r *report.Report, withStages bool) string {
	p := &page{Defanger: escape.NewDefanger(addresses(r))}
	p.line()
	p.line("### ", markdownText(standing(r)), ": ", markdownCode((&page{}).safe(r.Target)))
	if r.Summary != "" && !isNote(r) {
		p.line()
		p.line(markdownText(p.safe(summaryOf(r))))
	}
	if facts := allFacts(r); facts != nil {
		p.line()
		for _, f := range facts {
			p.line("- **", markdownText(p.safe(f.Label)), "** ", markdownText(p.safe(f.Text)))
		}
	}
	traces := &page{Defanger: p.Defanger, Style: Style{Width: 110}}
	for _, finding := range first(r.Findings, maxFindings) {
		traces.finding(finding)
	}
	traces.more(len(r.Findings), maxFindings)
	if len(r.Findings) > 0 {
		p.folded(Count(len(r.Findings), "finding"), r.Verdict == report.Malicious && !isExcused(r), fenced("text", traces.text.String()))
	}
	if withStages {
		for _, review := range r.Reviews {
			p.markdownStages(review)
		}
	} else if len(r.Reviews) > 0 {
		p.line()
		p.line("The reports and critiques do not fit here: `--format html` shows them.")
	}
	if len(r.Recommendations) > 0 {
		var advice strings.Builder
		for i, step := range r.Recommendations {
			fmt.Fprintf(&advice, "%d. %s\n", i+1, markdownText(p.safe(step)))
		}
		p.folded("What to do now", false, advice.String())
	}
	if lines := liftLines(r); lines != nil {
		p.folded(liftAdvice, false, fenced("toml", strings.Join(lines, "\n")))
	}
	return p.text.String()
}

func (p *page) markdownStages(review report.Review) {
	var body strings.Builder
	for _, stage := range p.escapeStages(stagesOf(review)) {
		fmt.Fprintf(&body, "#### %s, on %s\n\n", markdownText(stage.Title), markdownText(p.safe(review.File)))
		for _, part := range stage.Parts {
			if part.Label != "" {
				fmt.Fprintf(&body, "**%s**\n\n", markdownText(part.Label))
			}
			for _, point := range part.Points {
				fmt.Fprintf(&body, "- %s\n", markdownWithCode(point))
			}
			body.WriteString("\n")
		}
	}
	if body.Len() > 0 {
		p.folded("Reports, critiques and final judgement", false, strings.TrimSuffix(body.String(), "\n"))
	}
}

// markdownWithCode is markdownText that keeps a reviewer's `quotes` as code.
func markdownWithCode(line string) string {
	pieces := strings.Split(line, "`")
	if len(pieces)%2 == 0 || strings.Contains(line, "``") {
		return markdownText(line)
	}
	for i, piece := range pieces {
		if i%2 == 0 && strings.TrimSpace(piece) != "" {
			pieces[i] = strings.Replace(piece, strings.TrimSpace(piece), markdownText(piece), 1)
		}
	}
	return strings.Join(pieces, "`")
}

// standing is the word that heads a report.
func standing(r *report.Report) string {
	switch {
	case isNote(r):
		return "note"
	case isDenied(r):
		return string(r.Verdict) + ", denied"
	case failsAnyway(r):
		return string(r.Verdict) + ", changed"
	case isExcused(r):
		return string(r.Verdict) + ", excused"
	}
	return string(r.Verdict)
}

func (p *page) folded(title string, open bool, body string) {
	attribute := ""
	if open {
		attribute = " open"
	}
	fmt.Fprintf(&p.text, "\n<details%s><summary>%s</summary>\n\n%s\n</details>\n", attribute, title, body)
}

// markdownText makes one escaped line plain text. A forge links @names and
// #numbers even when they are escaped, so those get an invisible break.
func markdownText(line string) string {
	var text strings.Builder
	for i, c := range strings.TrimSpace(line) {
		switch {
		case c == '@' || c == '#':
			text.WriteString(`\` + string(c) + "&#8203;")
		case c == '<' || c == '>' || c == '&':
			fmt.Fprintf(&text, "&#%d;", c)
		case strings.ContainsRune("\\`*_[]|~$!", c), i == 0 && strings.ContainsRune("-+=", c):
			text.WriteString(`\` + string(c))
		default:
			text.WriteRune(c)
		}
	}
	return text.String()
}

// backticksFor returns a run of backticks that text cannot close.
func backticksFor(text string, least int) string {
	longest, run := 0, 0
	for _, c := range text {
		run = (run + 1) * rank(c == '`')
		longest = max(longest, run)
	}
	return strings.Repeat("`", max(least, longest+1))
}

func markdownCode(line string) string {
	ticks := backticksFor(line, 1)
	if len(ticks) > 1 || line == "" {
		line = " " + line + " "
	}
	return ticks + line + ticks
}

func fenced(language, text string) string {
	fence := backticksFor(text, 3)
	return fence + language + "\n" + strings.Trim(text, "\n") + "\n" + fence + "\n"
}
