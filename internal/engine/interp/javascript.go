package interp

import (
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

func javascriptDialect() *dialect {
	return &dialect{
		language: ir.JavaScript, index: 1, globals: "globalThis", constructor: "constructor",
		null: "null", booleans: [2]string{"false", "true"}, nothing: undefined, missing: undefined,
		coerces: true, prototypes: true, blockScopes: true, arithmetic: floatArithmetic,
		textMethods: map[string]builtin{
			"charAt": characterAt, "at": characterAt, "charCodeAt": characterCodeAt, "codePointAt": characterCodeAt,
			"indexOf": search(strings.Index), "lastIndexOf": search(strings.LastIndex),
			"includes": test(strings.Contains), "startsWith": test(strings.HasPrefix), "endsWith": test(strings.HasSuffix),
			"slice": sliceReceiver, "subarray": sliceReceiver, "substring": pure(substring), "substr": pure(substr),
			"split": pure(splitText), "replace": pure(replacer(1)), "replaceAll": pure(replacer(-1)),
			"toLowerCase": changeCase(strings.ToLower), "toUpperCase": changeCase(strings.ToUpper),
			"trim": pure(strip(true, true)), "trimStart": pure(strip(true, false)), "trimEnd": pure(strip(false, true)),
			"concat": func(m *machine, c *call) value { return m.concatAll(append([]value{c.this}, c.args...)) },
			"repeat": pure(repeatText), "padStart": pure(padStart), "toString": bytesToString, "valueOf": receiver, "normalize": receiver,
			"match": pure(matchText), "map": mapBytes, "reverse": func(m *machine, c *call) value { return m.slice(c.this, null, null, integer(-1)) },
		},
		listMethods: javascriptListMethods(),
		recordMethods: map[string]builtin{
			"hasOwnProperty": func(m *machine, c *call) value { return m.compare(ir.In, c.arg(0), c.this) },
		},
		functionMethods: map[string]builtin{
			"call": callFunction, "apply": applyFunction,
			"bind":     func(m *machine, c *call) value { return m.bound(c.this, c.arg(0), c.args[min(1, len(c.args)):]...) },
			"toString": func(m *machine, c *call) value { return m.toText(c.this) },
		},
		numberMethods: map[string]builtin{"toString": pure(numberToString)},
	}
}

func javascriptListMethods() map[string]builtin {
	each := func(keep func(m *machine, item, result value) (value, bool)) builtin {
		return func(m *machine, c *call) value {
			return m.mapItems(c, c.this, func(item, position value) (value, bool) {
				return keep(m, item, m.callOn(c.node, c.arg(0), c.arg(1), item, position, c.this))
			})
		}
	}
	mapped := each(func(_ *machine, _, result value) (value, bool) { return result, true })
	filtered := each((*machine).keepIf)
	visited := each(func(*machine, value, value) (value, bool) { return unknown, false })
	return map[string]builtin{
		"push": appendItems, "add": appendItems, "pop": takeItem(-1), "shift": takeItem(0), "reverse": reverseList,
		"unshift": func(m *machine, c *call) value { m.splice(c.this.object(), 0, 0, c.args); return m.length(c.this) },
		"splice":  spliceList, "slice": sliceReceiver, "subarray": sliceReceiver, "concat": concatLists, "join": pure(joinReceiver),
		"indexOf": findItem, "sort": receiver, "values": receiver,
		"includes": func(m *machine, c *call) value { return m.compare(ir.GreaterOrEqual, findItem(m, c), integer(0)) },
		"at":       func(m *machine, c *call) value { return m.index(c.node, c.this, c.arg(0)) },
		"toString": func(m *machine, c *call) value { c.this = m.toText(c.this); return bytesToString(m, c) },
		"map":      func(m *machine, c *call) value { return keepShape(mapped(m, c), c.this) },
		"flatMap":  func(m *machine, c *call) value { return m.flattened(c, mapped(m, c)) },
		"flat":     func(m *machine, c *call) value { return m.flattened(c, c.this) },
		"filter":   filtered,
		"find":     func(m *machine, c *call) value { return m.anyMember(filtered(m, c), unknown) },
		"forEach":  func(m *machine, c *call) value { visited(m, c); return undefined },
		"some":     func(m *machine, c *call) value { return value{taint: mapped(m, c).carried().only(conditionLabels)} },
		"every":    func(m *machine, c *call) value { return value{taint: mapped(m, c).carried().only(conditionLabels)} },
		"reduce":   func(m *machine, c *call) value { return m.fold(c, c.arg(0), c.this, c.arg(1)) },
	}
}

func keepShape(list, like value) value {
	list.object().shape = like.object().shape
	return list
}

func characterAt(m *machine, c *call) value {
	i, known := c.arg(0).int()
	if !c.this.isKnownText() || !known && len(c.args) > 0 {
		m.doubts++
		return value{taint: c.taint()}
	}
	if character := m.item(c.this, i); !character.isNullish() {
		return character.with(c.arg(0).taint)
	}
	return str("").with(c.this.taint)
}

func characterCodeAt(m *machine, c *call) value {
	character := characterAt(m, c)
	if character.isKnownText() && character.text() == "" {
		return number(math.NaN())
	}
	return m.codeOf(character).with(character.taint)
}

func sliceReceiver(m *machine, c *call) value {
	result := m.slice(c.this, c.arg(0), c.arg(1), null)
	if result.isUnknown() {
		m.doubts++
	}
	return result
}

func substring(m *machine, c *call) value {
	from, knownFrom := c.arg(0).int()
	to, knownTo := c.arg(1).int()
	if c.arg(1).isNullish() {
		to, knownTo = maxTextBytes, true
	}
	if !knownFrom || !knownTo {
		return unknown
	}
	return m.slice(c.this, integer(max(min(from, to), 0)), integer(max(from, to, 0)), null)
}

func substr(m *machine, c *call) value {
	rest := m.slice(c.this, c.arg(0), null, null)
	return m.slice(rest, null, c.arg(1), null)
}

func repeatText(m *machine, c *call) value {
	if times, known := c.arg(0).int(); known {
		return m.repeat(c.this, times)
	}
	return unknown
}

func padStart(m *machine, c *call) value {
	width, known := c.arg(0).int()
	if !known || !c.this.isKnownText() || len(c.arg(1).text()) != 1 {
		return unknown
	}
	return m.concat(m.repeat(c.args[1], width-m.textLength(c.this)), c.this)
}

func numberToString(m *machine, c *call) value {
	n, whole := c.this.int()
	if radix, given := c.arg(0).int(); given && whole && radix >= 2 && radix <= 36 {
		return str(strconv.FormatInt(int64(n), radix))
	}
	return m.toText(c.this)
}

// spellsBytes reports whether an encoding turns bytes to text, as base64 does,
// where a character set turns text to bytes.
func spellsBytes(encoding value) bool {
	name := strings.ToLower(encoding.text())
	return name == "hex" || strings.HasPrefix(name, "base64")
}

// bytesToString is Buffer's toString.
func bytesToString(m *machine, c *call) value {
	if c.this.kind == stringKind || c.arg(0).isNullish() && c.this.kind != bytesKind {
		return c.this
	}
	text := m.convertText(c, c.this, c.arg(0), !spellsBytes(c.arg(0)))
	if text.kind == bytesKind {
		return str(text.text()).with(text.taint)
	}
	return text
}

// bufferFrom is Buffer.from, Buffer.alloc and the typed arrays.
func bufferFrom(m *machine, c *call) value {
	v := c.arg(0)
	if size, known := v.int(); known && size <= maxItems && m.allocate(size*valueBytes) {
		buffer := m.bufferOf(m.repeat(bytesOf("\x00"), size))
		if c.api.Traits.Has("wide") {
			buffer.object().shape = listShape
		}
		return buffer
	}
	switch {
	case v.object().isSequence() && c.api.Traits.Has("wide"):
		return m.listFrom(c, v)
	case v.object().isSequence():
		return m.toBytes(v)
	case v.isText() || v.isUnknown():
		return m.convertText(c, v, c.arg(1), spellsBytes(c.arg(1)))
	}
	return m.fresh(v.carried())
}

func concatBuffers(m *machine, c *call) value {
	return m.joinAll(c, c.arg(0), bytesOf("")).with(c.argumentTaint())
}

func mapBytes(m *machine, c *call) value {
	if c.this.kind != bytesKind || !m.allocate(len(c.this.text())*valueBytes) {
		return m.callUnknown(c)
	}
	c.this = m.bufferOf(c.this)
	return m.callMethod(c, "map")
}

// fromBase64 is atob, whose result holds a character for each byte.
func fromBase64(m *machine, c *call) value {
	return m.transcode(c, "latin-1", m.transcode(c, "base64", c.arg(0).orUnknown()))
}

func parseInteger(m *machine, c *call) value {
	text := m.toText(c.arg(0))
	radix, given := c.arg(1).int()
	if !text.isKnownText() || !given && !c.arg(1).isNullish() {
		return unknown
	}
	m.earn(stepsPerCharacter)
	digits, negative := strings.CutPrefix(strings.TrimSpace(text.text()), "-")
	if (radix == 0 || radix == 16) && len(digits) > 1 && digits[0] == '0' && digits[1]|' ' == 'x' {
		digits, radix = digits[2:], 16
	} else if radix == 0 {
		radix = 10
	}
	n := math.NaN()
	for i := range len(digits) {
		digit := strings.IndexByte("0123456789"+lowerLetters, digits[i]|' ')
		if digit < 0 || digit >= radix || digits[i] < '0' {
			break
		}
		if i == 0 {
			n = 0
		}
		n = n*float64(radix) + float64(digit)
	}
	if negative {
		n = -n
	}
	return number(n)
}

func toNumber(m *machine, c *call) value {
	if n, known := m.toNumber(c.arg(0)); known {
		return number(n)
	}
	return unknown
}

func toBoolean(m *machine, c *call) value {
	taint := c.arg(0).taint.only(conditionLabels)
	if holds, known := m.truth(c.arg(0)); known {
		return boolean(holds).with(taint)
	}
	return value{taint: taint}
}

func rounding(m *machine, c *call) value {
	round := map[string]func(float64) float64{"floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "abs": math.Abs}[c.api.LastName()]
	if n, known := m.toNumber(c.arg(0)); known {
		return number(round(n))
	}
	return unknown
}

func spliceList(m *machine, c *call) value {
	list := c.this.object()
	at, known := c.arg(0).int()
	count, limited := c.arg(1).int()
	if !known || !limited && len(c.args) > 1 {
		m.storeUnknown(list, value{taint: c.argumentTaint()})
		return m.openList(m.anyMember(c.this, unknown))
	} else if !limited {
		count = len(list.items)
	}
	return m.listOf(m.splice(list, at, count, c.args[min(2, len(c.args)):])...)
}

func concatLists(m *machine, c *call) value {
	return m.flattened(c, m.newList(append([]value{c.this}, c.args...)).value())
}

func (m *machine) flattened(c *call, lists value) value {
	flat, outer := m.newObject(listShape), lists.object()
	for _, item := range outer.items {
		if item.object().isSequence() || item.isUnknown() || item.as(choiceShape) != nil && !item.object().items[0].isText() {
			m.extend(c.node, flat, item)
		} else {
			m.push(flat, item)
		}
	}
	if outer.hasRest {
		m.storeUnknown(flat, outer.rest.derived())
	}
	return flat.value()
}

// arrayFrom is Array.from, with its optional function.
func arrayFrom(m *machine, c *call) value {
	if !c.arg(1).object().isCallable() {
		return m.listFrom(c, c.arg(0))
	}
	return m.mapItems(c, c.args[0], func(item, position value) (value, bool) {
		return m.callOn(c.node, c.args[1], unknown, item, position), true
	})
}

func newArray(m *machine, c *call) value {
	if len(c.args) == 1 && !c.args[0].isTelling() {
		return m.listOf()
	}
	return m.listOf(c.args...)
}

func callFunction(m *machine, c *call) value {
	function := c.this
	c.this = c.arg(0)
	c.args = slices.Delete(c.args, 0, min(1, len(c.args)))
	return m.invoke(c, function)
}

func applyFunction(m *machine, c *call) value {
	function, arguments := c.this, c.arg(1)
	c.this, c.args = c.arg(0), c.args[:0]
	if !arguments.isNullish() {
		c.spread(m.itemsOf(c.node, arguments))
	}
	return m.invoke(c, function)
}

// reflectApply is Reflect.apply(function, receiver, arguments).
func reflectApply(m *machine, c *call) value {
	c.this = c.arg(0)
	c.args = slices.Delete(c.args, 0, min(1, len(c.args)))
	return applyFunction(m, c)
}

// borrowedMethod is Array.prototype.slice and the like, called on something else.
func borrowedMethod(m *machine, c *call) value {
	if method := m.unit.dialect.method(c.this, c.api.LastName()); method != nil {
		return m.callBuiltin(c, method)
	}
	return m.callUnknown(c)
}

// newFunction is the Function constructor: code, after any parameter names.
func newFunction(m *machine, c *call) value {
	if len(c.args) == 0 {
		return m.fresh(c.more.taint)
	}
	last := len(c.args) - 1
	code := c.args[last]
	if code.isText() {
		head := m.concat(m.concat(str("(function("), m.joinTexts(c.args[:last], str(","))), str("){"))
		code = m.concat(m.concat(head.bare(), code), str("\n})"))
	}
	return m.runCode(c, ir.JavaScript, code, m.scope.module.scope)
}

// newURL is new URL(address, base), url.parse and url.fileURLToPath.
func newURL(m *machine, c *call) value {
	address := m.addressOf(c.arg(0).orUnknown())
	if base := m.addressOf(c.arg(1)); base.isText() && !strings.Contains(address.text(), "://") {
		if folder := parentFolder(m, c, base); strings.HasPrefix(base.text(), "file://") {
			base = folder
		}
		address = m.joinPath([]value{base, address})
	}
	if file, local := strings.CutPrefix(address.text(), "file://"); local {
		address = m.like(address, file).with(address.taint)
	}
	return m.asResult(c, address)
}

// partOfURL is a URL's hostname or path.
func partOfURL(m *machine, c *call) value {
	whole := m.pathOf(c.this)
	parsed, err := url.Parse(whole.text())
	switch {
	case !whole.isText() || err != nil:
		return m.fresh(c.this.carried())
	case strings.HasPrefix(c.api.LastName(), "host"):
		return m.retext(parsed.Host).with(whole.taint.only(^catalog.Traced | catalog.Decoded))
	}
	return m.retext(parsed.RequestURI()).with(c.this.carried())
}
