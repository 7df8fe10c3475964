package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// noteText remembers the text that an expression stands for, if a reader would have to work it out.
func (m *Machine) noteText(n *ir.Node, v value.Value) {
	const shortest, longest, most = 2, 400, 100_000
	if n.Op != ir.Call && n.Op != ir.Index && n.Op != ir.Binary && n.Op != ir.Slice || !v.IsKnownText() || m.Unit.Anchor.Unit != nil {
		return
	}
	text, texts := v.Text(), m.Result.Notes.Texts
	if len(text) < shortest || len(text) > longest || len(texts) >= most || !v.Has(catalog.Decoded|catalog.Scrambled) && !isOfLiterals(n) {
		return
	}
	site := m.Site(n)
	if earlier, known := texts[site]; known && earlier != text {
		text = ""
	}
	texts[site] = text
}

// isOfLiterals reports whether n is a sum of literals, or a call or an index that is given nothing else.
func isOfLiterals(n *ir.Node) bool {
	for n.Op == ir.Binary && len(n.Kids) == 2 && n.Kids[0].Op == ir.Binary {
		if !isLiteral(n.Kids[1]) {
			return false
		}
		n = n.Kids[0]
	}
	operands := n.Kids
	if n.Op != ir.Binary {
		operands = operands[1:]
	}
	return len(operands) > 0 && !slices.ContainsFunc(operands, func(kid *ir.Node) bool { return !isLiteral(kid) })
}

func isLiteral(n *ir.Node) bool {
	if n == nil {
		return true
	}
	switch n.Op {
	case ir.String, ir.Bytes, ir.Number:
		return true
	case ir.Unary:
		return isLiteral(n.Kids[0])
	case ir.Binary, ir.Call, ir.Index:
		return isOfLiterals(n)
	}
	return false
}

func (m *Machine) noteFunctions() {
	for _, s := range m.summaries {
		if f := s.first; f.unit.Anchor.Unit == nil {
			m.Result.Notes.Functions = append(m.Result.Notes.Functions, effect.Function{Name: f.Node.Text, Site: f.Site()})
		}
	}
}
