package js

import (
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func newDialect() *interp.Dialect {
	return &interp.Dialect{
		Language: ir.JavaScript, Library: catalog.NewLibrary(library + clients + servers + hosts), Globals: "globalThis", Objects: objects{}, Modules: modules{},
		Constructor: "constructor", Arguments: "arguments",
		Null: "null", Booleans: [2]string{"false", "true"}, Nothing: value.Undefined, Missing: value.Undefined,
		Arithmetic: builtin.FloatArithmetic,
		Coerces:    true, KeysAreMembers: true, ImplicitReceiver: true, Prototypes: true, TargetFirst: true, LateDefaults: true,
		BlockScopes: true, ChainsCallbacks: true, OptionsInRecord: true, ResolvesScripts: true,
		TextMethods: map[string]interp.Builtin{
			"charAt": characterAt, "at": characterAt, "charCodeAt": characterCodeAt, "codePointAt": characterCodeAt,
			"indexOf": builtin.TextSearch(strings.Index), "lastIndexOf": builtin.TextSearch(strings.LastIndex),
			"includes": builtin.TextTest(strings.Contains), "startsWith": builtin.TextTest(strings.HasPrefix), "endsWith": builtin.TextTest(strings.HasSuffix),
			"slice": sliceReceiver, "subarray": sliceReceiver, "substring": interp.Pure(substring), "substr": interp.Pure(substr),
			"split": interp.Pure(builtin.SplitText), "replace": interp.Pure(replacer(1)), "replaceAll": interp.Pure(replacer(-1)),
			"toLowerCase": builtin.ChangeCase(strings.ToLower), "toUpperCase": builtin.ChangeCase(strings.ToUpper),
			"trim": interp.Pure(builtin.Strip(true, true)), "trimStart": interp.Pure(builtin.Strip(true, false)), "trimEnd": interp.Pure(builtin.Strip(false, true)),
			"concat": func(m *interp.Machine, c *interp.Call) value.Value {
				return builtin.ConcatAll(m, append([]value.Value{c.This}, c.Args...))
			},
			"repeat": interp.Pure(repeatText), "padStart": interp.Pure(padStart), "toString": bytesToString, "valueOf": builtin.Receiver, "normalize": builtin.Receiver,
			"match": interp.Pure(matchText), "map": mapBytes, "reverse": func(m *interp.Machine, c *interp.Call) value.Value {
				return m.Slice(c.This, value.Null, value.Null, value.Int(-1))
			},
		},
		ListMethods: listMethods(),
		RecordMethods: map[string]interp.Builtin{
			"hasOwnProperty": func(m *interp.Machine, c *interp.Call) value.Value { return m.Compare(ir.In, c.Arg(0), c.This) },
		},
		FunctionMethods: map[string]interp.Builtin{
			"constructor": func(m *interp.Machine, c *interp.Call) value.Value {
				return m.Invoke(c, m.Member(c.Node, c.This, "constructor"))
			},

			"call": callFunction, "apply": applyFunction,
			"bind": func(m *interp.Machine, c *interp.Call) value.Value {
				return m.Bound(c.This, c.Arg(0), c.Args[min(1, len(c.Args)):]...)
			},
			"toString": func(m *interp.Machine, c *interp.Call) value.Value { return m.ToText(c.This) },
		},
		GeneratorMethods: map[string]interp.Builtin{"throw": throwInto},
		NumberMethods:    map[string]interp.Builtin{"toString": interp.Pure(numberToString)},
	}
}

func listMethods() map[string]interp.Builtin {
	each := func(keep func(m *interp.Machine, item, result value.Value) (value.Value, bool)) interp.Builtin {
		return func(m *interp.Machine, c *interp.Call) value.Value {
			return builtin.MapItems(m, c, c.This, func(item, position value.Value) (value.Value, bool) {
				return keep(m, item, m.CallOn(c.Node, c.Arg(0), c.Arg(1), item, position, c.This))
			})
		}
	}
	mapped := each(func(_ *interp.Machine, _, result value.Value) (value.Value, bool) { return result, true })
	filtered := each(builtin.KeepIf)
	visited := each(func(*interp.Machine, value.Value, value.Value) (value.Value, bool) { return value.Unknown, false })
	return map[string]interp.Builtin{
		"push": builtin.AppendItems, "add": builtin.AppendItems, "pop": builtin.TakeItem(-1), "shift": builtin.TakeItem(0), "reverse": builtin.ReverseList,
		"unshift": func(m *interp.Machine, c *interp.Call) value.Value {
			builtin.Splice(m, c.This.Object(), 0, 0, c.Args)
			return m.Length(c.This)
		},
		"splice": spliceList, "slice": sliceReceiver, "subarray": sliceReceiver, "concat": concatLists, "join": interp.Pure(builtin.JoinReceiver),
		"indexOf": builtin.FindItem, "values": builtin.Receiver, "@@iterator": iterate, "@@asyncIterator": builtin.Receiver,
		"next": advance, "toArray": builtin.Receiver, "toReversed": builtin.CopyReceiver, "sort": sortReceiver, "toSorted": sortReceiver,
		"entries": func(m *interp.Machine, c *interp.Call) value.Value { return builtin.PairList(m, c.This) },
		"fill": func(m *interp.Machine, c *interp.Call) value.Value {
			m.Scatter(c.This.Object(), c.Arg(0))
			return c.This
		},
		"findLast": func(m *interp.Machine, c *interp.Call) value.Value { return m.AnyMember(filtered(m, c), value.Unknown) },
		"reduceRight": func(m *interp.Machine, c *interp.Call) value.Value {
			return builtin.Fold(m, c, c.Arg(0), c.This, c.Arg(1))
		},
		"includes": func(m *interp.Machine, c *interp.Call) value.Value {
			return m.Compare(ir.GreaterOrEqual, builtin.FindItem(m, c), value.Int(0))
		},
		"at": func(m *interp.Machine, c *interp.Call) value.Value { return m.Index(c.Node, c.This, c.Arg(0)) },
		"toString": func(m *interp.Machine, c *interp.Call) value.Value {
			c.This = m.ToText(c.This)
			return bytesToString(m, c)
		},
		"map":     func(m *interp.Machine, c *interp.Call) value.Value { return keepShape(mapped(m, c), c.This) },
		"flatMap": func(m *interp.Machine, c *interp.Call) value.Value { return flattened(m, c, mapped(m, c)) },
		"flat":    func(m *interp.Machine, c *interp.Call) value.Value { return flattened(m, c, c.This) },
		"filter":  filtered,
		"find":    func(m *interp.Machine, c *interp.Call) value.Value { return m.AnyMember(filtered(m, c), value.Unknown) },
		"forEach": func(m *interp.Machine, c *interp.Call) value.Value { visited(m, c); return value.Undefined },
		"some": func(m *interp.Machine, c *interp.Call) value.Value {
			return value.Value{Taint: mapped(m, c).Carried().Only(value.ConditionLabels)}
		},
		"every": func(m *interp.Machine, c *interp.Call) value.Value {
			return value.Value{Taint: mapped(m, c).Carried().Only(value.ConditionLabels)}
		},
		"reduce": func(m *interp.Machine, c *interp.Call) value.Value {
			return builtin.Fold(m, c, c.Arg(0), c.This, c.Arg(1))
		},
	}
}
