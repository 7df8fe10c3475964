package rules

import (
	"cmp"
	"errors"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

// A Condition describes effects. All of its parts must hold.
type Condition struct {
	Effect  operations  `yaml:"effect"`
	Phase   phases      `yaml:"phase"`
	Trigger triggers    `yaml:"trigger"`
	Target  operandTest `yaml:"target"`
	Data    operandTest `yaml:"data"`
	// Source tests the address or path from which the data was read.
	Source operandTest `yaml:"source"`
	// Address tests where a request goes or, for other effects, where their data was downloaded from.
	Address operandTest `yaml:"address"`
	// Parameter tests the name of the parameter that a key in the data was passed as.
	Parameter operandTest `yaml:"parameter"`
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
	// address is nil if the effect has nothing to do with the network.
	address *operand
}

func newSubjectSet(effects []*effect.Effect) *subjectSet {
	all := &subjectSet{subjects: make([]subject, len(effects)), met: map[*Condition][]*subject{}}
	for i, e := range effects {
		s := &all.subjects[i]
		*s = subject{Effect: e, target: operand{Operand: e.Target}, data: operand{Operand: e.Data}}
		switch e.Operation {
		case catalog.NetSend, catalog.NetConnect, catalog.DependencyURL, catalog.EmbeddedText:
			s.address = &s.target
		default:
			if origin := cmp.Or(e.Data.Taint.Origin(catalog.Network), e.Data.Taint.Origin(catalog.Socket)); origin != nil {
				s.address = &operand{Operand: origin.From}
			}
		}
	}
	return all
}

// isOfKind tests all of a condition that takes no look at text.
func (s *subject) isOfKind(c *Condition) bool {
	return allows(c.Effect, s.Operation) && allows(c.Phase, s.Phase) && allows(c.Trigger, s.Trigger) &&
		(len(c.Address) == 0 || s.address != nil) && c.Traits.holds(s.Effect)
}

// isRoutine reports an effect that handles no stored secret, and that waits for the user or, once installed,
// has no known address. A command so large that it takes the coarse pass counts as waiting.
func (s *subject) isRoutine() bool {
	isAsked := s.Trigger == report.Request || s.Trigger == report.API || s.Trigger == report.Launch && s.Coarse
	isUnaddressed := s.Phase != report.Install && s.Phase != report.Startup && s.address != nil && s.address.folded().Host == ""
	return (isAsked || isUnaddressed) && s.Data.Taint.Labels()&(catalog.SecretFile|catalog.SecretStore) == 0
}

// isStray reports whether all that a condition asks for in the data has strayed there.
func (s *subject) isStray(c *Condition) bool {
	asked := c.Data.labels() & s.Data.Taint.Traced()
	return asked != 0 && asked&^s.Data.Stray == 0
}

func allows[T comparable](listed []T, value T) bool {
	return len(listed) == 0 || slices.Contains(listed, value)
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

// source returns where the data that a condition asks for was read from. If it
// asks for none that is read, that is the network, or else a file or folder.
func (s *subject) source(c *Condition) *effect.Origin {
	const read = catalog.Network | catalog.SecretFile | catalog.SecretStore | catalog.FileListing
	for _, label := range []catalog.Labels{c.Data.labels() & read, catalog.Network, catalog.FileListing, catalog.FileContent} {
		if origin := s.Data.Taint.Origin(label); origin != nil {
			return origin
		}
	}
	return nil
}

// match returns how well the condition holds of s, and the effect that With found.
func (c *Condition) match(s *subject, all *subjectSet) (certainty, *subject) {
	if !s.isOfKind(c) {
		return no, nil
	}
	result := c.Data.test(&s.data, firmly)
	result = c.Target.test(&s.target, result)
	result = c.Address.test(s.address, result)
	if len(c.Parameter) > 0 && result != no {
		var name operand
		if origin := s.Data.Taint.Origin(catalog.KeyArgument); origin != nil {
			name.Text = origin.What
		}
		result = c.Parameter.test(&name, result)
	}
	result = c.Guard.test(&operand{Operand: effect.Operand{Taint: s.Guard}}, result)
	if len(c.Source) > 0 && result != no {
		var source operand
		if origin := s.source(c); origin != nil {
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
