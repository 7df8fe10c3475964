package python

import (
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

func models() map[string]interp.Builtin {
	return map[string]interp.Builtin{
		// Text and numbers.
		"repr": func(m *interp.Machine, c *interp.Call) value.Value {
			return builtin.Represent(m, c.Arg(0).OrUnknown()).With(m.DeepTaint(c.Arg(0)))
		},
		"code": interp.Pure(func(m *interp.Machine, c *interp.Call) value.Value { return builtin.CodeOf(m, c.Arg(0)) }),
		"encode": func(m *interp.Machine, c *interp.Call) value.Value {
			return builtin.ConvertText(m, c, c.Arg(0), c.Option(1, "encoding"), false)
		},
		"decode-self": func(m *interp.Machine, c *interp.Call) value.Value {
			return builtin.ConvertText(m, c, c.This, c.Option(0, "encoding"), true)
		},
		"bytes": special("__bytes__", toBytes), "integer": interp.Pure(toInteger), "float": interp.Pure(toFloat), "integer-bytes": integerToBytes,
		"substitute": substitutePattern, "translation": interp.Pure(makeTranslation),
		"seed": seedRandom, "random-integer": interp.Pure(randomInteger),

		// Containers.
		"copy":   func(m *interp.Machine, c *interp.Call) value.Value { return builtin.CopyOf(m, c, c.Arg(0).OrUnknown()) },
		"pick":   func(m *interp.Machine, c *interp.Call) value.Value { return m.AnyMember(c.Arg(0), value.Unknown) },
		"length": special("__len__", func(m *interp.Machine, c *interp.Call) value.Value { return m.Length(c.Arg(0)) }),
		"range":  countRange, "enumerate": enumerate, "zip": zip, "cycle": cycle, "next": special("__next__", next),
		"map": mapFunction, "filter": filterFunction, "reduce": reduce, "reversed": special("__reversed__", reversed), "sorted": sorted,

		// Functions and classes.
		"super":     func(m *interp.Machine, _ *interp.Call) value.Value { return m.Super() },
		"thread":    func(m *interp.Machine, c *interp.Call) value.Value { return m.CallNamed(c.Node, c.This, "run") },
		"variables": variables, "names": listNames, "partial": partial, "getter": getter,
		"get-item": func(m *interp.Machine, c *interp.Call) value.Value {
			return m.Index(c.Node, c.Arg(0), c.Option(1, "name"))
		},
		"set-item": func(m *interp.Machine, c *interp.Call) value.Value {
			m.SetIndex(c.Node, c.Arg(0), c.Arg(1), c.Arg(2))
			return value.Null
		},
		"done-callback": func(m *interp.Machine, c *interp.Call) value.Value {
			return m.CallOn(c.Node, c.Arg(0), value.Unknown, c.This)
		},
		"caught": func(m *interp.Machine, _ *interp.Call) value.Value {
			return m.Fresh(m.DeepTaint(m.Caught()).Union(value.Serialised))
		},
		"type": typeOf, "named-tuple": namedTuple, "field": field, "new-object": newObject, "set-directly": setDirectly,
		"fill-template": fillTemplate, "redirect": redirect, "print": printTo,
		"property": newProperty, "setter": addSetter, "static-method": bindAs(interp.BindsNothing), "class-method": bindAs(interp.BindsClass),

		// Modules and stored code.
		"unmarshal": unmarshal, "import": builtin.ImportNamed, "search-path": addSearchPath, "package-data": packageData,
		"bytecode": judgeBytecode, "unpickle": unpickle, "setup": setup,
	}
}
