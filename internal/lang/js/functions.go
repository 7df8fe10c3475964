package js

import (
	"slices"

	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func callFunction(m *interp.Machine, c *interp.Call) value.Value {
	function := c.This
	c.This = c.Arg(0)
	c.Args = slices.Delete(c.Args, 0, min(1, len(c.Args)))
	return m.Invoke(c, function)
}

func applyFunction(m *interp.Machine, c *interp.Call) value.Value {
	function, arguments := c.This, c.Arg(1)
	c.This, c.Args = c.Arg(0), c.Args[:0]
	if !arguments.IsNullish() {
		c.Spread(m.ItemsOf(c.Node, arguments))
	}
	return m.Invoke(c, function)
}

// reflectApply is Reflect.apply(function, receiver, arguments).
func reflectApply(m *interp.Machine, c *interp.Call) value.Value {
	c.This = c.Arg(0)
	c.Args = slices.Delete(c.Args, 0, min(1, len(c.Args)))
	return applyFunction(m, c)
}

// borrowedMethod is Array.prototype.slice and the like, called on something else.
func borrowedMethod(m *interp.Machine, c *interp.Call) value.Value {
	if method := m.Unit.Dialect.Method(c.This, c.API.LastName()); method != nil {
		return m.CallBuiltin(c, method)
	}
	return m.CallUnknown(c)
}

// newFunction is the Function constructor: code, after any parameter names.
func newFunction(m *interp.Machine, c *interp.Call) value.Value {
	if len(c.Args) == 0 {
		return m.Fresh(c.More.Taint)
	}
	last := len(c.Args) - 1
	code := c.Args[last]
	if code.IsText() {
		head := m.Concat(m.Concat(value.String("(function("), m.JoinTexts(c.Args[:last], value.String(","))), value.String("){"))
		code = m.Concat(m.Concat(head.Bare(), code), value.String("\n})"))
	}
	return m.RunCode(c, ir.JavaScript, code, m.Scope.Module.Scope)
}

// reflectConstruct is Reflect.construct(class, arguments, newTarget). Compiled classes call their bases so.
func reflectConstruct(m *interp.Machine, c *interp.Call) value.Value {
	class, arguments, derived := c.Arg(0), c.Arg(1), c.Arg(2)
	c.Args = c.Args[:0]
	c.Spread(m.ItemsOf(c.Node, arguments))
	if class.As(value.FunctionShape) == nil || !derived.Object().IsCallable() {
		return m.Construct(c, class)
	}
	c.This = m.NewInstance(m.PrototypeOf(derived.Object()))
	instance := c.This
	if result := m.Invoke(c, class); result.Object() != nil {
		return result
	}
	return instance
}
