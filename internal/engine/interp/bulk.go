package interp

import (
	"strings"

	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// No catalog can list every decoder. So literals that could hold a program are labelled,
// and code that is made of one is known to be packed even where it cannot be worked out.

// bulkyBytes is the length from which any text could, and dataBytes that from which one that looks like data could.
const bulkyBytes, dataBytes = 1000, 56

// WithBulk marks a text of the package that could hold a program.
func (m *Machine) WithBulk(literal value.Value) value.Value {
	if text := literal.Text(); len(text) >= bulkyBytes || len(text) >= dataBytes && looksLikeData(text) {
		return m.markBulky(literal)
	}
	return literal
}

// withBulkAt is WithBulk for a list or a number, by how it is spelled. Fractions are measurements.
func (m *Machine) withBulkAt(n *ir.Node, literal value.Value) value.Value {
	if n.Span.End < n.Span.Start+2*dataBytes || int(n.Span.End) > len(m.Unit.Source) {
		return literal
	}
	start := m.Unit.Source[n.Span.Start:][:dataBytes]
	if hasFractions := strings.Contains(start, ".") && !strings.ContainsAny(start, "\"'`"); looksLikeData(start) && !hasFractions {
		return m.markBulky(literal)
	}
	return literal
}

func (m *Machine) markBulky(literal value.Value) value.Value {
	m.bulkStep, m.bulkFile = m.Now(), m.Unit.File
	return literal.With(value.Bulky)
}

// looksLikeData reports whether a text starts as nobody would type it: with many digits or odd bytes, or as one endless word.
func looksLikeData(text string) bool {
	odd, letters := 0, 0
	for _, c := range []byte(text[:dataBytes]) {
		switch {
		case '0' <= c && c <= '9', c > '~', c < '\t':
			odd++
		case 'a' <= c|' ' && c|' ' <= 'z':
			letters++
		}
	}
	return odd > dataBytes/3 || odd+letters == dataBytes
}

// MetBulkLately reports whether such a literal is fresh enough for its label to mean anything.
func (m *Machine) MetBulkLately() bool {
	age := m.Now() - m.bulkStep
	return age <= staleSteps/10 || age <= staleSteps && m.bulkFile == m.Unit.File
}
