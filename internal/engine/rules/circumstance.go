package rules

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/verdict"
)

//go:embed circumstances.yaml
var circumstancesFile []byte

// A Circumstance raises or lowers the score of any chain or sign of which it holds.
type Circumstance struct {
	verdict.Weight `yaml:",inline"`
	// When lists conditions, of which one must hold firmly.
	When []Condition `yaml:"when"`
}

// A Group is circumstances that say much the same, so that only the first that holds counts.
type Group struct {
	Name          string          `yaml:"group"`
	Circumstances []*Circumstance `yaml:"first-of"`
}

func loadCircumstances() (groups []Group, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(circumstancesFile))
	decoder.KnownFields(true)
	if err := decoder.Decode(&groups); err != nil {
		return nil, fmt.Errorf("circumstances.yaml: %w", err)
	}
	return groups, nil
}

// circumstancesOf returns the weights that bear on an effect. One that has no address takes its companion's.
// Unless the finding is guessed, an address counts only if the data firmly came from it.
func (s *Set) circumstancesOf(found, companion *subject, guessed bool, all *subjectSet) (weights []*verdict.Weight) {
	own := found.address
	defer func() { found.address = own }()
	if own != &found.target && !guessed && found.Data.Taint.Firm()&(catalog.Network|catalog.Socket) == 0 {
		found.address = nil
	}
	if found.address == nil && companion != nil {
		found.address = companion.address
	}
	holds := func(c Condition) bool {
		held, _ := c.match(found, all)
		return held == firmly
	}
	for _, group := range s.Groups {
		if i := slices.IndexFunc(group.Circumstances, func(c *Circumstance) bool { return slices.ContainsFunc(c.When, holds) }); i >= 0 {
			weights = append(weights, &group.Circumstances[i].Weight)
		}
	}
	return weights
}

// Weights returns those of the chains and signs, and then those of the circumstances.
func (s *Set) Weights() (weights []*verdict.Weight) {
	for _, rule := range s.Rules {
		if rule.Kind != verdict.Scored {
			weights = append(weights, &rule.base)
		}
	}
	for _, group := range s.Groups {
		for _, c := range group.Circumstances {
			weights = append(weights, &c.Weight)
		}
	}
	return weights
}
