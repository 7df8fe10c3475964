package pages

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/store"
)

func functions() template.FuncMap {
	return template.FuncMap{
		"inert": func(text any) string { return render.Escape(fmt.Sprint(text)) },
		"lines": inertLines, "count": render.Count, "join": strings.Join,
		"finding": render.FindingHTML, "changeSummary": render.ChangeSummary,
		"score":   func(score float64) string { return fmt.Sprintf("%.2f", score) },
		"number":  func(n int) string { return humanize.Comma(int64(n)) },
		"bytes":   func(n int64) string { return humanize.IBytes(uint64(n)) },
		"ago":     ago,
		"stamp":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") },
		"done":    func(action store.Action) string { return pastTense[action] },
		"strings": func(items ...string) []string { return items },
		"prose":   prose,
	}
}

var pastTense = map[store.Action]string{store.Confirm: "Confirmed", store.Allow: "Allowed", store.Reopen: "Reopened"}

// inertLines is "inert" for text whose lines should stay lines.
func inertLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = inertCode(line)
	}
	return strings.Join(lines, "\n")
}

func inertCode(line string) string {
	return render.Escape(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
}

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%d h ago", age/time.Hour)
	case age < 60*24*time.Hour:
		return fmt.Sprintf("%d days ago", age/(24*time.Hour))
	}
	return t.UTC().Format(time.DateOnly)
}

// A paragraph is a line of a critique.
type paragraph struct {
	Heading bool
	Text    string
}

// prose shows a model's Markdown as text. Only headings are kept, so it can hold no link or image.
func prose(markdown string) (paragraphs []paragraph) {
	plain := strings.NewReplacer("**", "", `\\`, `\`, `\<`, "<", `\>`, ">", `\[`, "[", `\]`, "]", `\_`, "_", `\*`, "*", `\#`, "#")
	for line := range strings.Lines(markdown) {
		if line = strings.TrimSpace(line); line != "" {
			paragraphs = append(paragraphs, paragraph{line[0] == '#', render.Escape(plain.Replace(strings.TrimLeft(line, "# ")))})
		}
	}
	return paragraphs
}
