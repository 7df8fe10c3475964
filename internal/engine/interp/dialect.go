package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// A Dialect is what a language adds to the IR: its built-in methods, and the
// few points of meaning that lowering cannot settle.
type Dialect struct {
	Language ir.Language
	// Library holds what the language's APIs do, and globals names its module of built-in names.
	Library *catalog.Library
	Globals string
	Objects ObjectModel
	Modules ModuleSystem

	// Constructor names the method that sets up an instance, and Arguments the list
	// of a call's arguments, if every function has one.
	Constructor, Arguments string
	// Null and booleans are those values as text.
	Null     string
	Booleans [2]string
	// Nothing is the result of a function that gives none, and Missing the
	// value of a key or position that is not there.
	Nothing, Missing value.Value
	Arithmetic       func(operator ir.Operator, x, y float64) value.Value

	TextMethods, ListMethods, RecordMethods, FunctionMethods, NumberMethods, GeneratorMethods map[string]Builtin

	// IsShell says that code in the language is a command line.
	IsShell bool
	// Coerces says that operators convert their operands, and that every object counts as true.
	Coerces bool
	// KeysAreMembers says that o["k"] and o.k are one.
	KeysAreMembers bool
	// ImplicitReceiver says that a method's receiver is this, and not its first parameter.
	ImplicitReceiver bool
	// Prototypes says that any function can construct, from its prototype.
	Prototypes bool
	// CountsFromEnd says that position -1 is the last.
	CountsFromEnd bool
	// TargetFirst says that in a[i] = b, a and i are evaluated before b.
	TargetFirst bool
	// LateDefaults says that a parameter's default is evaluated at each call, for an undefined argument.
	LateDefaults bool
	// BlockScopes says that a catch and a class each have a scope for their name.
	BlockScopes bool
	// BindsWhenAssigned says that a built-in name stays visible until an assignment to it has run.
	BindsWhenAssigned bool
	// CatchesByType says that an exception may pass a catch by.
	CatchesByType bool
	// Decorates says that a definition passed straight to a call is being decorated.
	Decorates bool
	// ChainsCallbacks says that a callback's result often is the call's, as with map or then.
	ChainsCallbacks bool
	// OptionsInRecord says that named arguments are given as a trailing record.
	OptionsInRecord bool
	// ResolvesScripts says that the runtime finds the script to run as it finds an import.
	ResolvesScripts bool
}

// Method returns the built-in method of a text or container, or nil.
func (d *Dialect) Method(v value.Value, name string) Builtin {
	switch o := v.Object(); {
	case v.IsText():
		return d.TextMethods[name]
	case v.Kind == value.NumberKind:
		return d.NumberMethods[name]
	case o == nil:
		return nil
	case o.Shape == value.BufferShape && d.ListMethods[name] == nil:
		return onPackedBytes(d.TextMethods[name])
	case generatorOf(o) != nil && d.GeneratorMethods[name] != nil:
		return d.GeneratorMethods[name]
	case o.IsSequence():
		return d.ListMethods[name]
	case o.Shape == value.RecordShape || o.Shape == value.EnvironmentShape || o.Shape == value.ModuleShape:
		return d.RecordMethods[name]
	case o.IsCallable() && d.FunctionMethods[name] != nil:
		return d.FunctionMethods[name]
	case o.Shape == value.APIShape || o.Shape == value.InstanceShape && (d.KeysAreMembers || !o.HasUnknownBase()):
		return d.RecordMethods[name]
	}
	return nil
}

// API returns a module or type of the language's library, or nil.
func (d *Dialect) API(name string) *catalog.API { return d.Library.Root().Member(name) }
