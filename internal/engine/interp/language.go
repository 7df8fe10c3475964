package interp

import (
	"github.com/customs/customs/internal/engine/effect"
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
	// Missing lets an object's own code supply a member that it lacks.
	Missing(m *Machine, n *ir.Node, v value.Value, name string) (value.Value, bool)
	// Describe lets an instance that is a member of a class say what reading it gives.
	Describe(m *Machine, n *ir.Node, member, receiver value.Value) (value.Value, bool)
	// Store sets a member whose name or object has a meaning to the language, and StoreItem does v[key] = item.
	Store(m *Machine, n *ir.Node, o *value.Object, name string, v value.Value) bool
	StoreItem(m *Machine, n *ir.Node, v, key, item value.Value) bool
	// Update applies the operator of an assignment such as += to an object.
	Update(m *Machine, n *ir.Node, old, operand value.Value) (value.Value, bool)
	// Iterable returns what a loop over an object really goes through.
	Iterable(m *Machine, n *ir.Node, v value.Value) (value.Value, bool)
	// Promised turns an object that can be awaited into a promise, and returns any other value as it is.
	Promised(m *Machine, n *ir.Node, v value.Value) value.Value
	// Reveal returns the taint of what an object's own code gives when it is printed or serialised.
	Reveal(m *Machine, o *value.Object) *effect.Taint
	// Construct lets a class's own code decide what calling it makes.
	Construct(m *Machine, c *Call, class *value.Object) (value.Value, bool)
	// FillFields stores arguments in the fields that a class without a constructor declares, and returns the rest.
	FillFields(m *Machine, c *Call, class *value.Object) []value.Value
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
	// Candidates returns the names of the package's own modules that start and end so.
	Candidates(m *Machine, prefix, suffix string) []string
	// Submodule returns a member of a module that is a module itself.
	Submodule(m *Machine, n *ir.Node, mod *Module, name string) (value.Value, bool)
}
