package interp

import (
	"github.com/customs/customs/internal/engine/value"
)

// WithBulk marks a text of the package that is long enough to hold a program.
func (m *Machine) WithBulk(literal value.Value) value.Value {
	const bulkyBytes = 1000
	if len(literal.Text()) >= bulkyBytes {
		literal.Taint, m.bulkStep = value.Bulky, m.steps-m.Computed
	}
	return literal
}

// MetBulkLately reports whether such a text is fresh enough for its label to mean anything.
func (m *Machine) MetBulkLately() bool { return m.steps-m.Computed-m.bulkStep <= staleSteps }
