package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
)

// models holds the builtins that the catalog can name, for behaviour that its
// own fields cannot describe.
var models map[string]builtin

func init() {
	models = map[string]builtin{
		// Values.
		"first":    firstArgument,
		"receiver": receiver, "if-named": ifNamed,
		"excerpt": func(m *machine, c *call) value {
			m.doubts++
			return m.fresh(c.taint().weakened(catalog.Network | catalog.EnvAll))
		},
		"target":   func(m *machine, c *call) value { return m.pathOf(m.pick(c, c.api.Target)).orUnknown() },
		"text":     func(*machine, *call) value { return unknown }, // marks a type that prints as its target
		"constant": func(_ *machine, c *call) value { return str(c.api.Shown) },
		"nothing":  func(m *machine, c *call) value { return m.fresh(c.taint().only(conditionLabels &^ catalog.Uncertain)) },
		"exit":     func(m *machine, _ *call) value { return m.jump(throwing, "") },
		"absorb":   absorb,
		"method":   callAsMethod,

		// Text and numbers.
		"string":      toString,
		"repr":        func(m *machine, c *call) value { return m.represent(c.arg(0).orUnknown()).with(m.deepTaint(c.arg(0))) },
		"bytes":       toPythonBytes,
		"integer":     pure(toInteger),
		"substitute":  substitutePattern,
		"float":       pure(toFloat),
		"character":   pure(characterOf),
		"code":        pure(func(m *machine, c *call) value { return m.codeOf(c.arg(0)) }),
		"translation": pure(makeTranslation),
		"serialise":   serialise,
		"parse-json":  parseJSON,
		"decode":      func(m *machine, c *call) value { return m.convertText(c, c.arg(0), c.option(1, "encoding"), true) },
		"encode":      func(m *machine, c *call) value { return m.convertText(c, c.arg(0), c.option(1, "encoding"), false) },
		"decode-self": func(m *machine, c *call) value { return m.convertText(c, c.this, c.option(0, "encoding"), true) },
		"unmarshal":   func(m *machine, c *call) value { return m.decoded(c, m.contentOf(c.arg(0)).orUnknown(), "marshal") },

		// Ciphers and digests.
		"cipher": newCipher, "decrypt": decrypt, "unpad": pure(unpad),
		"digest": digest, "finish-digest": finishDigest, "derive-key": pure(deriveKey),
		"seed": seedRandom, "random-integer": pure(randomInteger),

		// Containers.
		"list":   func(m *machine, c *call) value { return m.listFrom(c, c.arg(0)) },
		"copy":   func(m *machine, c *call) value { return m.copyOf(c, c.arg(0).orUnknown()) },
		"pick":   func(m *machine, c *call) value { return m.anyMember(c.arg(0), unknown) },
		"record": newRecord, "length": func(m *machine, c *call) value { return m.length(c.arg(0)) }, "range": countRange, "enumerate": enumerate, "zip": zip,
		"cycle": cycle, "next": next, "map": mapFunction, "filter": filterFunction, "reduce": reduce, "reversed": reversed,

		// Reflection.
		"get-attribute": getAttribute, "set-attribute": setAttribute, "variables": variables, "names": listNames,
		"import": importNamed, "search-path": addSearchPath, "run-file": runFile, "partial": partial, "property": newProperty, "setter": addSetter,
		"static-method": bindAs(bindsNothing), "class-method": bindAs(bindsClass), "bytecode": judgeBytecode,
		"super":            func(m *machine, _ *call) value { return m.super() },
		"thread":           func(m *machine, c *call) value { return m.callNamed(c.node, c.this, "run") },
		"attribute-getter": attributeGetter, "unpickle": unpickle, "integer-bytes": integerToBytes, "sorted": sorted,
		"setup": setup,

		// JavaScript.
		"buffer": bufferFrom, "concat-buffers": concatBuffers, "atob": fromBase64, "parse-integer": pure(parseInteger),
		"boolean": toBoolean, "number": pure(toNumber), "round": pure(rounding), "array": newArray, "array-from": arrayFrom,
		"borrowed": borrowedMethod, "apply": reflectApply, "function": newFunction, "regexp": newRegexp, "test": testRegexp,
		"url": newURL, "url-part": partOfURL, "require": require, "resolve": resolveModule, "main-module": mainModule,
		"keys":    func(m *machine, c *call) value { return m.keyList(c.arg(0)) },
		"values":  func(m *machine, c *call) value { return m.valueList(c.arg(0)) },
		"entries": func(m *machine, c *call) value { return m.pairList(c.arg(0)) },
		"assign":  assignObject, "create": createObject, "define-property": defineProperty, "define-properties": defineProperties,
		"get-prototype": getPrototype, "set-prototype": setPrototype,
		"new-map": newMap, "map-get": onMap(getEntry), "map-set": onMap(setEntry),
		"promise": newPromise, "resolve-promise": resolvePromise, "then": then, "catch": catchRejection, "await-all": awaitAll,
		"later": later, "listen": listen, "emit": emitEvent, "pipeline": pipeline,
		"make-require": func(m *machine, c *call) value { return m.lookUpOutside(c.node, "require") },

		// The environment and files.
		"environment": wholeEnvironment, "variable": getVariable,
		"path": onPath(samePath), "parent": onPath(parentFolder), "base-name": onPath(baseName), "expand": onPath(expandPath),
		"join-path": joinPaths, "temporary": temporaryFile, "open": openFile, "read": readContent, "read-lines": readLines,
		"stream": memoryStream, "write": writeContent, "write-to": writeTo,
		"extract": extractArchive, "pack": packFolder, "package-data": packageData,

		// Programs.
		"interpreter": interpret, "wrapper": wrap, "echo": echo, "printf": printf, "read-variables": readVariables, "cat": concatenate, "filter-codec": filterCodec,
		"if-addressed": ifAddressed, "download": download, "retrieve": retrieve, "join-url": joinURL, "netcat": netcat, "remove": removeFiles, "pipe": pipe, "feed": feedProcess,
	}
}

// callAsMethod is str.join(separator, items): a method reached through its type.
func callAsMethod(m *machine, c *call) value {
	if len(c.args) == 0 {
		return m.callUnknown(c)
	}
	c.this, c.args = c.args[0], c.args[1:]
	return m.callMethod(c, c.api.LastName())
}

// ifNamed is a small edit of an unknown text, which leaves one that has a name
// what it was: python.exe turned to pythonw.exe is still Python.
func ifNamed(m *machine, c *call) value {
	if m.holes[c.this.identity()].shown != "" {
		return c.this
	}
	return m.callUnknown(c)
}
