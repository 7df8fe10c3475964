package js

import (
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// settlers returns the two functions that resolve and reject a promise.
func settlers(m *interp.Machine, promise value.Value) (resolve, reject value.Value) {
	settler := func(name string) value.Value {
		return m.Bound(m.APIObject(m.Unit.Dialect.API("<promise>").Member(name)).Value(), promise)
	}
	return settler("resolve"), settler("reject")
}

func newPromise(m *interp.Machine, c *interp.Call) value.Value {
	promise := m.NewPromise()
	resolve, reject := settlers(m, promise.Value())
	m.Reject(c.Node, promise, m.Catching(func() { m.CallOn(c.Node, c.Arg(0), value.Unknown, resolve, reject) }))
	return promise.Value()
}

func withResolvers(m *interp.Machine, _ *interp.Call) value.Value {
	promise, parts := m.NewPromise().Value(), m.NewObject(value.RecordShape)
	resolve, reject := settlers(m, promise)
	m.SetField(parts, "promise", promise)
	m.SetField(parts, "resolve", resolve)
	m.SetField(parts, "reject", reject)
	return parts.Value()
}

// settled is Promise.resolve and Promise.reject.
func settled(m *interp.Machine, c *interp.Call) value.Value {
	promise := m.NewPromise()
	if c.API.Options.Has(catalog.Rejects) {
		m.Reject(c.Node, promise, c.Arg(0))
	} else if c.Arg(0).As(value.PromiseShape) != nil {
		return c.Args[0]
	} else {
		m.Resolve(c.Node, promise, c.Arg(0))
	}
	return promise.Value()
}

func then(m *interp.Machine, c *interp.Call) value.Value {
	return m.Then(c.Node, c.This, c.Arg(0), c.Arg(1))
}

func catchRejection(m *interp.Machine, c *interp.Call) value.Value {
	return m.Then(c.Node, c.This, value.Undefined, c.Arg(0))
}

func finally(m *interp.Machine, c *interp.Call) value.Value {
	m.RunCallbacks(c, nil)
	return c.This
}

// promisify wraps a function that takes a callback last. The catalog's own APIs already return their results.
func promisify(m *interp.Machine, c *interp.Call) value.Value {
	if c.Arg(0).As(value.FunctionShape) == nil && c.Arg(0).As(value.BoundShape) == nil {
		return c.Arg(0).OrUnknown()
	}
	return m.Bound(m.APIObject(m.Unit.Dialect.API("<promise>").Member("call")).Value(), value.Unknown, c.Args[0])
}

// callPromisified has the wrapped function as its first argument.
func callPromisified(m *interp.Machine, c *interp.Call) value.Value {
	function, promise := c.Arg(0), m.NewPromise().Value()
	c.Args = append(c.Args[min(1, len(c.Args)):], m.Bound(m.APIObject(m.Unit.Dialect.API("<promise>").Member("done")).Value(), promise))
	m.CallWith(c, function)
	return promise
}

// settleFromCallback is that callback: it takes an error, and then a result.
func settleFromCallback(m *interp.Machine, c *interp.Call) value.Value {
	if promise := c.This.As(value.PromiseShape); promise != nil {
		m.Reject(c.Node, promise, c.Arg(0))
		m.Resolve(c.Node, promise, c.Arg(1))
	}
	return value.Undefined
}
