package interp

import (
	"strings"

	"github.com/customs/customs/internal/engine/value"
)

// WithBulk marks a text of the package that is long enough to hold a program, and is not words for all to read.
func (m *Machine) WithBulk(literal value.Value) value.Value {
	const bulkyBytes = 1000
	if text := literal.Text(); len(text) >= bulkyBytes && !(isWords(text[:bulkyBytes/4]) && isWords(text[len(text)/2:][:bulkyBytes/4])) {
		literal.Taint, m.bulkStep = value.Bulky, m.steps-m.Computed
	}
	return literal
}

func isWords(text string) bool {
	letters := 0
	for i := range len(text) {
		if 'g' <= text[i]|' ' && text[i]|' ' <= 'z' { // the others may be digits
			letters++
		}
	}
	return letters > len(text)/5 && strings.Count(text, " ") > len(text)/16
}

// MetBulkLately reports whether such a text is fresh enough for its label to mean anything.
func (m *Machine) MetBulkLately() bool { return m.steps-m.Computed-m.bulkStep <= staleSteps }
