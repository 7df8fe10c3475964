package detect

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// Begin reports comments that speak to a reviewer.
func (Detector) Begin(m *interp.Machine, tree *ir.Tree) {
	const shortest = 24
	class := catalog.ClassNamed("text.to-reviewer")
	for _, span := range tree.Comments {
		if comment := tree.Source[span.Start:span.End]; len(comment) >= shortest && class.MayHold(comment) && class.Holds(catalog.NewText(comment)) {
			m.Record(effect.Effect{Operation: catalog.Comment, Site: m.Site(&ir.Node{Span: span}), Target: m.Operand(value.String(comment))})
		}
	}
}
