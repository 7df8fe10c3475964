package interp

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

// There is no event loop. A callback runs when the function that registered it
// ends, which is late enough for it to see that function's variables, and
// early enough for a promise that it resolves to have its value when awaited.

// A callback waits for the end of its frame.
type callback struct {
	node     *ir.Node
	function value.Value
	given    *effect.Taint
	guard    *effect.Taint
}

// IsCallback reports whether v is code that its receiver could call.
func IsCallback(v value.Value) bool {
	o := v.Object()
	return o != nil && (o.Shape == value.FunctionShape || o.Shape == value.BoundShape || o.Shape == value.APIShape && o.API.Effect == catalog.CodeEval ||
		o.Shape == value.ChoiceShape && o.Items[0].As(value.FunctionShape) != nil)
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
		m.Maybe(func() { results = results.Union(m.CallWithUnknowns(c.Node, function, given).Carried()) })
	})
	return results
}

// QueueCallbacks is runCallbacks for an API that calls back later.
func (m *Machine) QueueCallbacks(c *Call, given *effect.Taint) {
	c.eachCallback(func(function value.Value) {
		m.Doubts++
		m.Queue(c.Node, function, given)
	})
}

func (m *Machine) runQueuedCallbacks() {
	guard, ended := m.guard, m.takeFlow()
	for i := 0; i < len(m.Frame.callbacks); i++ {
		next := m.Frame.callbacks[i]
		m.guard = next.guard
		m.Maybe(func() { m.CallWithUnknowns(next.node, next.function, next.given) })
	}
	m.Frame.callbacks, m.guard, m.flow = nil, guard, ended
}

// Queue has a function called at the end of the frame, with unknowns that have the given taint.
func (m *Machine) Queue(n *ir.Node, function value.Value, given *effect.Taint) {
	m.Frame.callbacks = append(m.Frame.callbacks, callback{n, function, given, m.guard})
}
