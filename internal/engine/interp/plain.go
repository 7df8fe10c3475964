package interp

import (
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// PlainObjects is an ObjectModel that adds nothing. Languages embed it.
type PlainObjects struct{}

// Text implements ObjectModel.
func (PlainObjects) Text(*Machine, *value.Object) (value.Value, bool) { return value.Unknown, false }

// Number implements ObjectModel.
func (PlainObjects) Number(*Machine, value.Value) (float64, bool) { return 0, false }

// TypeName implements ObjectModel.
func (PlainObjects) TypeName(value.Value) value.Value { return value.Unknown }

// Literal implements ObjectModel.
func (PlainObjects) Literal(*Machine, string) value.Value { return value.Unknown }

// Operate implements ObjectModel.
func (PlainObjects) Operate(*Machine, *ir.Node, ir.Operator, value.Value, value.Value) (value.Value, bool) {
	return value.Unknown, false
}

// Member implements ObjectModel.
func (PlainObjects) Member(*Machine, value.Value, string) (value.Value, bool) {
	return value.Unknown, false
}

// Missing implements ObjectModel.
func (PlainObjects) Missing(*Machine, *ir.Node, value.Value, string) (value.Value, bool) {
	return value.Unknown, false
}

// Describe implements ObjectModel.
func (PlainObjects) Describe(*Machine, *ir.Node, value.Value, value.Value) (value.Value, bool) {
	return value.Unknown, false
}

// Store implements ObjectModel.
func (PlainObjects) Store(*Machine, *ir.Node, *value.Object, string, value.Value) bool { return false }

// StoreItem implements ObjectModel.
func (PlainObjects) StoreItem(*Machine, *ir.Node, value.Value, value.Value, value.Value) bool {
	return false
}

// Update implements ObjectModel.
func (PlainObjects) Update(*Machine, *ir.Node, value.Value, value.Value) (value.Value, bool) {
	return value.Unknown, false
}

// Iterable implements ObjectModel.
func (PlainObjects) Iterable(*Machine, *ir.Node, value.Value) (value.Value, bool) {
	return value.Unknown, false
}

// Promised implements ObjectModel.
func (PlainObjects) Promised(_ *Machine, _ *ir.Node, v value.Value) value.Value { return v }

// Reveal implements ObjectModel.
func (PlainObjects) Reveal(*Machine, *value.Object) *effect.Taint { return nil }

// Construct implements ObjectModel.
func (PlainObjects) Construct(*Machine, *Call, *value.Object) (value.Value, bool) {
	return value.Unknown, false
}

// FillFields implements ObjectModel.
func (PlainObjects) FillFields(_ *Machine, c *Call, _ *value.Object) []value.Value { return c.Args }

// Item implements ObjectModel.
func (PlainObjects) Item(*Machine, *ir.Node, value.Value, value.Value) (value.Value, bool) {
	return value.Unknown, false
}

// Enter implements ObjectModel.
func (PlainObjects) Enter(_ *Machine, _ *ir.Node, v value.Value) value.Value { return v }

// Constructed implements ObjectModel.
func (PlainObjects) Constructed(*Machine, *ir.Node, value.Value) {}

// Defined implements ObjectModel.
func (PlainObjects) Defined(*Machine, *ir.Node, *value.Object, []value.Slot) {}

// LibraryModules is a ModuleSystem in which only the library can be imported. Languages embed it.
type LibraryModules struct{}

// Define implements ModuleSystem.
func (LibraryModules) Define(*Machine, *Module) {}

// Begin implements ModuleSystem.
func (LibraryModules) Begin(*Machine, *Module, *ir.Tree) {}

// Evaluate implements ModuleSystem.
func (l LibraryModules) Evaluate(m *Machine, n *ir.Node) value.Value { return l.Import(m, n, n.Text) }

// Import implements ModuleSystem.
func (LibraryModules) Import(m *Machine, n *ir.Node, name string) value.Value {
	return m.OwnOrLibrary(n, m.Unit.Dialect.Library.Module(name), value.Unknown, false)
}

// Submodule implements ModuleSystem.
func (LibraryModules) Submodule(*Machine, *ir.Node, *Module, string) (value.Value, bool) {
	return value.Unknown, false
}

// Candidates implements ModuleSystem.
func (LibraryModules) Candidates(*Machine, string, string) []string { return nil }
