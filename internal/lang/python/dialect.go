package python

import (
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func newDialect() *interp.Dialect {
	convert := func(decodes bool) interp.Builtin {
		return func(m *interp.Machine, c *interp.Call) value.Value {
			return builtin.ConvertText(m, c, c.This, c.Option(0, "encoding"), decodes)
		}
	}
	return &interp.Dialect{
		Language: ir.Python, Library: catalog.NewLibrary(library + clients + servers), Globals: "builtins", Objects: objects{}, Modules: modules{}, Constructor: "__init__",
		CountsFromEnd: true, CatchesByType: true, BindsWhenAssigned: true, Decorates: true,
		Null: "None", Booleans: [2]string{"False", "True"}, Nothing: value.Null, Arithmetic: builtin.IntegerArithmetic,
		TextMethods: map[string]interp.Builtin{
			"decode": convert(true), "encode": convert(false),
			"format": builtin.FormatBraces, "join": interp.Pure(builtin.JoinArgument), "replace": interp.Pure(builtin.ReplaceText),
			"split": interp.Pure(builtin.SplitText), "rsplit": interp.Pure(splitFromRight), "splitlines": interp.Pure(splitLines), "partition": interp.Pure(partition),
			"strip": interp.Pure(builtin.Strip(true, true)), "lstrip": interp.Pure(builtin.Strip(true, false)), "rstrip": interp.Pure(builtin.Strip(false, true)),
			"lower": builtin.ChangeCase(strings.ToLower), "upper": builtin.ChangeCase(strings.ToUpper), "swapcase": builtin.ChangeCase(swapCase),
			"startswith": builtin.TextTest(strings.HasPrefix), "endswith": builtin.TextTest(strings.HasSuffix),
			"find": builtin.TextSearch(strings.Index), "index": builtin.TextSearch(strings.Index), "rfind": builtin.TextSearch(strings.LastIndex),
			"zfill": interp.Pure(fillWithZeros), "translate": interp.Pure(translate), "maketrans": interp.Pure(makeTranslation),
			"hex":     func(m *interp.Machine, c *interp.Call) value.Value { return builtin.Transcode(m, c, "to-hex", c.This) },
			"isalpha": interp.Pure(consistsOf(lowerLetters + upperLetters)), "isdigit": interp.Pure(consistsOf("0123456789")),
			"islower": interp.Pure(consistsOf(lowerLetters)), "isupper": interp.Pure(consistsOf(upperLetters)),
			"__add__": func(m *interp.Machine, c *interp.Call) value.Value { return m.Concat(c.This, c.Arg(0)) },
		},
		ListMethods: map[string]interp.Builtin{
			"append": builtin.AppendItems, "add": builtin.AppendItems, "extend": builtin.ExtendList, "update": builtin.ExtendList,
			"appendleft": builtin.AppendItems, "popleft": builtin.TakeItem(0), "sort": sortReceiver,
			"insert": builtin.InsertItem, "pop": builtin.TakeItem(-1), "reverse": builtin.ReverseList, "copy": builtin.CopyReceiver, "index": builtin.FindItem,
			"__getitem__": func(m *interp.Machine, c *interp.Call) value.Value { return m.Index(c.Node, c.This, c.Arg(0)) },
		},
		RecordMethods: recordMethods(),
		GeneratorMethods: map[string]interp.Builtin{
			"send": advance, "asend": advance, "next": advance, "__next__": advance, "__anext__": advance,
			"throw": func(m *interp.Machine, c *interp.Call) value.Value {
				m.ThrowInto(c.This, c.Arg(0))
				return m.AnyMember(c.This, value.Unknown)
			},
		},
		FunctionMethods: map[string]interp.Builtin{
			"__call__": func(m *interp.Machine, c *interp.Call) value.Value { return m.Invoke(c, c.This) },
		},
	}
}

func recordMethods() map[string]interp.Builtin {
	methods := map[string]interp.Builtin{
		"get": builtin.GetEntry, "pop": builtin.GetEntry, "__getitem__": builtin.GetEntry, "__getattribute__": builtin.GetEntry, "__setitem__": builtin.SetEntry,
		"setdefault": builtin.SetDefault, "update": builtin.UpdateRecord, "copy": builtin.CopyReceiver,
		"keys":    func(m *interp.Machine, c *interp.Call) value.Value { return builtin.KeyList(m, c.This) },
		"values":  func(m *interp.Machine, c *interp.Call) value.Value { return builtin.ValueList(m, c.This) },
		"items":   func(m *interp.Machine, c *interp.Call) value.Value { return builtin.PairList(m, c.This) },
		"has_key": func(m *interp.Machine, c *interp.Call) value.Value { return m.Compare(ir.In, c.Arg(0), c.This) },
	}
	for _, name := range []string{"keys", "values", "items"} {
		methods["iter"+name] = methods[name]
	}
	return methods
}
