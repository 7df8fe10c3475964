// Package render writes reports in each output format, as they arrive.
package render

import (
	"fmt"
	"io"
	"slices"

	"github.com/customs/customs/report"
)

// A Writer writes a run's reports.
type Writer interface {
	Write(*report.Report) error
	// Close writes what ends the output. It does not close the stream.
	Close() error
}

// A Format is one view of reports.
type Format struct {
	Name string
	New  func(io.Writer, Style) Writer
}

var formats = []Format{
	{"text", newTextWriter},
	{"json", newJSONWriter},
	{"jsonl", newLinesWriter},
	{"sarif", newSARIFWriter},
	{"markdown", newMarkdownWriter},
	{"html", newHTMLWriter},
}

// Lookup returns the format of that name.
func Lookup(name string) (Format, bool) {
	if i := slices.IndexFunc(formats, func(f Format) bool { return f.Name == name }); i >= 0 {
		return formats[i], true
	}
	return Format{}, false
}

// Names lists the formats, the default first.
func Names() []string {
	names := make([]string, len(formats))
	for i, format := range formats {
		names[i] = format.Name
	}
	return names
}

// A Summary counts reports by verdict.
type Summary struct {
	Total      int `json:"total"`
	Malicious  int `json:"malicious"`
	Suspicious int `json:"suspicious"`
	Incomplete int `json:"incomplete"`
	Clean      int `json:"clean"`
	// Excused counts those among them that exceptions let through.
	Excused int `json:"excused,omitempty"`
	// Denied counts those that are kept out whatever their verdict, and Changed those that fail --fail-on-change.
	Denied  int `json:"denied,omitempty"`
	Changed int `json:"changed,omitempty"`
	// Usage is what a model cost in all, and is left out if none was called.
	Usage  report.Usage `json:"usage,omitzero"`
	dryRun bool
}

// addJudged passes over a note, which people would take for one more clean package.
func (s *Summary) addJudged(r *report.Report) {
	if !isNote(r) {
		s.Add(r)
	}
}

// decisions returns what follows the counts of verdicts.
func (s *Summary) decisions() (text string) {
	add := func(n int, what string) {
		if n > 0 {
			text += fmt.Sprintf("; %d %s", n, what)
		}
	}
	add(s.Denied, "denied")
	add(s.Changed, "changed too much")
	add(s.Excused, "excused")
	return text
}

// Add counts r.
func (s *Summary) Add(r *report.Report) {
	s.Total++
	s.Excused += rank(isExcused(r))
	s.Denied += rank(isDenied(r))
	s.Changed += rank(failsAnyway(r) && !isDenied(r))
	if r.Panel != nil {
		s.Usage.Add(r.Panel.Usage)
		s.dryRun = r.Panel.DryRun
	}
	switch r.Verdict {
	case report.Malicious:
		s.Malicious++
	case report.Suspicious:
		s.Suspicious++
	case report.Clean:
		s.Clean++
	default:
		s.Incomplete++
	}
}
