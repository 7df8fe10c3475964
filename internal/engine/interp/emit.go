package interp

import (
	"cmp"
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

const (
	// MaxOperandText keeps inlined data out of effects.
	MaxOperandText = 4096
	// maxCallsKept is how many steps of a deep stack an effect keeps, from both ends.
	maxCallsKept = 10
)

type effectKey struct {
	site         effect.Site
	operation    catalog.Operation
	target, from string
	labels, firm catalog.Labels
	targetLabels catalog.Labels
	// guard keeps a call that the user agreed to from standing for one that they did not.
	guard        catalog.Labels
	traits, size int
	concealed    bool
}

// Emit records that the call c has an effect.
func (m *Machine) Emit(c *Call, operation catalog.Operation, target, data value.Value, traits ...effect.Trait) {
	e := effect.Effect{Operation: operation, Site: m.Site(c.Node), Target: m.Operand(target)}
	if e.Data = e.Target; data != target {
		e.Data = m.Operand(data)
	}
	m.weakenStrays(&e.Target, catalog.Decoded, e.Site)
	if m.weakenStrays(&e.Data, catalog.Traced, e.Site); operation == catalog.CodeEval {
		e.Data.Taint = e.Data.Taint.UnlessSmeared()
	}
	e.Traits = append(slices.Clone(m.Context), traits...)
	if c.API != nil {
		e.API = c.API.Title()
		for _, trait := range c.API.Traits {
			e.Traits = append(e.Traits, effect.Trait(trait))
		}
	}
	if c.callee.Has(catalog.Scrambled | catalog.Decoded) {
		e.Traits = append(e.Traits, effect.Indirect)
	}
	if m.Unit.Hidden {
		e.Traits = append(e.Traits, effect.InHiddenCode)
	}
	if m.Endless > 0 {
		e.Traits = append(e.Traits, effect.Repeated)
	}
	if m.Detector.IsOffScreen(e.Site) {
		e.Traits = append(e.Traits, effect.OffScreen)
	}
	m.Record(e)
}

// Record adds an effect unless one like it is known.
func (m *Machine) Record(e effect.Effect) {
	m.Doubts++
	key := effectKey{
		site: e.Site, operation: e.Operation, target: e.Target.Text,
		labels: e.Data.Taint.Traced(), firm: e.Data.Taint.Firm() & catalog.Traced,
		targetLabels: e.Target.Taint.Traced(), guard: m.guard.Labels(), traits: len(e.Traits), concealed: e.Target.Concealed,
	}
	// A generator writes, and a packer evaluates, thousands of scraps from one place.
	switch {
	case e.Operation == catalog.CodeEval && len(key.target) <= shortLayer:
		if key.target = ""; m.Unit.Hidden && e.Data.Taint.Traced()&^catalog.Decoded == 0 && !e.Has(effect.Unresolved) {
			key.site.Span = ir.Span{}
		}
	case e.Operation != catalog.FileWrite || catalog.ClassNamed("text.fetches").MayHold(e.Data.Text):
		key.size = len(e.Data.Text)
	}
	if origin := e.Data.Taint.Origin(catalog.Network); origin != nil {
		key.from = origin.From.Text
	}
	kept := m.recorded[key]
	if kept == nil {
		e.Phase, e.Run, e.Guard, e.Calls = m.Phase, m.Run, m.guard, m.callsKept()
		if e.Trigger = m.Trigger; e.Trigger == report.Launch && m.guard.Labels()&(catalog.CommandLine|catalog.Prompted) != 0 {
			e.Trigger = report.Request
		}
		kept = new(effect.Effect) // &effect would put every repeated effect on the heap too
		*kept = e
		m.recorded[key] = kept
		m.Result.Effects = append(m.Result.Effects, kept)
	}
	if e.Operation != catalog.EnvRead {
		m.acts++
		m.lastEffect = kept
	}
}

func (m *Machine) callsKept() []effect.Step {
	if len(m.Calls) <= maxCallsKept {
		return slices.Clone(m.Calls)
	}
	return slices.Concat(m.Calls[:maxCallsKept/2], m.Calls[len(m.Calls)-maxCallsKept/2:])
}

// Site returns where a node of the running code is shown.
func (m *Machine) Site(n *ir.Node) effect.Site {
	if m.Unit.Anchor.Unit != nil {
		return m.Unit.Anchor
	}
	if n = cmp.Or(n, m.Frame.Statement); n == nil { // code that the language runs by itself
		return effect.Site{Unit: &m.Unit.Unit}
	}
	return effect.Site{Unit: &m.Unit.Unit, Span: n.Span}
}

// Operand describes v for rules and reports.
func (m *Machine) Operand(v value.Value) effect.Operand {
	operand := effect.Operand{Taint: m.DeepTaint(v)}
	if v.IsText() || v.IsNumeric() || v.Identity() != 0 {
		if v.IsText() && len(v.Text()) > 2*MaxOperandText {
			v = value.Text(v.Kind, v.Text()[:2*MaxOperandText]).With(v.Taint)
		}
		operand.Text = m.Shown(v)
		operand.Text = operand.Text[:min(len(operand.Text), MaxOperandText)]
	}
	if v.IsText() && v.Has(catalog.Decoded|catalog.Scrambled) {
		operand.Concealed = m.Detector.IsConcealed(m, operand.Text, v)
	}
	return operand
}

// Origin labels a value that is obtained at n.
func (m *Machine) Origin(n *ir.Node, labels catalog.Labels, what string, from value.Value) *effect.Taint {
	if labels&catalog.Traced == 0 {
		return effect.Untraced(labels)
	}
	m.Sources++
	origin := &effect.Origin{Labels: labels, Site: m.Site(n), What: what, From: m.Operand(from)}
	m.noteMaking(origin)
	return origin.Taint()
}
