package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/value"
)

// While exploring, a function is not run again for arguments that bring nothing
// it has not seen. Its summary is applied instead, which passes on more labels
// than the function may, and has no effects that are not already known.

// personal are the labels of the user's secrets and identity. Storing one anywhere makes a function worth running again.
const personal = (catalog.Network - 1) &^ (catalog.CommandOutput | catalog.FileContent | catalog.FileListing | catalog.HostPath)

// recallNearest returns the outcome that comes nearest to a call, if the summary can stand for it.
func (m *Machine) recallNearest(f *closure, in inputs) (nearest *outcome) {
	s := f.summary
	decodes := in.known && s.isDecoder()
	isNew := in.labels&^s.labelsSeen != 0
	if len(s.sinks) > 0 && (in.labels != 0 || in.notable) || in.callable || in.addressed {
		isNew = !slices.Contains(s.shapes, in.shape)
	}
	if !m.exploring() || isNew || decodes && len(s.sinks) == 0 || s.mayUnpack(in) {
		return nil
	}
	for i := range s.outcomes {
		o := &s.outcomes[i]
		isNearer := nearest == nil || o.shape == in.shape || o.labels == in.labels && nearest.shape != in.shape
		if isNearer && !o.rough && (o.shape == in.shape || !o.addressed) && o.reads.unchangedSince(o.start, &m.changedToSecret) {
			nearest = o
		}
	}
	return nearest
}

// mayUnpack reports whether constants could be the key of code that the function runs, or a piece of
// such code that it puts by.
func (s *summary) mayUnpack(in inputs) bool {
	const storingSteps = 5 * CheapSteps
	return in.known && (in.notable && s.cost <= storingSteps ||
		slices.ContainsFunc(s.sinks, func(e *effect.Effect) bool {
			return e.Operation == catalog.CodeEval && e.Data.Taint.Labels()&catalog.Decoded != 0
		}))
}

func (m *Machine) applySummary(c *Call, s *summary, nearest *outcome, in inputs) value.Value {
	applied, given := *nearest, c.ArgumentTaint().Only(catalog.Traced)
	// The labels that came with the earlier arguments are not this call's.
	if own := applied.result.Taint.Without(applied.labels); applied.made && applied.labels != 0 {
		applied.result = m.emptyLike(applied.result.Object()).Value().With(own)
	} else {
		applied.result.Taint = own
	}
	if nearest.shape == in.shape {
		applied.result = nearest.result
	}
	result := m.replay(c, s, &applied, false)
	if given != nil && (applied.writes || c.constructs) && nearest.objects != in.objects {
		m.Absorb(c.Node, c.This, given)
	}
	if result.Object() != nil {
		given = given.Weakened(catalog.Traced)
	}
	given = given.Weakened(nearest.labels &^ nearest.result.Carried().Firm()) // that run did not pass them on
	return result.With(given).With(c.This.Carried().Only(nearest.result.Carried().Traced()))
}

func (m *Machine) emptyLike(o *value.Object) *value.Object {
	like := m.NewObject(o.Shape)
	like.Open, like.Parent, like.HasRest = true, o.Parent, o.Shape == value.ListShape
	return like
}
