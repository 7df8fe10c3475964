package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// A closure is a function with the scope that it was made in.
type closure struct {
	Node    *ir.Node
	Scope   *scope
	unit    *Unit
	self    *value.Object
	summary *summary
	// home is the class or object that has the function as a member.
	home *value.Object
	// this is kept by an arrow function.
	this value.Value
	// defaults are the fallbacks of the parameters, where a language evaluates
	// them at the definition.
	defaults []value.Value
	Binding  Binding
	Called   bool
	// running counts the calls under way, and entered is the progress at the last.
	running                int32
	enteredDoubts, entered int
	enteredWith            uint64
}

// A Binding says what a method gets as its first argument, where that is its receiver.
type Binding uint8

// The bindings.
const (
	bindsInstance Binding = iota
	BindsClass
	BindsNothing
)

// A Frame is the state of one call, module or layer.
type Frame struct {
	Call     *Call
	Caller   *Frame
	closure  *closure
	This     value.Value
	result   value.Value
	returned bool
	// Statement is the one that is running.
	Statement *ir.Node
	thrown    value.Value
	yields    *value.Object
	dead      []deadCode
	callbacks []callback
}

// A function is allocated with its closure, as most code is functions.
type function struct {
	value.Object
	closure
}

func (m *Machine) evalFunction(n *ir.Node) value.Value {
	m.serials++
	f := m.heap.functions.New(&functionPool)
	f.Shape, f.Serial, f.Born, f.Definition = value.FunctionShape, m.serials, m.clock, &f.closure
	f.Node, f.Scope, f.unit, f.self = n, m.Scope, m.Unit, &f.Object
	if class := m.Scope.class; class != nil {
		f.Scope, f.home = m.Scope.parent, class
	}
	f.Scope.capture()
	if n.Has(ir.Arrow) {
		if f.this = m.Frame.This; m.Frame.closure != nil {
			f.home = m.Frame.closure.home
		}
	}
	if !m.Unit.Dialect.LateDefaults {
		for i, param := range n.Kids[1:] {
			if param.Kids[1] != nil {
				f.defaults = append(f.defaults, make([]value.Value, i-len(f.defaults))...)
				f.defaults = append(f.defaults, m.Eval(param.Kids[1]))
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
	return f.Value()
}

// runClosure runs a function's body.
func (m *Machine) runClosure(c *Call, f *closure) value.Value {
	outerUnit, outerScope, outerFrame, outerGuard, exits := m.Unit, m.Scope, m.Frame, m.guard, m.exits
	if c.Node != nil {
		m.Calls = append(m.Calls, effect.Step{Site: m.Site(c.Node), Verb: "calls", Name: calleeName(c, f)})
	}
	m.Unit, m.Scope, m.Frame = f.unit, m.newScope(f.Scope), m.newFrame()
	m.Frame.Call, m.Frame.Caller, m.Frame.closure, m.Frame.This = c, outerFrame, f, c.This
	if f.Node.Has(ir.Arrow) {
		m.Frame.This = f.this
	}
	if f.Node.Has(ir.Generator) {
		m.Frame.yields = m.NewObject(value.ListShape)
	}
	if f.Node.Has(ir.SelfNamed) {
		m.Define(f.Node.Text, f.self.Value())
	}
	doubts, entered := f.enteredDoubts, f.entered
	f.running, f.enteredDoubts, f.entered = f.running+1, m.Doubts, m.discoveries
	m.bindParameters(c, f)
	m.Eval(f.Node.Kids[0])
	result := m.finishFrame()
	f.running, f.enteredDoubts, f.entered = f.running-1, doubts, entered

	m.release(m.Scope)
	m.spareFrames = append(m.spareFrames, m.Frame)
	m.Unit, m.Scope, m.Frame, m.exits = outerUnit, outerScope, outerFrame, exits
	// A test of the surroundings in a helper still guards what follows it.
	m.guard = outerGuard.Union(m.guard.Only(catalog.Gate))
	if c.Node != nil {
		m.Calls = m.Calls[:len(m.Calls)-1]
	}
	return result
}

func (m *Machine) newFrame() *Frame {
	last := len(m.spareFrames) - 1
	if last < 0 {
		return &Frame{}
	}
	f := m.spareFrames[last]
	m.spareFrames, *f = m.spareFrames[:last], Frame{}
	return f
}

func (m *Machine) finishFrame() value.Value {
	switch m.takeFlow().kind {
	case Throwing:
		m.Doubts++
	case returning:
	default:
		m.giveResult(m.Unit.Dialect.Nothing)
	}
	m.finishCode()
	if m.Frame.yields != nil && (!m.Unit.Dialect.GeneratorsReturn || !m.Frame.result.IsSpecific()) {
		return m.Frame.yields.Value().With(m.Frame.result.Taint)
	}
	if m.Frame.result.IsSpecific() {
		return m.Frame.result
	}
	// A plain answer, such as that of is_sandbox(), tells what the function tested.
	return m.Frame.result.With(m.guard.Only(catalog.Gate))
}

func calleeName(c *Call, f *closure) string {
	if f.Node.Text == "" && c.Node.Op == ir.Call && c.Node.Kids[0].Op != ir.Function {
		return c.Node.Kids[0].Text
	}
	return f.Node.Text
}

func (m *Machine) bindParameters(c *Call, f *closure) {
	args, self := c.Args, c.bound
	for i, param := range f.Node.Kids[1:] {
		target := param.Kids[0]
		var v value.Value
		switch {
		case param.Has(ir.Rest) && param.Has(ir.Keyed):
			v = m.otherKeywords(c, f)
		case param.Has(ir.Rest):
			rest := m.NewList(slices.Clone(args))
			if self {
				rest.Items = slices.Insert(rest.Items, 0, c.This)
			}
			if c.HasMore {
				m.StoreUnknown(rest, c.More)
			}
			v, args, self = rest.Value(), nil, false
		case self:
			v, self = c.This, false
		case len(args) > 0 && !param.Has(ir.KeywordOnly):
			v, args = args[0], args[1:]
			if m.Unit.Dialect.LateDefaults {
				v = m.orDefault(v, param.Kids[1:])
			}
		default:
			v = m.omittedArgument(c, f, i)
		}
		if target.Op == ir.Name {
			m.Define(target.Text, v)
		} else {
			m.assign(target, v)
		}
	}
}

// omittedArgument finds the value of the i-th parameter, which no positional argument fills.
func (m *Machine) omittedArgument(c *Call, f *closure, i int) value.Value {
	param := f.Node.Kids[i+1]
	v, found := c.Keyword(param.Kids[0].Text)
	switch {
	case found:
		return v
	case c.HasMore && c.More.IsUnknown():
		v = m.Fresh(c.More.Taint)
		if name := param.Kids[0].Text; c.More.Taint == value.Argument {
			v = v.With(m.Origin(param, m.World.Parameter(m, name), name, value.Unknown))
		}
	case c.HasMore:
		v = c.More
	}
	switch {
	case m.Unit.Dialect.LateDefaults:
		return m.orDefault(v, param.Kids[1:])
	case param.Kids[1] == nil || i >= len(f.defaults):
		return m.Join(v, value.Unknown)
	case c.HasMore:
		return m.Join(v, f.defaults[i])
	}
	return f.defaults[i]
}

func (m *Machine) otherKeywords(c *Call, f *closure) value.Value {
	record := m.NewObject(value.RecordShape)
	for _, keyword := range c.Keywords {
		if !slices.ContainsFunc(f.Node.Kids[1:], func(param *ir.Node) bool { return param.Kids[0].Text == keyword.Name }) {
			m.SetField(record, keyword.Name, keyword.Value)
		}
	}
	if c.HasMore {
		m.StoreUnknown(record, c.More.Derived())
	}
	return record.Value()
}

// explore runs a function as the package's user might, unless that can tell
// nothing new.
func (m *Machine) explore(f *closure) {
	if s := f.summary; s.explored || !m.exhaustive && s.runs > 0 && !s.acts && !s.reaches {
		return
	}
	m.start(f.unit.File, functionSteps, func() {
		m.Unit, m.Scope = f.unit, f.Scope
		name := f.Node.Text
		if name == "" {
			name = "this function"
		}
		head := f.Node.Span
		head.End = max(head.Start, min(head.End, f.Node.Kids[0].Span.Start))
		m.Calls = append(m.Calls, effect.Step{Site: m.Site(&ir.Node{Span: head}), Verb: "when the user calls", Name: name})
		m.Maybe(func() { m.runUncalled(f) })
	})
}

// runUncalled runs a function with unknown arguments, and a method on the
// example instance of its class.
func (m *Machine) runUncalled(f *closure) {
	c := &Call{More: value.Value{Taint: value.Argument}, HasMore: true}
	if f.home != nil {
		c.This = m.exampleOf(f.home)
		m.passSelf(c, f.self.Value())
	}
	if !f.summary.explored {
		f.summary.explored = true
		m.runAndLearn(c, f, m.inputsOf(c, f))
	}
}

// Site implements value.Definition.
func (f *closure) Site() effect.Site { return effect.Site{Unit: &f.unit.Unit, Span: f.Node.Span} }

// ClosureOf returns the code of a function or class, or nil.
func ClosureOf(o *value.Object) *closure {
	f, _ := o.Definition.(*closure)
	return f
}
