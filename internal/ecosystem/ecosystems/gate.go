package ecosystems

import (
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/gate"
)

// NewGate returns a gate for each ecosystem that can be served through one.
func NewGate(options gate.Options) *gate.Gate {
	return gate.New(options, parts(func(e *ecosystem.Ecosystem) *gate.Protocol { return e.Gate }))
}
