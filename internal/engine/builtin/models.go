// Package builtin computes the built-in functions and methods that languages
// share: those on text, containers, encodings and ciphers.
package builtin

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// Models returns the models that any language's catalog can name, for
// behaviour that the catalog's own fields cannot describe.
func Models() map[string]interp.Builtin {
	return map[string]interp.Builtin{
		// Values.
		"first": firstArgument, "receiver": Receiver, "if-named": ifNamed, "absorb": (*interp.Machine).CallMutator, "method": callAsMethod,
		"excerpt": func(m *interp.Machine, c *interp.Call) value.Value {
			m.Doubts++
			return m.Fresh(c.Taint().Weakened(catalog.Network))
		},
		"target": func(m *interp.Machine, c *interp.Call) value.Value {
			return value.PathOf(m.Pick(c, c.API.Target)).OrUnknown()
		},
		"constant": func(_ *interp.Machine, c *interp.Call) value.Value { return value.String(c.API.Text) },
		"nothing": func(m *interp.Machine, c *interp.Call) value.Value {
			return m.Fresh(c.Taint().Only(value.ConditionLabels &^ catalog.Uncertain))
		},
		"exit": func(m *interp.Machine, _ *interp.Call) value.Value { return m.Jump(interp.Throwing, "") },

		// Numbers.
		"calculate": calculate,

		// Text.
		"string": toString, "character": interp.Pure(characterOf), "serialise": serialise, "parse-json": parseJSON,
		"decode": func(m *interp.Machine, c *interp.Call) value.Value {
			return ConvertText(m, c, c.Arg(0), c.Option(1, "encoding"), true)
		},

		// Ciphers and digests.
		"cipher": newCipher, "decrypt": decrypt, "unpad": interp.Pure(unpad),
		"digest": digest, "finish-digest": finishDigest, "derive-key": interp.Pure(deriveKey),

		// Containers.
		"list":   func(m *interp.Machine, c *interp.Call) value.Value { return ListFrom(m, c, c.Arg(0)) },
		"record": newRecord,

		// Code that runs later.
		"await": func(m *interp.Machine, c *interp.Call) value.Value {
			return m.Await(c.Node, c.Option(0, "s").OrUnknown())
		},
		"await-all": awaitAll, "on-request": onRequest, "channel": channel, "settle": resolvePromise,

		// Reflection.
		"get-attribute": getAttribute, "set-attribute": setAttribute,
	}
}

// callAsMethod is str.join(separator, items): a method reached through its type.
func callAsMethod(m *interp.Machine, c *interp.Call) value.Value {
	if len(c.Args) == 0 {
		return m.CallUnknown(c)
	}
	c.This, c.Args = c.Args[0], c.Args[1:]
	return m.CallMethod(c, c.API.LastName())
}

// ifNamed is a small edit of an unknown text, which leaves one that has a name
// what it was: python.exe turned to pythonw.exe is still Python.
func ifNamed(m *interp.Machine, c *interp.Call) value.Value {
	if m.NameOf(c.This.Identity()) != "" {
		return c.This
	}
	return m.CallUnknown(c)
}
