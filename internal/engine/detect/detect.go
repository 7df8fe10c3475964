// Package detect notices concealment: hidden text, packed and obfuscated code,
// hooked APIs, and what a compiled program names.
package detect

import (
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
)

// Detector finds the signs of concealment.
type Detector struct{}

// A unitNotes is what has been noticed of one file or layer.
type unitNotes struct {
	// lookups and guesses count computed member names, and those left unknown.
	lookups, guesses int
	firstLookup      ir.Span
	salvaged         bool
}

var (
	allNotes = interp.NewState[map[*interp.Unit]*unitNotes]()
	searches = interp.NewState[sourceSearch]()
)

func notesOn(m *interp.Machine, unit *interp.Unit) *unitNotes {
	all := allNotes.Of(m)
	if *all == nil {
		*all = map[*interp.Unit]*unitNotes{}
	}
	if (*all)[unit] == nil {
		(*all)[unit] = &unitNotes{}
	}
	return (*all)[unit]
}
