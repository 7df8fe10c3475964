package shell

import (
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// objects has the operators of PowerShell.
type objects struct{ interp.PlainObjects }

// Text implements interp.ObjectModel.
func (objects) Text(m *interp.Machine, o *value.Object) (value.Value, bool) {
	return builtin.ListText(m, o)
}

// Operate implements interp.ObjectModel.
func (objects) Operate(m *interp.Machine, n *ir.Node, operator ir.Operator, a, b value.Value) (value.Value, bool) {
	return builtin.SequenceOperation(m, n, operator, a, b)
}

func newDialect(language ir.Language) *interp.Dialect {
	return &interp.Dialect{
		Language: language, Library: library, Globals: "builtins", Objects: objects{}, Modules: interp.LibraryModules{},
		Booleans: [2]string{"False", "True"}, Arithmetic: builtin.IntegerArithmetic, IsShell: true, CountsFromEnd: true,
		TextMethods: map[string]interp.Builtin{
			"replace": interp.Pure(builtin.ReplaceText), "split": interp.Pure(builtin.SplitText), "format": interp.Pure(builtin.FormatBraces),
			"trim": interp.Pure(builtin.Strip(true, true)), "tostring": builtin.Receiver,
		},
		ListMethods: map[string]interp.Builtin{"join": interp.Pure(builtin.JoinReceiver)},
	}
}
