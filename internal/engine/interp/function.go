package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// A closure is a function with the scope that it was made in.
type closure struct {
	node    *ir.Node
	scope   *scope
	unit    *Unit
	self    *object
	summary *summary
	// home is the class or object that has the function as a member.
	home *object
	// this is kept by an arrow function.
	this value
	// defaults are the fallbacks of the parameters, where a language evaluates
	// them at the definition.
	defaults []value
	binding  binding
	called   bool
	// running counts the calls under way, and entered is the progress at the last.
	running                int32
	enteredDoubts, entered int
	enteredWith            uint64
}

// A binding says what a Python method gets as its first argument.
type binding uint8

const (
	bindsInstance binding = iota
	bindsClass
	bindsNothing
)

// A frame is the state of one call, module or layer.
type frame struct {
	call     *call
	caller   *frame
	closure  *closure
	this     value
	result   value
	returned bool
	// statement is the one that is running.
	statement *ir.Node
	thrown    value
	yields    *object
	dead      []deadCode
	callbacks []callback
}

// A function is allocated with its closure, as most code is functions.
type function struct {
	object
	closure
}

func (m *machine) evalFunction(n *ir.Node) value {
	m.serials++
	f := m.heap.functions.New(&functionPool)
	f.shape, f.serial, f.born, f.object.closure = functionShape, m.serials, m.clock, &f.closure
	f.node, f.scope, f.unit, f.self = n, m.scope, m.unit, &f.object
	if class := m.scope.class; class != nil {
		f.scope, f.home = m.scope.parent, class
	}
	f.scope.capture()
	if n.Has(ir.Arrow) {
		if f.this = m.frame.this; m.frame.closure != nil {
			f.home = m.frame.closure.home
		}
	}
	if !m.unit.dialect.prototypes {
		for i, param := range n.Kids[1:] {
			if param.Kids[1] != nil {
				f.defaults = append(f.defaults, make([]value, i-len(f.defaults))...)
				f.defaults = append(f.defaults, m.eval(param.Kids[1]))
			}
		}
	}
	// The node's mark is its place among the summaries.
	if n.Mark() <= ran {
		m.summaries = append(m.summaries, &summary{})
		n.SetMark(ran + int32(len(m.summaries)))
		m.functions = append(m.functions, &f.closure)
	}
	f.summary = m.summaries[n.Mark()-ran-1]
	return f.value()
}

// runClosure runs a function's body.
func (m *machine) runClosure(c *call, f *closure) value {
	outerUnit, outerScope, outerFrame, outerGuard, exits := m.unit, m.scope, m.frame, m.guard, m.exits
	if c.node != nil {
		m.calls = append(m.calls, Step{m.site(c.node), "calls", calleeName(c, f)})
	}
	m.unit, m.scope, m.frame = f.unit, m.newScope(f.scope), m.newFrame()
	m.frame.call, m.frame.caller, m.frame.closure, m.frame.this = c, outerFrame, f, c.this
	if f.node.Has(ir.Arrow) {
		m.frame.this = f.this
	}
	if f.node.Has(ir.Generator) {
		m.frame.yields = m.newObject(listShape)
	}
	if f.node.Has(ir.SelfNamed) {
		m.define(f.node.Text, f.self.value())
	}
	doubts, entered := f.enteredDoubts, f.entered
	f.running, f.enteredDoubts, f.entered = f.running+1, m.doubts, m.discoveries
	m.bindParameters(c, f)
	m.eval(f.node.Kids[0])
	result := m.finishFrame()
	f.running, f.enteredDoubts, f.entered = f.running-1, doubts, entered

	m.release(m.scope)
	m.spareFrames = append(m.spareFrames, m.frame)
	m.unit, m.scope, m.frame, m.exits = outerUnit, outerScope, outerFrame, exits
	// A test of the surroundings in a helper still guards what follows it.
	m.guard = outerGuard.union(m.guard.only(catalog.Gate))
	if c.node != nil {
		m.calls = m.calls[:len(m.calls)-1]
	}
	return result
}

func (m *machine) newFrame() *frame {
	last := len(m.spareFrames) - 1
	if last < 0 {
		return &frame{}
	}
	f := m.spareFrames[last]
	m.spareFrames, *f = m.spareFrames[:last], frame{}
	return f
}

func (m *machine) finishFrame() value {
	switch m.takeFlow().kind {
	case throwing:
		m.doubts++
	case returning:
	default:
		m.giveResult(m.unit.dialect.nothing)
	}
	m.finishCode()
	if m.frame.yields != nil && (!m.unit.dialect.prototypes || !m.frame.result.isTelling()) {
		return m.frame.yields.value().with(m.frame.result.taint)
	}
	return m.frame.result.with(m.guard.only(catalog.Gate).unlessTelling(m.frame.result))
}

// unlessTelling keeps the taint for a plain answer, such as that of is_sandbox().
func (t *Taint) unlessTelling(v value) *Taint {
	if v.isTelling() {
		return nil
	}
	return t
}

func calleeName(c *call, f *closure) string {
	if f.node.Text == "" && c.node.Op == ir.Call && c.node.Kids[0].Op != ir.Function {
		return c.node.Kids[0].Text
	}
	return f.node.Text
}

func (m *machine) bindParameters(c *call, f *closure) {
	args, self := c.args, c.bound
	for i, param := range f.node.Kids[1:] {
		target := param.Kids[0]
		var v value
		switch {
		case param.Has(ir.Rest) && param.Has(ir.Keyed):
			v = m.otherKeywords(c, f)
		case param.Has(ir.Rest):
			rest := m.newList(slices.Clone(args))
			if self {
				rest.items = slices.Insert(rest.items, 0, c.this)
			}
			if c.hasMore {
				m.storeUnknown(rest, c.more)
			}
			v, args, self = rest.value(), nil, false
		case self:
			v, self = c.this, false
		case len(args) > 0 && !param.Has(ir.KeywordOnly):
			v, args = args[0], args[1:]
			if m.unit.dialect.prototypes {
				v = m.orDefault(v, param.Kids[1:])
			}
		default:
			v = m.omittedArgument(c, f, i)
		}
		if target.Op == ir.Name {
			m.define(target.Text, v)
		} else {
			m.assign(target, v)
		}
	}
}

// omittedArgument finds the value of the i-th parameter, which no positional argument fills.
func (m *machine) omittedArgument(c *call, f *closure, i int) value {
	param := f.node.Kids[i+1]
	v, found := c.keyword(param.Kids[0].Text)
	switch {
	case found:
		return v
	case c.hasMore && c.more.isUnknown():
		v = m.fresh(c.more.taint)
		if name := param.Kids[0].Text; c.more.taint == argument {
			v = v.with(m.origin(param, m.parameterLabels(name), name, unknown))
		}
	case c.hasMore:
		v = c.more
	}
	switch {
	case m.unit.dialect.prototypes:
		return m.orDefault(v, param.Kids[1:])
	case param.Kids[1] == nil || i >= len(f.defaults):
		return m.join(v, unknown)
	case c.hasMore:
		return m.join(v, f.defaults[i])
	}
	return f.defaults[i]
}

// parameterLabels says what a parameter's name tells of the user's argument.
func (m *machine) parameterLabels(name string) catalog.Labels {
	const shortest = 7
	if len(name) < shortest {
		return 0
	}
	labels, known := m.parameters[name]
	if !known {
		if class := catalog.Classify("parameter.", catalog.NewText(name)); class != nil {
			labels = class.Labels
		}
		m.parameters[name] = labels
	}
	return labels
}

func (m *machine) otherKeywords(c *call, f *closure) value {
	record := m.newObject(recordShape)
	for _, keyword := range c.keywords {
		if !slices.ContainsFunc(f.node.Kids[1:], func(param *ir.Node) bool { return param.Kids[0].Text == keyword.name }) {
			m.setField(record, keyword.name, keyword.value)
		}
	}
	if c.hasMore {
		m.storeUnknown(record, c.more.derived())
	}
	return record.value()
}

// explore runs a function as the package's user might, unless that can tell
// nothing new.
func (m *machine) explore(f *closure) {
	if s := f.summary; s.explored || !m.exhaustive && s.runs > 0 && !s.acts && !s.reaches {
		return
	}
	m.start(f.unit.File, functionSteps, func() {
		m.unit, m.scope = f.unit, f.scope
		name := f.node.Text
		if name == "" {
			name = "this function"
		}
		head := f.node.Span
		head.End = max(head.Start, min(head.End, f.node.Kids[0].Span.Start))
		m.calls = append(m.calls, Step{m.site(&ir.Node{Span: head}), "when the user calls", name})
		m.maybe(func() { m.runUncalled(f) })
	})
}

// runUncalled runs a function with unknown arguments, and a method on the
// example instance of its class.
func (m *machine) runUncalled(f *closure) {
	c := &call{more: value{taint: argument}, hasMore: true}
	if f.home != nil {
		c.this = m.exampleOf(f.home)
		m.passSelf(c, f.self.value())
	}
	if !f.summary.explored {
		f.summary.explored = true
		m.runAndLearn(c, f, m.inputsOf(c, f))
	}
}
