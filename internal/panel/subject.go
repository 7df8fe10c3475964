package panel

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// A subject is one file under review, with all that is known of it.
type subject struct {
	file string
	// texts hold the file, then its layers and the other files on the way to its findings.
	texts []*text
	// flagged are the places that the findings rest on, worst finding first.
	flagged  []span
	effects  []*effect.Effect
	findings []report.Finding
	scores   report.Scores
	phase    report.Phase
	trigger  string
	// unread says that some of the code was not followed, so that what the
	// analysis lacks may still be there.
	unread bool
	// opaque says that code runs here which no reader can see: text that could
	// not be decoded, or source that went unread.
	opaque bool
}

// A text is a file or a decoded layer.
type text struct {
	file     string
	layer    int
	decoders []string
	source   string
}

// A span is a range of bytes in a text.
type span struct {
	text       *text
	start, end int
}

func newSubject(r *report.Report, analysis Analysis, file string, matches []rules.Match) *subject {
	s := &subject{file: file, texts: []*text{{file: file}}, scores: verdict.PackageScores(rules.ForScoring(matches), r.Complete), phase: report.Unreached}
	if i := slices.IndexFunc(analysis.Entries, func(e program.Entry) bool { return e.File == file }); i >= 0 {
		s.phase, s.trigger = analysis.Entries[i].Phase, analysis.Entries[i].Trigger
	}
	for _, layer := range analysis.Result.Layers {
		if layer.File == file {
			s.textOf(layer)
		}
	}
	for _, e := range analysis.Result.Effects {
		if e.Site.Unit.File == file {
			s.effects = append(s.effects, e)
			s.textOf(e.Site.Unit)
		}
	}
	for _, match := range matches {
		s.flag(match)
	}
	// The interpreter's text comes first, as spans refer to it: for bytecode it is a listing.
	if f := analysis.Artifact.File(file); f != nil && s.texts[0].source == "" && f.Content != artifact.Native {
		s.texts[0].source, _ = f.Text() // the report has a gap for what cannot be read
	}
	for _, finding := range r.Findings {
		if finding.File == file {
			s.findings = append(s.findings, finding)
		}
	}
	for _, gap := range r.Gaps {
		if gap.File == file || gap.File == "" && gap.Blocking {
			s.unread, s.opaque = true, s.opaque || gap.Blocking
		}
	}
	return s
}

func (s *subject) flag(match rules.Match) {
	if match.Effect.Phase.Before(s.phase) {
		s.phase, s.trigger = match.Effect.Phase, ""
	}
	s.opaque = s.opaque || match.Effect.Has(effect.Unresolved)
	sites := []effect.Site{match.Effect.Site}
	for _, origin := range slices.Concat(match.Origins, []*effect.Origin{match.Source}, originsOf(match.Effect.Target)) {
		if origin != nil {
			sites = append(sites, origin.Site)
		}
	}
	if match.Companion != nil {
		sites = append(sites, match.Companion.Site)
	}
	for _, call := range match.Effect.Calls {
		sites = append(sites, call.Site)
	}
	for _, site := range sites {
		if site.Unit != nil && site.Unit.Source != "" {
			s.flagged = append(s.flagged, s.spanOf(site))
		}
	}
}

func isPlaced(origin *effect.Origin) bool { return origin != nil && origin.Site.Unit != nil }

func originsOf(operand effect.Operand) (origins []*effect.Origin) {
	for label := range operand.Taint.Labels().Each() {
		if origin := operand.Taint.Origin(label); isPlaced(origin) && !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	return origins
}

// textOf returns the text of a unit, and adds it if it is new.
func (s *subject) textOf(unit *effect.Unit) *text {
	unit = unit.Shown()
	for _, t := range s.texts {
		if t.file == unit.File && t.layer == unit.Layer && (t.source == "" || t.source == unit.Source) {
			t.source = unit.Source
			return t
		}
	}
	t := &text{file: unit.File, layer: unit.Layer, decoders: unit.Decoders, source: unit.Source}
	s.texts = append(s.texts, t)
	return t
}

func (s *subject) spanOf(site effect.Site) span {
	site = site.Shown()
	t := s.textOf(site.Unit)
	start := min(int(site.Span.Start), len(t.source))
	return span{t, start, max(start, min(int(site.Span.End), len(t.source)))}
}

// payload identifies what is flagged, wherever in whatever file it sits.
func (s *subject) payload() [sha256.Size]byte {
	parts := []string{string(s.phase)}
	for _, finding := range s.findings {
		parts = append(parts, finding.Rule, finding.Message)
	}
	for _, at := range s.flagged {
		parts = append(parts, at.code())
	}
	for _, t := range s.texts {
		if t.layer != 0 || len(s.flagged) == 0 {
			parts = append(parts, t.source)
		}
	}
	return sha256.Sum256([]byte(strings.Join(parts, "\x00")))
}

func (at span) code() string { return at.text.source[at.start:at.end] }

// lineEnding is a carriage return only in a text without line feeds.
func (t *text) lineEnding() string {
	if strings.Contains(t.source, "\n") {
		return "\n"
	}
	return "\r"
}

func (at span) locate() report.Location {
	before, ending := at.text.source[:at.start], at.text.lineEnding()
	return report.Location{
		File: at.text.file, Layer: at.text.layer, Offset: at.start, Length: at.end - at.start,
		Line: 1 + strings.Count(before, ending), Column: 1 + utf8.RuneCountInString(before[strings.LastIndex(before, ending)+1:]),
	}
}

// where names a location for a reader who has the file in front of them.
func (s *subject) where(at report.Location) string {
	switch {
	case at.Line == 0:
		return "the start"
	case at.Layer != 0:
		return fmt.Sprintf("line %d of layer %d", at.Line, at.Layer)
	case at.File != s.file:
		return fmt.Sprintf("line %d of %s", at.Line, at.File)
	}
	return fmt.Sprintf("line %d", at.Line)
}
