package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/value"
)

// StartTool runs the package's build files or tasks, if words start their tool unasked.
func (m *Machine) StartTool(words []value.Value) {
	if !m.Phase.Unasked() {
		return
	}
	shown := make([]string, len(words))
	for i, word := range words {
		shown[i] = m.Shown(word)
	}
	for _, entry := range m.Loader.StartedBy(shown, m.Unit.File) {
		m.postpone(func() { m.enter(entry) })
	}
}

// callExports calls the hooks of a module that gives them out through its descriptor.
func (m *Machine) callExports(loaded *Module) {
	if loaded.Descriptor == nil {
		return
	}
	for _, slot := range slices.Clone(loaded.Descriptor.Slots) {
		if o := slot.Value.Object(); o != nil {
			m.callHooks(o, "")
		}
	}
}
