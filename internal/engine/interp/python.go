package interp

import (
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/ir"
)

func pythonDialect() *dialect {
	convert := func(decodes bool) builtin {
		return func(m *machine, c *call) value { return m.convertText(c, c.this, c.option(0, "encoding"), decodes) }
	}
	return &dialect{
		language: ir.Python, globals: "builtins", constructor: "__init__",
		null: "None", booleans: [2]string{"False", "True"}, nothing: null, arithmetic: integerArithmetic,
		textMethods: map[string]builtin{
			"decode": convert(true), "encode": convert(false),
			"format": formatBraces, "join": pure(joinArgument), "replace": pure(replaceText),
			"split": pure(splitText), "rsplit": pure(splitFromRight), "splitlines": pure(splitLines), "partition": pure(partition),
			"strip": pure(strip(true, true)), "lstrip": pure(strip(true, false)), "rstrip": pure(strip(false, true)),
			"lower": changeCase(strings.ToLower), "upper": changeCase(strings.ToUpper), "swapcase": changeCase(swapCase),
			"startswith": test(strings.HasPrefix), "endswith": test(strings.HasSuffix),
			"find": search(strings.Index), "index": search(strings.Index), "rfind": search(strings.LastIndex),
			"translate": pure(translate), "maketrans": pure(makeTranslation),
			"hex":     func(m *machine, c *call) value { return m.transcode(c, "to-hex", c.this) },
			"isalpha": pure(consistsOf(lowerLetters + upperLetters)), "isdigit": pure(consistsOf("0123456789")),
			"islower": pure(consistsOf(lowerLetters)), "isupper": pure(consistsOf(upperLetters)),
			"__add__": func(m *machine, c *call) value { return m.concat(c.this, c.arg(0)) },
		},
		listMethods: map[string]builtin{
			"append": appendItems, "add": appendItems, "extend": extendList, "update": extendList,
			"insert": insertItem, "pop": takeItem(-1), "reverse": reverseList, "copy": copyReceiver, "index": findItem,
			"__getitem__": func(m *machine, c *call) value { return m.index(c.node, c.this, c.arg(0)) },
		},
		recordMethods: pythonRecordMethods(),
		functionMethods: map[string]builtin{
			"__call__": func(m *machine, c *call) value { return m.invoke(c, c.this) },
		},
	}
}

func pythonRecordMethods() map[string]builtin {
	methods := map[string]builtin{
		"get": getEntry, "pop": getEntry, "__getitem__": getEntry, "__getattribute__": getEntry, "__setitem__": setEntry,
		"setdefault": setDefault, "update": updateRecord, "copy": copyReceiver,
		"keys":    func(m *machine, c *call) value { return m.keyList(c.this) },
		"values":  func(m *machine, c *call) value { return m.valueList(c.this) },
		"items":   func(m *machine, c *call) value { return m.pairList(c.this) },
		"has_key": func(m *machine, c *call) value { return m.compare(ir.In, c.arg(0), c.this) },
	}
	for _, name := range []string{"keys", "values", "items"} {
		methods["iter"+name] = methods[name]
	}
	return methods
}

const (
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	upperLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func swapCase(text string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r|' ' && r|' ' <= 'z' {
			return r ^ ' '
		}
		return r
	}, text)
}

// consistsOf answers for one character, which is how ciphers ask.
func consistsOf(characters string) builtin {
	return func(_ *machine, c *call) value {
		if len(c.this.text()) != 1 {
			return unknown
		}
		return boolean(strings.Contains(characters, c.this.text()))
	}
}

func splitFromRight(m *machine, c *call) value {
	if splits, ok := c.arg(1).int(); ok && splits == 1 && c.args[0].isKnownText() {
		if at := strings.LastIndex(c.this.text(), c.args[0].text()); at >= 0 {
			return m.listLike(c.this, []string{c.this.text()[:at], c.this.text()[at+len(c.args[0].text()):]})
		}
	}
	return splitText(m, c)
}

func toString(m *machine, c *call) value {
	switch v := c.arg(0); {
	case len(c.args) > 1:
		return m.convertText(c, v, c.args[1], true)
	case v.kind == undefinedKind:
		return str("")
	case v.isUnknown():
		return v
	case v.as(handleShape) != nil || v.as(instanceShape) != nil || v.object() == nil || v.as(choiceShape) != nil:
		return m.eachChoice(v, m.toText)
	default:
		return m.fresh(m.deepTaint(v))
	}
}

// toPythonBytes is bytes, and with the trait mutable bytearray.
func toPythonBytes(m *machine, c *call) value {
	v := c.arg(0)
	if size, ok := v.int(); ok {
		v = m.repeat(bytesOf("\x00"), size)
	} else if v.isNullish() {
		v = bytesOf("")
	} else if v.object().isSequence() {
		v = m.toBytes(v)
	} else {
		v = m.convertText(c, v, c.arg(1), false)
	}
	if !c.api.Traits.Has("mutable") || !v.isKnownText() || !m.allocate(len(v.text())*valueBytes) {
		return v
	}
	return m.bufferOf(v)
}

func (m *machine) bufferOf(content value) value {
	buffer := m.newList(characters(bytesOf(content.text())))
	buffer.shape = bufferShape
	buffer.hold(content.derived())
	return buffer.value()
}

func toInteger(m *machine, c *call) value {
	v := c.arg(0)
	if v.isNumeric() {
		n, _ := v.int()
		return integer(n)
	}
	base, given := c.option(1, "base").int()
	if !given {
		base = 10
	}
	digits := strings.TrimSpace(v.text())
	if len(digits) > 2 && digits[0] == '0' && (base == 16 && digits[1]|' ' == 'x' || base == 2 && digits[1]|' ' == 'b' || base == 8 && digits[1]|' ' == 'o') {
		digits = digits[2:]
	}
	if n, err := strconv.ParseInt(digits, base, 54); err == nil && v.isKnownText() {
		m.earn(stepsPerCharacter)
		return number(float64(n))
	}
	return unknown
}

func toFloat(_ *machine, c *call) value {
	if n, err := strconv.ParseFloat(strings.TrimSpace(c.arg(0).text()), 64); err == nil {
		return number(n)
	} else if c.arg(0).isNumeric() {
		return number(c.args[0].number())
	}
	return unknown
}
