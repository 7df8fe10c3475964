package interp

import (
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// An ObjectModel is what a language does with objects beyond what the IR says,
// such as calling a method that the source does not name. A false result leaves
// the operation to the interpreter.
type ObjectModel interface {
	// Text converts an object to text.
	Text(m *Machine, o *value.Object) (value.Value, bool)
	// Number converts a value that is no number to one.
	Number(m *Machine, v value.Value) (float64, bool)
	// TypeName is the operator TypeOf.
	TypeName(v value.Value) value.Value
	// Literal gives a value to a literal that the IR has no node for.
	Literal(m *Machine, text string) value.Value
	// Operate applies a binary operator to operands that are not both numbers.
	Operate(m *Machine, n *ir.Node, operator ir.Operator, a, b value.Value) (value.Value, bool)
	// Member returns a member that an object has without storing it.
	Member(m *Machine, v value.Value, name string) (value.Value, bool)
	// Delegate returns the value that answers for the members that an object lacks.
	Delegate(o *value.Object) (value.Value, bool)
	// Store sets a member whose name has a meaning to the language.
	Store(m *Machine, o *value.Object, name string, v value.Value) bool
	// Item reads v[key] of an instance.
	Item(m *Machine, n *ir.Node, v, key value.Value) (value.Value, bool)
	// Enter is the operator Enter.
	Enter(m *Machine, n *ir.Node, v value.Value) value.Value
	// Constructed and Defined run what a new instance and a new class set off.
	Constructed(m *Machine, n *ir.Node, instance value.Value)
	Defined(m *Machine, n *ir.Node, class *value.Object, keywords []value.Slot)
}

// A ModuleSystem is how a language's files import each other.
type ModuleSystem interface {
	// Define gives a new module the variables that the runtime does.
	Define(m *Machine, mod *Module)
	// Begin is called when code starts to run in the outermost scope of a module.
	Begin(m *Machine, mod *Module, tree *ir.Tree)
	// Evaluate runs an Import node.
	Evaluate(m *Machine, n *ir.Node) value.Value
	// Import returns the module of that name, as seen from the running file.
	Import(m *Machine, n *ir.Node, name string) value.Value
	// Submodule returns a member of a module that is a module itself.
	Submodule(m *Machine, n *ir.Node, mod *Module, name string) (value.Value, bool)
}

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

// Delegate implements ObjectModel.
func (PlainObjects) Delegate(*value.Object) (value.Value, bool) { return value.Unknown, false }

// Store implements ObjectModel.
func (PlainObjects) Store(*Machine, *value.Object, string, value.Value) bool { return false }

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
