package world

import (
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// webServer is an API that hands each request to the function that it is given.
func webServer(m *interp.Machine, c *interp.Call) value.Value {
	m.NoteHandlers(c)
	return World{}.Perform(m, c)
}

// revive is a deserialiser that can run code, and of which nothing else is known.
func revive(m *interp.Machine, c *interp.Call) value.Value {
	m.Revive(c)
	return m.CallUnknown(c)
}
