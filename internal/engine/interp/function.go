package interp

import (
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
	// fields are those that a class sets in each instance.
	fields []*ir.Node
	// running counts the calls under way, and entry describes the last.
	running int32
	entry   callEntry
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
	// caught is what the innermost catch has been given.
	caught value.Value
	// tries counts the try blocks under way, and overwritten holds the labelled values that they have replaced.
	tries       int
	overwritten []change
	// isNew says that the code runs for the first time, or is a small helper of such code.
	isNew bool
	// scope is the function's outermost.
	scope *scope
	// waiting is made once the function waits or yields.
	waiting *continuation
	// concurrent says that other code may run, and change things, while this call waits.
	concurrent bool
	yields     *value.Object
	// collects says that yields belongs to a comprehension.
	collects  bool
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
		m.summaries = append(m.summaries, &summary{first: &f.closure})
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
	isNew := m.startsNewCode(c, f)
	m.Unit, m.Scope, m.Frame = f.unit, m.newScope(f.Scope), m.newFrame()
	m.Frame.isNew = isNew
	m.Frame.Call, m.Frame.Caller, m.Frame.closure, m.Frame.This = c, outerFrame, f, c.This
	if f.Node.Has(ir.Arrow) {
		m.Frame.This = f.this
	}
	m.Frame.scope, m.Frame.concurrent = m.Scope, c.concurrent || f.Node.Has(ir.Async)
	if f.Node.Has(ir.Generator) {
		m.startGenerator()
	}
	if f.Node.Has(ir.SelfNamed) {
		m.Define(f.Node.Text, f.self.Value())
	}
	m.bindParameters(c, f)
	result := m.runBody(f.Node.Kids[0].Kids)
	if k := m.Frame.waiting; k != nil {
		k.running = false
	}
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

// runBody runs statements of the frame's function, and returns what its caller gets.
func (m *Machine) runBody(statements []*ir.Node) value.Value {
	frame, outerThrown := m.Frame, m.thrown
	node := frame.closure.Node
	if node.Has(ir.Async) {
		m.thrown = value.Undefined
	}
	m.Nesting++
	m.runStatements(statements)
	m.Nesting--
	if ended := m.takeFlow().kind; ended != Throwing && ended != returning {
		m.giveResult(m.Unit.Dialect.Nothing)
	}
	m.finishCode()
	result := frame.result
	if !result.IsSpecific() { // a plain answer, such as that of is_sandbox(), tells what the function tested
		result = result.With(m.guard.Only(catalog.Gate))
	}
	switch {
	case node.Has(ir.Generator):
		result = m.finishGenerator(result)
		if node.Has(ir.Async) {
			thrown := m.thrown
			m.thrown = outerThrown
			m.Throw(thrown)
		}
	case node.Has(ir.Async):
		thrown := m.thrown
		m.thrown = outerThrown
		result = m.finishAsync(result, thrown)
	}
	return result
}

func calleeName(c *Call, f *closure) string {
	if f.Node.Text == "" && c.Node.Op == ir.Call && c.Node.Kids[0].Op != ir.Function {
		return c.Node.Kids[0].Text
	}
	return f.Node.Text
}

// Site implements value.Definition.
func (f *closure) Site() effect.Site { return effect.Site{Unit: &f.unit.Unit, Span: f.Node.Span} }

// ClosureOf returns the code of a function or class, or nil.
func ClosureOf(o *value.Object) *closure {
	f, _ := o.Definition.(*closure)
	return f
}
