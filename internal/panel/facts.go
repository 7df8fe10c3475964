package panel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

// facts is what the analysis knows of a subject, in the terms of behaviours.yaml.
type facts struct {
	*subject
	quotes    finder
	witnesses map[string]*witness
	// written is the code, nearby that in and beside the flagged places, and
	// computed what the analysis worked out: APIs and decoded values. All are in lower case.
	written, nearby, computed string
}

// A witness says where a fact is first seen, and when it happens.
type witness struct {
	where  string
	phases []report.Phase
}

func factsOf(s *subject) *facts {
	f := &facts{subject: s, quotes: newFinder(s), witnesses: map[string]*witness{"any": {}}}
	computed := []string{s.file}
	for _, finding := range s.findings {
		family, _, _ := strings.Cut(finding.Rule, "/")
		for _, name := range []string{finding.Rule, family} {
			f.add(name, finding.Phase, func() string { return s.where(finding.Location) })
		}
		computed = append(computed, finding.Message, s.path(finding))
	}
	for _, e := range s.effects {
		computed = append(computed, f.addEffect(e)...)
	}
	for _, e := range s.suspects {
		f.addCircumstances(e)
	}
	for _, t := range s.texts {
		if f.written += strings.ToLower(t.source) + "\n"; t.layer != 0 {
			f.add("layer", s.phase, func() string { return fmt.Sprintf("layer %d is decoded and run", t.layer) })
		}
	}
	f.computed, f.nearby = strings.ToLower(strings.Join(computed, "\n")), s.codeNearby()
	return f
}

func (f *facts) add(name string, phase report.Phase, where func() string) {
	w := f.witnesses[name]
	if w == nil {
		w = &witness{where: where()}
		f.witnesses[name] = w
	}
	if !slices.Contains(w.phases, phase) {
		w.phases = append(w.phases, phase)
	}
}

// addEffect also returns the texts that the analysis worked out for it.
func (f *facts) addEffect(e *effect.Effect) (computed []string) {
	const telling = catalog.Traced&^catalog.Decoded | catalog.Argument | catalog.EnvVariable | catalog.CommandLine | catalog.Prompted | catalog.Hashed | catalog.Platform
	here := func() string { return f.lineOf(e.Site) }
	f.add(string(e.Operation), e.Phase, here)
	for _, trait := range e.Traits {
		f.add("trait:"+string(trait), e.Phase, here)
	}
	if e.Operation == catalog.NetSend && !e.Has(effect.AnswerUnused) {
		f.add("answer:used", e.Phase, here)
	}
	if e.Operation == catalog.NetSend && e.Data.Taint.Labels()&telling&^catalog.Network != 0 {
		f.add("sends:anything", e.Phase, here)
	}
	for _, operand := range []effect.Operand{e.Target, e.Data} {
		for label := range operand.Taint.Labels().Each() {
			read := here
			if origin := operand.Taint.Origin(label); isPlaced(origin) {
				read = func() string { return f.lineOf(origin.Site) }
			}
			if f.add("reads:"+label.Name(), e.Phase, read); e.Operation == catalog.NetSend {
				f.add("sends:"+label.Name(), e.Phase, here)
			}
		}
		for _, origin := range originsOf(operand) {
			if computed = append(computed, origin.What, origin.From.Text); origin.Labels&catalog.Decoded != 0 {
				f.add("decoded", e.Phase, func() string { return f.lineOf(origin.Site) })
			}
		}
	}
	return append(computed, e.API, e.Target.Text, e.Data.Text)
}

// addCircumstances notes the guards and the address of a flagged effect.
func (f *facts) addCircumstances(e *effect.Effect) {
	add := func(name string, holds bool) {
		if holds {
			f.add(name, e.Phase, func() string { return f.lineOf(e.Site) })
		}
	}
	for label := range e.Guard.Labels().Each() {
		add("guard:"+label.Name(), true)
	}
	address := addressOf(e)
	text := catalog.NewText(address.Text)
	isFixed := text.Host != "" && !text.IsLoopback()
	add("address:fixed", isFixed)
	add("address:ip", isFixed && text.IsIP() && !text.IsPrivate())
	add("address:concealed", isFixed && address.Concealed)
	add("address:site", catalog.Classify("site.", text) != nil)
	for name := range vocabulary().Addresses {
		add("address:"+name, catalog.ClassNamed(name).Holds(text))
	}
}

// addressOf returns where an effect sends to, or else where its data came from.
func addressOf(e *effect.Effect) effect.Operand {
	if usesNetwork(e) {
		return e.Target
	}
	if origin := cmp.Or(e.Data.Taint.Origin(catalog.Network), e.Data.Taint.Origin(catalog.Socket)); origin != nil {
		return origin.From
	}
	return effect.Operand{}
}

// codeNearby returns the lines of each text from its first flagged source or sink to its last, and those around each call.
func (s *subject) codeNearby() string {
	const margin, farApart, mostPlaces = 160, 4000, 40
	if len(s.ends) == 0 {
		return strings.ToLower(s.texts[0].source)
	}
	var out strings.Builder
	places := s.flagged()
	for _, at := range places[:min(len(places), mostPlaces)] {
		if sink := s.ends[0]; at.text == sink.text && slices.Contains(s.ends, at) && max(sink.start-at.start, at.start-sink.start) < farApart {
			at.start, at.end = min(at.start, sink.start), max(at.end, sink.end)
		}
		for line := range strings.Lines(at.text.source[max(at.start-margin, 0):min(at.end, at.start+farApart)]) {
			if !importLine().MatchString(line) {
				out.WriteString(line)
			}
		}
		out.WriteString("\n")
	}
	return strings.ToLower(out.String())
}

// witness returns that of the first of the facts that holds, or nil.
func (f *facts) witness(names ...string) *witness {
	for _, name := range names {
		if w := f.witnesses[name]; w != nil {
			return w
		}
	}
	return nil
}

func (f *facts) holdAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return f.witnesses[name] == nil })
}

func (f *facts) mention(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(f.written, text) || strings.Contains(f.computed, text)
}

func (s *subject) lineOf(site effect.Site) string { return s.where(s.spanOf(site).locate()) }

// path retells a finding's trace.
func (s *subject) path(finding report.Finding) string { return s.retrace(finding.Trace) }

// retrace folds a run of steps that do the same, as a packer's layers do.
func (s *subject) retrace(trace []report.Step) string {
	var steps []string
	for i := 0; i < len(trace); {
		step, run := trace[i], 1
		for i+run < len(trace) && trace[i+run].Label == step.Label {
			run++
		}
		text := s.where(step.Location) + " " + step.Label
		if step.Line == 0 {
			text = step.Label
		} else if strings.HasPrefix(step.Label, "when ") {
			text = fmt.Sprintf("%s (%s)", step.Label, s.where(step.Location))
		}
		if i += run; run > 1 {
			text += ", and so on to " + s.where(trace[i-1].Location)
		}
		steps = append(steps, text)
	}
	return strings.Join(steps, "; ")
}

// effectOf returns the effect behind a finding, or nil for one that the panel added.
func (s *subject) effectOf(finding report.Finding) *effect.Effect {
	if i := slices.IndexFunc(s.suspects, func(e *effect.Effect) bool { return isAt(e.Site, finding.Location) && e.Phase == finding.Phase }); i >= 0 {
		return s.suspects[i]
	}
	return nil
}

func isAt(site effect.Site, at report.Location) bool {
	site = site.Shown()
	return site.Unit != nil && site.Unit.File == at.File && site.Unit.Layer == at.Layer && int(site.Span.Start) == at.Offset
}

func lowerFirst(sentence string) string {
	if sentence == "" || sentence[0] < 'A' || sentence[0] > 'Z' {
		return sentence
	}
	return strings.ToLower(sentence[:1]) + sentence[1:]
}

func upperFirst(sentence string) string {
	if sentence == "" || sentence[0] < 'a' || sentence[0] > 'z' {
		return sentence
	}
	return strings.ToUpper(sentence[:1]) + sentence[1:]
}

// series joins the first few distinct items, or gives otherwise if there are none.
func series(items []string, separator, otherwise string) string {
	const most = 8
	var distinct []string
	seen := map[string]bool{}
	for _, item := range items {
		if !seen[item] {
			distinct, seen[item] = append(distinct, item), true
		}
	}
	if rest := len(distinct) - most; rest > 0 {
		distinct = append(distinct[:most], fmt.Sprintf("and %d more", rest))
	}
	return cmp.Or(strings.Join(distinct, separator), otherwise)
}
