package interp

import (
	"slices"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// There is no event loop. A callback runs when the function that registered it
// ends, which is late enough for it to see that function's variables, and
// early enough for a promise that it resolves to have its value when awaited.

// A callback waits for the end of its frame.
type callback struct {
	node                      *ir.Node
	function, receiver, given value.Value
	guard                     *effect.Taint
}

// IsCallback reports whether v is code that its receiver could call.
func IsCallback(v value.Value) bool {
	o := v.Object()
	return o != nil && (o.Shape == value.FunctionShape || o.Shape == value.BoundShape || o.Shape == value.APIShape && o.API.Effect == catalog.CodeEval ||
		o.Shape == value.ChoiceShape && slices.ContainsFunc(o.Items, func(one value.Value) bool {
			return one.As(value.FunctionShape) != nil || one.As(value.BoundShape) != nil
		}))
}

// eachCallback visits the functions among a call's arguments.
func (c *Call) eachCallback(visit func(value.Value)) {
	for _, arg := range c.Args {
		if IsCallback(arg) {
			visit(arg)
		}
	}
	for i := range c.Keywords {
		if IsCallback(c.Keywords[i].Value) {
			visit(c.Keywords[i].Value)
		}
	}
}

// RunCallbacks calls each function among the arguments now, with unknowns that
// have the given taint, and returns the taint of the results.
func (m *Machine) RunCallbacks(c *Call, given *effect.Taint) (results *effect.Taint) {
	c.eachCallback(func(function value.Value) {
		results = results.Union(m.CallBack(c.Node, function, value.Unknown, value.Value{Taint: given}))
	})
	return results
}

// CallBack calls a function as other code might: perhaps, and with any number of
// arguments like given. It returns the taint of the result.
func (m *Machine) CallBack(n *ir.Node, function, receiver, given value.Value) (result *effect.Taint) {
	m.Maybe(func() {
		c := m.NewCall(n)
		c.This, c.concurrent = receiver, true
		if c.More, c.HasMore = given, true; !receiver.IsUnknown() {
			m.passSelf(c, function)
		}
		result = m.Invoke(c, function).Carried()
		m.EndCall(c)
	})
	return result
}

// QueueCallbacks is runCallbacks for an API that calls back later.
func (m *Machine) QueueCallbacks(c *Call, given *effect.Taint) {
	c.eachCallback(func(function value.Value) {
		m.Doubts++
		m.Queue(c.Node, function, given)
	})
}

func (m *Machine) runQueuedCallbacks() { m.runCallbacksOf(m.Frame) }

func (m *Machine) runCallbacksOf(frame *Frame) {
	guard, ended := m.guard, m.takeFlow()
	for len(frame.callbacks) > 0 {
		next := frame.callbacks[0]
		frame.callbacks, m.guard = frame.callbacks[1:], next.guard
		m.Catching(func() { m.CallBack(next.node, next.function, next.receiver, m.seen(next.given)) })
	}
	frame.callbacks, m.guard, m.flow = nil, guard, ended
}

// RunQueuedNow is for code that waits: the callbacks of its own frame run first.
func (m *Machine) RunQueuedNow() {
	if len(m.Frame.callbacks) > 0 {
		m.runQueuedCallbacks()
	}
}

// Queue has a function called at the end of the frame, with unknowns that have the given taint.
func (m *Machine) Queue(n *ir.Node, function value.Value, given *effect.Taint) {
	m.QueueOn(n, function, value.Unknown, value.Value{Taint: given})
}

// QueueOn is CallBack at the end of the frame. A helper that only passes on its
// caller's function does not count, as that caller has more to do first.
func (m *Machine) QueueOn(n *ir.Node, function, receiver, given value.Value) {
	frame := m.Frame
	if frame.Caller != nil && frame.Call != nil && frame.Statement != nil && frame.Statement.Op == ir.Return && slices.ContainsFunc(frame.Call.Args, function.Same) {
		frame = frame.Caller
	}
	frame.callbacks = append(frame.callbacks, callback{n, function, receiver, given, m.guard})
}

// OnRequest has the functions among a call's arguments run as handlers that wait for the user.
func (m *Machine) OnRequest(c *Call) {
	later := func(handler value.Value) {
		if f := handler.As(value.FunctionShape); m.Trigger == report.API || f != nil && ClosureOf(f).summary.handles {
			return // it is tried like any other function, or already waits
		} else if f != nil {
			ClosureOf(f).summary.handles = true
		} else if m.Trigger == report.Request {
			return
		}
		n, given := c.Node, value.Value{Taint: value.Argument.Union(c.This.Carried().Only(catalog.Network | catalog.Socket))}
		start := effect.Step{Site: m.Site(n), Verb: "when the user asks for what this handles"}
		m.postponeTo(stage{report.Call, report.Request}, []effect.Step{start}, func() { m.CallBack(n, handler, value.Unknown, given) })
	}
	c.eachCallback(later)
	c.eachLiteralMethod(func(_, method value.Value) { later(method) })
}

// eachLiteralMethod visits the functions in the records that are written out as arguments.
func (c *Call) eachLiteralMethod(visit func(record, method value.Value)) {
	if c.Node == nil || c.Node.Op != ir.Call || len(c.Node.Kids)-1 < len(c.Args) {
		return
	}
	for i, arg := range c.Args {
		if record := arg.As(value.RecordShape); record != nil && c.Node.Kids[i+1].Op == ir.Map {
			for _, field := range record.Slots {
				if IsCallback(field.Value) {
					visit(arg, field.Value)
				}
			}
		}
	}
}
