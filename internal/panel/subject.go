package panel

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// A subject is one file under review, with all that is known of it.
type subject struct {
	file  string
	shelf *shelf
	// texts hold the file, then its layers, the other files on the way to its findings, and what reviewers asked for.
	texts []*text
	// ends are the sinks and sources of the findings and doubts, and calls lead to them. The worst come first.
	ends, calls []span
	// suspects are the effects at those sinks.
	suspects []*effect.Effect
	doubts   []doubt
	effects  []*effect.Effect
	findings []report.Finding
	scores   report.Scores
	// phase and trigger say when the file itself runs.
	phase   report.Phase
	trigger string
	// isChosen says that the user asked for its review, so that all of it matters.
	isChosen bool
	// unread says that some of the code was not followed, so that what the
	// analysis lacks may still be there.
	unread bool
	// opaque says that code runs here which no reader can see: text that could
	// not be decoded or is fetched, or source that went unread.
	opaque bool
}

func newSubject(r *report.Report, analysis Analysis, shelf *shelf, file string, matches []rules.Match, doubts []doubt) *subject {
	const maxDoubts = 8
	s := &subject{
		file: file, shelf: shelf, texts: []*text{{file: file}}, doubts: doubts[:min(len(doubts), maxDoubts)],
		scores: verdict.PackageScores(rules.ForScoring(matches), r.Complete), phase: report.Unreached,
	}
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
		s.flag(match.Effect, match.Companion, append(slices.Clip(match.Origins), match.Source))
	}
	for _, d := range s.doubts {
		s.flag(d.effect, nil, originsOf(d.effect.Data))
	}
	// The interpreter's text comes first, as spans refer to it: for bytecode it is a listing.
	if f := analysis.Artifact.File(file); f != nil && s.texts[0].source == "" && f.Content != artifact.Native {
		s.texts[0].source, _ = f.Text() // the report has a gap for what cannot be read
		shelf.annotate(s.texts[0])
	}
	for _, finding := range r.Findings {
		if finding.File == file {
			s.findings = append(s.findings, finding)
		}
	}
	for _, gap := range r.Gaps {
		if gap.File == file && (gap.Cause != report.DynamicCode || slices.ContainsFunc(s.effects, runsOwnUnknownCode)) || gap.File == "" && gap.Blocking {
			s.unread, s.opaque = true, s.opaque || gap.Blocking
		}
	}
	return s
}

// runsOwnUnknownCode is false for code from the network, which no claim about the file can rest on.
func runsOwnUnknownCode(e *effect.Effect) bool {
	return e.Has(effect.Unresolved) && e.Data.Taint.Labels()&(catalog.Network|catalog.Socket) == 0
}

func (s *subject) flag(e, companion *effect.Effect, origins []*effect.Origin) {
	if e.Phase.Before(s.phase) {
		s.phase, s.trigger = e.Phase, ""
	}
	// Code that the user supplies is unknown too, but is no part of the package.
	labels := e.Data.Taint.Labels()
	isUsers := labels&(catalog.Argument|catalog.CommandLine) != 0 && labels&(catalog.Network|catalog.Socket|catalog.Bundled|catalog.Encrypted) == 0
	s.opaque = s.opaque || isUndecoded(e) || e.Has(effect.Unresolved) && !isUsers
	s.suspects = append(s.suspects, e)
	add := func(spans *[]span, site effect.Site) {
		if site.Unit != nil && site.Unit.Source != "" {
			*spans = append(*spans, s.spanOf(site))
		}
	}
	add(&s.ends, e.Site)
	for _, origin := range slices.Concat(origins, originsOf(e.Target)) {
		if origin != nil {
			add(&s.ends, origin.Site)
		}
	}
	if companion != nil {
		add(&s.ends, companion.Site)
	}
	for _, call := range e.Calls {
		add(&s.calls, call.Site)
	}
}

// flagged returns all the places that the findings and doubts rest on.
func (s *subject) flagged() []span { return slices.Concat(s.ends, s.calls) }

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
	i := slices.IndexFunc(s.texts, func(t *text) bool {
		return t.file == unit.File && t.layer == unit.Layer && (t.source == "" || t.source == unit.Source)
	})
	if i < 0 {
		i, s.texts = len(s.texts), append(s.texts, &text{file: unit.File, layer: unit.Layer, decoders: unit.Decoders})
	}
	t := s.texts[i]
	if t.source == "" {
		t.source, t.depth = unit.Source, 0
		for outer := unit; outer != nil && outer.Layer != 0; outer = outer.Parent.Unit {
			t.depth++
		}
		s.shelf.annotate(t)
	}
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
	for _, e := range s.suspects {
		parts = append(parts, e.Target.Text)
	}
	for _, at := range s.flagged() {
		parts = append(parts, at.code())
	}
	// What a doubt means depends on all that is around it.
	for _, t := range s.texts {
		if t.layer != 0 || s.scores.Malware < worthACallFrom {
			parts = append(parts, t.source)
		}
	}
	return sha256.Sum256([]byte(strings.Join(parts, "\x00")))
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
