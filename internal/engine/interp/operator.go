package interp

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// conditionLabels survive in the answer to a question about a value. The rest
// do not: one bit is no leak.
const conditionLabels = ^catalog.Traced

func (m *machine) evalUnary(n *ir.Node) value {
	v := m.eval(n.Kids[0])
	switch n.Operator {
	case ir.Await:
		return awaited(v)
	case ir.Enter:
		return m.enterContext(n, v)
	case ir.Void:
		return undefined
	case ir.Delete:
		return unknown
	case ir.Not:
		if holds, known := m.truth(v); known {
			return boolean(!holds).with(v.taint.only(conditionLabels))
		}
		return value{taint: v.taint.only(conditionLabels)}
	case ir.TypeOf:
		return typeName(v).with(v.taint.only(catalog.Uncertain))
	}
	operand, known := m.toNumber(v)
	switch {
	case !known:
		return v.derived()
	case n.Operator == ir.Negate:
		operand = -operand
	case n.Operator == ir.BitNot && m.unit.dialect.coerces:
		operand = float64(^toInt32(operand))
	case n.Operator == ir.BitNot:
		operand = -operand - 1
	}
	n.Fold(operand)
	return number(operand).with(v.taint)
}

func (m *machine) enterContext(n *ir.Node, v value) value {
	m.queueSpecial(n, v, "__exit__")
	for _, name := range []string{"__enter__", "__aenter__"} {
		if entered, found := m.callSpecial(n, v, name); found {
			return entered
		}
	}
	if generator := v.as(listShape); generator != nil && len(generator.items) > 0 {
		return generator.items[0]
	}
	return v
}

func typeName(v value) value {
	switch o := v.object(); {
	case v.kind == undefinedKind:
		return str("undefined")
	case v.kind == boolKind:
		return str("boolean")
	case v.kind == numberKind:
		return str("number")
	case v.kind == stringKind || v.kind == partialKind:
		return str("string")
	case v.isUnknown() || o != nil && (o.shape == apiShape || o.shape == choiceShape):
		return unknown
	case o.isCallable():
		return str("function")
	}
	return str("object")
}

func (m *machine) evalBinary(n *ir.Node) value {
	const deepNesting = maxNesting / 10
	if n.Kids[0].Op != ir.Binary || m.nesting < deepNesting {
		v := m.binary(n, n.Operator, m.eval(n.Kids[0]), m.eval(n.Kids[1]))
		if v.kind == numberKind { // obfuscators spell each number of a decoder's loops as a sum
			n.Fold(v.number())
		}
		return v
	}
	// a+b+c+… can be a million long, and leans left: walk it without recursion.
	var chain []*ir.Node
	for ; n.Op == ir.Binary; n = n.Kids[0] {
		chain = append(chain, n)
	}
	v := m.eval(n)
	for _, link := range slices.Backward(chain) {
		v = m.binary(link, link.Operator, v, m.eval(link.Kids[1]))
	}
	return v
}

func (m *machine) binary(n *ir.Node, operator ir.Operator, a, b value) value {
	d := m.unit.dialect
	switch {
	case operator >= ir.Equal:
		return m.compare(operator, a, b)
	case a.kind == numberKind && b.kind == numberKind:
		return d.arithmetic(operator, a.number(), b.number()).with(a.taint).with(b.taint)
	case a.as(choiceShape) != nil:
		return m.eachChoice(a, func(one value) value { return m.binary(n, operator, one, b) })
	case operator == ir.Add && d.coerces && (!a.isScalar() || !b.isScalar()):
		if a.isText() || b.isText() || a.object() != nil || b.object() != nil {
			return m.concat(a, b)
		}
	case !d.coerces && a.as(instanceShape) != nil:
		if v, ok := m.callSpecial(n, a, operatorMethods[operator], b); ok {
			return v
		}
		fallthrough
	case !d.coerces:
		if v, ok := m.sequenceOperation(n, operator, a, b); ok {
			return v
		}
	}
	x, knownX := m.toNumber(a)
	y, knownY := m.toNumber(b)
	if knownX && knownY {
		return d.arithmetic(operator, x, y).with(a.taint).with(b.taint)
	}
	if operator == ir.Add && (a.identity() != 0 || b.identity() != 0) && a.isUnknown() && b.isUnknown() {
		// Most likely a folder and a name; the same two give the same path.
		return identified(partOf(a.identity()*31+b.identity(), "+")).with(a.taint).with(b.taint)
	}
	return value{taint: a.carried().union(b.carried())}
}

// isScalar reports whether v is a constant other than text.
func (v value) isScalar() bool { return v.isConstant() && !v.isText() }

// sequenceOperation is Python's arithmetic on text, lists, dictionaries and paths.
func (m *machine) sequenceOperation(n *ir.Node, operator ir.Operator, a, b value) (value, bool) {
	switch operator {
	case ir.Add:
		if a.isText() || b.isText() {
			return m.concat(a, b), true
		}
		if a.object().isSequence() || b.object().isSequence() {
			sum := m.newObject(listShape)
			if a.as(bufferShape) != nil {
				sum.shape = bufferShape
			}
			m.extend(n, sum, a)
			m.extend(n, sum, b)
			return sum.value(), true
		}
	case ir.Multiply:
		if a.isNumeric() {
			a, b = b, a
		}
		if times, ok := b.int(); ok && (a.isText() || a.object().isSequence()) {
			return m.repeat(a, times), true
		}
	case ir.Modulo:
		if a.isText() {
			return m.formatPercent(a, b), true
		}
	case ir.Divide:
		if path := a.as(handleShape); path != nil && path.api.Member("/") != nil {
			return m.callAPIWith(n, path.api.Member("/"), a, b), true
		}
		if b.isText() { // a path from a library that the catalog lacks
			return m.joinPath([]value{a, b}), true
		}
	case ir.BitOr:
		if a.as(recordShape) != nil || a.as(environmentShape) != nil {
			merged := m.newObject(recordShape)
			m.copyFields(merged, a)
			m.copyFields(merged, b)
			return merged.value(), true
		}
	}
	return unknown, false
}

func (m *machine) repeat(v value, times int) value {
	const maxRepeatedItems = 1 << 12
	times = min(max(times, 0), maxTextBytes+1)
	list := v.object()
	switch {
	case list == nil && m.allocate(len(v.text())*times):
		return textOf(v.kind, strings.Repeat(v.text(), times)).with(v.taint)
	case list == nil || len(list.items)*times > maxRepeatedItems:
		return m.fresh(v.carried())
	}
	repeated := m.newList(slices.Repeat(list.items, times))
	repeated.shape = list.shape
	m.spend(len(repeated.items) / 4)
	return repeated.value().with(v.taint)
}

func (m *machine) toNumber(v value) (float64, bool) {
	if v.isNumeric() {
		return v.number(), true
	}
	if !m.unit.dialect.coerces {
		return 0, false
	}
	if list := v.as(listShape); list != nil && len(list.items) <= 1 {
		v = m.toText(v)
	}
	switch v.kind {
	case nullKind:
		return 0, true
	case undefinedKind:
		return math.NaN(), true
	case stringKind:
		return parseNumber(v.text()), true
	}
	return 0, false
}

// parseNumber is JavaScript's Number(text).
func parseNumber(text string) float64 {
	if text = strings.TrimSpace(text); text == "" {
		return 0
	}
	if len(text) > 2 && text[0] == '0' && text[1] > '9' {
		if n, err := strconv.ParseUint(text, 0, 64); err == nil {
			return float64(n)
		}
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		return n
	}
	return math.NaN()
}

func toInt32(n float64) int32 {
	if math.Abs(n) < 1<<62 {
		return int32(int64(n))
	}
	if math.IsInf(n, 0) || math.IsNaN(n) {
		return 0
	}
	return int32(int64(math.Mod(n, 1<<32)))
}

// floatArithmetic is JavaScript's: doubles, and 32 bits for bit operations.
func floatArithmetic(operator ir.Operator, x, y float64) value {
	switch operator {
	case ir.Add:
		return number(x + y)
	case ir.Subtract:
		return number(x - y)
	case ir.Multiply:
		return number(x * y)
	case ir.Divide:
		return number(x / y)
	case ir.Modulo:
		if a, b := int64(x), int64(y); float64(a) == x && float64(b) == y && b > 0 {
			return number(float64(a % b))
		}
		return number(math.Mod(x, y))
	case ir.Power:
		return number(math.Pow(x, y))
	case ir.ShiftLeft:
		return number(float64(toInt32(x) << (toInt32(y) & 31)))
	case ir.ShiftRight:
		return number(float64(toInt32(x) >> (toInt32(y) & 31)))
	case ir.ShiftRightUnsigned:
		return number(float64(uint32(toInt32(x)) >> (toInt32(y) & 31)))
	case ir.BitAnd:
		return number(float64(toInt32(x) & toInt32(y)))
	case ir.BitOr:
		return number(float64(toInt32(x) | toInt32(y)))
	case ir.BitXor:
		return number(float64(toInt32(x) ^ toInt32(y)))
	}
	return unknown
}

// integerArithmetic is Python's. A result too large to hold exactly is unknown.
func integerArithmetic(operator ir.Operator, x, y float64) value {
	var result float64
	switch operator {
	case ir.FloorDivide:
		result = math.Floor(x / y)
	case ir.Modulo:
		if result = floatArithmetic(operator, x, y).number(); result != 0 && result < 0 != (y < 0) {
			result += y
		}
	case ir.ShiftLeft:
		result = math.Ldexp(x, int(min(y, 64)))
	case ir.ShiftRight:
		result = math.Floor(math.Ldexp(x, -int(min(y, 64))))
	case ir.BitAnd:
		result = float64(int64(x) & int64(y))
	case ir.BitOr:
		result = float64(int64(x) | int64(y))
	case ir.BitXor:
		result = float64(int64(x) ^ int64(y))
	case ir.MatrixMultiply:
		return unknown
	default:
		result = floatArithmetic(operator, x, y).number()
	}
	if !(math.Abs(result) <= maxExactInteger) {
		return unknown
	}
	return number(result)
}

func (m *machine) compare(operator ir.Operator, a, b value) value {
	taint := a.taint.only(conditionLabels).union(b.taint.only(conditionLabels))
	if a.has(catalog.HostName | catalog.HostUser) { // as in a test for a sandbox
		taint = taint.union(untraced(catalog.Gate))
	}
	var holds, known bool
	switch operator {
	case ir.Equal, ir.NotEqual, ir.Identical, ir.NotIdentical:
		holds, known = m.equal(a, b, operator == ir.Equal || operator == ir.NotEqual)
		holds = holds == (operator == ir.Equal || operator == ir.Identical)
	case ir.In, ir.NotIn:
		if b.as(environmentShape) != nil && a.isKnownText() {
			return value{taint: variableLabels(a.text()).only(conditionLabels)}
		}
		holds, known = m.contains(b, a)
		holds = holds == (operator == ir.In)
	case ir.Less, ir.LessOrEqual, ir.Greater, ir.GreaterOrEqual:
		holds, known = m.ordered(operator, a, b)
	}
	if !known {
		return value{taint: taint}
	}
	return boolean(holds).with(taint)
}

func (m *machine) equal(a, b value, loosely bool) (holds, known bool) {
	for _, v := range []value{a, b} {
		if o := v.object(); v.isUnknown() || o != nil && (o.shape == choiceShape || o.shape == apiShape) {
			return false, false
		}
	}
	switch {
	case a.isNumeric() && b.isNumeric() && (loosely || a.kind == b.kind):
		return a.number() == b.number(), true
	case a.isNullish() || b.isNullish():
		return a.kind == b.kind || loosely && a.isNullish() && b.isNullish(), true
	case a.kind == partialKind || b.kind == partialKind:
		return false, false
	case a.isKnownText() && b.isKnownText():
		return a.text() == b.text(), true
	case a.isConstant() && b.isConstant() && loosely && m.unit.dialect.coerces:
		x, _ := m.toNumber(a)
		y, _ := m.toNumber(b)
		return x == y, true
	}
	// Python compares containers by content, which is left unknown.
	return a.same(b), !loosely || a.same(b) || a.isConstant() && b.isConstant()
}

func (m *machine) ordered(operator ir.Operator, a, b value) (holds, known bool) {
	var x, y float64
	if a.isKnownText() && b.isKnownText() {
		x = float64(strings.Compare(a.text(), b.text()))
	} else {
		var knownX, knownY bool
		x, knownX = m.toNumber(a)
		y, knownY = m.toNumber(b)
		if !knownX || !knownY {
			return false, false
		}
	}
	switch operator {
	case ir.Less:
		return x < y, true
	case ir.LessOrEqual:
		return x <= y, true
	case ir.Greater:
		return x > y, true
	}
	return x >= y, true
}

func (m *machine) contains(container, item value) (holds, known bool) {
	o := container.object()
	switch {
	case container.isKnownText() && item.isKnownText():
		return strings.Contains(container.text(), item.text()), true
	case o == nil || !item.isConstant():
		return false, false
	case o.shape == recordShape:
		name, _ := m.keyName(item)
		return o.find(name) >= 0, !o.open && o.parent == nil
	case o.isSequence() && !m.unit.dialect.coerces:
		i, known := m.position(o, item)
		return i >= 0, known
	}
	return false, false
}

// position finds an item in a list; it is -1 if the list lacks it.
func (m *machine) position(list *object, item value) (i int, known bool) {
	m.spend(len(list.items) / 8)
	for i, other := range list.items {
		if holds, known := m.equal(item, other, !m.unit.dialect.coerces); holds || !known {
			return i, known && !other.has(catalog.Uncertain)
		}
	}
	return -1, !list.open
}
