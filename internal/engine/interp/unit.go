package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// A Unit is a file or a layer, with what is needed to run it.
type Unit struct {
	effect.Unit
	Dialect *Dialect
	// Anchor, if set, stands for every site in the unit. A command written out
	// in a string is best shown as that string.
	Anchor effect.Site
	// Hidden says that it, or a layer around it, was decoded.
	Hidden bool
	// Depth counts the layers around it.
	Depth   int
	Phase   report.Phase
	Trigger report.Trigger
	// holes says that the text holds placeholders for unknown values.
	holes bool
	// incoming names the parts of a request.
	incoming *catalog.API
	// anyType holds the methods whose names tell what they do, whatever the receiver.
	anyType *catalog.API
}

func (m *Machine) newUnit(language ir.Language, file, source string) *Unit {
	unit := &Unit{Unit: effect.Unit{File: file, Source: source}, Dialect: m.Dialects[language], Phase: m.Phase, Trigger: m.Trigger}
	if unit.Dialect != nil {
		unit.incoming, unit.anyType = unit.Dialect.API("<incoming>"), unit.Dialect.API("<any>")
	}
	return unit
}
