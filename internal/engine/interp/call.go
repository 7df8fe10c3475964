package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// A call is a callee with its arguments. Calls are reused, so nothing may keep
// one, or its slices, after it returns.
type call struct {
	node     *ir.Node
	api      *catalog.API
	callee   value
	this     value
	args     []value
	keywords []slot
	// more stands for the arguments in a spread of unknown length, if hasMore.
	more    value
	hasMore bool
	// bound says that this goes in the first parameter, as in Python.
	bound bool
	// constructs says that this is a new object, and the call's result.
	constructs bool
}

func (m *machine) newCall(n *ir.Node) *call {
	last := len(m.spareCalls) - 1
	if last < 0 {
		return &call{node: n}
	}
	c := m.spareCalls[last]
	m.spareCalls = m.spareCalls[:last]
	*c = call{node: n, args: c.args[:0], keywords: c.keywords[:0]}
	return c
}

func (m *machine) endCall(c *call) { m.spareCalls = append(m.spareCalls, c) }

// arg returns a positional argument, or undefined.
func (c *call) arg(i int) value {
	if i < len(c.args) {
		return c.args[i]
	}
	if c.hasMore {
		return c.more
	}
	return undefined
}

func (c *call) keyword(name string) (value, bool) {
	for i := range c.keywords {
		if c.keywords[i].name == name {
			return c.keywords[i].value, true
		}
	}
	return undefined, false
}

// option returns an argument that may be given by position or by keyword.
func (c *call) option(i int, name string) value {
	if v, ok := c.keyword(name); ok {
		return v
	}
	return c.arg(i)
}

// argumentTaint is the taint of all arguments, without the receiver.
func (c *call) argumentTaint() *Taint {
	taint := c.more.carried()
	for _, arg := range c.args {
		taint = taint.union(arg.carried())
	}
	for i := range c.keywords {
		taint = taint.union(c.keywords[i].value.carried())
	}
	return taint
}

func (c *call) taint() *Taint { return c.this.carried().union(c.argumentTaint()) }

func (m *machine) evalCall(n *ir.Node) value {
	m.reaches++
	c := m.newCall(n)
	callee, name, isMethod := n.Kids[0], "", false
	switch callee.Op {
	case ir.Member:
		c.this, name, isMethod = m.eval(callee.Kids[0]), callee.Text, true
	case ir.Index:
		receiver, key := m.eval(callee.Kids[0]), m.eval(callee.Kids[1])
		if m.unit.dialect.prototypes && key.kind == stringKind && receiver.as(apiShape) == nil {
			m.noteLookup(callee, true)
			c.this, name, isMethod = receiver, key.text(), true
		} else if c.callee = m.index(callee, receiver, key); m.unit.dialect.prototypes {
			c.this = receiver
		}
	default:
		c.callee = m.eval(callee)
	}
	m.evalArguments(c, n.Kids[1:])
	var result value
	switch {
	case n.Has(ir.New) && isMethod:
		result = m.construct(c, m.member(callee, c.this, name))
	case n.Has(ir.New):
		result = m.construct(c, c.callee)
	case isMethod:
		result = m.callMethod(c, name)
	default:
		result = m.invoke(c, c.callee)
	}
	m.endCall(c)
	return result
}

func (m *machine) evalArguments(c *call, arguments []*ir.Node) {
	for _, n := range arguments {
		switch {
		case n.Op == ir.Keyword:
			c.keywords = append(c.keywords, slot{name: n.Text, value: m.eval(n.Kids[0])})
		case n.Op == ir.Spread && n.Has(ir.Keyed):
			c.spreadKeywords(m.eval(n.Kids[0]))
		case n.Op == ir.Spread:
			c.spread(m.itemsOf(n, m.eval(n.Kids[0])))
		default:
			v := m.eval(n)
			c.args = append(c.args, v)
		}
	}
}

func (c *call) spread(all items) {
	for _, item := range all.known {
		c.args = append(c.args, item.with(all.taint))
	}
	if all.open {
		c.addMore(all.rest.with(all.taint))
	}
}

func (c *call) spreadKeywords(v value) {
	record := v.as(recordShape)
	if record == nil {
		c.addMore(v.derived())
		return
	}
	c.keywords = append(c.keywords, record.slots...)
	if record.open {
		c.addMore(record.rest.derived())
	}
}

func (c *call) addMore(v value) { c.more, c.hasMore = v.with(c.more.carried()), true }

// callMethod calls the member of c.this that has that name.
func (m *machine) callMethod(c *call, name string) value {
	receiver := c.this
	if o := receiver.object(); o != nil {
		if o.shape == choiceShape {
			return m.eachChoice(receiver, func(one value) value {
				return m.withCopy(c, func(c *call) value { c.this = one; return m.callMethod(c, name) })
			})
		}
		if found, from := m.findMember(c.node, receiver, name); from != nowhere {
			if o.shape == superShape {
				c.this = o.items[1]
			}
			if from == fromClass {
				m.passSelf(c, found)
			} else if from == fromSelf && !m.unit.dialect.prototypes {
				c.this = unknown
			}
			return m.invoke(c, found.with(receiver.taint.only(catalog.Scrambled|catalog.Decoded)))
		}
	}
	if method := m.unit.dialect.method(receiver, name); method != nil {
		return m.callBuiltin(c, method)
	}
	if api := m.unit.dialect.anyType().Member(name); api != nil {
		return m.callAPI(c, api)
	}
	if o := receiver.object(); o != nil && o.hasRest && o.rest.object().isCallable() && o.shape == recordShape {
		return m.invoke(c, o.rest)
	}
	return m.callUnknown(c)
}

// withCopy lets one of several callees change the call without the others seeing it.
func (m *machine) withCopy(c *call, use func(*call) value) value {
	duplicate := m.newCall(c.node)
	args, keywords := append(duplicate.args, c.args...), append(duplicate.keywords, c.keywords...)
	*duplicate = *c
	duplicate.args, duplicate.keywords = args, keywords
	result := use(duplicate)
	m.endCall(duplicate)
	m.flow = flow{}
	return result
}

// invoke calls any value.
func (m *machine) invoke(c *call, callee value) value {
	c.callee = callee
	o := callee.object()
	if o == nil || m.nesting >= maxNesting {
		return m.callUnknown(c)
	}
	m.nesting++
	var result value
	switch o.shape {
	case functionShape:
		result = m.callClosure(c, o.closure)
	case apiShape:
		result = m.callAPI(c, o.api)
	case classShape:
		result = m.construct(c, callee)
	case superShape:
		c.this = o.items[1]
		result = m.initialiseBases(c, o.items[0].object())
	case boundShape:
		result = m.callBound(c, o)
	case choiceShape:
		result = m.eachChoice(callee, func(one value) value {
			return m.withCopy(c, func(c *call) value { return m.invoke(c, one) })
		})
	default:
		c.this = callee
		result = m.callMethod(c, "__call__")
	}
	m.nesting--
	return result
}

// bound returns a function with its receiver and leading arguments. A string
// in place of the function names a built-in method.
func (m *machine) bound(function, receiver value, leading ...value) value {
	o := m.newObject(boundShape)
	o.items = append([]value{function, receiver}, leading...)
	return o.value()
}

func (m *machine) callBound(c *call, o *object) value {
	function := o.items[0]
	c.this, c.args = o.items[1], slices.Insert(c.args, 0, o.items[2:]...)
	c.keywords = append(c.keywords, o.slots...)
	if function.isText() {
		return m.callMethod(c, function.text())
	}
	if !c.this.isUnknown() {
		m.passSelf(c, function)
	}
	return m.invoke(c, function)
}

// callOn calls a function as a method of receiver, which may be unknown.
func (m *machine) callOn(n *ir.Node, function, receiver value, args ...value) value {
	c := m.newCall(n)
	c.this, c.args = receiver, append(c.args, args...)
	if !receiver.isUnknown() {
		m.passSelf(c, function)
	}
	result := m.invoke(c, function)
	m.endCall(c)
	return result
}

// callNamed calls the method of that name.
func (m *machine) callNamed(n *ir.Node, receiver value, name string, args ...value) value {
	c := m.newCall(n)
	c.this, c.args = receiver, append(c.args, args...)
	result := m.callMethod(c, name)
	m.endCall(c)
	return result
}

// callWithUnknowns calls a function with arguments of which only the taint is known.
func (m *machine) callWithUnknowns(n *ir.Node, function value, taint *Taint) value {
	c := m.newCall(n)
	c.addMore(value{taint: taint})
	result := m.invoke(c, function)
	m.endCall(c)
	return result
}

// callUnknown passes the labels of the arguments to the result, and nowhere
// else. A function among the arguments is taken for a callback.
func (m *machine) callUnknown(c *call) value {
	m.doubts++
	taint := c.callee.taint.union(c.taint()).without(catalog.Uncertain | catalog.Overridable | catalog.Started)
	if m.isDecoration(c) {
		return c.args[0]
	}
	// In JavaScript a callback's result often is the call's, as with map or then.
	if results := m.runCallbacks(c, taint); m.unit.dialect.prototypes {
		taint = taint.union(results)
	}
	return m.fresh(taint)
}

// isDecoration reports whether the call is a decorator's. What it decorates is
// not run then, but by whoever calls the name later.
func (m *machine) isDecoration(c *call) bool {
	if len(c.args) != 1 || c.node == nil || m.unit.dialect.prototypes {
		return false
	}
	n := c.node
	for n.Op == ir.Call && len(n.Kids) == 2 {
		n = n.Kids[1]
	}
	return n.Op == ir.Class || n.Op == ir.Function && n.Text != ""
}

// A builtin computes the result of a call that the catalog or a dialect names.
type builtin func(m *machine, c *call) value

// callBuiltin runs a builtin once for each alternative of an argument that is a choice.
func (m *machine) callBuiltin(c *call, run builtin) value {
	for i, arg := range c.args {
		if choice := arg.as(choiceShape); choice != nil && choice.items[0].isText() {
			return m.eachChoice(arg, func(one value) value {
				return m.withCopy(c, func(c *call) value {
					c.args[i] = one
					return run(m, c)
				})
			})
		}
	}
	return run(m, c)
}

// pure wraps a builtin whose result is made from its receiver and arguments alone.
func pure(compute builtin) builtin {
	return func(m *machine, c *call) value {
		result := compute(m, c)
		if result.isUnknown() {
			m.doubts++
			if result.identity() == 0 {
				result = m.fresh(result.taint)
			}
		}
		return result.with(c.taint())
	}
}
