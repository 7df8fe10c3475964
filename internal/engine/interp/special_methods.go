package interp

import (
	"math/big"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// Python calls some methods without the source naming them.

var operatorMethods = map[ir.Operator]string{
	ir.Add: "__add__", ir.Subtract: "__sub__", ir.Multiply: "__mul__", ir.Divide: "__truediv__", ir.FloorDivide: "__floordiv__",
	ir.Modulo: "__mod__", ir.Power: "__pow__", ir.MatrixMultiply: "__matmul__", ir.ShiftLeft: "__lshift__",
	ir.ShiftRight: "__rshift__", ir.BitAnd: "__and__", ir.BitOr: "__or__", ir.BitXor: "__xor__",
}

// callSpecial calls a method of an instance's class, if it has one of that name.
func (m *machine) callSpecial(n *ir.Node, v value, name string, args ...value) (value, bool) {
	method, found := inherited(v.as(instanceShape), name)
	if !found || method.as(functionShape) == nil {
		return unknown, false
	}
	return m.callOn(n, method, v, args...), true
}

// queueSpecial is callSpecial for a method that runs afterwards, such as __del__.
func (m *machine) queueSpecial(n *ir.Node, v value, name string) {
	if method, found := inherited(v.as(instanceShape), name); found && method.as(functionShape) != nil && !method.object().closure.called {
		m.frame.callbacks = append(m.frame.callbacks, callback{n, m.bound(method, v), nil, m.guard})
	}
}

// runClassHooks runs what the definition of a class sets off in its bases and metaclass.
func (m *machine) runClassHooks(n *ir.Node, class *object, metaclass value) {
	if hook, found := inherited(class, "__init_subclass__"); found {
		m.callWithUnknowns(n, hook, nil)
	}
	if meta := metaclass.as(classShape); meta != nil {
		for _, name := range []string{"__prepare__", "__new__", "__init__"} {
			if hook, found := meta.get(name); found {
				m.callWithUnknowns(n, hook, nil)
			}
		}
	}
}

// specialAttribute returns what Python keeps about a function, class or module.
func (m *machine) specialAttribute(v value, name string) (value, bool) {
	o := v.object()
	switch {
	case name == "__dict__":
		return v, true
	case name == "__builtins__" || name == "__self__" && o.shape == apiShape:
		return m.globals().value(), true
	case name == "__class__" && o.shape == instanceShape && o.parent != nil:
		return o.parent.value(), true
	case o.shape == apiShape && name == "__name__":
		return str(o.api.LastName()), true
	case o.shape == apiShape && name == "__file__":
		return m.concat(m.named("site-packages"), str("/"+o.api.Name+"/__init__.py")), true
	case o.closure == nil:
	case name == "__name__":
		return str(o.closure.node.Text), true
	case name == "__globals__":
		return o.closure.scope.module.object.value(), true
	case name == "__doc__":
		if body := o.closure.node.Kids[0].Kids; len(body) > 0 && body[0].Op == ir.String {
			return str(body[0].Text), true
		}
	}
	return unknown, false
}

// largeInteger keeps a literal that is too long for a number as its bytes, which
// is what packers use one for.
func (m *machine) largeInteger(literal string) value {
	const longestDecimal = 20_000 // decimal conversion takes quadratic time
	if len(literal) > longestDecimal && !strings.HasPrefix(literal, "0x") || m.unit.dialect.language != ir.Python {
		return unknown
	}
	n, ok := new(big.Int).SetString(strings.TrimRight(literal, "lL"), 0)
	if !ok {
		return unknown
	}
	return m.newHandle(catalog.Modules(ir.Python).Member("<integer>"), bytesOf(string(n.Bytes())), nil).value()
}

func integerToBytes(m *machine, c *call) value {
	content := m.pathOf(c.this)
	if c.option(1, "byteorder").text() == "little" {
		content = m.slice(content, null, null, integer(-1))
	}
	return m.decoded(c, content, "integer")
}

// unpickle looks for a call in a pickle, which can run anything. One from the
// network may be no more than data, so that flow counts as a guess.
func unpickle(m *machine, c *call) value {
	data := m.contentOf(c.arg(0))
	if data.has(catalog.Network) && !data.has(catalog.Socket) {
		m.emit(c, catalog.CodeEval, unknown, value{taint: data.taint.weakened(catalog.Network)}, Unresolved)
	}
	var longest string
	for run := range strings.FieldsFuncSeq(data.text(), func(r rune) bool { return r < ' ' || r > '~' }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	argument := str(strings.Trim(strings.TrimLeft(longest, "(SV"), "'")).with(data.taint)
	for _, name := range []string{"os.system", "subprocess.Popen", "builtins.exec", "builtins.eval"} {
		if api := catalog.Modules(ir.Python).Find(name); strings.Contains(data.text()[:min(len(data.text()), 64)], api.LastName()) {
			m.callAPIWith(c.node, api, unknown, argument)
		}
	}
	return m.fresh(data.carried())
}
