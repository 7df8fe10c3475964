package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

// A Condition describes effects. All of its parts must hold.
type Condition struct {
	Effect operations  `yaml:"effect"`
	Phase  phases      `yaml:"phase"`
	Target operandTest `yaml:"target"`
	Data   operandTest `yaml:"data"`
	// Source tests the address or path from which the data was read.
	Source operandTest `yaml:"source"`
	// Guard tests the labels of the conditions on the way to the effect.
	Guard  operandTest `yaml:"guard"`
	Traits traitTest   `yaml:"traits"`
	// With needs another effect, from the same entry point or in the same file.
	With *Condition `yaml:"with"`
	// Without needs there to be no such effect.
	Without *Condition `yaml:"without"`
}

func (c *Condition) check() error {
	if len(c.Effect) == 0 {
		return errors.New("it names no effect")
	}
	for _, other := range []*Condition{c.With, c.Without} {
		if other != nil {
			if err := other.check(); err != nil {
				return err
			}
		}
	}
	return nil
}

// A certainty says how well a condition holds.
type certainty uint8

const (
	no certainty = iota
	// weakly means only through labels that rest on a guess.
	weakly
	firmly
)

func certainIf(holds bool) certainty {
	if holds {
		return firmly
	}
	return no
}

// A subject is an effect with its texts made ready for classes.
type subject struct {
	*effect.Effect
	target, data operand
}

type operand struct {
	effect.Operand
	prepared bool
	text     catalog.Text
}

func (o *operand) folded() catalog.Text {
	if !o.prepared {
		o.text, o.prepared = catalog.NewText(o.Text), true
	}
	return o.text
}

// source returns where the data was read from: the network, or else a file or folder.
func (s *subject) source() *effect.Origin {
	for _, label := range []catalog.Labels{catalog.Network, catalog.FileListing, catalog.FileContent} {
		if origin := s.Data.Taint.Origin(label); origin != nil {
			return origin
		}
	}
	return nil
}

// match returns how well the condition holds of s, and the effect that With found.
func (c *Condition) match(s *subject, all *subjectSet) (certainty, *subject) {
	if !slices.Contains(c.Effect, s.Operation) || len(c.Phase) > 0 && !slices.Contains(c.Phase, s.Phase) || !c.Traits.holds(s.Effect) {
		return no, nil
	}
	result := c.Data.test(&s.data, firmly)
	result = c.Target.test(&s.target, result)
	result = c.Guard.test(&operand{Operand: effect.Operand{Taint: s.Guard}}, result)
	if len(c.Source) > 0 && result != no {
		var source operand
		if origin := s.source(); origin != nil {
			source.Operand = origin.From
		}
		result = c.Source.test(&source, result)
	}
	if result == no || c.Without != nil && all.companion(s, c.Without) != nil {
		return no, nil
	}
	if c.With == nil {
		return result, nil
	}
	companion := all.companion(s, c.With)
	return min(result, certainIf(companion != nil)), companion
}

// A subjectSet is a package's effects. It remembers which meet a With, as many may ask.
type subjectSet struct {
	subjects []subject
	met      map[*Condition][]*subject
}

func (all *subjectSet) matching(c *Condition) []*subject {
	found, known := all.met[c]
	if !known {
		for i := range all.subjects {
			if held, _ := c.match(&all.subjects[i], all); held == firmly {
				found = append(found, &all.subjects[i])
			}
		}
		all.met[c] = found
	}
	return found
}

// companion returns an effect that goes with s and meets the condition, or nil.
func (all *subjectSet) companion(s *subject, c *Condition) *subject {
	for _, other := range all.matching(c) {
		if other != s && (other.Run == s.Run || other.Site.Unit == s.Site.Unit && isNear(other, s)) {
			return other
		}
	}
	return nil
}

// isNear keeps the unrelated libraries of one bundle apart.
func isNear(a, b *subject) bool {
	const nearBytes = 20_000
	return max(a.Site.Span.Start, b.Site.Span.Start)-min(a.Site.Span.Start, b.Site.Span.Start) < nearBytes
}

type operations []catalog.Operation

func (o *operations) UnmarshalYAML(node *yaml.Node) error {
	return eachWord(node, func(word string) error {
		var operation catalog.Operation
		err := operation.UnmarshalYAML(&yaml.Node{Value: word, Line: node.Line})
		*o = append(*o, operation)
		return err
	})
}

type phases []report.Phase

func (p *phases) UnmarshalYAML(node *yaml.Node) error {
	return eachWord(node, func(word string) error {
		switch phase := report.Phase(word); {
		case word == "unasked":
			*p = append(*p, report.Install, report.Startup, report.Import)
		case slices.Contains(report.Phases(), phase):
			*p = append(*p, phase)
		default:
			return fmt.Errorf("line %d: unknown phase %q; the phases are unasked and %v", node.Line, word, report.Phases())
		}
		return nil
	})
}

// eachWord visits alternatives, which spaces or bars separate.
func eachWord(node *yaml.Node, visit func(string) error) error {
	var words catalog.Words
	if err := node.Decode(&words); err != nil {
		return err
	}
	for _, word := range words {
		for alternative := range strings.SplitSeq(word, "|") {
			if err := visit(alternative); err != nil {
				return err
			}
		}
	}
	return nil
}

// A term holds if any of its alternatives does or, when negated, if none does.
type term[T any] struct {
	negated      bool
	alternatives []T
}

// parseTerms reads terms such as "a|b not:c", all of which must hold.
func parseTerms[T any](node *yaml.Node, parse func(string) (T, bool)) ([]term[T], error) {
	var words catalog.Words
	if err := node.Decode(&words); err != nil {
		return nil, err
	}
	terms := make([]term[T], len(words))
	for i, word := range words {
		word, terms[i].negated = strings.CutPrefix(word, "not:")
		for name := range strings.SplitSeq(word, "|") {
			alternative, known := parse(name)
			if !known {
				return nil, fmt.Errorf("line %d: unknown word %q", node.Line, name)
			}
			terms[i].alternatives = append(terms[i].alternatives, alternative)
		}
	}
	return terms, nil
}

type traitTest []term[effect.Trait]

func (t *traitTest) UnmarshalYAML(node *yaml.Node) (err error) {
	*t, err = parseTerms(node, func(name string) (effect.Trait, bool) {
		return effect.Trait(name), slices.Contains(effect.Traits(), effect.Trait(name))
	})
	return err
}

func (t traitTest) holds(e *effect.Effect) bool {
	for _, term := range t {
		if slices.ContainsFunc(term.alternatives, e.Has) == term.negated {
			return false
		}
	}
	return true
}

// A fact is something that may be true of an operand.
type fact struct {
	labels catalog.Labels
	holds  func(*operand) bool
}

type operandTest []term[fact]

func (t *operandTest) UnmarshalYAML(node *yaml.Node) (err error) {
	*t, err = parseTerms(node, parseFact)
	return err
}

// test returns the lesser of sofar and how well the terms hold.
func (t operandTest) test(o *operand, sofar certainty) certainty {
	for i := 0; i < len(t) && sofar != no; i++ {
		best := no
		for _, alternative := range t[i].alternatives {
			if best = max(best, alternative.test(o)); best == firmly {
				break
			}
		}
		if t[i].negated {
			best = certainIf(best != firmly)
		}
		sofar = min(sofar, best)
	}
	return sofar
}

// labels returns those that the test asks for.
func (t operandTest) labels() (labels catalog.Labels) {
	for _, term := range t {
		for _, alternative := range term.alternatives {
			if !term.negated {
				labels |= alternative.labels
			}
		}
	}
	return labels
}

func (f fact) test(o *operand) certainty {
	switch {
	case f.holds != nil:
		return certainIf(f.holds(o))
	case o.Taint.Firm()&f.labels != 0:
		return firmly
	case o.Taint.Labels()&f.labels != 0:
		return weakly
	}
	return no
}

// facts are the words of a condition that are neither labels nor classes.
var facts = map[string]func(*operand) bool{
	"fixed": func(o *operand) bool { return o.folded().Host != "" && !o.folded().IsLoopback() },
	"local": func(o *operand) bool {
		return o.folded().IsLoopback() || o.folded().IsPrivate() || strings.HasSuffix(o.Text, ".sock")
	},
	"ip": func(o *operand) bool {
		text := o.folded()
		return text.IsIP() && !text.IsLoopback() && !text.IsPrivate() && !catalog.ClassNamed("address.resolver").Holds(text)
	},
	"known":     func(o *operand) bool { return o.Text != "" && !strings.Contains(o.Text, catalog.Hole) },
	"concealed": func(o *operand) bool { return o.Concealed },
	"several-host-facts": func(o *operand) bool {
		labels := o.Taint.Firm() & catalog.Host
		return labels&(labels-1) != 0
	},
}

// parseFact reads a fact, a label, a class, a prefix of either such as host or
// site, or contains:TEXT.
func parseFact(name string) (fact, bool) {
	if holds, ok := facts[name]; ok {
		return fact{holds: holds}, true
	}
	if part, ok := strings.CutPrefix(name, "contains:"); ok {
		part = catalog.NewText(part).Folded
		return fact{holds: func(o *operand) bool { return strings.Contains(o.folded().Folded, part) }}, part != ""
	}
	if labels := catalog.LabelsNamed(name); labels != 0 {
		return fact{labels: labels}, true
	}
	classes := catalog.ClassesNamed(name)
	return fact{holds: func(o *operand) bool {
		return o.Text != "" && slices.ContainsFunc(classes, func(class *catalog.Class) bool { return class.Holds(o.folded()) })
	}}, len(classes) > 0
}
