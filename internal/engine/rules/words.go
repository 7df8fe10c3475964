package rules

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/wallet"
	"github.com/customs/customs/report"
)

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

type triggers []report.Trigger

func (t *triggers) UnmarshalYAML(node *yaml.Node) error {
	known := []report.Trigger{report.Unasked, report.Launch, report.Request, report.API}
	return eachWord(node, func(word string) error {
		if !slices.Contains(known, report.Trigger(word)) {
			return fmt.Errorf("line %d: unknown trigger %q; the triggers are %v", node.Line, word, known)
		}
		*t = append(*t, report.Trigger(word))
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
		return o.folded().IsLoopback() || o.folded().IsPrivate() || catalog.ClassNamed("address.local").Holds(o.folded())
	},
	"ip": func(o *operand) bool {
		text := o.folded()
		return text.IsIP() && !text.IsLoopback() && !text.IsPrivate() && !catalog.ClassNamed("address.resolver").Holds(text)
	},
	"known":     func(o *operand) bool { return o.Text != "" && !strings.Contains(o.Text, catalog.Hole) },
	"concealed": func(o *operand) bool { return o.Concealed },
	"blurred": func(o *operand) bool {
		const several, guessed, nearlyAll = 4, 2, 10
		all, firm := bits.OnesCount64(uint64(o.Taint.Traced())), bits.OnesCount64(uint64(o.Taint.Firm()&catalog.Traced))
		return all >= several && all-firm >= guessed || all >= nearlyAll && all > firm
	},
	"wallet-address": func(o *operand) bool { return wallet.IsAddress(o.Text) },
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
