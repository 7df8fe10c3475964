package js

import (
	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

func models() map[string]interp.Builtin {
	return map[string]interp.Builtin{
		// Text, numbers and arrays.
		"buffer": bufferFrom, "concat-buffers": concatBuffers, "atob": fromBase64, "parse-integer": interp.Pure(parseInteger),
		"boolean": toBoolean, "number": interp.Pure(toNumber), "array": newArray, "array-from": arrayFrom,
		"regexp": newRegexp, "test": testRegexp, "url": newURL, "url-part": partOfURL,

		// Functions and modules.
		"make-require": func(m *interp.Machine, c *interp.Call) value.Value { return m.LookUpOutside(c.Node, "require") },
		"borrowed":     borrowedMethod, "apply": reflectApply, "lowered": callLowered, "function": newFunction,
		"require": require, "resolve": resolveModule, "main-module": mainModule,

		// Objects.
		"keys":    func(m *interp.Machine, c *interp.Call) value.Value { return builtin.KeyList(m, c.Arg(0)) },
		"values":  func(m *interp.Machine, c *interp.Call) value.Value { return builtin.ValueList(m, c.Arg(0)) },
		"entries": func(m *interp.Machine, c *interp.Call) value.Value { return builtin.PairList(m, c.Arg(0)) },
		"assign":  assignObject, "create": createObject, "define-property": defineProperty, "define-properties": defineProperties,
		"get-prototype": getPrototype, "set-prototype": setPrototype,
		"symbol": newSymbol, "proxy": newProxy, "call-proxy": callProxy, "construct": reflectConstruct,

		// Maps.
		"map-keys":    onMap(func(m *interp.Machine, c *interp.Call) value.Value { return builtin.KeyList(m, c.This) }),
		"map-values":  onMap(func(m *interp.Machine, c *interp.Call) value.Value { return builtin.ValueList(m, c.This) }),
		"map-entries": onMap(func(m *interp.Machine, c *interp.Call) value.Value { return builtin.PairList(m, c.This) }),
		"new-map":     newMap, "map-get": onMap(builtin.GetEntry), "map-set": onMap(builtin.SetEntry), "map-each": onMap(eachOfMap), "from-entries": fromEntries,

		// Promises and events.
		"promise": newPromise, "with-resolvers": withResolvers, "settled": settled, "then": then, "catch": catchRejection, "finally": finally,
		"promisify": promisify, "call-promisified": callPromisified, "settle-from-callback": settleFromCallback,
		"later": later, "listen": listen, "emit": emitEvent, "next-event": nextEvent, "gather": gatherArguments,
		"pipeline": pipeline, "worker": startWorker,
	}
}
