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
	quotes finder
	// witnesses says, for each fact, where it is first seen.
	witnesses map[string]string
	// written is the code, and computed what the analysis worked out of it:
	// APIs and decoded values. Both are in lower case.
	written, computed string
}

func factsOf(s *subject) *facts {
	f := &facts{subject: s, quotes: newFinder(s), witnesses: map[string]string{"any": ""}}
	add := func(name string, witness func() string) {
		if _, known := f.witnesses[name]; !known {
			f.witnesses[name] = witness()
		}
	}
	computed := []string{s.file}
	for _, finding := range s.findings {
		family, _, _ := strings.Cut(finding.Rule, "/")
		for _, name := range []string{finding.Rule, family, "phase:" + string(finding.Phase)} {
			add(name, func() string {
				return s.where(finding.Location) + ": " + lowerFirst(strings.TrimSuffix(finding.Message, "."))
			})
		}
		computed = append(computed, finding.Message, s.path(finding))
	}
	if len(s.findings) == 0 {
		add("phase:"+string(s.phase), s.whenItRuns)
	}
	for _, e := range s.effects {
		witness := func() string { return s.cite(e.Site) }
		add(string(e.Operation), witness)
		add("acts:"+string(e.Phase), witness)
		for _, trait := range e.Traits {
			add("trait:"+string(trait), witness)
		}
		computed = append(computed, e.API, e.Target.Text, e.Data.Text)
		for _, operand := range []effect.Operand{e.Target, e.Data} {
			for label := range operand.Taint.Labels().Each() {
				read := witness
				if origin := operand.Taint.Origin(label); isPlaced(origin) {
					read = func() string { return s.cite(origin.Site) }
				}
				if add("reads:"+label.Name(), read); e.Operation == catalog.NetSend {
					add("sends:"+label.Name(), witness)
				}
			}
			for _, origin := range originsOf(operand) {
				if computed = append(computed, origin.What, origin.From.Text); origin.Labels&catalog.Decoded != 0 {
					add("decoded", func() string { return s.cite(origin.Site) })
				}
			}
		}
	}
	for _, t := range s.texts {
		if f.written += strings.ToLower(t.source) + "\n"; t.layer != 0 {
			add("layer", func() string { return fmt.Sprintf("layer %d is decoded and run", t.layer) })
		}
	}
	f.computed = strings.ToLower(strings.Join(computed, "\n"))
	return f
}

// witness returns where the first of the facts that holds is seen.
func (f *facts) witness(names ...string) (string, bool) {
	for _, name := range names {
		if witness, holds := f.witnesses[name]; holds {
			return witness, true
		}
	}
	return "", false
}

func (f *facts) holdAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { _, holds := f.witnesses[name]; return !holds })
}

func (f *facts) mention(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(f.written, text) || strings.Contains(f.computed, text)
}

func (s *subject) lineOf(site effect.Site) string { return s.where(s.spanOf(site).locate()) }

func (s *subject) cite(site effect.Site) string {
	const enough = 1024
	code := s.spanOf(site).code()
	return s.lineOf(site) + ", " + codeSpan(code[:min(len(code), enough)])
}

// path retells a finding's trace.
func (s *subject) path(finding report.Finding) string {
	var steps []string
	for _, step := range finding.Trace {
		if step.Line == 0 {
			steps = append(steps, step.Label)
		} else {
			steps = append(steps, s.where(step.Location)+" "+step.Label)
		}
	}
	return strings.Join(steps, "; ")
}

var phaseWords = map[report.Phase]string{
	report.Install: "while the package installs", report.Startup: "at every start of the interpreter",
	report.Import: "when it is imported", report.Call: "only when the user calls it", report.Unreached: "only if someone runs it by hand",
}

func (s *subject) whenItRuns() string {
	if s.trigger == "" {
		return phaseWords[s.phase]
	}
	return fmt.Sprintf("%s (%s)", phaseWords[s.phase], oneLine(s.trigger))
}

func lowerFirst(sentence string) string {
	if sentence == "" || sentence[0] < 'A' || sentence[0] > 'Z' {
		return sentence
	}
	return strings.ToLower(sentence[:1]) + sentence[1:]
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
