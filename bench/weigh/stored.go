package main

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// A storedEffect is as much of an effect as rules look at, in a form that gob can write.
type storedEffect struct {
	Operation           catalog.Operation
	API, File           string
	Phase               report.Phase
	Trigger             report.Trigger
	Layer, Run          int
	Span                ir.Span
	Target, Data, Guard storedOperand
	Traits              []effect.Trait
	Coarse              bool
}

type storedOperand struct {
	Text         string
	Concealed    bool
	Stray        catalog.Labels
	Labels, Firm catalog.Labels
	Origins      []storedOrigin
}

type storedOrigin struct {
	Label    catalog.Labels
	What     string
	Decoders []string
	From     storedOperand
}

func storeEffect(e *effect.Effect) storedEffect {
	// Rules look at an operand, and at the address or path that it was read from.
	const depth = 2
	return storedEffect{
		Operation: e.Operation, API: e.API, File: e.Site.Unit.File, Phase: e.Phase, Trigger: e.Trigger,
		Layer: e.Site.Unit.Layer, Run: e.Run, Span: e.Site.Span, Traits: e.Traits, Coarse: e.Coarse,
		Target: storeOperand(e.Target, depth), Data: storeOperand(e.Data, depth), Guard: storeOperand(effect.Operand{Taint: e.Guard}, 0),
	}
}

func storeOperand(o effect.Operand, depth int) storedOperand {
	stored := storedOperand{Text: o.Text, Concealed: o.Concealed, Stray: o.Stray, Labels: o.Taint.Labels(), Firm: o.Taint.Firm()}
	for label := range o.Taint.Traced().Each() {
		kept := storedOrigin{Label: label}
		if origin := o.Taint.Origin(label); origin != nil && depth > 0 {
			kept.What, kept.Decoders, kept.From = origin.What, origin.Decoders, storeOperand(origin.From, depth-1)
		}
		stored.Origins = append(stored.Origins, kept)
	}
	return stored
}

func restoreEffects(stored []storedEffect) []*effect.Effect {
	type unitKey struct {
		file  string
		layer int
	}
	units, effects := map[unitKey]*effect.Unit{}, make([]*effect.Effect, len(stored))
	for i, s := range stored {
		key := unitKey{s.File, s.Layer}
		if units[key] == nil {
			units[key] = &effect.Unit{File: s.File, Layer: s.Layer}
		}
		effects[i] = &effect.Effect{
			Operation: s.Operation, API: s.API, Phase: s.Phase, Trigger: s.Trigger, Site: effect.Site{Unit: units[key], Span: s.Span}, Run: s.Run,
			Target: s.Target.restore(), Data: s.Data.restore(), Guard: s.Guard.restore().Taint, Traits: s.Traits, Coarse: s.Coarse,
		}
	}
	return effects
}

func (s storedOperand) restore() effect.Operand {
	taint := effect.Untraced(s.Labels &^ catalog.Traced)
	for _, o := range s.Origins {
		taint = taint.Union((&effect.Origin{Labels: o.Label, What: o.What, Decoders: o.Decoders, From: o.From.restore()}).Taint())
	}
	return effect.Operand{Text: s.Text, Concealed: s.Concealed, Stray: s.Stray, Taint: taint.Weakened(s.Labels &^ s.Firm)}
}
