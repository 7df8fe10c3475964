package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// A dialect is what a language adds to the IR: its built-in methods, and the
// few points of meaning that lowering cannot settle.
type dialect struct {
	language ir.Language
	index    int
	// globals names the module of built-in names in the catalog.
	globals     string
	constructor string
	null        string
	booleans    [2]string
	// nothing is the result of a function that gives none, and missing the
	// value of a key or position that is not there.
	nothing, missing value
	// coerces says that operators convert their operands.
	coerces bool
	// prototypes says that keys and attributes are one, and that a method's
	// receiver is this instead of its first parameter.
	prototypes  bool
	blockScopes bool
	arithmetic  func(operator ir.Operator, x, y float64) value

	textMethods, listMethods, recordMethods, functionMethods, numberMethods map[string]builtin
}

const dialectCount = 5

var dialects map[ir.Language]*dialect

func init() {
	dialects = map[ir.Language]*dialect{ir.Python: pythonDialect(), ir.JavaScript: javascriptDialect()}
	for _, language := range []ir.Language{ir.Shell, ir.PowerShell, ir.Batch} {
		shell := shellDialect()
		shell.language, shell.index = language, len(dialects)
		dialects[language] = shell
	}
}

func shellDialect() *dialect {
	return &dialect{
		globals: "builtins", booleans: [2]string{"False", "True"}, arithmetic: integerArithmetic,
		textMethods: map[string]builtin{
			"replace": pure(replaceText), "split": pure(splitText), "format": pure(formatBraces),
			"trim": pure(strip(true, true)), "tostring": receiver,
		},
		listMethods: map[string]builtin{"join": pure(joinReceiver)},
	}
}

// method returns the built-in method of a text or container, or nil.
func (d *dialect) method(v value, name string) builtin {
	switch o := v.object(); {
	case v.isText():
		return d.textMethods[name]
	case v.kind == numberKind:
		return d.numberMethods[name]
	case o == nil:
		return nil
	case o.shape == bufferShape && d.listMethods[name] == nil:
		return onPackedBytes(d.textMethods[name])
	case o.isSequence():
		return d.listMethods[name]
	case o.shape == recordShape || o.shape == environmentShape || o.shape == moduleShape:
		return d.recordMethods[name]
	case o.isCallable() && d.functionMethods[name] != nil:
		return d.functionMethods[name]
	case o.shape == apiShape || o.shape == instanceShape && d.prototypes:
		return d.recordMethods[name]
	}
	return nil
}

// anyType holds the methods whose names tell what they do, whatever the receiver.
func (d *dialect) anyType() *catalog.API { return catalog.Modules(d.language).Member("<any>") }

func (m *machine) newUnit(language ir.Language, file, source string) *Unit {
	return &Unit{File: file, Source: source, dialect: dialects[language], phase: m.phase}
}
